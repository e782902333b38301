// The key slots and the root secret, and the rules of who may have them for what.
module tile_vault
  import tile_codes_pkg::*;
  import tile_pkg::*;
#(
    parameter int unsigned Slots = 8
) (
    input  logic         clk_i,
    input  logic         rst_ni,
    input  order_t       order_i,
    output logic         ready_o,
    output answer_t      answer_o,
    output logic [127:0] secret_o,
    output seal_t        slots_o      [MaxSlots],
    input  logic         root_valid_i,
    input  logic [255:0] root_secret_i
);

  typedef enum logic [3:0] {
    Sweep,  // After a reset, which the memory does not have
    Idle,
    Look,
    Judge,
    Fetch,
    Give,
    Receive,
    Erase,
    Done
  } state_e;

  localparam int unsigned Words = 4 * Slots;

  state_e state_q;
  logic [127:0] stored;
  seal_t seals_q[Slots], found_q, asked;
  vault_action_e action;
  code_e code_q, verdict;
  logic [2:0] slot_q;
  logic [1:0] word_q;
  logic [$clog2(Words)-1:0] address;
  logic full, final_word, quiet_q;

  assign action = vault_action_e'(order_i.command.action);
  assign asked = order_i.command.seal;
  assign address = $bits(address)'({slot_q, word_q});
  assign full = found_q.purpose != 0;
  assign final_word = word_q == (action == VaultRoot ? 2'd1 : 2'd3);

  always_comb begin
    verdict = CodeOk;
    if (action == VaultRoot) begin
      if (!root_valid_i) verdict = CodeUnsupported;
    end else if (!order_i.command.privileged &&
                 (found_q.privileged || (action == VaultStore && asked.privileged))) begin
      verdict = CodePrivilege;
    end else if (action == VaultStore) begin
      if (full) verdict = CodeSlotFull;
    end else if (action != VaultErase) begin
      if (!full) verdict = CodeSlotEmpty;
      else if (action != VaultExport && (found_q.algorithm != asked.algorithm ||
          (action == VaultUse ? found_q.purpose != asked.purpose :
           !(8'(found_q.purpose) inside {OpSign, OpMultiply}))))
        verdict = CodePurpose;
    end
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {state_q, code_q, slot_q, word_q, quiet_q} <= {Sweep, CodeOk, 3'd0, 2'd0, 1'b0};
      seals_q <= '{default: '0};
    end else if (order_i.clear && !(state_q inside {Sweep, Erase})) begin
      // Half a key must not stay behind.
      {state_q, word_q, quiet_q} <= {state_q == Receive ? Erase : Idle, 2'd0, 1'b1};
    end else begin
      case (state_q)
        Sweep: begin
          {slot_q, word_q} <= {slot_q, word_q} + 1'b1;
          if ({slot_q, word_q} == 5'(Words - 1)) state_q <= Idle;
        end
        Idle:
        if (order_i.command_valid) begin
          {state_q, slot_q, word_q, quiet_q} <= {Look, order_i.command.slot, 2'd0, 1'b0};
        end
        Look: state_q <= Judge;
        Judge: begin
          code_q <= verdict;
          if (verdict != CodeOk) state_q <= Done;
          else state_q <= action == VaultStore ? Receive : action == VaultErase ? Erase : Fetch;
        end
        Fetch: state_q <= Give;
        Give:
        if (order_i.out_ready) {state_q, word_q} <= {final_word ? Done : Fetch, word_q + 1'b1};
        Receive:
        if (order_i.in_valid) begin
          word_q <= word_q + 1'b1;
          if (word_q == 3) state_q <= Done;
        end
        Erase: begin
          word_q <= word_q + 1'b1;
          if (word_q == 3) state_q <= quiet_q ? Idle : Done;
        end
        default: state_q <= Idle;
      endcase
      for (int i = 0; i < Slots; i++) begin
        if (slot_q == 3'(i) && state_q == Erase) seals_q[i] <= '0;
        if (slot_q == 3'(i) && state_q == Receive && order_i.in_valid && word_q == 3) begin
          seals_q[i] <= asked;
        end
      end
    end
  end

  register_file #(
      .Width(128),
      .Depth(Words)
  ) u_keys (
      .clk_i,
      .write_i        (state_q inside {Sweep, Erase} || (state_q == Receive && order_i.in_valid)),
      .write_address_i(address),
      .word_i         (state_q == Receive ? order_i.in.data : '0),
      .read_address_i (address),
      .word_o         (stored)
  );

  always_ff @(posedge clk_i) begin
    if (state_q == Look) found_q <= slots_o[slot_q];
    if (state_q == Fetch) begin
      secret_o <= action == VaultRoot ? root_secret_i[128*word_q[0]+:128] : stored;
    end else if (state_q != Give) begin
      secret_o <= '0;
    end
  end

  for (genvar i = 0; i < MaxSlots; i++) begin : g_slot
    if (i < Slots) begin : g_present
      assign slots_o[i] = seals_q[i];
    end else begin : g_absent
      assign slots_o[i] = '0;
    end
  end

  assign ready_o = state_q == Idle;
  assign answer_o = '{
          in_ready: state_q == Receive,
          out_valid: state_q == Give,
          out_last: final_word,
          done: state_q == Done,
          retry: 1'b0,
          code: code_q
      };

  logic unused_fields;
  assign unused_fields = ^{order_i.command, order_i.in.last, order_i.in.bytes, found_q.key_size};

endmodule
