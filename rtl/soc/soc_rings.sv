// An entropy source for the ECP5: eight ring oscillators, each sampled once in 4,096 cycles.
// No simulation can say how much entropy it gives. Measure it on the board before you trust a key.
module soc_rings (
  input  logic       clk_i,
  input  logic       rst_ni,
  input  logic       enable_i,
  output logic       valid_o,
  output logic [7:0] sample_o
);

  logic [7:0] taps, caught_q;
  logic [11:0] timer_q;

  for (genvar ring = 0; ring < 8; ring++) begin : g_ring
    localparam int Stages = 5 + 2 * ring;  // Rings of one length would fall into step.
    logic [Stages-1:0] nodes;
    for (genvar stage = 0; stage < Stages; stage++) begin : g_stage
      LUT4 #(
        .INIT(16'h5555)  // not A
      ) u_inverter (
        .A(nodes[(stage+1)%Stages]),
        .B(1'b0),
        .C(1'b0),
        .D(1'b0),
        .Z(nodes[stage])
      );
    end
    assign taps[ring] = nodes[0];
  end

  always_ff @(posedge clk_i) {sample_o, caught_q} <= {caught_q, taps};

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) timer_q <= '0;
    else if (enable_i) timer_q <= timer_q + 1'b1;
  end

  assign valid_o = &timer_q;

endmodule
