// A register with a parity bit. `fault_o` is high for the cycle in which a bit has flipped.
module guarded_register #(
    parameter int unsigned Width = 1
) (
    input  logic             clk_i,
    input  logic             rst_ni,
    input  logic [Width-1:0] d_i,
    output logic [Width-1:0] q_o,
    output logic             fault_o
);

  logic [Width:0] bits_q;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) bits_q <= '0;
    else bits_q <= {^d_i, d_i};
  end

  assign q_o     = bits_q[Width-1:0];
  assign fault_o = ^bits_q;

endmodule
