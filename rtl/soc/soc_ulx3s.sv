// The SoC on Radiona's ULX3S, at the 25 MHz of its oscillator. The pins are in ulx3s.lpf.
module soc_ulx3s (
  input  logic       clk_i,
  input  logic       button_ni,
  input  logic       uart_rx_i,
  output logic       uart_tx_o,
  output logic [7:0] led_o
);

  logic [10:0] status;
  logic [7:0] sample;
  logic [3:0] awake_q = '0;  // Configuration clears it, which gives the first reset.
  logic fault, sample_wanted, sample_valid;

  always @(posedge clk_i) awake_q <= {awake_q[2:0], button_ni};

  soc_rings u_rings (
    .clk_i,
    .rst_ni  (awake_q[3]),
    .enable_i(sample_wanted),
    .valid_o (sample_valid),
    .sample_o(sample)
  );

  soc u_soc (
    .clk_i,
    .rst_ni          (awake_q[3]),
    .uart_rx_i,
    .uart_tx_o,
    .listening_o     (),
    .entropy_enable_o(sample_wanted),
    .entropy_valid_i (sample_valid),
    .entropy_i       (sample),
    .status_o        (status),
    .asleep_o        (),
    .fault_o         (fault)
  );

  assign led_o = {fault, status[9:8], status[4:0]};

endmodule
