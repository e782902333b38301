// Puts results back in the order of their jobs: a job takes a ticket, and answers with it later.
module verifier_results #(
    parameter int Depth = 32,  // a power of two
    parameter int Width = 2,
    localparam int TicketBits = $clog2(Depth)
) (
    input logic clk_i,
    input logic rst_ni,

    output logic                  ticket_valid_o,
    input  logic                  ticket_ready_i,
    output logic [TicketBits-1:0] ticket_o,

    input logic                  answer_valid_i,
    input logic [TicketBits-1:0] answer_ticket_i,
    input logic [     Width-1:0] answer_i,

    output logic             out_valid_o,
    input  logic             out_ready_i,
    output logic [Width-1:0] out_data_o
);

  logic [TicketBits:0] head_q, tail_q;
  logic [Depth-1:0] answered_q;
  logic [Width-1:0] answers[Depth];

  assign ticket_valid_o = tail_q != (head_q ^ (TicketBits + 1)'(Depth));
  assign ticket_o = tail_q[TicketBits-1:0];
  assign out_valid_o = answered_q[head_q[TicketBits-1:0]];
  assign out_data_o = answers[head_q[TicketBits-1:0]];

  always_ff @(posedge clk_i) begin
    if (answer_valid_i) answers[answer_ticket_i] <= answer_i;
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      head_q <= '0;
      tail_q <= '0;
      answered_q <= '0;
    end else begin
      if (ticket_valid_o && ticket_ready_i) tail_q <= tail_q + 1'b1;
      if (answer_valid_i) answered_q[answer_ticket_i] <= 1'b1;
      if (out_valid_o && out_ready_i) begin
        answered_q[head_q[TicketBits-1:0]] <= 1'b0;
        head_q <= head_q + 1'b1;
      end
    end
  end

endmodule
