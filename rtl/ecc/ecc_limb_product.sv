// A 65 x 65-bit product from 12 DSP blocks, after 2 cycles, as four columns that are 32 bits
// apart and keep their carries. Tiles of 24 x 17 bits fit the DSP48E1 and the DSP48E2.
module ecc_limb_product (
  input  logic        clk_i,
  input  logic [1:0]  enable_i,      // one for each stage
  input  logic [64:0] a_i,
  input  logic [64:0] b_i,
  output logic [34:0] columns_o[4]
);

  typedef logic [129:0] row_t;

  // Tile (i, j) weighs 2^(24i + 17j), so the 41-bit tiles of a diagonal lie end to end.
  function automatic row_t diagonal(logic [71:0] a, logic [67:0] b, int offset);
    logic [2:0][40:0] tiles = '0;
    for (int i = 0; i < 3; i++) begin
      if (i + offset >= 0 && i + offset < 4) begin
        tiles[i] = 41'(a[24*i+:24]) * 41'(b[17*((i+offset)&3)+:17]);
      end
    end
    return offset < 0 ? 130'(tiles) >> (-17 * offset) : 130'(tiles) << (17 * offset);
  endfunction

  function automatic row_t [1:0] three_to_two(row_t x, row_t y, row_t z);
    return {((x & y) | (z & (x | y))) << 1, x ^ y ^ z};
  endfunction

  logic [71:0] a;
  logic [67:0] b;
  row_t [3:0]  rows_q;

  assign a = 72'(a_i);
  assign b = 68'(b_i);

  // There is time for one level of logic after the multipliers: six rows become four.
  always_ff @(posedge clk_i) begin
    if (enable_i[0]) begin
      rows_q[1:0] <= three_to_two(diagonal(a, b, -2), diagonal(a, b, -1), diagonal(a, b, 0));
      rows_q[3:2] <= three_to_two(diagonal(a, b, 1), diagonal(a, b, 2), diagonal(a, b, 3));
    end
  end

  for (genvar c = 0; c < 4; c++) begin : gen_column
    localparam int Bits = c == 3 ? 34 : 32;
    logic [34:0] column_q;
    always_ff @(posedge clk_i) begin
      if (enable_i[1]) begin
        column_q <= 35'(rows_q[0][32*c+:Bits]) + 35'(rows_q[1][32*c+:Bits]) +
                    35'(rows_q[2][32*c+:Bits]) + 35'(rows_q[3][32*c+:Bits]);
      end
    end
    assign columns_o[c] = column_q;
  end

endmodule
