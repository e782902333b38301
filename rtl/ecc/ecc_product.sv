// A 256 x 256-bit product, one a cycle, after 6 cycles, from 120 DSP blocks.
//
// Karatsuba's method over four limbs, with x = 2^64, needs ten limb products:
//   a b = sum of a_i b_i x^2i
//       + sum over i < j of ((a_i + a_j)(b_i + b_j) - a_i b_i - a_j b_j) x^(i+j).
// The four a_i b_i wait for no addition, so they run a stage ahead of the six others. Sums are kept
// in columns 32 bits apart, and carries cross the whole width only once, at the end.
module ecc_product
  import ecc_math_pkg::*;
(
  input  logic         clk_i,
  input  logic         rst_ni,
  input  logic         valid_i,
  input  value_t       a_i,
  input  value_t       b_i,
  output logic         valid_o,
  output logic [511:0] product_o
);

  typedef logic [38:0] column_t;

  logic [5:1]   valid_q;
  logic [34:0]  straight[4][4];     // [i][column] of a_i b_i
  logic [34:0]  crossed[4][4][4];   // [i][j][column] of (a_i + a_j)(b_i + b_j), or 0 unless i < j
  logic [511:0] words, carries, sum;
  logic         unused_carry;

  for (genvar i = 0; i < 4; i++) begin : gen_limb
    ecc_limb_product u_straight (
      .clk_i,
      .enable_i ({valid_q[1], valid_i}),
      .a_i      (65'(a_i[64*i+:64])),
      .b_i      (65'(b_i[64*i+:64])),
      .columns_o(straight[i])
    );

    for (genvar j = 0; j < 4; j++) begin : gen_other
      if (i < j) begin : gen_pair
        logic [64:0] a_q, b_q;

        always_ff @(posedge clk_i) begin
          if (valid_i) begin
            a_q <= 65'(a_i[64*i+:64]) + 65'(a_i[64*j+:64]);
            b_q <= 65'(b_i[64*i+:64]) + 65'(b_i[64*j+:64]);
          end
        end

        ecc_limb_product u_crossed (
          .clk_i,
          .enable_i (valid_q[2:1]),
          .a_i      (a_q),
          .b_i      (b_q),
          .columns_o(crossed[i][j])
        );
      end else begin : gen_none
        assign crossed[i][j] = '{default: '0};
      end
    end
  end

  // Column k takes the lower half of each product at x^(k/2) and the upper half of each at
  // x^(k/2 - 1). Those that are subtracted are added as complements, which are 2^35 - 1 too large.
  // Each column also borrows 2^38 from the next, so that none is negative.
  function automatic column_t bias(int k);
    column_t total = (39'd1 << 38) - (k == 0 ? 39'd0 : 39'd64);
    for (int i = 0; i < 4; i++) begin
      for (int j = 0; j < 4; j++) begin
        if (i != j && (i + j == k / 2 || i + j == k / 2 - 1)) total -= (39'd1 << 35) - 39'd1;
      end
    end
    return total;
  endfunction

  assign carries[31:0] = '0;

  for (genvar k = 0; k < 16; k++) begin : gen_column
    localparam column_t Bias = bias(k);

    column_t terms[4][2], pairs[4][2];
    column_t first_q, second_q, column_q;

    for (genvar i = 0; i < 4; i++) begin : gen_limb
      for (genvar half = 0; half < 2; half++) begin : gen_half
        localparam int J = k / 2 - half - i;
        localparam int Column = 2 * half + k % 2;
        localparam bit Present = J >= 0 && J < 4;
        assign terms[i][half] = Present ? {4'd0, straight[i][Column] ^ {35{J != i}}} : '0;
        assign pairs[i][half] = Present ? {4'd0, crossed[i][J&3][Column]} : '0;
      end
    end

    always_ff @(posedge clk_i) begin
      if (valid_q[2]) begin
        first_q  <= terms[0][0] + terms[0][1] + terms[1][0] + terms[1][1] + Bias;
        second_q <= terms[2][0] + terms[2][1] + terms[3][0] + terms[3][1];
      end
      if (valid_q[3]) begin
        column_q <= first_q + second_q + pairs[0][0] + pairs[0][1] + pairs[1][0] + pairs[1][1] +
                    pairs[2][0] + pairs[2][1] + pairs[3][0] + pairs[3][1];
      end
    end

    assign words[32*k+:32] = column_q[31:0];
    if (k < 15) begin : gen_carry
      assign carries[32*(k+1)+:32] = 32'(column_q[38:32]);
    end else begin : gen_top
      logic unused_bias;
      assign unused_bias = ^column_q[38:32];
    end
  end

  ecc_wide_add #(
    .Words(16)
  ) u_carry (
    .clk_i,
    .enable_i(valid_q[4]),
    .a_i     (words),
    .b_i     (carries),
    .carry_i (1'b0),
    .sum_o   (sum),
    .carry_o (unused_carry)
  );

  always_ff @(posedge clk_i) begin
    if (valid_q[5]) product_o <= sum;
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) {valid_o, valid_q} <= '0;
    else {valid_o, valid_q} <= {valid_q, valid_i};
  end

endmodule
