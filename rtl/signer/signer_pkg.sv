// The signer's jobs, codes and instructions (src/sigmote/hw/signer/isa.py).
package signer_pkg;

  typedef enum logic [2:0] {
    JobSign,
    JobPublicKey,
    JobGenerate,
    JobImport,
    JobSeal,
    JobUnseal,
    JobSignKnown,
    JobErase
  } job_e;

  typedef enum logic [2:0] {
    CodeOk,
    CodeBadKey,
    CodeBadNonce,
    CodeNoKey,
    CodeBadSeal,
    CodeNoRoot,
    CodeEntropy,
    CodeFault
  } code_e;

  // The instructions that ecc_pkg::do_e lacks, on codes that the signer has no other use for.
  typedef logic [4:0] action_t;
  localparam action_t OwnBegin = 7;
  localparam action_t OwnPad = 8;
  localparam action_t OwnAbsorb = 11;
  localparam action_t OwnRoot = 12;
  localparam action_t OwnTeeth = 14;
  localparam action_t OwnBit = 15;
  localparam action_t OwnEntropy = 18;
  localparam action_t OwnSqueeze = 28;
  localparam action_t OwnMask = 29;

  localparam int Registers = 13;

  typedef logic [31:0] word_t;
  typedef logic [32:0] guarded_t;  // a word under its parity
  typedef logic [6:0] address_t;  // a register and one of its words

  // What happens to one word in one cycle. T is the accumulator, and m the modulus.
  typedef enum logic [3:0] {
    StepNone,
    StepPrepare,  // b[0] times -1/m
    StepRow,      // take a word of a, and find the multiple of m that clears T[0]
    StepProduct,
    StepLoad,     // T = a
    StepCombine,  // T = T + b, or T - b
    StepReduce,   // target = T - m, or T + m
    StepKeep,     // target = T, if that was right as it stood
    StepCompare,  // target = the borrow
    StepCopy,
    StepBit,
    StepLook,     // at a word's lowest bit
    StepBegin,
    StepAbsorb,
    StepSqueeze,
    StepRound
  } step_e;

  typedef struct packed {
    step_e      step;
    logic [3:0] row;
    logic [3:0] word;
  } stage_t;

  function automatic guarded_t guard(word_t word);
    return {^word, word};
  endfunction

endpackage
