// 64 values, with two read ports that see the write of the same cycle.
module ecc_registers
  import ecc_math_pkg::*;
  import ecc_pkg::*;
#(
  parameter bit BlockRam = 1'b0  // smaller, but its output comes late in the cycle
) (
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

  value_t stored_a, stored_b;

  if (BlockRam) begin : gen_block
    (* ram_style = "block" *) value_t values[64];
    always_ff @(posedge clk_i) if (write_i) values[target_i] <= value_i;
    assign stored_a = values[a_i];
    assign stored_b = values[b_i];
  end else begin : gen_distributed
    (* ram_style = "distributed" *) value_t values[64];
    always_ff @(posedge clk_i) if (write_i) values[target_i] <= value_i;
    assign stored_a = values[a_i];
    assign stored_b = values[b_i];
  end

  always_ff @(posedge clk_i) begin
    if (read_i) begin
      a_o <= write_i && target_i == a_i ? value_i : stored_a;
      b_o <= write_i && target_i == b_i ? value_i : stored_b;
    end
  end

endmodule
