// What the arithmetic units share.
package ecc_math_pkg;

  typedef logic [255:0] value_t;

  // Two numbers with the sum of three. Bit 0 of `carries` is free.
  typedef struct packed {
    logic [256:0] carries;
    value_t       sums;
  } rows_t;

  function automatic rows_t compress(value_t a, value_t b, value_t c);
    return '{carries: {(a & b) | (c & (a | b)), 1'b0}, sums: a ^ b ^ c};
  endfunction

endpackage
