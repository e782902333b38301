// A stand-in for an entropy source, FOR SIMULATION ONLY: its samples follow from `seed_i`.
// Like a real source it is biased: each bit is one with probability 5/8.
module rng_source_model (
    input  logic        clk_i,
    input  logic        rst_ni,
    input  logic [63:0] seed_i,
    input  logic        enable_i,
    output logic        valid_o,
    output logic [7:0]  sample_o
);

  logic [63:0] position_q;

  // The output function of SplitMix64.
  function automatic logic [7:0] draw(logic [63:0] position);
    logic [63:0] x;
    x = (position ^ position >> 30) * 64'hbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 64'h94d049bb133111eb;
    x = x ^ x >> 31;
    return x[7:0] | x[15:8] & x[23:16];
  endfunction

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {position_q, valid_o, sample_o} <= '0;
    end else if (enable_i) begin
      position_q <= position_q + 64'h9e3779b97f4a7c15;
      valid_o <= 1'b1;
      sample_o <= draw(position_q + seed_i);
    end
  end

endmodule
