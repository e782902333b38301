// A wide adder with one register in its middle: the sum settles in the cycle after `enable_i`.
// Words add on their own; then a look-ahead over the words picks those that gain a carry.
module ecc_wide_add #(
  parameter int Words = 8
) (
  input  logic                clk_i,
  input  logic                enable_i,
  input  logic [32*Words-1:0] a_i,
  input  logic [32*Words-1:0] b_i,
  input  logic                carry_i,
  output logic [32*Words-1:0] sum_o,
  output logic                carry_o
);

  logic [Words-1:0] generates, propagates;
  logic [Words:0]   carries;

  assign carries = ({1'b0, generates | propagates} + {1'b0, generates}) ^ {1'b0, propagates};
  assign carry_o = carries[Words];

  for (genvar w = 0; w < Words; w++) begin : gen_word
    logic [32:0] sum_q;
    logic        propagate_q;

    always_ff @(posedge clk_i) begin
      if (enable_i) begin
        sum_q       <= 33'(a_i[32*w+:32]) + 33'(b_i[32*w+:32]) + 33'(w == 0 && carry_i);
        propagate_q <= w != 0 && &(a_i[32*w+:32] ^ b_i[32*w+:32]);
      end
    end

    assign generates[w]    = sum_q[32];
    assign propagates[w]   = propagate_q;
    assign sum_o[32*w+:32] = carries[w] ? sum_q[31:0] + 32'd1 : sum_q[31:0];
  end

endmodule
