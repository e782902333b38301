// Whatever the program, a context holds each request until it is granted, and is silent when idle.
module context_proof
  import verifier_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,
    input logic start_i,
    input pc_t  entry_i,
    input logic cached_i,
    input logic product_ready_i,
    input logic addition_ready_i,
    input logic flags_valid_i,
    input logic equal_i,
    input logic less_i,
    input logic finish_ready_i
);

  logic busy_o, product_valid_o, addition_valid_o, finish_valid_o;
  operands_t product_o, product_q;
  addition_t addition_o, addition_q;
  status_e status_o, status_q;
  logic product_waits_q, addition_waits_q, finish_waits_q, running_q;
  logic started_q = 1'b0;

  verifier_context u_context (.*);

  always_ff @(posedge clk_i) begin
    started_q <= 1'b1;
    {product_q, addition_q} <= {product_o, addition_o};
    status_q <= status_o;
    product_waits_q <= rst_ni && product_valid_o && !product_ready_i;
    addition_waits_q <= rst_ni && addition_valid_o && !addition_ready_i;
    finish_waits_q <= rst_ni && finish_valid_o && !finish_ready_i;
    running_q <= rst_ni && (start_i || (running_q && !(finish_valid_o && finish_ready_i)));
  end

  always_comb begin
    if (!started_q) assume (!rst_ni);
    if (start_i) assume (!busy_o);
    if (started_q && rst_ni) begin
      assert (busy_o == running_q);
      if (!busy_o) assert (!finish_valid_o);
      if (!busy_o || finish_valid_o) assert (!product_valid_o && !addition_valid_o);
      if (product_waits_q) assert (product_valid_o && product_o == product_q);
      if (addition_waits_q) assert (addition_valid_o && addition_o == addition_q);
      if (finish_waits_q) assert (finish_valid_o && status_o == status_q);
    end
  end

endmodule
