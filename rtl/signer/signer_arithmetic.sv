// Sums and Montgomery's products, a word a cycle, with two multipliers of 32 bits.
module signer_arithmetic
  import ecc_pkg::*;
  import signer_pkg::*;
(
  input  logic    clk_i,
  input  logic    rst_ni,
  input  action_t action_i,
  input  stage_t  stage_i,
  input  word_t   operand_i,
  input  word_t   modulus_i,  // its word, or -1/m in StepPrepare and StepRow
  output word_t   result_o,
  output logic    keep_o,
  output logic    fault_o
);

  typedef struct packed {
    word_t       factor;    // this row's word of a
    word_t       multiple;  // of m
    word_t       prepared;
    logic [32:0] carry;
    logic        top;       // T's bit 256, or a difference's borrow
    logic        ripple;
  } state_t;

  state_t      d, q;
  step_e       step;
  guarded_t    held;
  word_t       t, left, right, stored, sum;
  logic [64:0] total;
  logic [32:0] highest;
  logic [2:0]  word;
  logic        product, reads, negates, ripple, writes, state_fault;

  assign step    = stage_i.step;
  assign word    = stage_i.word[2:0];
  assign product = step == StepProduct;
  assign reads   = step inside {StepCombine, StepReduce, StepKeep} ||
                   (step inside {StepRow, StepProduct} && stage_i.row != '0);
  assign t       = reads ? held[31:0] : '0;
  assign fault_o = state_fault || (reads && ^held);

  // A row's multiple is (T[0] + a[i] b[0]) (-1/m), so both multipliers find it in one cycle.
  assign left    = product ? q.factor : step == StepRow ? q.prepared :
                   step == StepPrepare ? modulus_i : '0;
  assign right   = product ? q.multiple : step == StepRow ? t : '0;
  assign total   = 65'(left) * 65'(operand_i) + 65'(right) * 65'(modulus_i) +
                   (product ? 65'(t) : '0) + (product ? 65'(q.carry) : '0);
  assign highest = q.carry + 33'(q.top);

  assign negates = step == StepCombine ? action_i != DoAdd : action_i != DoSubtract;
  assign {ripple, sum} = 33'(t) + 33'(word == '0 ? negates : q.ripple) +
                         {1'b0, (step == StepCombine ? operand_i : modulus_i) ^ {32{negates}}};

  assign result_o = step == StepReduce ? sum : step == StepKeep ? t : {32{q.top}};
  assign keep_o   = !q.top && (action_i == DoSubtract || !q.ripple);

  always_comb begin
    d = q;
    {writes, stored} = {1'b0, total[31:0]};
    case (step)
      StepPrepare: {d.prepared, d.top} = {total[31:0], 1'b0};
      StepRow: begin
        {d.factor, d.multiple, d.carry} = {operand_i, total[31:0], 33'd0};
        {d.top, stored} = {stage_i.row != '0 && highest[32], highest[31:0]};
        writes = stage_i.row != '0;
      end
      StepProduct: {d.carry, writes} = {total[64:32], word != '0};
      StepLoad: {writes, stored} = {1'b1, operand_i};
      StepCombine: {d.ripple, d.top, writes, stored} = {ripple, ripple ^ negates, 1'b1, sum};
      StepReduce: d.ripple = ripple;
      default: ;
    endcase
  end

  // A product moves T down by a word, and StepRow, whose word is 0, fills the top one.
  register_file #(
    .Width($bits(guarded_t)),
    .Depth(8)
  ) u_accumulator (
    .clk_i,
    .write_i        (writes),
    .write_address_i(word - 3'(step inside {StepRow, StepProduct})),
    .word_i         (guard(stored)),
    .read_address_i (word),
    .word_o         (held)
  );

  guarded_register #(
    .Width($bits(state_t))
  ) u_state (
    .clk_i,
    .rst_ni,
    .d_i    (d),
    .q_o    (q),
    .fault_o(state_fault)
  );

  logic unused_word;
  assign unused_word = stage_i.word[3];

endmodule
