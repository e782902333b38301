// The AES-128 and AES-256 block cipher, at a round a cycle: 11 or 15 cycles a block.
module aes_cipher
  import aes_math_pkg::*;
#(
    parameter bit Decrypts = 1
) (
    input  logic         clk_i,
    input  logic         wipe_i,       // at any time: the key becomes 256 zero bits
    output logic         ready_o,      // for a key or a block; result_o holds the last block's
    input  logic         key_valid_i,  // a key is one word, or two if key256_i
    input  logic         key_last_i,
    input  logic         key256_i,
    input  logic [127:0] key_i,
    input  logic         start_i,
    input  logic         decrypt_i,
    input  logic [127:0] block_i,
    output logic [127:0] result_o
);

  logic [3:0][31:0] older_q, newer_q, next_key;
  logic [127:0] round_key;
  logic [31:0] seed;
  logic [7:0] constant_q;
  logic [3:0] index_q, rounds, address;
  logic wide_q, expanding_q, inverse_q, final_q, inverse, rotating;

  assign inverse = Decrypts && (ready_o ? decrypt_i : inverse_q);
  assign rounds = wide_q ? 4'd14 : 4'd10;
  assign address = !ready_o ? index_q : inverse ? rounds : '0;
  assign rotating = !wide_q || !index_q[0];

  always_comb begin
    seed = sub_word(newer_q[3]);
    if (rotating) seed = {seed[7:0], seed[31:8]} ^ 32'(constant_q);
    for (int i = 0; i < 4; i++) begin
      seed ^= older_q[i];
      next_key[i] = seed;
    end
  end

  register_file #(
      .Width(128),
      .Depth(16)
  ) u_round_keys (
      .clk_i,
      .write_i        (expanding_q),
      .write_address_i(address),
      .word_i         (older_q),
      .read_address_i (address),
      .word_o         (round_key)
  );

  always_ff @(posedge clk_i) begin
    if (wipe_i) begin
      {older_q, newer_q} <= '0;
    end else if (expanding_q) begin
      {older_q, newer_q} <= {wide_q ? newer_q : next_key, next_key};
    end else if (key_valid_i) begin
      {older_q, newer_q} <= {key256_i ? newer_q : key_i, key_i};
    end
  end

  always_ff @(posedge clk_i) begin
    if (wipe_i || (key_valid_i && key_last_i)) begin
      wide_q <= wipe_i || key256_i;
      constant_q <= 8'h01;
      expanding_q <= 1'b1;
      {index_q, inverse_q, final_q, ready_o} <= '0;
    end else if (!ready_o) begin
      if (rotating) constant_q <= times2(constant_q);
      index_q <= inverse ? index_q - 1'b1 : index_q + 1'b1;
      final_q <= index_q == (inverse ? 4'd1 : rounds - 1'b1);
      if (final_q) {ready_o, expanding_q} <= 2'b10;
    end else if (start_i) begin
      index_q <= inverse ? rounds - 1'b1 : 4'd1;
      inverse_q <= inverse;
      ready_o <= 1'b0;
    end
  end

  function automatic block_t forward(block_t state, block_t key, logic last);
    block_t substituted;
    substituted = substitute(state);
    return key ^ (last ? substituted : mix(substituted));
  endfunction

  function automatic block_t backward(block_t state, block_t key, logic last);
    block_t keyed;
    keyed = key ^ unsubstitute(state);
    return last ? keyed : unmix(keyed);
  endfunction

  always_ff @(posedge clk_i) begin
    if (wipe_i) begin
      result_o <= '0;
    end else if (ready_o) begin
      if (start_i) result_o <= block_i ^ round_key;
    end else if (!expanding_q) begin
      if (Decrypts && inverse_q) result_o <= backward(result_o, round_key, final_q);
      else result_o <= forward(result_o, round_key, final_q);
    end
  end

endmodule
