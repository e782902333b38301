// a + b or a - b modulo m, one a cycle, after 2 cycles. A modulus of 0 stands for 2^256.
// A sum is reduced if a + b < 2m, a difference if a and b are.
module ecc_add
  import ecc_math_pkg::*;
(
  input  logic   clk_i,
  input  logic   rst_ni,
  input  logic   valid_i,
  input  logic   subtract_i,
  input  value_t a_i,
  input  value_t b_i,
  input  value_t modulus_i,
  output logic   valid_o,
  output value_t result_o,
  output logic   borrow_o     // after a subtraction: a < b
);

  value_t addend, plain, corrected;
  rows_t  rows;
  logic   valid_q, subtract_q, overflow_q, plain_carry, corrected_carry;

  // Both candidates at once: a + b and a + b - m, or a - b and a - b + m.
  assign addend = subtract_i ? ~b_i : b_i;
  assign rows   = compress(a_i, addend, subtract_i ? modulus_i : ~modulus_i);

  ecc_wide_add u_plain (
    .clk_i,
    .enable_i(valid_i),
    .a_i,
    .b_i     (addend),
    .carry_i (subtract_i),
    .sum_o   (plain),
    .carry_o (plain_carry)
  );

  ecc_wide_add u_corrected (
    .clk_i,
    .enable_i(valid_i),
    .a_i     (rows.sums),
    .b_i     (rows.carries[255:0]),
    .carry_i (1'b1),
    .sum_o   (corrected),
    .carry_o (corrected_carry)
  );

  always_ff @(posedge clk_i) begin
    if (valid_i) begin
      subtract_q <= subtract_i;
      overflow_q <= rows.carries[256];
    end
    if (valid_q) begin
      result_o <= (subtract_q ? !plain_carry : overflow_q || corrected_carry) ? corrected : plain;
      borrow_o <= !plain_carry;
    end
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) {valid_o, valid_q} <= '0;
    else {valid_o, valid_q} <= {valid_q, valid_i};
  end

endmodule
