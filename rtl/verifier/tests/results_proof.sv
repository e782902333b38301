// Results leave in the order of their tickets, each once, however the answers and the reader stall.
module results_proof (
    input logic       clk_i,
    input logic       rst_ni,
    input logic       ticket_ready_i,
    input logic       answer_valid_i,
    input logic [1:0] answer_ticket_i,
    input logic [1:0] answer_i,
    input logic       out_ready_i
);

  logic ticket_valid_o, out_valid_o;
  logic [1:0] ticket_o, out_data_o, oldest_q;
  logic [3:0] open_q, given_q;
  logic [3:0][1:0] answers_q;
  logic started_q = 1'b0;

  verifier_results #(.Depth(4), .Width(2)) u_results (.*);

  always_ff @(posedge clk_i) begin
    started_q <= 1'b1;
    if (ticket_valid_o && ticket_ready_i) open_q[ticket_o] <= 1'b1;
    if (answer_valid_i) begin
      given_q[answer_ticket_i]   <= 1'b1;
      answers_q[answer_ticket_i] <= answer_i;
    end
    if (out_valid_o && out_ready_i) begin
      {open_q[oldest_q], given_q[oldest_q]} <= '0;
      oldest_q <= oldest_q + 1'b1;
    end
    if (!rst_ni) {open_q, given_q, oldest_q} <= '0;
  end

  always_comb begin
    if (!started_q) assume (!rst_ni);
    if (answer_valid_i) assume (open_q[answer_ticket_i] && !given_q[answer_ticket_i]);
    if (started_q && rst_ni) begin
      assert (ticket_valid_o == !(&open_q));
      assert (ticket_o == oldest_q + 2'($countones(open_q)));
      assert (out_valid_o == given_q[oldest_q]);
      if (out_valid_o) assert (out_data_o == answers_q[oldest_q]);
    end
  end

endmodule
