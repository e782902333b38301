// SHA-256 of each packet of a stream, at 65 cycles a block.
module sha256
  import stream_pkg::*;
(
    input  logic         clk_i,
    input  logic         rst_ni,
    input  logic         in_valid_i,
    output logic         in_ready_o,
    input  beat_t        in_i,
    output logic         out_valid_o,
    input  logic         out_ready_i,
    output logic [255:0] out_digest_o  // as an integer: the first byte is the most significant
);

  logic resetting_q, init_q, valid, ready, done;
  logic [4:0][63:0] state;
  logic [63:0] unused_length;
  word_t word;

  assign out_valid_o = done && !init_q;
  assign out_digest_o = {swap_bytes(state[1:0]), swap_bytes(state[3:2])};
  assign unused_length = state[4];

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) {resetting_q, init_q} <= '1;
    else {resetting_q, init_q} <= {1'b0, out_valid_o && out_ready_i};
  end

  stream_words u_words (
      .clk_i,
      .clear_i    (resetting_q),
      .in_valid_i,
      .in_ready_o,
      .in_i,
      .out_valid_o(valid),
      .out_ready_i(ready),
      .out_o      (word)
  );

  sha2_engine #(
      .Width(32)
  ) u_engine (
      .clk_i,
      .init_i     (init_q),
      .truncated_i(1'b0),
      .unpadded_i (1'b0),
      .load_i     (1'b0),
      .index_i    ('0),
      .valid_i    (valid),
      .ready_o    (ready),
      .word_i     (word),
      .done_o     (done),
      .state_o    (state)
  );

endmodule
