// A model of one-time memory, in which a bit can only be set. The factory has written the key's
// hash (words 0 to 7) and the root secret (16 to 23), which only the signer sees. The processor
// may add to the rollback counter (8 to 15) until it locks that, which lasts until a reset.
module soc_fuses (
  input  logic         clk_i,
  input  logic         rst_ni,
  input  logic         lock_i,
  input  logic         burn_i,
  input  logic [3:0]   address_i,
  input  logic [31:0]  word_i,
  output logic [31:0]  word_o,
  output logic         root_valid_o,
  output logic [255:0] root_secret_o
);

  logic [31:0] fuses[24];
  logic        locked_q;

  initial $readmemh("fuses.hex", fuses);
`ifndef SYNTHESIS
  final $writememh("fuses.hex", fuses);
`endif

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) locked_q <= 1'b0;
    else if (lock_i) locked_q <= 1'b1;
  end

  always @(posedge clk_i) begin
    if (burn_i && address_i[3] && !locked_q) fuses[{2'b01, address_i[2:0]}] <= word_o | word_i;
  end

  assign word_o = fuses[{1'b0, address_i}];

  for (genvar word = 0; word < 8; word++) begin : g_root
    assign root_secret_o[32*word+:32] = fuses[16+word];
  end
  assign root_valid_o = root_secret_o != '0;

endmodule
