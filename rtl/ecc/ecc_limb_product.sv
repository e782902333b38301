// A 65 x 65-bit product from 12 DSP blocks, after 2 cycles, as four columns that are 32 bits
// apart and keep their carries. Tiles of 24 x 17 bits fit the DSP48E1 and the DSP48E2.
module ecc_limb_product (
  input  logic        clk_i,
  input  logic [1:0]  enable_i,      // one for each stage
  input  logic [64:0] a_i,
  input  logic [64:0] b_i,
  output logic [34:0] columns_o[4]
);

  logic [71:0]       a;
  logic [67:0]       b;
  logic [2:0][129:0] rows;

  assign a = 72'(a_i);
  assign b = 68'(b_i);

  typedef logic signed [42:0] tile_t;

  // The four tiles of a row add up inside the blocks, along their cascade, which shifts by 17 bits.
  // That needs no general wiring. Yosys finds the cascade only in signed arithmetic.
  for (genvar i = 0; i < 3; i++) begin : gen_row
    tile_t       tiles[4];
    tile_t       second, third, fourth, third_q, tile_q;
    logic [33:0] low_q;
    logic        unused_zeros;

    for (genvar j = 0; j < 4; j++) begin : gen_tile
      assign tiles[j] = signed'({1'b0, a[24*i+:24]}) * signed'({1'b0, b[17*j+:17]});
    end

    assign second = tiles[1] + 43'(signed'(tiles[0][42:17]));
    assign third  = tiles[2] + 43'(signed'(second[42:17]));
    assign fourth = tile_q + 43'(signed'(third_q[42:17]));

    always_ff @(posedge clk_i) begin
      if (enable_i[0]) begin
        low_q   <= {second[16:0], tiles[0][16:0]};
        third_q <= third;
        tile_q  <= tiles[3];
      end
    end

    assign rows[i]      = 130'({fourth[37:0], third_q[16:0], low_q}) << 24 * i;
    assign unused_zeros = ^fourth[42:38];
  end

  for (genvar c = 0; c < 4; c++) begin : gen_column
    localparam int Bits = c == 3 ? 34 : 32;
    logic [34:0] column_q;
    always_ff @(posedge clk_i) begin
      if (enable_i[1]) begin
        column_q <= 35'(rows[0][32*c+:Bits]) + 35'(rows[1][32*c+:Bits]) + 35'(rows[2][32*c+:Bits]);
      end
    end
    assign columns_o[c] = column_q;
  end

endmodule
