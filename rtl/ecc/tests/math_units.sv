// Every arithmetic unit on the same inputs, so that one build tests them all.
module math_units
  import ecc_math_pkg::*;
(
  input  logic         clk_i,
  input  logic         rst_ni,
  input  logic         valid_i,
  input  logic         mode_i,
  input  value_t       a_i,
  input  value_t       b_i,
  input  value_t       modulus_i,
  output logic [4:0]   valid_o,
  output logic [511:0] product_o,
  output logic [511:0] serial_o,
  output value_t       fold_o,
  output value_t       sum_o,
  output logic         borrow_o,
  output logic         ready_o,
  output value_t       quotient_o
);

  ecc_product u_product (.*, .valid_o(valid_o[0]));
  ecc_serial_product u_serial (.*, .valid_o(valid_o[1]), .product_o(serial_o));
  ecc_fold u_fold (
    .*,
    .p256_i   (mode_i),
    .product_i({a_i, b_i}),
    .valid_o  (valid_o[2]),
    .result_o (fold_o)
  );
  ecc_add u_add (.*, .subtract_i(mode_i), .valid_o(valid_o[3]), .result_o(sum_o));
  ecc_divide u_divide (
    .*,
    .clear_i      (1'b0),
    .numerator_i  (a_i),
    .denominator_i(b_i),
    .valid_o      (valid_o[4]),
    .ready_i      (1'b1)
  );

endmodule
