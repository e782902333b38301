// Its longest path runs through a multiplier, from one flip-flop to another.
module multiply_probe (
    input  logic       clk_i,
    input  logic [7:0] a_i,
    input  logic [7:0] b_i,
    output logic [15:0] product_o
);

  assign product_o = 16'(a_i) * 16'(b_i);

endmodule
