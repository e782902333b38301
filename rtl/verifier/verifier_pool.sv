// The contexts that compete for the units in every cycle, and the key cache whose tables they read.
module verifier_pool
  import verifier_pkg::*;
#(
    parameter int Contexts = 8,
    parameter int Keys = 16,
    localparam int SlotBits = $clog2(Keys)
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic                lookup_i,
    input  logic                insist_i,
    input  logic [       511:0] key_i,
    output logic                found_o,
    output logic                hit_o,
    output logic                build_o,
    output logic [SlotBits-1:0] slot_o,
    input  logic [SlotBits-1:0] slot_i,    // of the job that starts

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

  localparam int ContextBits = $clog2(Contexts);

  typedef logic [Contexts-1:0] contexts_t;
  typedef logic [ContextBits-1:0] context_t;
  typedef logic [SlotBits-1:0] slot_t;

  // The lowest context wins. The limit on tickets keeps the highest from starving.
  function automatic context_t first(contexts_t requests);
    first = '0;
    for (int i = Contexts - 1; i >= 0; i--) if (requests[i]) first = context_t'(i);
  endfunction

  contexts_t busy, product_valid, addition_valid, finish_valid;
  context_t claimed_q, multiplying, adding, finishing, flagged;
  operands_t [Contexts-1:0] products;
  addition_t [Contexts-1:0] additions;
  status_e [Contexts-1:0] statuses;
  job_t [Contexts-1:0] jobs_q;
  slot_t [Contexts-1:0] slots_q;
  logic flags_valid, equal, less;
  logic [Keys-1:0] pinned;

  always_ff @(posedge clk_i) begin
    if (claim_valid_i) claimed_q <= first(~busy);
    if (start_i) begin
      jobs_q[claimed_q]  <= job_i;
      slots_q[claimed_q] <= slot_i;
    end
  end

  always_comb begin
    pinned = '0;
    for (int i = 0; i < Contexts; i++) if (busy[i] && jobs_q[i].cached) pinned[slots_q[i]] = 1'b1;
  end

  assign claim_ready_o = !(&busy);
  assign multiplying = first(product_valid);
  assign adding = first(addition_valid);
  assign finishing = first(finish_valid);

  for (genvar i = 0; i < Contexts; i++) begin : gen_contexts
    localparam contexts_t Before = contexts_t'(2 ** i - 1);

    verifier_context u_context (
        .clk_i,
        .rst_ni,
        .start_i(start_i && claimed_q == i),
        .entry_i(job_i.entry),
        .cached_i(job_i.cached),
        .busy_o(busy[i]),
        .product_valid_o(product_valid[i]),
        .product_ready_i((product_valid & Before) == 0),
        .product_o(products[i]),
        .addition_valid_o(addition_valid[i]),
        .addition_ready_i((addition_valid & Before) == 0),
        .addition_o(additions[i]),
        .flags_valid_i(flags_valid && flagged == i),
        .equal_i(equal),
        .less_i(less),
        .finish_valid_o(finish_valid[i]),
        .finish_ready_i((finish_valid & Before) == 0),
        .status_o(statuses[i])
    );
  end

  verifier_datapath #(
      .ContextBits(ContextBits),
      .SlotBits(SlotBits)
  ) u_datapath (
      .clk_i,
      .rst_ni,
      .product_valid_i(|product_valid),
      .product_context_i(multiplying),
      .product_i(products[multiplying]),
      .addition_valid_i(|addition_valid),
      .addition_context_i(adding),
      .addition_slot_i(slots_q[adding]),
      .addition_i(additions[adding]),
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

  logic built_q;
  slot_t built_slot_q;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {answer_valid_o, built_q} <= '0;
    end else begin
      answer_valid_o <= |finish_valid && jobs_q[finishing].answers;
      built_q <= |finish_valid && jobs_q[finishing].builds;
    end
  end

  always_ff @(posedge clk_i) begin
    answer_ticket_o <= jobs_q[finishing].ticket;
    built_slot_q <= slots_q[finishing];
    answer_o <= statuses[finishing];
  end

  verifier_keys #(
      .Keys(Keys)
  ) u_keys (
      .clk_i,
      .rst_ni,
      .lookup_i,
      .insist_i,
      .key_i,
      .done_o(found_o),
      .hit_o,
      .build_o,
      .slot_o,
      .pinned_i(pinned),
      .built_i(built_q),
      .built_good_i(answer_o == StatusOk),
      .built_slot_i(built_slot_q)
  );

endmodule
