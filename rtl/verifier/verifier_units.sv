// A multiplier and an adder modulo the prime of P-256, with ProductLatency and AddLatency.
module verifier_units
  import verifier_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input  logic  multiply_i,
    input  word_t factors_i   [2],
    output logic  multiplied_o,
    output word_t product_o,

    input  logic  add_i,
    input  logic  subtract_i,
    input  word_t terms_i   [2],
    output logic  added_o,
    output word_t sum_o,
    output logic  borrow_o
);

  logic wide_valid;
  logic [511:0] wide;

  ecc_product u_product (
      .clk_i,
      .rst_ni,
      .valid_i(multiply_i),
      .a_i(factors_i[0]),
      .b_i(factors_i[1]),
      .valid_o(wide_valid),
      .product_o(wide)
  );

  ecc_fold #(
      .Secp256k1(1'b0)
  ) u_fold (
      .clk_i,
      .rst_ni,
      .valid_i(wide_valid),
      .p256_i(1'b1),
      .product_i(wide),
      .valid_o(multiplied_o),
      .result_o(product_o)
  );

  ecc_add u_add (
      .clk_i,
      .rst_ni,
      .valid_i(add_i),
      .subtract_i,
      .a_i(terms_i[0]),
      .b_i(terms_i[1]),
      .modulus_i(Prime),
      .valid_o(added_o),
      .result_o(sum_o),
      .borrow_o
  );

endmodule
