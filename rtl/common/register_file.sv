// A wrapper to replace with a register-file macro: one port writes, and one reads without a clock.
module register_file #(
    parameter int unsigned Width = 32,
    parameter int unsigned Depth = 2,
    localparam int unsigned AddressBits = Depth > 1 ? $clog2(Depth) : 1
) (
    input  logic                     clk_i,
    input  logic                     write_i,
    input  logic [AddressBits-1:0]   write_address_i,
    input  logic [Width-1:0]         word_i,
    input  logic [AddressBits-1:0]   read_address_i,
    output logic [Width-1:0]         word_o
);

  logic [Width-1:0] words[Depth];

  always_ff @(posedge clk_i) begin
    if (write_i) words[write_address_i] <= word_i;
  end

  assign word_o = words[read_address_i];

endmodule
