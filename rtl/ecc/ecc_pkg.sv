// The jobs of the `ecc` engine, and the instructions of its program (src/sigmote/hw/ecc/isa.py).
package ecc_pkg;

  typedef enum logic [2:0] {
    OpSign        = 3'd0,  // key, digest, nonce -> r, low s
    OpVerify      = 3'd1,  // x, y, digest, r, s -> 1
    OpPublicKey   = 3'd2,  // key -> x, y
    OpMultiply    = 3'd3,  // scalar, x, y -> x, y
    OpMultiplyAny = 3'd4   // p, a, b, scalar, x, y -> x, y
  } op_e;

  typedef enum logic {
    CurveSecp256k1 = 1'b0,
    CurveP256      = 1'b1
  } curve_e;

  typedef enum logic [2:0] {
    StatusOk           = 3'd0,
    StatusBadKey       = 3'd1,
    StatusBadNonce     = 3'd2,
    StatusBadPoint     = 3'd3,
    StatusBadSignature = 3'd4,
    StatusInfinity     = 3'd5,
    StatusBadCurve     = 3'd6,
    StatusBadOp        = 3'd7   // or a defended engine's check failed
  } status_e;

  typedef enum logic [4:0] {
    DoNop,
    DoAdd,
    DoSubtract,
    DoLess,
    DoPick,
    DoPickChanged,
    DoMultiply,
    DoLow,
    DoHigh,
    DoConstant,
    DoTable,
    DoQuotient,
    DoDivide,
    DoModulus,
    DoScalar,
    DoShift,
    DoRequire,
    DoRecovery,
    DoForget,
    DoRead,
    DoWrite,
    DoAwait,
    DoCount,
    DoLoop,
    DoJump,
    DoCall,
    DoReturn,
    DoStart,
    DoBlind,
    DoRecall
  } do_e;

  typedef logic [5:0] register_t;

  // An address, a count or an index stands in {a, b}.
  typedef struct packed {
    do_e        action;
    logic [4:0] idle;    // cycles without an issue after this one
    register_t  target;
    register_t  a;
    register_t  b;
  } instruction_t;

  typedef struct packed {
    logic         parity;
    instruction_t instruction;
  } fetched_t;

endpackage
