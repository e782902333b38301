// For any input that keeps AXI4-Stream's rules, well formed or not: the outputs keep them too, a
// lane gets a whole signature for each token that names it, and each packet gets one end token.
module dispatcher_proof
  import block_pkg::*;
(
    input logic         clk_i,
    input logic         rst_ni,
    input logic         offer_i,
    input logic [128:0] offered_i,
    input logic [  2:0] lane_room_i,
    input logic [  2:0] lane_ready_i,
    input logic         token_ready_i,
    input logic [  7:0] watch_i
);

  logic in_valid_i, in_ready_o, in_last_i, token_valid_o;
  logic [127:0] in_data_i;
  logic [2:0] lane_valid_o, lane_waits_q, owed_q;
  work_t lane_work_o;
  token_t token_o;

  block_dispatcher #(.Lanes(3)) u_dispatcher (.*);

  // One bit of each output, which the solver picks, stands for all.
  logic [7:0] watch_q;
  logic work_bit, token_bit, work_bit_q, token_bit_q;
  logic [3:0] beats_q;
  logic token_waits_q, closed_q, ending;
  logic started_q = 1'b0;

  assign work_bit = 1'(lane_work_o >> watch_q);
  assign token_bit = 1'(token_o >> watch_q);
  assign ending = token_o.kind == TokenEnd || token_o.kind == TokenMalformed;

  always_ff @(posedge clk_i) begin
    started_q <= 1'b1;
    if (!started_q) watch_q <= watch_i;
    if (!in_valid_i || in_ready_o) {in_valid_i, in_last_i, in_data_i} <= {offer_i, offered_i};
    {work_bit_q, token_bit_q} <= {work_bit, token_bit};
    lane_waits_q <= lane_valid_o & ~lane_ready_i;
    token_waits_q <= token_valid_o && !token_ready_i;
    if (in_valid_i && in_ready_o && in_last_i) closed_q <= 1'b1;
    if (token_valid_o && token_ready_i) begin
      if (ending) closed_q <= 1'b0;
      if (token_o.kind == TokenSignature) {owed_q, beats_q} <= {3'b1 << token_o.data[1:0], 4'd0};
    end
    if (|(lane_valid_o & lane_ready_i)) begin
      if (beats_q != 4'(NumberBeats)) beats_q <= beats_q + 1'b1;
      if (lane_work_o.beat.last) owed_q <= '0;
    end
    if (!rst_ni) {in_valid_i, lane_waits_q, token_waits_q, closed_q, owed_q} <= '0;
  end

  always_comb begin
    if (!started_q) assume (!rst_ni);
    if (started_q && rst_ni) begin
      if (token_waits_q) assert (token_valid_o);
      if (lane_waits_q != 0) assert (lane_valid_o == lane_waits_q);
      if (token_waits_q) assert (token_bit == token_bit_q);
      if (lane_waits_q != 0) assert (work_bit == work_bit_q);
      if (lane_valid_o != 0) assert (lane_valid_o == owed_q);
      if (lane_valid_o != 0 && lane_work_o.beat.last) assert (beats_q == 4'(NumberBeats));
      if (lane_valid_o != 0 && lane_work_o.beat.last) assert (lane_work_o.beat.bytes <= 16);
      if (token_valid_o) assert (owed_q == 0);
      if (token_valid_o && ending) assert (closed_q);
      if (closed_q) assert (!in_ready_o);
    end
  end

endmodule
