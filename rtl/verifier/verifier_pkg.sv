// The verifier's interface, and its instruction set. sigmote.hw.verifier.assembler encodes it.
package verifier_pkg;

  typedef enum logic [1:0] {
    OpGeneric = 2'd0,    // x, y, r, s, digest; the key cache is left alone
    OpKnown = 2'd1,      // the same words; uses the key's table, or earns it one
    OpPrecompute = 2'd2  // x, y; answers once the key has a table
  } op_e;

  typedef enum logic [1:0] {
    StatusOk = 2'd0,
    StatusBadSignature = 2'd1,
    StatusBadRange = 2'd2,  // r or s is 0 or too large
    StatusBadKey = 2'd3
  } status_e;

  localparam logic [255:0] Prime =
      256'hffffffff_00000001_00000000_00000000_00000000_ffffffff_ffffffff_ffffffff;
  localparam logic [255:0] Order =
      256'hffffffff_00000000_ffffffff_ffffffff_bce6faad_a7179e84_f3b9cac2_fc632551;

  localparam int Digits = 52;  // of five bits, all odd
  localparam int TicketBits = 5;

  typedef logic [255:0] word_t;
  typedef logic [9:0] pc_t;

  // Each pipeline writes a bank of its own and reads both.
  typedef struct packed {
    logic       sum;  // else a product
    logic [5:0] index;
  } register_t;

  typedef struct packed {
    logic [5:0] result;
    register_t  a;
    register_t  b;
  } operands_t;

  typedef enum logic [2:0] {
    AddNone,
    AddPlus,
    AddMinus,
    AddCompare,  // sets the flags from a - b
    AddLoad,     // b is a place_t
    AddStore     // b is a place_t
  } add_e;

  typedef enum logic [1:0] {
    AreaKey,
    AreaGenerator,
    AreaJob,
    AreaConstant
  } area_e;

  // In a table, a load takes the entry that a digit names, and a store the inner counter's.
  typedef struct packed {
    area_e      area;
    logic       comb;    // the outer counter is the row; else it is the digit's place, in row 0
    logic [1:0] column;  // with `coordinate`, the word of AreaJob or AreaConstant
    logic [1:0] coordinate;
  } place_t;

  typedef enum logic [2:0] {
    FlowJump,
    FlowIfEqual,
    FlowUnlessEqual,
    FlowUnlessLess,
    FlowOuter,  // count up and jump, or at `limit` clear the counter and go on
    FlowInner,
    FlowFinish  // `limit` is the status
  } flow_e;

  typedef struct packed {
    logic       unused;
    flow_e      kind;
    logic [5:0] limit;
    pc_t        target;
  } flow_t;

  // With neither a product nor an addition, `product` is a flow_t.
  typedef struct packed {
    logic [4:0] delay;  // idle cycles after the previous instruction
    logic       multiply;
    operands_t  product;
    add_e       add;
    operands_t  sum;
  } instruction_t;

  // A key's slot has 16 rows of 16 points. The comb takes 13; two of the rest serve the context
  // that has the slot's number.
  localparam logic [3:0] RowJob = 4'd14;
  localparam logic [3:0] RowOwn = 4'd15;
  localparam logic [3:0] RowConstants = 4'd15;  // of the generator's table

  typedef struct packed {
    logic [3:0] row;
    logic [3:0] entry;
    logic [1:0] coordinate;
  } address_t;

  // What a context asks of the adder's pipeline.
  typedef struct packed {
    add_e       add;
    operands_t  sum;
    logic       own;       // the address is in the context's slot, not the key's
    logic       by_digit;  // address.entry is still to be looked up
    logic [5:0] digit;
    address_t   address;
  } addition_t;

  typedef struct packed {
    pc_t                   entry;
    logic                  cached;  // reads or builds a table in the key cache
    logic                  builds;
    logic                  answers;
    logic [TicketBits-1:0] ticket;
  } job_t;

endpackage
