// The ecc engine, whose words are numbers of 256 bits, behind beats of bytes. A job that fails
// gives no bytes at all.
module tile_ecc
  import stream_pkg::swap_bytes;
  import tile_codes_pkg::*;
  import tile_pkg::*;
#(
    parameter bit Small = 1'b0
) (
    input  logic         clk_i,
    input  logic         rst_ni,
    input  logic         test_mode_i,
    input  order_t       order_i,
    output logic         ready_o,
    output answer_t      answer_o,
    output logic [127:0] data_o,
    output logic         idle_o
);

  typedef enum logic [2:0] {
    Idle,
    Work,
    High,
    Low,
    Next,
    Recovery,
    Done
  } state_e;

  state_e state_q;
  ecc_action_e action;
  ecc_pkg::op_e op_q;
  ecc_pkg::status_e status, status_q;
  code_e code;
  logic [255:0] word_q, result;
  logic [1:0] halves_q, recovery, recovery_q;
  logic engine_rst_nq, last_q, next_q, took, in_ready, out_valid, out_last, idle, silent;

  assign action = ecc_action_e'(order_i.command.action);
  assign took = order_i.in_valid && answer_o.in_ready;
  assign silent = status != ecc_pkg::StatusOk || action == EccVerify;

  // A reset is the engine's way to abort. A scan test needs every reset on its pin.
  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) engine_rst_nq <= 1'b0;
    else engine_rst_nq <= !order_i.clear;
  end

  ecc #(
      .Small   (Small),
      .Defended(1'b1)
  ) u_ecc (
      .clk_i,
      .rst_ni(test_mode_i ? rst_ni : engine_rst_nq),
      .in_valid_i(halves_q[1]),
      .in_ready_o(in_ready),
      .in_op_i(op_q),
      .in_curve_i(ecc_pkg::curve_e'(order_i.command.variant[0])),
      .in_data_i(word_q),
      .out_valid_o(out_valid),
      .out_ready_i(next_q),
      .out_data_o(result),
      .out_last_o(out_last),
      .out_status_o(status),
      .out_recovery_o(recovery),
      .idle_o(idle)
  );

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {state_q, halves_q, next_q} <= {Idle, 2'd0, 1'b0};
    end else if (order_i.clear) begin
      {state_q, halves_q, next_q} <= {Idle, 2'd0, 1'b0};
    end else begin
      if (took) halves_q <= halves_q + 1'b1;
      else if (halves_q[1] && in_ready) halves_q <= '0;
      next_q <= state_q == Work ? out_valid && silent : state_q == Low && order_i.out_ready;
      case (state_q)
        Idle: if (order_i.command_valid) state_q <= Work;
        Work: if (out_valid) state_q <= silent ? Next : High;
        High: if (order_i.out_ready) state_q <= Low;
        Low: if (order_i.out_ready) state_q <= Next;
        Next:
        if (!last_q) state_q <= Work;
        else state_q <= action == EccSign && status_q == ecc_pkg::StatusOk ? Recovery : Done;
        Recovery: if (order_i.out_ready) state_q <= Done;
        default: state_q <= Idle;
      endcase
    end
  end

  always_ff @(posedge clk_i) begin
    if (state_q inside {Idle, Done}) word_q <= '0;
    else if (took) word_q <= {word_q[127:0], swap_bytes(order_i.in.data)};
    if (state_q == Work) {status_q, recovery_q, last_q} <= {status, recovery, out_last};
    if (state_q == Idle) begin
      case (action)
        EccSign: op_q <= ecc_pkg::OpSign;
        EccVerify: op_q <= ecc_pkg::OpVerify;
        EccPublicKey: op_q <= ecc_pkg::OpPublicKey;
        default:
        op_q <= 8'(order_i.command.variant) == CurveCustom - 1 ? ecc_pkg::OpMultiplyAny :
            ecc_pkg::OpMultiply;
      endcase
    end
  end

  always_comb begin
    case (status_q)
      ecc_pkg::StatusOk: code = CodeOk;
      ecc_pkg::StatusBadKey, ecc_pkg::StatusBadNonce: code = CodeBadKey;
      ecc_pkg::StatusBadSignature, ecc_pkg::StatusBadOp: code = CodeBadSignature;
      default: code = CodeBadPoint;
    endcase
  end

  assign data_o = state_q == Recovery ? 128'(recovery_q) :
      swap_bytes(state_q == High ? result[255:128] : result[127:0]);
  assign ready_o = state_q == Idle;
  assign idle_o = idle && ready_o;
  assign answer_o = '{
          in_ready: state_q == Work && !halves_q[1],
          out_valid: state_q inside {High, Low, Recovery},
          out_last: action == EccSign ? state_q == Recovery : state_q == Low && last_q,
          done: state_q == Done,
          retry: status_q == (action == EccSign ? ecc_pkg::StatusBadNonce : ecc_pkg::StatusBadKey),
          code: code
      };

  logic unused_fields;
  assign unused_fields = ^{order_i.command, order_i.in.last, order_i.in.bytes};

endmodule
