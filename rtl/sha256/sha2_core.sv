// The compression function of SHA-256 (Width 32) or SHA-512 (Width 64): a round a cycle, and one
// more cycle for each block.
//
// No adder has more than three operands. With t the round, the work is spread over six stages:
//   0  W[t]                        3  e  = S1(e) + Ch(e, f, g) + p
//   1  kw = K[t] + W[t]            4  t1 = e - d
//   2  p  = kw + h + d             5  a  = S0(a) + Maj(a, b, c) + t1
// The last four values of e, and of a, are added to the chaining value as they appear, while it
// turns past one adder. That `turn` also starts the next block, and so precedes the first.
module sha2_core #(
    parameter int unsigned Width = 32
) (
    input  logic                  clk_i,
    input  logic                  init_i,       // wipe, and take the initial value
    input  logic                  truncated_i,  // with init_i: SHA-224 or SHA-384
    input  logic [7:0]            load_i,       // before the first word: replace these of H0..H7
    input  logic [7:0][Width-1:0] load_data_i,
    input  logic                  valid_i,
    output logic                  ready_o,
    input  logic [Width-1:0]      word_i,
    input  logic                  stop_i,       // in place of a block's first word: no more follow
    output logic                  done_o,
    output logic [7:0][Width-1:0] state_o
);

  localparam bit Wide = Width == 64;
  localparam int unsigned Rounds = Wide ? 80 : 64;
  localparam int unsigned Half = Width / 2;
  typedef logic [Width-1:0] word_t;

  function automatic word_t rotate(word_t x, int narrow, int wide);
    return x >> (Wide ? wide : narrow) | x << (Wide ? 64 - wide : 32 - narrow);
  endfunction

  function automatic word_t small_sigma0(word_t x);
    return rotate(x, 7, 1) ^ rotate(x, 18, 8) ^ x >> (Wide ? 7 : 3);
  endfunction

  function automatic word_t small_sigma1(word_t x);
    return rotate(x, 17, 19) ^ rotate(x, 19, 61) ^ x >> (Wide ? 6 : 10);
  endfunction

  function automatic word_t big_sigma0(word_t x);
    return rotate(x, 2, 28) ^ rotate(x, 13, 34) ^ rotate(x, 22, 39);
  endfunction

  function automatic word_t big_sigma1(word_t x);
    return rotate(x, 6, 14) ^ rotate(x, 11, 18) ^ rotate(x, 25, 41);
  endfunction

  // At 64 bits one carry chain would be too slow, so the upper half is computed both ways.
  function automatic word_t sum3(word_t x, word_t y, word_t z);
    word_t sums, carries;
    logic [Half:0] low, high_plus_one;
    logic [Half-1:0] high;
    sums = x ^ y ^ z;
    carries = (x & y | z & (x | y)) << 1;
    if (!Wide) return sums + carries;
    low = {1'b0, sums[Half-1:0]} + {1'b0, carries[Half-1:0]};
    high = sums[Width-1:Half] + carries[Width-1:Half];
    high_plus_one = {sums[Width-1:Half], 1'b1} + {carries[Width-1:Half], 1'b1};
    return {low[Half] ? Half'(high_plus_one >> 1) : high, low[Half-1:0]};
  endfunction

  function automatic word_t initial_value(logic [2:0] index, logic truncated);
    if (truncated) return Width'(sha2_pkg::InitialValues[{1'b1, index}]);
    return Width'(sha2_pkg::InitialValues[{1'b0, index}] >> (64 - Width));
  endfunction

  logic [6:0] round_q;
  logic [5:0] turn_q;  // bit n: the turn began n cycles ago
  logic waiting_q, taking_q, chained_q, stopped_q, advance;
  word_t [14:0] w_q;  // the newest first
  word_t older_q, k_q, kw_q, p_q, t1_q, a_q, b_q, c_q, d1_q, d2_q, e_q, f_q, g_q;
  word_t d, next_h0, next_h4;

  assign ready_o = taking_q;
  assign advance = waiting_q ? valid_i : !done_o;
  assign d = |turn_q[5:3] ? state_o[0] : a_q;
  assign next_h0 = state_o[3] + (chained_q ? a_q : '0);
  assign next_h4 = state_o[7] + (chained_q ? e_q : '0);

  always_ff @(posedge clk_i) begin
    if (init_i) begin
      {round_q, taking_q, chained_q, stopped_q, done_o} <= '0;
      turn_q <= 6'd1;
      waiting_q <= 1'b1;
    end else if (advance) begin
      turn_q <= {turn_q[4:0], round_q == 7'(Rounds - 1)};
      round_q <= turn_q[0] || round_q == 7'(Rounds - 1) ? '0 : round_q + 1'b1;
      chained_q <= chained_q || turn_q[5];
      done_o <= stopped_q && turn_q[5];
      if (turn_q[0]) {waiting_q, taking_q} <= '1;
      if (taking_q && (stop_i || round_q[3:0] == 4'd15)) {waiting_q, taking_q} <= '0;
      if (taking_q && stop_i) stopped_q <= 1'b1;
    end
  end

  always_ff @(posedge clk_i) begin
    if (init_i) begin
      {w_q, older_q, k_q, kw_q, p_q, t1_q, a_q, b_q, c_q, d1_q, d2_q, e_q, f_q, g_q} <= '0;
    end else if (advance) begin
      w_q[14:1] <= w_q[13:0];
      w_q[0] <= taking_q ? word_i : older_q + small_sigma1(w_q[1]);
      older_q <= sum3(w_q[5], small_sigma0(w_q[13]), w_q[14]);
      k_q <= Width'(sha2_pkg::RoundConstants[round_q] >> (64 - Width));
      kw_q <= k_q + w_q[0];
      p_q <= sum3(kw_q, turn_q[3] ? state_o[6] : g_q, d);
      {d1_q, d2_q} <= {d, d1_q};
      t1_q <= e_q - d2_q;
      if (turn_q[3]) begin
        {e_q, f_q, g_q} <= {next_h4, state_o[4], state_o[5]};
      end else begin
        e_q <= sum3(big_sigma1(e_q), e_q & f_q | ~e_q & g_q, p_q);
        {f_q, g_q} <= {e_q, f_q};
      end
      if (turn_q[5]) begin
        {a_q, b_q, c_q} <= {next_h0, state_o[0], state_o[1]};
      end else begin
        a_q <= sum3(big_sigma0(a_q), a_q & b_q | c_q & (a_q | b_q), t1_q);
        {b_q, c_q} <= {a_q, b_q};
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (advance && |turn_q[3:0]) state_o[7:4] <= {state_o[6:4], next_h4};
    if (advance && |turn_q[5:2]) state_o[3:0] <= {state_o[2:0], next_h0};
    for (int i = 0; i < 8; i++) begin
      if (init_i) state_o[i] <= initial_value(3'(i), truncated_i);
      else if (load_i[i]) state_o[i] <= load_data_i[i];
    end
  end

endmodule
