// The registers, the ROMs and the units. Each stored word has parity, which is checked as it is used.
module signer_datapath
  import ecc_pkg::*;
  import signer_pkg::*;
#(
  parameter bit Defended = 1'b1
) (
  input  logic         clk_i,
  input  logic         rst_ni,
  input  logic         restart_i,
  input  logic         issue_i,
  input  instruction_t instruction_i,
  input  logic [6:0]   count_i,
  input  logic         p256_i,
  output logic         hold_o,
  output logic         quiet_o,
  output code_e        failure_o,      // CodeOk unless the job must stop
  output logic [1:0]   recovery_o,

  input  logic         host_read_i,    // both only while it is quiet
  input  logic         host_write_i,
  input  address_t     host_address_i,
  input  word_t        host_word_i,
  output guarded_t     host_word_o,

  output logic         sample_wanted_o,
  input  logic         sample_valid_i,
  input  logic [7:0]   sample_i,
  input  logic         root_valid_i,
  input  logic [255:0] root_secret_i
);

  typedef struct packed {
    action_t    action;
    logic [3:0] target;
    logic [3:0] a;
    logic [3:0] b;
    logic       order;     // the modulus is n, not p
    logic [5:0] digit;     // the first tooth on top
    logic [5:0] place;     // of StepBit's bit in its word; 32 and above give 0
    logic [1:0] recovery;
  } state_t;

  state_t     d, q;
  stage_t     ahead, stage;
  guarded_t   operand, constant, modulus;
  word_t      computed, hashed, absorbed, result;
  address_t   address;
  logic [8:0] place;
  logic [7:0] sample_q;
  logic [3:0] faults;
  logic       keep, writes, from_rom;

  function automatic logic [2:0] word_of(step_e step, logic [1:0] row, logic [2:0] word);
    return step inside {StepAbsorb, StepSqueeze} ? {row, word[0]} : word;
  endfunction

  function automatic logic reads_register(step_e step, action_t action);
    case (step)
      StepPrepare, StepRow, StepProduct, StepLoad, StepCombine, StepBit, StepLook: return 1'b1;
      default: return step inside {StepCopy, StepAbsorb, StepSqueeze} &&
                      action inside {DoPick, OwnAbsorb, OwnSqueeze};
    endcase
  endfunction

  signer_steps u_steps (
    .clk_i,
    .rst_ni,
    .restart_i,
    .issue_i,
    .issued_i(instruction_i.action),
    .action_i(q.action),
    .stall_i (sample_wanted_o && !sample_valid_i),
    .ahead_o (ahead),
    .stage_o (stage),
    .fault_o (faults[0])
  );

  assign hold_o          = ahead.step != StepNone;
  assign quiet_o         = stage.step == StepNone;
  assign sample_wanted_o = ahead.step == StepAbsorb && q.action == OwnEntropy;
  assign from_rom        = q.action inside {DoConstant, DoTable};

  // The cycle ahead: what to read.

  assign place = q.action == OwnBit ? {1'b0, count_i, q.target[0]}
                                    : 9'(count_i[5:0]) + 9'd43 * 9'(ahead.word[2:0]);

  always_comb begin
    address = {q.a, word_of(ahead.step, ahead.row[1:0], ahead.word[2:0])};
    case (ahead.step)
      StepNone: address = host_address_i;
      StepPrepare, StepProduct, StepCombine: address[6:3] = q.b;
      StepCopy: address[6:3] = q.digit[0] ? q.a : q.b;
      StepRow: address[2:0] = ahead.row[2:0];
      StepBit: address[2:0] = place[7:5];
      StepLook: address = {ahead.word[0] ? q.b : q.a, 3'd0};
      default: ;
    endcase
  end

  ram #(
    .Width($bits(guarded_t)),
    .Depth(8 * Registers)
  ) u_registers (
    .clk_i,
    .write_i        (writes || host_write_i),
    .write_address_i(quiet_o ? host_address_i
                             : {q.target, word_of(stage.step, stage.row[1:0], stage.word[2:0])}),
    .word_i         (guard(result)),
    .read_i         (reads_register(ahead.step, q.action) || host_read_i),
    .read_address_i (address),
    .word_o         (operand)
  );

  // The table holds the points whose last tooth is set; the program negates for the others.
  signer_constants u_constants (
    .clk_i,
    .read_i(ahead.step == StepCopy && from_rom),
    .address_i({
      q.action == DoTable ? {1'b0, p256_i, q.digit[5:1] ^ {5{!q.digit[0]}}, q.b[0]}
                          : {3'b100, p256_i, q.b},
      ahead.word[2:0]
    }),
    .word_o(constant)
  );

  signer_moduli u_moduli (
    .clk_i,
    .read_i   (ahead.step inside {StepPrepare, StepRow, StepProduct, StepReduce}),
    .address_i({p256_i, q.order, ahead.step inside {StepPrepare, StepRow}, ahead.word[2:0]}),
    .word_o   (modulus)
  );

  always_ff @(posedge clk_i) sample_q <= sample_wanted_o ? sample_i : '0;

  // The step itself.

  signer_arithmetic u_arithmetic (
    .clk_i,
    .rst_ni,
    .action_i (q.action),
    .stage_i  (stage),
    .operand_i(operand[31:0]),
    .modulus_i(modulus[31:0]),
    .result_o (computed),
    .keep_o   (keep),
    .fault_o  (faults[1])
  );

  always_comb begin
    case (q.action)
      OwnAbsorb:  absorbed = operand[31:0];
      OwnRoot:    absorbed = root_secret_i[{stage.row[1:0], stage.word[0], 5'd0}+:32];
      OwnEntropy: absorbed = 32'(sample_q);
      default:    absorbed = 32'(!stage.word[0]);
    endcase
  end

  signer_hash u_hash (
    .clk_i,
    .step_i (stage.step),
    .index_i(stage.word),
    .word_i (absorbed),
    .word_o (hashed)
  );

  always_comb begin
    case (stage.step)
      StepNone: result = host_word_i;
      StepCopy: result = from_rom ? constant[31:0] : operand[31:0];
      StepSqueeze:
      if (q.action == OwnSqueeze) result = hashed ^ operand[31:0];
      else result = Defended ? hashed : 32'({stage.row, stage.word} == '0);
      default: result = computed;
    endcase
  end

  assign writes = stage.step inside {StepReduce, StepCompare, StepCopy, StepSqueeze} ||
                  (stage.step == StepKeep && keep);

  always_comb begin
    d = q;
    if (issue_i) begin
      {d.action, d.target} = {instruction_i.action, instruction_i.target[3:0]};
      {d.a, d.b} = {instruction_i.a[3:0], instruction_i.b[3:0]};
      if (instruction_i.action == DoModulus) d.order = instruction_i.b[0];
    end
    if (ahead.step == StepBit) d.place = {place[8], place[4:0]};
    if (stage.step == StepBit) d.digit = {q.digit[4:0], !q.place[5] && operand[6'(q.place[4:0])]};
    if (stage.step == StepLook && q.action == DoRecovery) begin
      d.recovery = {operand[0], q.recovery[1] ^ q.digit[0]};
    end
    if (restart_i || (issue_i && instruction_i.action == DoStart)) d.recovery = '0;
  end

  guarded_register #(
    .Width($bits(state_t))
  ) u_state (
    .clk_i,
    .rst_ni,
    .d_i    (d),
    .q_o    (q),
    .fault_o(faults[2])
  );

  assign faults[3] = (reads_register(stage.step, q.action) && ^operand) ||
                     (stage.step == StepCopy && from_rom && ^constant) ||
                     (stage.step inside {StepPrepare, StepRow, StepProduct, StepReduce} && ^modulus);

  always_comb begin
    failure_o = CodeOk;
    if (stage.step == StepLook && q.action == DoRequire && !operand[0]) begin
      failure_o = code_e'(q.target[2:0]);
    end
    if (stage.step == StepAbsorb && q.action == OwnRoot && !root_valid_i) failure_o = CodeNoRoot;
    if (faults != '0) failure_o = CodeFault;
  end

  assign host_word_o = operand;
  assign recovery_o  = q.recovery;

  logic unused_fields;
  assign unused_fields = ^{instruction_i, ahead};

endmodule
