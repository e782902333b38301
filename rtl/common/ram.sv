// A wrapper to replace with a RAM macro: one port writes, and one reads into a register that keeps
// its word until the next read. A read of the word that is being written gives the old one.
module ram #(
    parameter int unsigned Width = 32,
    parameter int unsigned Depth = 2
) (
    input  logic                     clk_i,
    input  logic                     write_i,
    input  logic [$clog2(Depth)-1:0] write_address_i,
    input  logic [Width-1:0]         word_i,
    input  logic                     read_i,
    input  logic [$clog2(Depth)-1:0] read_address_i,
    output logic [Width-1:0]         word_o
);

  logic [Width-1:0] words[Depth];

  always_ff @(posedge clk_i) begin
    if (write_i) words[write_address_i] <= word_i;
    if (read_i) word_o <= words[read_address_i];
  end

endmodule
