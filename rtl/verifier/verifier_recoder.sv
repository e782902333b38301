// Writes a scalar u as 52 odd digits in -31..31, least significant first, one a cycle.
//
// An even u is replaced by u + n. For an odd k, k = sum of (2 b_i - 31) 32^i, where b_i are the
// base-32 digits of (k - 1) / 2 + 2^259. No digit is zero, so no addition is ever skipped.
module verifier_recoder
  import verifier_pkg::*;
(
    input logic clk_i,

    input logic       load_i,
    input word_t      scalar_i,
    input logic       step_i,
    input logic [5:0] place_i,

    output logic [4:0] digit_o  // {negative, (|digit| - 1) / 2}
);

  localparam logic [319:0] HalfOrder = 320'(Order) >> 1;

  logic [254:0] rest_q;
  logic even_q, carry_q;
  logic [5:0] sum;
  logic positive;

  assign sum = 6'(rest_q[4:0]) + (even_q ? 6'(HalfOrder[5*place_i+:5]) : '0) + 6'(carry_q);
  assign positive = sum[4] || place_i == 6'(Digits - 1);
  assign digit_o = {!positive, positive ? sum[3:0] : ~sum[3:0]};

  always_ff @(posedge clk_i) begin
    if (load_i) begin
      rest_q  <= scalar_i[255:1];
      even_q  <= !scalar_i[0];
      carry_q <= 1'b0;
    end else if (step_i) begin
      rest_q  <= rest_q >> 5;
      carry_q <= sum[5];
    end
  end

endmodule
