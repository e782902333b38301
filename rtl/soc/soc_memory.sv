// The model of the ROM, the flash and the RAM: one port, and a word one cycle after its address.
module soc_memory #(
  parameter int Words    = 1024,
  parameter     Contents = "",   // a file of hex words, in the folder where the tool runs
  parameter bit Lasting  = 1'b0  // a simulation writes that file again when it ends
) (
  input  logic                     clk_i,
  input  logic                     read_i,
  input  logic [3:0]               write_i,
  input  logic [$clog2(Words)-1:0] address_i,
  input  logic [31:0]              word_i,
  output logic [31:0]              word_o
);

  logic [31:0] words[Words];

  if (Contents != "") begin : g_contents
    initial $readmemh(Contents, words);
  end

`ifndef SYNTHESIS
  if (Lasting) begin : g_lasting
    final $writememh(Contents, words);
  end
`endif

  always @(posedge clk_i) begin
    if (read_i && write_i == '0) word_o <= words[address_i];
    for (int lane = 0; lane < 4; lane++) begin
      if (write_i[lane]) words[address_i][8*lane+:8] <= word_i[8*lane+:8];
    end
  end

endmodule
