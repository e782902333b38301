// A 256 x 256-bit product from 16 multipliers of 16 x 16 bits: after 18 cycles, one in 18.
module ecc_serial_product
  import ecc_math_pkg::*;
(
  input  logic         clk_i,
  input  logic         rst_ni,
  input  logic         valid_i,
  input  value_t       a_i,
  input  value_t       b_i,
  output logic         valid_o,
  output logic [511:0] product_o
);

  // The digits of b leave `low_q` at the bottom as those of the product enter at the top.
  value_t      a_q, low_q, sums_q, carries_q;
  value_t      sums, carries, high;
  logic [16:0] step_q;  // one-hot
  logic        unused_carry;

  for (genvar i = 0; i < 16; i++) begin : gen_digit
    // Added beside the multiplier, so that the DSP block's own adder is the only one after it.
    logic [16:0] kept;
    assign kept = 17'(sums_q[16*i+:16]) + 17'(carries_q[16*i+:16]);

    // (2^16 - 1)^2 + 2 (2^16 - 1) just fits 32 bits.
    assign {carries[16*i+:16], sums[16*i+:16]} = 32'(a_q[16*i+:16]) * 32'(low_q[15:0]) + 32'(kept);
  end

  always_ff @(posedge clk_i) begin
    if (valid_i) begin
      a_q       <= a_i;
      low_q     <= b_i;
      sums_q    <= '0;
      carries_q <= '0;
    end else if (|step_q[15:0]) begin
      low_q     <= {sums[15:0], low_q[255:16]};
      sums_q    <= sums >> 16;
      carries_q <= carries;
    end
  end

  ecc_wide_add u_high (
    .clk_i,
    .enable_i(step_q[16]),
    .a_i     (sums_q),
    .b_i     (carries_q),
    .carry_i (1'b0),
    .sum_o   (high),
    .carry_o (unused_carry)
  );

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) {valid_o, step_q} <= '0;
    else {valid_o, step_q} <= {step_q, valid_i};
  end

  assign product_o = {high, low_q};

endmodule
