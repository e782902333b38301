// Eight signatures that take fixed turns, one a cycle: the verifier without a key cache.
//
// The turns need no arbiter and only one copy of the program. An instruction of the program lasts
// a whole round, so a sum is ready for the next one and a product for the one after.
module verifier_ring
  import verifier_pkg::*;
  import verifier_program_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input  logic claim_valid_i,
    output logic claim_ready_o,

    input  logic             word_valid_i,
    output logic             word_ready_o,
    input  logic  [1:0]      word_index_i,
    input  word_t            word_i,
    input  logic             digits_valid_i,
    input  logic  [5:0]      digits_place_i,
    input  logic  [1:0][4:0] digits_i,
    input  logic             start_i,
    input  job_t             job_i,

    output logic                     answer_valid_o,
    output logic    [TicketBits-1:0] answer_ticket_o,
    output status_e                  answer_o
);

  typedef struct packed {
    logic [8:0] pc;
    logic [4:0] waited;
    logic [5:0] outer;
    logic [3:0] inner;
  } state_t;

  state_t [7:0] states_q;
  logic [7:0][TicketBits-1:0] tickets_q;
  logic [7:0] busy_q, equal_q, less_q;
  logic [2:0] turn_q, fetching, claimed_q, flagged;
  logic [2:1] running_q;  // the context was busy when its word was fetched
  instruction_t fetched, instruction_q;
  state_t state_q, state_d;
  flow_t flow;
  logic [8:0] entry;
  logic due, flows, jump, finish, flags_valid, equal, less;

  assign fetching = turn_q + 3'd2;

  verifier_ring_program u_program (
      .clk_i,
      .read_i(1'b1),
      .address_i(states_q[fetching].pc),
      .word_o(fetched)
  );

  assign flow = instruction_q.product;
  assign due = running_q[2] && state_q.waited == instruction_q.delay;
  assign flows = due && !instruction_q.multiply && instruction_q.add == AddNone;
  assign finish = flows && flow.kind == FlowFinish;
  assign claim_ready_o = !(&busy_q);

  always_comb begin
    unique case (flow.kind)
      FlowJump: jump = flows;
      FlowIfEqual: jump = flows && equal_q[turn_q];
      FlowUnlessEqual: jump = flows && !equal_q[turn_q];
      FlowUnlessLess: jump = flows && !less_q[turn_q];
      FlowOuter: jump = flows && state_q.outer != flow.limit;
      FlowInner: jump = flows && state_q.inner != flow.limit[3:0];
      default: jump = 1'b0;
    endcase

    state_d = state_q;
    state_d.waited = due ? '0 : state_q.waited + 1'b1;
    if (due) state_d.pc = jump ? flow.target[8:0] : state_q.pc + 1'b1;
    if (flows && flow.kind == FlowOuter) state_d.outer = jump ? state_q.outer + 1'b1 : '0;
    if (flows && flow.kind == FlowInner) state_d.inner = jump ? state_q.inner + 1'b1 : '0;

    unique case (job_i.entry)
      EntryGeneric: entry = RingGeneric;
      EntryPrecompute: entry = RingPrecompute;
      EntryBadRange: entry = RingBadRange;
      default: entry = RingBadKey;
    endcase
  end

  always_ff @(posedge clk_i) begin
    instruction_q <= fetched;
    state_q <= states_q[turn_q+3'd1];
    for (int i = 0; i < 8; i++) begin
      if (claim_valid_i && !busy_q[i]) claimed_q <= 3'(i);
      if (running_q[2] && turn_q == 3'(i)) states_q[i] <= state_d;
      if (flags_valid && flagged == 3'(i)) {equal_q[i], less_q[i]} <= {equal, less};
      if (start_i && claimed_q == 3'(i)) begin
        states_q[i]  <= '{pc: entry, default: '0};
        tickets_q[i] <= job_i.ticket;
      end
    end
    answer_ticket_o <= tickets_q[turn_q];
    answer_o <= status_e'(flow.limit[1:0]);
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {turn_q, busy_q, running_q, answer_valid_o} <= '0;
    end else begin
      turn_q <= turn_q + 1'b1;
      running_q <= {running_q[1], busy_q[fetching]};
      answer_valid_o <= finish;
      if (finish) busy_q[turn_q] <= 1'b0;
      if (start_i) busy_q[claimed_q] <= 1'b1;
    end
  end

  verifier_ring_datapath u_datapath (
      .clk_i,
      .rst_ni,
      .turn_i(turn_q),
      .issue_i(due),
      .instruction_i(instruction_q),
      .outer_i(state_q.outer),
      .inner_i(state_q.inner),
      .flags_valid_o(flags_valid),
      .flags_context_o(flagged),
      .equal_o(equal),
      .less_o(less),
      .job_context_i(claimed_q),
      .word_valid_i,
      .word_ready_o,
      .word_index_i,
      .word_i,
      .digits_valid_i,
      .digits_place_i,
      .digits_i
  );

  logic unused;
  assign unused = ^{flow.unused, flow.target[9], job_i.cached, job_i.builds, job_i.answers};

endmodule
