// A 65 x 65-bit product from 12 DSP blocks, after 2 cycles, as four columns that are 32 bits
// apart and keep their carries. Tiles of 24 x 17 bits fit the DSP48E1 and the DSP48E2.
module ecc_limb_product (
  input  logic        clk_i,
  input  logic [1:0]  enable_i,      // one for each stage
  input  logic [64:0] a_i,
  input  logic [64:0] b_i,
  output logic [34:0] columns_o[4]
);

  localparam int Diagonals = 6;

  logic [71:0]  a;
  logic [67:0]  b;
  logic [40:0]  tiles[3][4];
  logic [129:0] rows[Diagonals];

  assign a = 72'(a_i);
  assign b = 68'(b_i);

  for (genvar i = 0; i < 3; i++) begin : gen_a
    for (genvar j = 0; j < 4; j++) begin : gen_b
      // Without `keep`, Yosys moves the register into the middle of the DSP block, which leaves the
      // next stage 1.4 ns less.
      (* keep *) logic [40:0] tile_d;
      logic [40:0] tile_q;
      assign tile_d = 41'(a[24*i+:24]) * 41'(b[17*j+:17]);
      always_ff @(posedge clk_i) begin
        if (enable_i[0]) tile_q <= tile_d;
      end
      assign tiles[i][j] = tile_q;
    end
  end

  // The tiles of a diagonal lie end to end, so each diagonal is one number.
  for (genvar d = 0; d < Diagonals; d++) begin : gen_diagonal
    logic [129:0] placed[3];
    for (genvar i = 0; i < 3; i++) begin : gen_tile
      localparam int J = i + d - 2;
      if (J >= 0 && J < 4) begin : gen_present
        assign placed[i] = 130'(tiles[i][J]) << (24 * i + 17 * J);
      end else begin : gen_absent
        assign placed[i] = '0;
      end
    end
    assign rows[d] = placed[0] | placed[1] | placed[2];
  end

  for (genvar c = 0; c < 4; c++) begin : gen_column
    localparam int Bits = c == 3 ? 34 : 32;
    logic [34:0] column_q;
    always_ff @(posedge clk_i) begin
      if (enable_i[1]) begin
        column_q <= 35'(rows[0][32*c+:Bits]) + 35'(rows[1][32*c+:Bits]) +
                    35'(rows[2][32*c+:Bits]) + 35'(rows[3][32*c+:Bits]) +
                    35'(rows[4][32*c+:Bits]) + 35'(rows[5][32*c+:Bits]);
      end
    end
    assign columns_o[c] = column_q;
  end

endmodule
