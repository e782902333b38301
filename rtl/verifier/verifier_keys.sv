// The key cache: which slot of the table memory belongs to which public key.
//
// Whole keys are compared, so no collision can lend one key another's table. A key earns a table
// when it is seen a second time, or at once if the look-up insists. Slots are replaced by the
// clock rule, one step for each miss, which keeps busy keys through a flood of fresh ones.
module verifier_keys #(
    parameter int Keys = 16,  // a power of two
    parameter int KeyBits = 512,
    localparam int SlotBits = $clog2(Keys)
) (
    input logic clk_i,
    input logic rst_ni,

    // The request is held until done_o. The answer is valid with done_o.
    input  logic                lookup_i,
    input  logic                insist_i,  // wait until the answer is hit_o or build_o
    input  logic [ KeyBits-1:0] key_i,
    output logic                done_o,
    output logic                hit_o,     // the slot holds the key's table
    output logic                build_o,   // the caller must now build the table in the slot
    output logic [SlotBits-1:0] slot_o,

    input logic [Keys-1:0] pinned_i,  // slots whose tables are being read

    input logic                built_i,
    input logic                built_good_i,
    input logic [SlotBits-1:0] built_slot_i
);

  typedef enum logic [1:0] {
    SlotEmpty,
    SlotSeen,
    SlotBuilding,
    SlotReady
  } slot_e;

  typedef enum logic [2:0] {
    StIdle,
    StCompare,
    StAdvance,
    StFound,
    StMissed
  } state_e;

  state_e state_d, state_q;
  slot_e [Keys-1:0] slots_d, slots_q;
  logic [Keys-1:0] used_d, used_q;
  logic [SlotBits-1:0] slot_d, slot_q, hand_d, hand_q;
  logic [KeyBits-1:0] keys[Keys];
  logic equal_q, replace;

  assign slot_o = slot_q;

  always_comb begin
    state_d = state_q;
    slots_d = slots_q;
    used_d = used_q;
    slot_d = slot_q;
    hand_d = hand_q;
    {done_o, hit_o, build_o, replace} = '0;

    unique case (state_q)
      StIdle: begin
        slot_d = '0;
        if (lookup_i) state_d = StCompare;
      end
      StCompare: state_d = StAdvance;
      StAdvance: begin
        if (equal_q && slots_q[slot_q] != SlotEmpty) begin
          state_d = StFound;
        end else if (&slot_q) begin
          slot_d  = hand_q;
          state_d = StMissed;
        end else begin
          slot_d  = slot_q + 1'b1;
          state_d = StCompare;
        end
      end
      StFound: begin
        hit_o = slots_q[slot_q] == SlotReady;
        build_o = slots_q[slot_q] == SlotSeen || slots_q[slot_q] == SlotEmpty;
        done_o = hit_o || build_o || !insist_i;
        used_d[slot_q] = 1'b1;
      end
      StMissed: begin
        replace = !used_q[slot_q] && !pinned_i[slot_q] && slots_q[slot_q] != SlotBuilding;
        build_o = replace && insist_i;
        done_o = replace || !insist_i;
        used_d[slot_q] = build_o;
        if (replace) slots_d[slot_q] = SlotSeen;
        hand_d = slot_q + 1'b1;
        slot_d = hand_d;
      end
      default:   state_d = StIdle;
    endcase

    if (done_o) state_d = StIdle;
    if (build_o) slots_d[slot_q] = SlotBuilding;
    if (built_i) slots_d[built_slot_i] = built_good_i ? SlotReady : SlotEmpty;
  end

  always_ff @(posedge clk_i) begin
    equal_q <= keys[slot_q] == key_i;
    if (replace) keys[slot_q] <= key_i;
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      state_q <= StIdle;
      slots_q <= {Keys{SlotEmpty}};
      used_q  <= '0;
      slot_q  <= '0;
      hand_q  <= '0;
    end else begin
      state_q <= state_d;
      slots_q <= slots_d;
      used_q  <= used_d;
      slot_q  <= slot_d;
      hand_q  <= hand_d;
    end
  end

endmodule
