// Reduces a digest modulo a curve's order, as RFC 6979 asks before the digest meets the key.
module tile_reducer
  import stream_pkg::swap_bytes;
  import tile_codes_pkg::*;
  import tile_pkg::*;
(
    input  logic         clk_i,
    input  logic         rst_ni,
    input  order_t       order_i,
    output logic         ready_o,
    output answer_t      answer_o,
    output logic [127:0] data_o
);

  localparam logic [255:0] Secp256k1Order =
      256'hffffffff_ffffffff_ffffffff_fffffffe_baaedce6_af48a03b_bfd25e8c_d0364141;
  localparam logic [255:0] P256Order =
      256'hffffffff_00000000_ffffffff_ffffffff_bce6faad_a7179e84_f3b9cac2_fc632551;

  typedef enum logic [2:0] {
    Idle,
    Receive,
    Compare,   // The number goes round once, 32 bits a cycle, to find the borrow,
    Subtract,  // and once more to lose the order if there was none.
    Give,
    Done
  } state_e;

  state_e state_q;
  logic [255:0] number_q, order;
  logic [31:0] limb_q, difference;
  logic [2:0] count_q, ahead;
  logic borrow_q, borrow, large_q;

  assign order = 8'(order_i.command.variant) == CurveP256 - 1 ? P256Order : Secp256k1Order;
  assign ahead = state_q == Receive ? 3'd0 : count_q + 1'b1;
  assign {borrow, difference} = 33'(number_q[31:0]) - 33'(limb_q) - 33'(borrow_q);

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {state_q, count_q} <= {Idle, 3'd0};
    end else if (order_i.clear) begin
      {state_q, count_q} <= {Idle, 3'd0};
    end else begin
      case (state_q)
        Idle: if (order_i.command_valid) {state_q, count_q} <= {Receive, 3'd0};
        Receive: if (order_i.in_valid && order_i.in.last) state_q <= Compare;
        Compare, Subtract: begin
          count_q <= count_q + 1'b1;
          if (count_q == 7) state_q <= state_q == Compare ? Subtract : Give;
        end
        Give: if (order_i.out_ready) {state_q, count_q} <= {count_q[0] ? Done : Give, 3'd1};
        default: state_q <= Idle;
      endcase
    end
  end

  always_ff @(posedge clk_i) begin
    if (state_q != Idle) limb_q <= order[32*ahead+:32];
    if (state_q == Receive) begin
      borrow_q <= 1'b0;
      if (order_i.in_valid) number_q <= {number_q[127:0], swap_bytes(order_i.in.data)};
    end else if (state_q inside {Compare, Subtract}) begin
      number_q <= {state_q == Subtract && large_q ? difference : number_q[31:0], number_q[255:32]};
      borrow_q <= borrow && count_q != 7;
      if (state_q == Compare) large_q <= !borrow;
    end
  end

  assign data_o = swap_bytes(count_q[0] ? number_q[127:0] : number_q[255:128]);
  assign ready_o = state_q == Idle;
  assign answer_o = '{
          in_ready: state_q == Receive,
          out_valid: state_q == Give,
          out_last: count_q[0],
          done: state_q == Done,
          retry: 1'b0,
          code: CodeOk
      };

  logic unused_fields;
  assign unused_fields = ^{order_i.command, order_i.in.bytes};

endmodule
