// A hit names a finished table of that very key, and no table is rebuilt while it is in use.
module keys_proof (
    input logic       clk_i,
    input logic       rst_ni,
    input logic       ask_i,
    input logic [2:0] question_i,
    input logic [1:0] unpin_i,
    input logic       built_i,
    input logic       built_good_i,
    input logic       built_slot_i
);

  logic lookup_i, insist_i, done_o, hit_o, build_o, slot_o;
  logic [1:0] key_i, pinned_i, building_q, ready_q;
  logic [1:0][1:0] owners_q;
  logic started_q = 1'b0;

  verifier_keys #(.Keys(2), .KeyBits(2)) u_keys (.*);

  always_ff @(posedge clk_i) begin
    started_q <= 1'b1;
    if (!lookup_i) {lookup_i, insist_i, key_i} <= {ask_i, question_i};
    else if (done_o) lookup_i <= 1'b0;
    pinned_i <= pinned_i & ~unpin_i;
    if (hit_o) pinned_i[slot_o] <= 1'b1;
    if (build_o) {building_q[slot_o], ready_q[slot_o], owners_q[slot_o]} <= {2'b10, key_i};
    if (built_i) {building_q[built_slot_i], ready_q[built_slot_i]} <= {1'b0, built_good_i};
    if (!rst_ni) {lookup_i, pinned_i, building_q, ready_q} <= '0;
  end

  always_comb begin
    if (!started_q) assume (!rst_ni);
    if (built_i) assume (building_q[built_slot_i]);
    if (started_q && rst_ni) begin
      if (done_o) assert (lookup_i);
      if (done_o && insist_i) assert (hit_o || build_o);
      if (hit_o) assert (done_o && !build_o && ready_q[slot_o] && owners_q[slot_o] == key_i);
      if (build_o) assert (done_o && !pinned_i[slot_o] && !building_q[slot_o]);
    end
  end

endmodule
