// The registers and the units behind them. An instruction reads its operands as it is issued, and
// takes effect in the next cycle. The schedule sees to it that no two results land at once.
module ecc_datapath
  import ecc_math_pkg::*;
  import ecc_pkg::*;
#(
  parameter bit Small    = 1'b0,
  parameter bit Defended = 1'b0
) (
  input  logic         clk_i,
  input  logic         rst_ni,
  input  logic         issue_i,
  input  instruction_t instruction_i,
  input  curve_e       curve_i,
  input  value_t       in_data_i,
  output do_e          action_o,   // the instruction that takes effect in this cycle
  output register_t    target_o,
  output value_t       a_o,
  output logic         b_odd_o,
  output logic         divided_o
);

  localparam int ProductLatency = Small ? 19 : 7;
  localparam int FoldLatency = 4;
  localparam int Depth = Small ? ProductLatency : ProductLatency + FoldLatency;

  typedef enum logic [2:0] {
    FromNowhere,
    FromMove,
    FromSum,
    FromBorrow,
    FromRom,
    FromLow,
    FromHigh,
    FromFold
  } source_e;

  typedef struct packed {
    source_e   source;
    register_t target;
  } landing_t;

  // Entry n lands n cycles from now.
  landing_t [Depth-1:0] landings_q, landings_d;

  always_comb begin
    landings_d = landings_q >> $bits(landing_t);
    if (issue_i) begin
      unique case (instruction_i.action)
        DoRead, DoStart:                   landings_d[0] = '{FromMove, instruction_i.target};
        DoPick, DoPickChanged, DoQuotient: landings_d[1] = '{FromMove, instruction_i.target};
        DoRecall:            if (Defended) landings_d[1] = '{FromMove, instruction_i.target};
        DoAdd, DoSubtract:                 landings_d[2] = '{FromSum, instruction_i.target};
        DoLess:                            landings_d[2] = '{FromBorrow, instruction_i.target};
        DoConstant, DoTable:               landings_d[2] = '{FromRom, instruction_i.target};
        DoLow:      landings_d[ProductLatency-1] = '{FromLow, instruction_i.target};
        DoHigh:     landings_d[ProductLatency-1] = '{FromHigh, instruction_i.target};
        DoMultiply: landings_d[Depth-1] = '{FromFold, instruction_i.target};
        default: ;
      endcase
    end
  end

  // Decoded ahead, because what they steer is 256 bits wide.
  logic       add_q, subtract_q, multiply_q;
  logic [4:0] index_q;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      landings_q <= '0;
      action_o   <= DoNop;
      add_q      <= 1'b0;
      multiply_q <= 1'b0;
    end else begin
      landings_q <= landings_d;
      action_o   <= issue_i ? instruction_i.action : DoNop;
      add_q      <= issue_i && instruction_i.action inside {DoAdd, DoSubtract, DoLess};
      multiply_q <= issue_i && instruction_i.action inside {DoMultiply, DoLow, DoHigh};
    end
  end

  always_ff @(posedge clk_i) begin
    subtract_q <= instruction_i.action != DoAdd;
    target_o   <= instruction_i.target;
    index_q    <= instruction_i.b[4:0];
  end

  value_t       a, b, result, move_q, sum, rom_word, rom_q, folded, quotient, modulus_q;
  logic [511:0] product;
  logic [256:0] scalar_q;  // the top bit is the one last shifted out
  logic [63:0]  blind_q;   // the scalar of the comb's fifth block
  logic         borrow;

  assign a_o     = a;
  assign b_odd_o = b[0];

  always_comb begin
    unique case (landings_q[0].source)
      FromSum:    result = sum;
      FromBorrow: result = {256{borrow}};
      FromRom:    result = rom_q;
      FromLow:    result = product[255:0];
      FromHigh:   result = product[511:256];
      FromFold:   result = folded;
      default:    result = move_q;
    endcase
  end

  ecc_registers u_registers (
    .clk_i,
    .write_i (landings_q[0].source != FromNowhere),
    .target_i(landings_q[0].target),
    .value_i (result),
    .read_i  (issue_i),
    .a_i     (instruction_i.a),
    .b_i     (instruction_i.b),
    .a_o     (a),
    .b_o     (b)
  );

  always_ff @(posedge clk_i) begin
    if (action_o == DoModulus) modulus_q <= a;

    if (action_o == DoScalar) scalar_q <= {1'b0, a};
    else if (action_o == DoShift) scalar_q <= scalar_q << 1;

    if (action_o == DoBlind) blind_q <= a[63:0];
    else if (action_o == DoShift) blind_q <= blind_q << 1;

    // A defended engine's scalars come round, so that its program can check them after use.
    if (Defended && action_o == DoShift) begin
      scalar_q[0] <= scalar_q[255];
      for (int at = 0; at < 256; at += 16) if (index_q[0]) scalar_q[at] <= scalar_q[at+15];
      for (int at = 0; at < 64; at += 16) blind_q[at] <= blind_q[at+15];
    end

    if (action_o inside {DoPick, DoPickChanged}) begin
      move_q <= scalar_q[255] ^ (action_o == DoPickChanged && scalar_q[256]) ? a : b;
    end else if (!Small && action_o == DoQuotient) begin
      move_q <= quotient;
    end else if (Defended && action_o == DoRecall) begin
      move_q <= index_q[0] ? 256'(blind_q) : scalar_q[255:0];
    end else if (issue_i && instruction_i.action inside {DoRead, DoStart}) begin
      move_q <= in_data_i;
    end

    if (landings_q[1].source == FromRom) rom_q <= rom_word;
  end

  // The comb's teeth are the top bits of the scalar's sixteen parts, four to a block.
  logic [3:0][3:0] digits;
  for (genvar tooth = 0; tooth < 16; tooth++) begin : gen_tooth
    assign digits[tooth/4][tooth%4] = scalar_q[16*tooth+15];
  end

  logic [8:0] table_address, constant_address;
  assign constant_address = {3'b100, index_q[4], curve_i, index_q[3:0]};
  assign table_address =
      Defended && index_q[3] ?
      {3'b101, curve_i, blind_q[63], blind_q[47], blind_q[31], blind_q[15], index_q[0]} :
      {1'b0, curve_i, index_q[2:1], digits[index_q[2:1]], index_q[0]};

  ecc_constants u_constants (
    .clk_i,
    .read_i   (action_o inside {DoConstant, DoTable}),
    .address_i(action_o == DoTable ? table_address : constant_address),
    .word_o   (rom_word)
  );

  logic unused_sum_valid, unused_product_valid, unused_idle;
  assign unused_idle = ^instruction_i.idle;

  ecc_add u_add (
    .clk_i,
    .rst_ni,
    .valid_i   (add_q),
    .subtract_i(subtract_q),
    .a_i       (a),
    .b_i       (b),
    .modulus_i (modulus_q),
    .valid_o   (unused_sum_valid),
    .result_o  (sum),
    .borrow_o  (borrow)
  );

  if (Small) begin : gen_small
    ecc_serial_product u_product (
      .clk_i,
      .rst_ni,
      .valid_i  (multiply_q),
      .a_i      (a),
      .b_i      (b),
      .valid_o  (unused_product_valid),
      .product_o(product)
    );

    assign folded    = move_q;
    assign quotient  = '0;
    assign divided_o = 1'b1;
  end else begin : gen_full
    logic   unused_fold_valid, unused_divide_ready, divide_q, forget_q;
    value_t divisor_modulus_q;

    ecc_product u_product (
      .clk_i,
      .rst_ni,
      .valid_i  (multiply_q),
      .a_i      (a),
      .b_i      (b),
      .valid_o  (unused_product_valid),
      .product_o(product)
    );

    ecc_fold u_fold (
      .clk_i,
      .rst_ni,
      .valid_i  (landings_q[FoldLatency].source == FromFold),
      .p256_i   (curve_i == CurveP256),
      .product_i(product),
      .valid_o  (unused_fold_valid),
      .result_o (folded)
    );

    // The divider keeps its own modulus: it works modulo n while the comb works modulo p.
    always_ff @(posedge clk_i) begin
      divide_q <= issue_i && instruction_i.action == DoDivide;
      forget_q <= instruction_i.action == DoForget;
      if (instruction_i.action == DoDivide) begin
        divisor_modulus_q <= action_o == DoModulus ? a : modulus_q;
      end
    end

    ecc_divide u_divide (
      .clk_i,
      .rst_ni,
      .clear_i      (forget_q),
      .valid_i      (divide_q),
      .ready_o      (unused_divide_ready),
      .numerator_i  (a),
      .denominator_i(b),
      .modulus_i    (divisor_modulus_q),
      .valid_o      (divided_o),
      .ready_i      (action_o == DoQuotient),
      .quotient_o   (quotient)
    );
  end

endmodule
