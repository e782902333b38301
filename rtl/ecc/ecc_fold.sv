// Any 512-bit number modulo the prime of P-256 or of secp256k1, one a cycle, after 4 cycles.
//
// Both primes are 2^256 - delta with a sparse delta. Two stages fold the upper half into eight
// columns, whose sum is below 2p. Two more carry through it, with and without p taken off.
module ecc_fold
  import ecc_math_pkg::*;
#(
  parameter bit Secp256k1 = 1'b1  // 0 leaves out that prime
) (
  input  logic         clk_i,
  input  logic         rst_ni,
  input  logic         valid_i,
  input  logic         p256_i,
  input  logic [511:0] product_i,
  output logic         valid_o,
  output value_t       result_o
);

  localparam value_t DeltaP256 = (256'd1 << 224) - (256'd1 << 192) - (256'd1 << 96) + 256'd1;
  localparam value_t DeltaSecp256k1 = (256'd1 << 32) + 256'd977;

  // 5p, less the 2^34 that keeps each column of P-256 from going negative.
  localparam value_t Bias = -(256'd5 * DeltaP256) - ({8{32'd4}} << 32);

  logic [3:1] valid_q;
  logic [2:1] p256_q;
  logic       p256;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) {valid_o, valid_q} <= '0;
    else {valid_o, valid_q} <= {valid_q, valid_i};
  end

  always_ff @(posedge clk_i) p256_q <= {p256_q[1], p256_i};
  assign p256 = p256_q[2] || !Secp256k1;

  // P-256: Solinas's sums (FIPS 186-4, D.2.3), by column.
  logic [34:0]      c[16];
  logic [7:0][34:0] plus_q, minus_q;
  logic [7:0][35:0] nist_q;

  for (genvar i = 0; i < 16; i++) begin : gen_word
    assign c[i] = 35'(product_i[32*i+:32]);
  end

  always_ff @(posedge clk_i) begin
    if (valid_i) begin
      plus_q[0]  <= c[0] + c[8] + c[9];
      plus_q[1]  <= c[1] + c[9] + c[10];
      plus_q[2]  <= c[2] + c[10] + c[11];
      plus_q[3]  <= c[3] + (c[11] << 1) + (c[12] << 1) + c[13];
      plus_q[4]  <= c[4] + (c[12] << 1) + (c[13] << 1) + c[14];
      plus_q[5]  <= c[5] + (c[13] << 1) + (c[14] << 1) + c[15];
      plus_q[6]  <= c[6] + c[13] + c[14] + (c[14] << 1) + (c[15] << 1);
      plus_q[7]  <= c[7] + c[8] + c[15] + (c[15] << 1);
      minus_q[0] <= c[11] + c[12] + c[13] + c[14];
      minus_q[1] <= c[12] + c[13] + c[14] + c[15];
      minus_q[2] <= c[13] + c[14] + c[15];
      minus_q[3] <= c[8] + c[9] + c[15];
      minus_q[4] <= c[9] + c[10];
      minus_q[5] <= c[10] + c[11];
      minus_q[6] <= c[8] + c[9];
      minus_q[7] <= c[10] + c[11] + c[12] + c[13];
    end
    if (valid_q[1]) begin
      for (int i = 0; i < 8; i++) begin
        nist_q[i] <= 36'(plus_q[i]) - 36'(minus_q[i]) + {4'd4, Bias[32*i+:32]};
      end
    end
  end

  // secp256k1: the upper half times 2^32 + 977, and then the same for what that pushes out.
  logic [7:0][42:0] once_q, koblitz_q;
  logic [42:0]      top_q, top_977_q;

  // Shifts, because a `*` would take DSP blocks. With the subtraction last, it is one adder tree.
  function automatic logic [42:0] add_977(logic [42:0] base, logic [31:0] times);
    return base + (43'(times) << 10) + (43'(times) << 4) + 43'(times) - (43'(times) << 6);
  endfunction

  always_ff @(posedge clk_i) begin
    if (Secp256k1 && valid_i) begin
      for (int i = 0; i < 8; i++) begin
        once_q[i] <= add_977(43'(c[i]) + (i == 0 ? '0 : 43'(c[i+7])), c[i+8][31:0]);
      end
      top_q     <= 43'(c[15]);
      top_977_q <= add_977('0, c[15][31:0]);
    end
    if (Secp256k1 && valid_q[1]) begin
      koblitz_q[0]   <= add_977(once_q[0] + top_977_q, 32'(once_q[7][42:32]));
      koblitz_q[1]   <= once_q[1] + top_q + 43'(once_q[7][42:32]);
      koblitz_q[6:2] <= once_q[6:2];
      koblitz_q[7]   <= 43'(once_q[7][31:0]);
    end
  end

  // The top column of P-256 still holds a few times 2^256, which is as many times delta.
  // The terms of count * delta do not overlap, so it takes no wide adder.
  function automatic value_t deltas(logic [3:0] count);
    logic [31:0] word, below, minus;
    word  = 32'(count);
    below = 32'(4'(count - 4'd1));
    minus = {28'hfffffff, 4'(-count)};
    return count == '0 ? '0 : {below, ~word, {64{1'b1}}, minus, 64'd0, word};
  endfunction

  value_t words, carries, kept, reduced;
  rows_t  kept_rows, reduced_rows;
  logic   overflow_q, reduced_carry, unused_carry, unused_top;

  assign carries[31:0] = '0;
  for (genvar i = 0; i < 8; i++) begin : gen_column
    assign words[32*i+:32] = p256 ? nist_q[i][31:0] : koblitz_q[i][31:0];
    if (i < 7) begin : gen_carry
      assign carries[32*(i+1)+:32] = p256 ? 32'(nist_q[i][35:32]) : 32'(koblitz_q[i][42:32]);
    end
  end

  assign kept_rows = compress(words, carries, p256 ? deltas(nist_q[7][35:32]) : '0);
  assign reduced_rows =
      compress(words, carries, p256 ? deltas(nist_q[7][35:32] + 4'd1) : DeltaSecp256k1);
  assign unused_top = ^{kept_rows.carries[256], koblitz_q[7][42:32]};

  ecc_wide_add u_kept (
    .clk_i,
    .enable_i(valid_q[2]),
    .a_i     (kept_rows.sums),
    .b_i     (kept_rows.carries[255:0]),
    .carry_i (1'b0),
    .sum_o   (kept),
    .carry_o (unused_carry)
  );

  ecc_wide_add u_reduced (
    .clk_i,
    .enable_i(valid_q[2]),
    .a_i     (reduced_rows.sums),
    .b_i     (reduced_rows.carries[255:0]),
    .carry_i (1'b0),
    .sum_o   (reduced),
    .carry_o (reduced_carry)
  );

  always_ff @(posedge clk_i) begin
    if (valid_q[2]) overflow_q <= reduced_rows.carries[256];
    if (valid_q[3]) result_o <= overflow_q || reduced_carry ? reduced : kept;
  end

endmodule
