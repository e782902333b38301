// Programmed I/O: serves a queue's transfers from two registers, a word at a time.
module tile_pio
  import tile_pkg::*;
(
    input  logic         clk_i,
    input  logic         rst_ni,
    input  logic         clear_i,
    // The registers
    input  logic         open_i,         // A job is waiting or running
    input  logic         push_i,
    input  logic [31:0]  word_i,         // A cycle after `push_i`
    input  logic         pop_i,
    output logic [31:0]  word_o,
    output logic [4:0]   room_o,
    output logic [4:0]   ready_o,
    // The transfers
    input  logic         read_i,
    input  logic         write_i,
    input  length_t      size_i,
    output logic         chunk_valid_o,
    input  logic         chunk_ready_i,
    output chunk_t       chunk_o,
    input  logic         beat_valid_i,
    output logic         beat_ready_o,
    input  logic [127:0] beat_i,
    output logic         written_o
);

  localparam int unsigned Depth = 16;

  length_t to_read_q, to_write_q;
  logic [4:0] words_in, words_out;
  logic [31:0] word_in, word_out;
  logic [1:0] lane_q;
  logic pushed_q, reading_q, writing_q, has_word_in, has_word_out, has_room, unused_room;
  logic take, give, final_in, final_out;

  assign final_in = to_read_q <= 4;
  assign final_out = to_write_q <= 4;
  assign chunk_valid_o = reading_q && has_word_in;
  assign chunk_o = '{128'(word_in), 4'd0, final_in ? 5'(to_read_q[2:0]) : 5'd4, final_in};
  assign take = chunk_valid_o && chunk_ready_i;
  assign give = writing_q && beat_valid_i && has_room;
  assign beat_ready_o = give && (lane_q == 3 || final_out);
  assign written_o = !writing_q && !has_word_out;

  assign room_o = open_i ? 5'(Depth) - words_in : '0;
  assign ready_o = open_i ? words_out : '0;
  assign word_o = open_i && has_word_out ? word_out : '0;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {pushed_q, reading_q, writing_q} <= '0;
    end else begin
      pushed_q  <= push_i && open_i;
      reading_q <= !clear_i && (read_i || (reading_q && !(take && final_in)));
      writing_q <= !clear_i && (write_i || (writing_q && !(give && final_out)));
    end
  end

  always_ff @(posedge clk_i) begin
    if (read_i) to_read_q <= size_i;
    else if (take) to_read_q <= to_read_q - 24'd4;
    if (write_i) {to_write_q, lane_q} <= {size_i, 2'd0};
    else if (give) {to_write_q, lane_q} <= {to_write_q - 24'd4, lane_q + 1'b1};
  end

  stream_fifo #(
      .Width(32),
      .Depth(Depth)
  ) u_in (
      .clk_i,
      .rst_ni,
      .clear_i    (!open_i),
      .in_valid_i (pushed_q),
      .in_ready_o (unused_room),
      .in_data_i  (word_i),
      .out_valid_o(has_word_in),
      .out_ready_i(take),
      .out_data_o (word_in),
      .count_o    (words_in)
  );

  stream_fifo #(
      .Width(32),
      .Depth(Depth)
  ) u_out (
      .clk_i,
      .rst_ni,
      .clear_i,
      .in_valid_i (writing_q && beat_valid_i),
      .in_ready_o (has_room),
      .in_data_i  (beat_i[32*lane_q+:32]),
      .out_valid_o(has_word_out),
      .out_ready_i(pop_i && open_i),
      .out_data_o (word_out),
      .count_o    (words_out)
  );

endmodule
