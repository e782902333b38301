// A serial port: eight bits, no parity and one stop bit. It holds one received byte.
module soc_uart #(
  parameter int BitCycles = 217  // at least 4
) (
  input  logic       clk_i,
  input  logic       rst_ni,

  input  logic       in_valid_i,
  output logic       in_ready_o,
  input  logic [7:0] in_byte_i,
  output logic       out_valid_o,
  input  logic       out_ready_i,
  output logic [7:0] out_byte_o,

  input  logic       rx_i,
  output logic       tx_o
);

  typedef logic [$clog2(BitCycles)-1:0] timer_t;
  localparam timer_t Whole = timer_t'(BitCycles - 1), Half = timer_t'(BitCycles / 2 - 1);

  timer_t tx_timer_q, rx_timer_q;
  logic [3:0] tx_left_q, rx_left_q;
  logic [8:0] tx_bits_q;
  logic [7:0] rx_bits_q;
  logic [1:0] rx_q;  // into this clock's domain

  assign in_ready_o = tx_left_q == '0;
  assign tx_o       = tx_bits_q[0];

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {tx_timer_q, tx_left_q, tx_bits_q} <= {Whole, 4'd0, 9'h1ff};
    end else if (in_ready_o) begin
      if (in_valid_i) {tx_left_q, tx_bits_q} <= {4'd10, in_byte_i, 1'b0};
    end else if (tx_timer_q != '0) begin
      tx_timer_q <= tx_timer_q - 1'b1;
    end else begin
      {tx_timer_q, tx_left_q, tx_bits_q} <= {Whole, tx_left_q - 4'd1, 1'b1, tx_bits_q[8:1]};
    end
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {rx_timer_q, rx_left_q, rx_bits_q, out_valid_o, out_byte_o} <= '0;
      rx_q <= '1;
    end else begin
      rx_q <= {rx_i, rx_q[1]};
      if (out_ready_i) out_valid_o <= 1'b0;
      if (rx_left_q == '0) begin
        if (!rx_q[0]) {rx_timer_q, rx_left_q} <= {Half, 4'd10};
      end else if (rx_timer_q != '0) begin
        rx_timer_q <= rx_timer_q - 1'b1;
      end else begin
        {rx_timer_q, rx_left_q, rx_bits_q} <= {Whole, rx_left_q - 4'd1, rx_q[0], rx_bits_q[7:1]};
        if (rx_left_q == 4'd10 && rx_q[0]) rx_left_q <= '0;  // a glitch, and no start bit
        if (rx_left_q == 4'd1 && rx_q[0]) {out_valid_o, out_byte_o} <= {1'b1, rx_bits_q};
      end
    end
  end

endmodule
