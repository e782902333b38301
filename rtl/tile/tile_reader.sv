// Turns bursts into chunks. Two bursts may be under way, and each has its room before it is asked
// for, so the bus is never kept waiting.
module tile_reader
  import tile_pkg::*;
(
    input  logic         clk_i,
    input  logic         rst_ni,
    input  logic         clear_i,
    input  logic         burst_valid_i,
    input  burst_t       burst_i,
    output logic         request_o,
    input  logic         grant_i,
    input  logic         beat_valid_i,
    input  logic         beat_last_i,
    input  logic [127:0] beat_i,
    output logic         valid_o,
    input  logic         ready_i,
    output chunk_t       chunk_o
);

  typedef struct packed {
    logic [3:0] first;
    logic [3:0] final_byte;
    logic       last;
  } shape_t;

  shape_t shape;
  logic [127:0] data;
  logic [3:0] first;
  logic has_room, has_beat, ends, inside_q, pop;
  logic unused_shape_valid, unused_beat_ready;
  logic [1:0] unused_shapes;
  logic [4:0] unused_beats;

  assign request_o = burst_valid_i && has_room;

  stream_fifo #(
      .Width($bits(shape_t)),
      .Depth(2)
  ) u_shapes (
      .clk_i,
      .rst_ni,
      .clear_i,
      .in_valid_i (grant_i),
      .in_ready_o (has_room),
      .in_data_i  ({burst_i.address[3:0], burst_i.final_byte[3:0], burst_i.last}),
      .out_valid_o(unused_shape_valid),
      .out_ready_i(pop && ends),
      .out_data_o (shape),
      .count_o    (unused_shapes)
  );

  stream_fifo #(
      .Width(129),
      .Depth(16)
  ) u_beats (
      .clk_i,
      .rst_ni,
      .clear_i,
      .in_valid_i (beat_valid_i),
      .in_ready_o (unused_beat_ready),
      .in_data_i  ({beat_last_i, beat_i}),
      .out_valid_o(has_beat),
      .out_ready_i(pop),
      .out_data_o ({ends, data}),
      .count_o    (unused_beats)
  );

  // A beat's bounds are worked out in one cycle, and it is offered in the next.
  assign pop = valid_o && ready_i;
  assign first = inside_q ? '0 : shape.first;
  assign chunk_o.data = data;

  logic [9:0] bounds_q;
  assign {chunk_o.first, chunk_o.count, chunk_o.last} = bounds_q;

  always_ff @(posedge clk_i) begin
    if (!valid_o) begin
      bounds_q <= {
        first, 5'(ends ? shape.final_byte : 4'hf) - 5'(first) + 5'd1, ends && shape.last
      };
    end
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) {valid_o, inside_q} <= '0;
    else if (clear_i) {valid_o, inside_q} <= '0;
    else if (pop) {valid_o, inside_q} <= {1'b0, !ends};
    else if (has_beat) valid_o <= 1'b1;
  end

  logic unused_burst;
  assign unused_burst = ^burst_i;

endmodule
