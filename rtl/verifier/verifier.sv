// ECDSA verification on P-256 for servers. Several signatures share one multiplier and one adder,
// and a key that comes back is given a table. Nothing here is secret: time depends on the input.
//
// A job is a run of words, as verifier_pkg::op_e lists them; in_op_i and in_low_s_i are read with
// the first. Every job gets one status, in order. Reset forgets all jobs and all keys.
module verifier
  import verifier_pkg::*;
#(
    parameter int Contexts = 8,  // signatures at a time; from 2 to Keys
    parameter int Keys = 16  // tables of 32 KiB; a power of two
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic  in_valid_i,
    output logic  in_ready_o,
    input  op_e   in_op_i,
    input  logic  in_low_s_i,  // refuse an s above half the order, as Fabric does
    input  word_t in_data_i,

    output logic    out_valid_o,
    input  logic    out_ready_i,
    output status_e out_status_o
);

  localparam int ContextBits = $clog2(Contexts);
  localparam int SlotBits = $clog2(Keys);

  if (Contexts < 2 || Contexts > Keys || Keys != 2 ** SlotBits) begin : gen_bad_parameters
    $fatal(1, "Keys must be a power of two, and Contexts from 2 to Keys");
  end

  typedef logic [Contexts-1:0] contexts_t;
  typedef logic [ContextBits-1:0] context_t;
  typedef logic [SlotBits-1:0] slot_t;

  // The lowest context wins. The limit on tickets keeps the highest from starving.
  function automatic context_t first(contexts_t requests);
    first = '0;
    for (int i = Contexts - 1; i >= 0; i--) if (requests[i]) first = context_t'(i);
  endfunction

  logic ticket_valid, ticket_ready;
  logic [TicketBits-1:0] ticket;
  logic lookup, insist, found, hit, build;
  logic [511:0] key;
  slot_t found_slot, job_slot;
  logic claim, word_valid, word_ready, digits_valid, start;
  logic [1:0] word_index;
  word_t job_word;
  logic [5:0] digits_place;
  logic [1:0][4:0] digits;
  job_t job;

  contexts_t busy, product_valid, addition_valid, finish_valid;
  context_t claimed_q, multiplying, adding, finishing, flagged;
  operands_t [Contexts-1:0] products;
  addition_t [Contexts-1:0] additions;
  status_e [Contexts-1:0] statuses;
  job_t [Contexts-1:0] jobs_q;
  slot_t [Contexts-1:0] slots_q;
  logic flags_valid, equal, less;
  logic [Keys-1:0] pinned;

  verifier_intake #(
      .SlotBits(SlotBits)
  ) u_intake (
      .clk_i,
      .rst_ni,
      .in_valid_i,
      .in_ready_o,
      .in_op_i,
      .in_low_s_i,
      .in_data_i,
      .ticket_valid_i(ticket_valid),
      .ticket_ready_o(ticket_ready),
      .ticket_i(ticket),
      .lookup_o(lookup),
      .insist_o(insist),
      .key_o(key),
      .found_i(found),
      .hit_i(hit),
      .build_i(build),
      .slot_i(found_slot),
      .claim_valid_o(claim),
      .claim_ready_i(!(&busy)),
      .word_valid_o(word_valid),
      .word_ready_i(word_ready),
      .word_index_o(word_index),
      .word_o(job_word),
      .digits_valid_o(digits_valid),
      .digits_place_o(digits_place),
      .digits_o(digits),
      .start_o(start),
      .job_o(job),
      .slot_o(job_slot)
  );

  always_ff @(posedge clk_i) begin
    if (claim) claimed_q <= first(~busy);
    if (start) begin
      jobs_q[claimed_q]  <= job;
      slots_q[claimed_q] <= job_slot;
    end
  end

  always_comb begin
    pinned = '0;
    for (int i = 0; i < Contexts; i++) if (busy[i] && jobs_q[i].cached) pinned[slots_q[i]] = 1'b1;
  end

  assign multiplying = first(product_valid);
  assign adding = first(addition_valid);
  assign finishing = first(finish_valid);

  for (genvar i = 0; i < Contexts; i++) begin : gen_contexts
    localparam contexts_t Before = contexts_t'(2 ** i - 1);

    verifier_context u_context (
        .clk_i,
        .rst_ni,
        .start_i(start && claimed_q == i),
        .entry_i(job.entry),
        .cached_i(job.cached),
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
      .word_valid_i(word_valid),
      .word_ready_o(word_ready),
      .word_index_i(word_index),
      .word_i(job_word),
      .digits_valid_i(digits_valid),
      .digits_place_i(digits_place),
      .digits_i(digits)
  );

  logic answer_q, built_q;
  logic [TicketBits-1:0] answer_ticket_q;
  slot_t built_slot_q;
  status_e status_q;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {answer_q, built_q} <= '0;
    end else begin
      answer_q <= |finish_valid && jobs_q[finishing].answers;
      built_q  <= |finish_valid && jobs_q[finishing].builds;
    end
  end

  always_ff @(posedge clk_i) begin
    answer_ticket_q <= jobs_q[finishing].ticket;
    built_slot_q <= slots_q[finishing];
    status_q <= statuses[finishing];
  end

  verifier_keys #(
      .Keys(Keys)
  ) u_keys (
      .clk_i,
      .rst_ni,
      .lookup_i(lookup),
      .insist_i(insist),
      .key_i(key),
      .done_o(found),
      .hit_o(hit),
      .build_o(build),
      .slot_o(found_slot),
      .pinned_i(pinned),
      .built_i(built_q),
      .built_good_i(status_q == StatusOk),
      .built_slot_i(built_slot_q)
  );

  logic [1:0] out_status;

  verifier_results #(
      .Depth(2 ** TicketBits),
      .Width(2)
  ) u_results (
      .clk_i,
      .rst_ni,
      .ticket_valid_o(ticket_valid),
      .ticket_ready_i(ticket_ready),
      .ticket_o(ticket),
      .answer_valid_i(answer_q),
      .answer_ticket_i(answer_ticket_q),
      .answer_i(status_q),
      .out_valid_o,
      .out_ready_i,
      .out_data_o(out_status)
  );

  assign out_status_o = status_e'(out_status);

endmodule
