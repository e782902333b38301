// What the FIFO and the skid buffer promise, whatever their neighbours do. One word, which the
// solver picks, is followed from the input to the output; so none is lost, repeated or reordered.
module stream_proof #(
    parameter bit          Slice  = 0,
    parameter int unsigned Depth  = 2,
    parameter bit          Broken = 0   // damages one word, to show that the proof can fail
) (
    input logic       clk_i,
    input logic       rst_ni,
    input logic       clear_i,
    input logic       in_valid_i,
    input logic [2:0] in_data_i,
    input logic       out_ready_i,
    input logic       follow_i
);

  typedef logic [$clog2(Depth+1)-1:0] count_t;

  logic in_ready_o, out_valid_o, push, pop;
  logic [2:0] out_data_o, seen, followed_q, stalled_data_q;
  count_t count_o, count_q, ahead_q;
  logic following_q, stalled_q;
  logic started_q = 1'b0;

  if (Slice) begin : gen_slice
    stream_slice #(.Width(3)) u_slice (.*);
    assign count_o = count_q;
  end else begin : gen_fifo
    stream_fifo #(.Width(3), .Depth(Depth)) u_fifo (.*);
  end

  assign push = in_valid_i && in_ready_o;
  assign pop  = out_valid_o && out_ready_i;
  assign seen = out_data_o ^ 3'(Broken && !in_ready_o);

  always_ff @(posedge clk_i) begin
    started_q <= 1'b1;
    count_q <= count_q + count_t'(push) - count_t'(pop);
    stalled_q <= out_valid_o && !out_ready_i;
    stalled_data_q <= out_data_o;
    if (!following_q) begin
      following_q <= push && follow_i;
      followed_q <= in_data_i;
      ahead_q <= count_q - count_t'(pop);
    end else if (pop) begin
      following_q <= ahead_q != '0;
      ahead_q <= ahead_q - 1'b1;
    end
    if (!rst_ni || clear_i) {count_q, stalled_q, following_q} <= '0;
  end

  always_comb begin
    if (!started_q) assume (!rst_ni);
    if (started_q && rst_ni) begin
      assert (count_o == count_q && count_q <= count_t'(Depth));
      assert (out_valid_o == (count_q != '0));
      assert (in_ready_o == (count_q != count_t'(Depth)));
      if (stalled_q) assert (out_valid_o && out_data_o == stalled_data_q);
      if (following_q && ahead_q == '0) assert (out_valid_o && seen == followed_q);
    end
  end

endmodule
