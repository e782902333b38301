// ECDSA verification on P-256 for servers. Several signatures share one multiplier and one adder,
// and a key that comes back is given a table. Nothing here is secret: time depends on the input.
//
// A job is a run of words, as verifier_pkg::op_e lists them; in_op_i and in_low_s_i are read with
// the first. Every job gets one status, in order. Reset forgets all jobs and all keys.
module verifier
  import verifier_pkg::*;
#(
    parameter int Contexts = 8,  // signatures at a time; from 2 to Keys
    parameter int Keys = 16  // tables of 32 KiB; a power of two, or 0 for the least memory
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

  localparam int SlotBits = Keys == 0 ? 1 : $clog2(Keys);

  if (Keys == 0 ? Contexts != 8 : Contexts < 2 || Contexts > Keys || Keys != 2 ** SlotBits)
  begin : gen_bad_parameters
    $fatal(1, "Keys must be a power of two, and Contexts from 2 to Keys; or Keys 0 and Contexts 8");
  end

  logic ticket_valid, ticket_ready;
  logic [TicketBits-1:0] ticket;
  logic lookup, insist, found, hit, build;
  logic [511:0] key;
  logic [SlotBits-1:0] found_slot, job_slot;
  logic claim, claim_ready, word_valid, word_ready, digits_valid, start;
  logic [1:0] word_index;
  word_t job_word;
  logic [5:0] digits_place;
  logic [1:0][4:0] digits;
  job_t job;
  logic answer_valid;
  logic [TicketBits-1:0] answer_ticket;
  status_e answer;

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
      .claim_ready_i(claim_ready),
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

  if (Keys == 0) begin : gen_ring
    // No key is ever known, and the order for a table only checks the key.
    logic unused;
    assign {found, hit, build, found_slot} = {lookup, 1'b0, insist, 1'b0};
    assign unused = ^{key, job_slot};

    verifier_ring u_ring (
        .clk_i,
        .rst_ni,
        .claim_valid_i(claim),
        .claim_ready_o(claim_ready),
        .word_valid_i(word_valid),
        .word_ready_o(word_ready),
        .word_index_i(word_index),
        .word_i(job_word),
        .digits_valid_i(digits_valid),
        .digits_place_i(digits_place),
        .digits_i(digits),
        .start_i(start),
        .job_i(job),
        .answer_valid_o(answer_valid),
        .answer_ticket_o(answer_ticket),
        .answer_o(answer)
    );
  end else begin : gen_pool
    verifier_pool #(
        .Contexts(Contexts),
        .Keys(Keys)
    ) u_pool (
        .clk_i,
        .rst_ni,
        .lookup_i(lookup),
        .insist_i(insist),
        .key_i(key),
        .found_o(found),
        .hit_o(hit),
        .build_o(build),
        .slot_o(found_slot),
        .slot_i(job_slot),
        .claim_valid_i(claim),
        .claim_ready_o(claim_ready),
        .word_valid_i(word_valid),
        .word_ready_o(word_ready),
        .word_index_i(word_index),
        .word_i(job_word),
        .digits_valid_i(digits_valid),
        .digits_place_i(digits_place),
        .digits_i(digits),
        .start_i(start),
        .job_i(job),
        .answer_valid_o(answer_valid),
        .answer_ticket_o(answer_ticket),
        .answer_o(answer)
    );
  end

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
      .answer_valid_i(answer_valid),
      .answer_ticket_i(answer_ticket),
      .answer_i(answer),
      .out_valid_o,
      .out_ready_i,
      .out_data_o(out_status)
  );

  assign out_status_o = status_e'(out_status);

endmodule
