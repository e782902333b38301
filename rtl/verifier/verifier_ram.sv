// A block RAM with one port to write and one to read. The programs never read a word in the cycle
// that writes it.
module verifier_ram #(
    parameter int AddressBits = 9,
    parameter int Width = 256
) (
    input logic clk_i,

    input logic                   write_i,
    input logic [AddressBits-1:0] write_address_i,
    input logic [      Width-1:0] write_data_i,

    input  logic                   read_i,
    input  logic [AddressBits-1:0] read_address_i,
    output logic [      Width-1:0] read_data_o
);

  (* no_rw_check *) logic [Width-1:0] words[2**AddressBits];

  always_ff @(posedge clk_i) begin
    if (read_i) read_data_o <= words[read_address_i];
    if (write_i) words[write_address_i] <= write_data_i;
  end

endmodule
