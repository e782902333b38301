// The sponge of SHA-3 and Keccak-256, at 25 cycles a block. The next block gathers in a buffer
// while the last one is permuted.
module keccak_engine
  import keccak_pkg::*;
  import stream_pkg::word_t;
(
    input  logic       clk_i,
    input  logic       init_i,
    input  logic [4:0] rate_i,      // in lanes: 9, 13, 17 or 18
    input  logic       original_i,  // Keccak's padding, without the suffix of SHA-3
    input  logic       unpadded_i,  // the message is whole blocks, and more will follow
    input  logic       load_i,      // after init_i, for each index_i in turn: word_i is that lane
    input  logic [4:0] index_i,
    input  logic       valid_i,
    output logic       ready_o,
    input  word_t      word_i,
    output logic       done_o,
    output state_t     state_o
);

  localparam int unsigned BufferLanes = 18;

  lane_t [BufferLanes-1:0] buffer_q;
  lane_t constant_q, marked;
  logic [4:0] position_q, round_q, target;
  logic [2:0] suffix;
  logic full_q, padded_q, ended_q, running_q, take, absorb, merge, pad;

  assign ready_o = !full_q && !ended_q;
  assign done_o = ended_q && !full_q && !running_q;
  assign take = valid_i && ready_o;
  assign absorb = full_q && !running_q;
  assign merge = absorb || (load_i && index_i == 5'(BufferLanes));
  assign pad = word_i.last && !unpadded_i;
  assign suffix = !pad ? 3'h0 : original_i ? 3'h1 : 3'h6;
  assign marked = word_i.data | lane_t'(suffix) << {word_i.bytes, 3'b0};
  assign target = load_i ? index_i : position_q;

  always_ff @(posedge clk_i) begin
    if (init_i) begin
      {position_q, round_q, full_q, padded_q, ended_q, running_q} <= '0;
    end else begin
      if (take) begin
        position_q <= position_q + 1'b1;
        full_q <= word_i.last ? pad : position_q == rate_i - 1'b1;
        {padded_q, ended_q} <= {pad, word_i.last};
      end
      if (absorb) {position_q, full_q} <= '0;
      // round_q runs one ahead, to fetch the constant.
      if (absorb || running_q) begin
        running_q <= round_q != 5'd24;
        round_q   <= round_q == 5'd24 ? '0 : round_q + 1'b1;
      end
    end
    constant_q <= round_q < 5'd24 ? RoundConstants[round_q] : '0;
  end

  always_ff @(posedge clk_i) begin
    for (int i = 0; i < BufferLanes; i++) begin
      if (init_i || merge) buffer_q[i] <= '0;
      else if ((take || load_i) && target == 5'(i)) buffer_q[i] <= marked;
    end
  end

  always_ff @(posedge clk_i) begin
    if (init_i) begin
      state_o <= '0;
    end else if (running_q) begin
      state_o <= round(state_o, constant_q);
    end else begin
      for (int i = 0; i < BufferLanes; i++) begin
        if (merge) begin
          state_o[i] <= state_o[i] ^ buffer_q[i] ^ {padded_q && rate_i == 5'(i + 1), 63'b0};
        end
      end
      for (int i = BufferLanes; i < 25; i++) begin
        if (load_i && index_i == 5'(i)) state_o[i] <= word_i.data;
      end
    end
  end

endmodule
