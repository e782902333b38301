// Each job takes its own number of words and one ticket, and starts exactly one context that
// answers with that ticket. Nothing is written to a context, or started, without a claim.
module intake_proof
  import verifier_pkg::*;
(
    input logic                  clk_i,
    input logic                  rst_ni,
    input logic                  in_valid_i,
    input op_e                   in_op_i,
    input logic                  in_low_s_i,
    input word_t                 in_data_i,
    input logic                  ticket_valid_i,
    input logic [TicketBits-1:0] ticket_i,
    input logic                  found_i,
    input logic                  hit_i,
    input logic                  build_i,
    input logic [           3:0] slot_i,
    input logic                  claim_ready_i,
    input logic                  word_ready_i
);

  logic in_ready_o, ticket_ready_o, lookup_o, insist_o, claim_valid_o, word_valid_o;
  logic digits_valid_o, start_o;
  logic [511:0] key_o;
  logic [1:0] word_index_o, index_q;
  word_t word_o;
  logic [5:0] digits_place_o;
  logic [1:0][4:0] digits_o;
  job_t job_o;
  logic [3:0] slot_o;

  verifier_intake u_intake (.*);

  logic [2:0] words_q, waits_q;
  logic [TicketBits-1:0] ticket_q;
  logic short_q, whole, ticketed_q, claimed_q;
  logic started_q = 1'b0;

  assign whole = words_q == (short_q ? 3'd2 : 3'd5);

  always_ff @(posedge clk_i) begin
    started_q <= 1'b1;
    waits_q <= {lookup_o, claim_valid_o, word_valid_o} & ~{found_i, claim_ready_i, word_ready_i};
    index_q <= word_index_o;
    if (in_valid_i && in_ready_o) words_q <= words_q + 1'b1;
    if (words_q == 0) short_q <= in_op_i[1];
    if (ticket_valid_i && ticket_ready_o) {ticketed_q, ticket_q} <= {1'b1, ticket_i};
    if (claim_valid_o && claim_ready_i) claimed_q <= 1'b1;
    if (start_o) claimed_q <= 1'b0;
    if (start_o && job_o.answers) {words_q, ticketed_q} <= '0;
    if (!rst_ni) {words_q, waits_q, ticketed_q, claimed_q} <= '0;
  end

  always_comb begin
    if (!started_q) assume (!rst_ni);
    if (started_q && rst_ni) begin
      assert (in_ready_o == !whole);
      if (ticket_ready_o) assert (whole && !ticketed_q);
      if (claim_valid_o) assert (ticketed_q && !claimed_q);
      if (word_valid_o || digits_valid_o || start_o) assert (claimed_q);
      if (start_o) assert (job_o.answers ? job_o.ticket == ticket_q : job_o.builds);
      assert ((waits_q & ~{lookup_o, claim_valid_o, word_valid_o}) == 0);
      if (waits_q[0]) assert (word_index_o == index_q);
    end
  end

endmodule
