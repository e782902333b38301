// Cuts beats into the 64-bit words that the hash engines take, one a cycle.
module stream_words
  import stream_pkg::*;
(
    input  logic  clk_i,
    input  logic  clear_i,
    input  logic  in_valid_i,
    output logic  in_ready_o,
    input  beat_t in_i,
    output logic  out_valid_o,
    input  logic  out_ready_i,
    output word_t out_o
);

  logic [1:0] part_q;  // 2 is the empty word that follows a full last beat
  logic advance, last, beat_ends;
  logic [2:0] bytes;

  assign advance = !out_valid_o || out_ready_i;
  assign last = in_i.last && (in_i.bytes[4] ? part_q[1] : part_q[0] == in_i.bytes[3]);
  assign bytes = last && !part_q[1] ? in_i.bytes[2:0] : '0;
  assign beat_ends = in_i.last ? last : part_q[0];
  assign in_ready_o = advance && beat_ends && !clear_i;

  always_ff @(posedge clk_i) begin
    if (clear_i) begin
      {part_q, out_valid_o, out_o} <= '0;
    end else if (advance) begin
      out_valid_o <= in_valid_i;
      if (in_valid_i) begin
        part_q <= beat_ends ? '0 : part_q + 1'b1;
        out_o.last <= last;
        out_o.bytes <= bytes;
        out_o.data <= in_i.data[64*part_q[0]+:64] & 64'(byte_mask({1'b0, !last, bytes}));
      end
    end
  end

endmodule
