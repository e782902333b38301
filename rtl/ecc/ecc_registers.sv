// 64 values, with two read ports that see the write of the same cycle.
module ecc_registers
  import ecc_math_pkg::*;
  import ecc_pkg::*;
(
  input  logic      clk_i,
  input  logic      write_i,
  input  register_t target_i,
  input  value_t    value_i,
  input  logic      read_i,
  input  register_t a_i,
  input  register_t b_i,
  output value_t    a_o,
  output value_t    b_o
);

  // A block RAM's output would come too late in the cycle for the adder behind it.
  (* ram_style = "distributed" *) value_t values[64];

  always_ff @(posedge clk_i) begin
    if (write_i) values[target_i] <= value_i;
    if (read_i) begin
      a_o <= write_i && target_i == a_i ? value_i : values[a_i];
      b_o <= write_i && target_i == b_i ? value_i : values[b_i];
    end
  end

endmodule
