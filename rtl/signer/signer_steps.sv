// Breaks an instruction into steps of one word. A step reads memory in one cycle (`ahead_o`) and
// takes effect in the next (`stage_o`); the following instruction is issued only in that one.
module signer_steps
  import ecc_pkg::*;
  import signer_pkg::*;
(
  input  logic    clk_i,
  input  logic    rst_ni,
  input  logic    restart_i,
  input  logic    issue_i,
  input  action_t issued_i,
  input  action_t action_i,  // the last one issued
  input  logic    stall_i,
  output stage_t  ahead_o,
  output stage_t  stage_o,
  output logic    fault_o
);

  stage_t    ahead_d, stage_d;
  step_e     first, hashing, following;
  logic [3:0] last_word;

  always_comb begin
    case (issued_i)
      DoMultiply:                             first = StepPrepare;
      DoAdd, DoSubtract, DoLess:              first = StepLoad;
      DoPick, DoConstant, DoTable:            first = StepCopy;
      OwnTeeth, OwnBit:                       first = StepBit;
      DoRequire, DoRecovery:                  first = StepLook;
      OwnBegin:                               first = StepBegin;
      OwnPad, OwnAbsorb, OwnRoot, OwnEntropy: first = StepAbsorb;
      OwnSqueeze, OwnMask:                    first = StepSqueeze;
      default:                                first = StepNone;
    endcase
  end

  assign hashing = action_i inside {OwnSqueeze, OwnMask} ? StepSqueeze : StepAbsorb;

  always_comb begin
    case (ahead_o.step)
      StepPrepare: {last_word, following} = {4'd0, StepRow};
      StepRow:     {last_word, following} = {4'd0, ahead_o.row[3] ? StepReduce : StepProduct};
      StepProduct: {last_word, following} = {4'd7, StepRow};
      StepLoad:    {last_word, following} = {4'd7, StepCombine};
      StepCombine: {last_word, following} = {4'd7, action_i == DoLess ? StepCompare : StepReduce};
      StepReduce:  {last_word, following} = {4'd7, StepKeep};
      StepBit:     {last_word, following} = {action_i == OwnTeeth ? 4'd5 : 4'd0, StepNone};
      StepLook:    {last_word, following} = {4'(action_i == DoRecovery), StepNone};
      StepBegin:   {last_word, following} = {4'd0, StepRound};
      StepAbsorb, StepSqueeze: {last_word, following} = {4'd1, StepRound};
      StepRound: begin
        last_word = 4'd11;
        following = ahead_o.row == 4'd3 || action_i inside {OwnBegin, OwnPad} ? StepNone : hashing;
      end
      default:     {last_word, following} = {4'd7, StepNone};
    endcase
  end

  always_comb begin
    ahead_d = ahead_o;
    stage_d = ahead_o;
    if (ahead_o.step == StepNone) begin
      ahead_d = '{step: issue_i ? first : StepNone, default: '0};
    end else if (stall_i) begin
      stage_d.step = StepNone;
    end else if (ahead_o.word != last_word) begin
      ahead_d.word = ahead_o.word + 4'd1;
    end else begin
      ahead_d = '{following, ahead_o.row + 4'(ahead_o.step inside {StepProduct, StepRound}), '0};
    end
    if (restart_i) {ahead_d.step, stage_d.step} = {StepNone, StepNone};
  end

  guarded_register #(
    .Width(2 * $bits(stage_t))
  ) u_stages (
    .clk_i,
    .rst_ni,
    .d_i({ahead_d, stage_d}),
    .q_o({ahead_o, stage_o}),
    .fault_o
  );

endmodule
