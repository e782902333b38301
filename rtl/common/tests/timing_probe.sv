// Its longest path starts inside a unit, at the LUT RAM or at a flip-flop with a reset, and ends in
// an adder outside.
module timing_probe #(
    parameter bit FromMemory = 1'b1
) (
    input  logic        clk_i,
    input  logic        rst_ni,
    input  logic [1:0]  in_valid_i,
    input  logic [15:0] in_data_i,
    input  logic        out_ready_i,
    output logic [15:0] sum_o
);

  logic [1:0][15:0] data;
  logic [1:0][2:0]  count;

  for (genvar i = 0; i < 2; i++) begin : gen_fifo
    stream_fifo #(
        .Width(16),
        .Depth(5)
    ) u_fifo (
        .clk_i,
        .rst_ni,
        .clear_i    (1'b0),
        .in_valid_i (in_valid_i[i]),
        .in_ready_o (),
        .in_data_i,
        .out_valid_o(),
        .out_ready_i,
        .out_data_o (data[i]),
        .count_o    (count[i])
    );
  end

  always_ff @(posedge clk_i) begin
    sum_o <= FromMemory ? data[0] + data[1] : {in_data_i[12:0], count[0]} + {sum_o[15:3], count[1]};
  end

endmodule
