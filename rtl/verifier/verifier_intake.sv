// Takes one job at a time and makes it ready for a context: checks its ranges, looks up its key,
// and turns digest / s and r / s modulo the order into digits.
module verifier_intake
  import verifier_pkg::*;
  import verifier_program_pkg::*;
#(
    parameter int SlotBits = 4
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic  in_valid_i,
    output logic  in_ready_o,
    input  op_e   in_op_i,
    input  logic  in_low_s_i,
    input  word_t in_data_i,

    input  logic                  ticket_valid_i,
    output logic                  ticket_ready_o,
    input  logic [TicketBits-1:0] ticket_i,

    output logic                lookup_o,
    output logic                insist_o,
    output logic [       511:0] key_o,
    input  logic                found_i,
    input  logic                hit_i,
    input  logic                build_i,
    input  logic [SlotBits-1:0] slot_i,

    // From the claim to the start, the words and the digits go to the claimed context.
    output logic claim_valid_o,
    input  logic claim_ready_i,

    output logic        word_valid_o,
    input  logic        word_ready_i,
    output logic [ 1:0] word_index_o,
    output word_t       word_o,

    output logic            digits_valid_o,
    output logic [5:0]      digits_place_o,
    output logic [1:0][4:0] digits_o,        // 0: the key's, 1: the generator's

    output logic                start_o,
    output job_t                job_o,
    output logic [SlotBits-1:0] slot_o
);

  typedef enum logic [3:0] {
    StReceive,
    StSettle,
    StCheck,
    StLookUp,
    StDivide,
    StClaim,
    StWords,
    StDigits,
    StStart
  } state_e;

  state_e state_d, state_q;
  logic [5:0] count_d, count_q;
  job_t job_d, job_q;
  word_t x_q, y_q, r_q, s_q, digest_q;
  op_e op_q;
  logic low_s_q, precompute, verifies_d, verifies_q;

  assign precompute = op_q != OpGeneric && op_q != OpKnown;

  logic x_good, y_good, r_good, s_good, s_low, nonzero_q, key_good, signature_good;

  verifier_below #(.Limit(Prime)) u_x (.clk_i, .value_i(x_q), .below_o(x_good));
  verifier_below #(.Limit(Prime)) u_y (.clk_i, .value_i(y_q), .below_o(y_good));
  verifier_below #(.Limit(Order)) u_r (.clk_i, .value_i(r_q), .below_o(r_good));
  verifier_below #(.Limit(Order)) u_s (.clk_i, .value_i(s_q), .below_o(s_good));
  verifier_below #(.Limit(Order / 2 + 1)) u_low (.clk_i, .value_i(s_q), .below_o(s_low));

  assign key_good = x_good && y_good;
  assign signature_good = nonzero_q && r_good && (low_s_q ? s_low : s_good);

  // Both dividers start together, take the same time, and are idle between jobs.
  logic divide, recode;
  logic [1:0] divided, unused_ready;

  assign recode = state_q == StDivide && &divided;

  for (genvar i = 0; i < 2; i++) begin : gen_scalars
    word_t scalar;

    ecc_divide u_divide (
        .clk_i,
        .rst_ni,
        .clear_i(1'b0),
        .valid_i(divide),
        .ready_o(unused_ready[i]),
        .numerator_i(i == 0 ? r_q : digest_q),
        .denominator_i(s_q),
        .modulus_i(Order),
        .valid_o(divided[i]),
        .ready_i(recode),
        .quotient_o(scalar)
    );

    verifier_recoder u_recoder (
        .clk_i,
        .load_i  (recode),
        .scalar_i(scalar),
        .step_i  (digits_valid_o),
        .place_i (count_q),
        .digit_o (digits_o[i])
    );
  end

  assign in_ready_o = state_q == StReceive;
  assign ticket_ready_o = state_q == StCheck;
  assign lookup_o = state_q == StLookUp;
  assign insist_o = precompute;
  assign key_o = {x_q, y_q};
  assign claim_valid_o = state_q == StClaim;
  assign word_valid_o = state_q == StWords;
  assign word_index_o = count_q[1:0];
  assign word_o = count_q[1] ? r_q : count_q[0] ? y_q : x_q;
  assign digits_valid_o = state_q == StDigits;
  assign digits_place_o = count_q;
  assign start_o = state_q == StStart;
  assign job_o = job_q;

  always_comb begin
    state_d = state_q;
    count_d = count_q;
    job_d = job_q;
    verifies_d = verifies_q;
    divide = 1'b0;

    unique case (state_q)
      StReceive:
      if (in_valid_i) begin
        count_d = count_q + 1'b1;
        if (count_q == 4 || (count_q == 1 && precompute)) begin
          count_d = '0;
          state_d = StSettle;
        end
      end
      StSettle: begin
        count_d = 6'(!count_q[0]);
        if (count_q[0]) state_d = StCheck;
      end
      StCheck: begin
        job_d = '{entry: EntryGeneric, answers: 1'b1, ticket: ticket_i, default: '0};
        verifies_d = key_good && signature_good && !precompute;
        if (!key_good) job_d.entry = EntryBadKey;
        else if (!verifies_d) job_d.entry = EntryBadRange;
        if (ticket_valid_i) begin
          divide = verifies_d;
          if (precompute ? !key_good : !verifies_d) state_d = StClaim;
          else state_d = op_q == OpGeneric ? StDivide : StLookUp;
        end
      end
      StLookUp:
      if (found_i) begin
        state_d = StClaim;
        if (build_i) begin
          // A signature does not wait for the table that it earns: two contexts start.
          job_d.entry = EntryPrecompute;
          {job_d.cached, job_d.builds, job_d.answers} = {2'b11, precompute};
        end else if (precompute) begin
          job_d.entry = EntryOk;
        end else begin
          if (hit_i) {job_d.entry, job_d.cached} = {EntryKnown, 1'b1};
          state_d = StDivide;
        end
      end
      StDivide: if (recode) state_d = StClaim;
      StClaim:  if (claim_ready_i) state_d = StWords;
      StWords:
      if (word_ready_i) begin
        count_d = count_q + 1'b1;
        if (count_q == 2) begin
          count_d = '0;
          state_d = verifies_q && job_q.answers ? StDigits : StStart;
        end
      end
      StDigits: begin
        count_d = count_q + 1'b1;
        if (count_q == 6'(Digits - 1)) begin
          count_d = '0;
          state_d = StStart;
        end
      end
      StStart: begin
        job_d   = '{entry: EntryGeneric, answers: 1'b1, ticket: job_q.ticket, default: '0};
        state_d = job_q.answers ? StReceive : StDivide;
      end
      default:  state_d = StReceive;
    endcase
  end

  always_ff @(posedge clk_i) begin
    if (in_valid_i && in_ready_o) begin
      unique case (count_q[2:0])
        3'd0: begin
          x_q <= in_data_i;
          op_q <= in_op_i;
          low_s_q <= in_low_s_i;
        end
        3'd1: y_q <= in_data_i;
        3'd2: r_q <= in_data_i;
        3'd3: s_q <= in_data_i;
        default: digest_q <= in_data_i;
      endcase
    end
    nonzero_q <= r_q != 0 && s_q != 0;
    job_q <= job_d;
    verifies_q <= verifies_d;
    if (found_i) slot_o <= slot_i;
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      state_q <= StReceive;
      count_q <= '0;
    end else begin
      state_q <= state_d;
      count_q <= count_d;
    end
  end

endmodule
