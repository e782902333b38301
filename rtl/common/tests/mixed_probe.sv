// One of each thing that an FPGA's placer must know. The slowest path starts at the block RAM.
module mixed_probe (
  input  logic        clk_i,
  input  logic [2:0]  enable_i,
  input  logic [9:0]  address_i,
  input  logic [35:0] data_i,
  output logic [35:0] sum_o,
  output logic [13:0] small_o
);

  (* ram_style = "block" *) logic [35:0] large_words[1024];
  (* ram_style = "distributed" *) logic [5:0] shallow[32];
  (* ram_style = "distributed" *) logic [5:0] middling[64];
  (* ram_style = "distributed" *) logic deep[256];
  logic [35:0] word_q;
  logic [11:0] delay_q;

  always_ff @(posedge clk_i) begin
    if (enable_i[0]) begin
      large_words[address_i]   <= data_i;
      shallow[address_i[4:0]]  <= data_i[5:0];
      middling[address_i[5:0]] <= data_i[11:6];
      deep[address_i[7:0]]     <= data_i[12];
    end
    if (enable_i[1]) sum_o <= word_q + sum_o;
    if (enable_i[2]) begin
      small_o <= {shallow[data_i[4:0]], middling[data_i[5:0]], deep[address_i[7:0]], delay_q[11]};
    end
    word_q  <= large_words[address_i];
    delay_q <= {delay_q[10:0], data_i[0]};
  end

endmodule
