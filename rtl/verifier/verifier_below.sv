// Whether a number is below a constant, two cycles later.
module verifier_below #(
    parameter logic [255:0] Limit = '1
) (
    input  logic         clk_i,
    input  logic [255:0] value_i,
    output logic         below_o
);

  logic [3:0] below_q, differs_q;

  for (genvar i = 0; i < 4; i++) begin : gen_quarters
    localparam logic [63:0] Quarter = Limit[64*i+:64];
    if (Quarter == 0) begin : gen_zero
      assign below_q[i] = 1'b0;
    end else begin : gen_compare
      always_ff @(posedge clk_i) below_q[i] <= value_i[64*i+:64] < Quarter;
    end
    always_ff @(posedge clk_i) differs_q[i] <= value_i[64*i+:64] != Quarter;
  end

  // The most significant quarter that differs decides.
  always_ff @(posedge clk_i) below_o <= below_q > (differs_q & ~below_q);

endmodule
