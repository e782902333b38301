// One lane's way to its verifier: a backlog, and SHA-256 of each message.
//
// The key and the signature wait in a FIFO of their own, so the next message is hashed while the
// verifier is still taking the last.
module block_lane
  import block_pkg::*;
#(
    parameter int Backlog = 512  // beats
) (
    input logic clk_i,
    input logic rst_ni,

    output logic  room_o,
    input  logic  in_valid_i,
    output logic  in_ready_o,
    input  work_t in_work_i,

    output logic         job_valid_o,
    input  logic         job_ready_i,
    output logic         job_low_s_o,
    output logic         job_known_keys_o,
    output logic [255:0] job_data_o
);

  localparam int CountBits = $clog2(Backlog + 1);

  work_t stored, work;
  logic stored_valid, stored_ready, work_valid, work_ready;
  logic [CountBits-1:0] backlog;

  stream_fifo #(
      .Width($bits(work_t)),
      .Depth(Backlog)
  ) u_backlog (
      .clk_i,
      .rst_ni,
      .clear_i(1'b0),
      .in_valid_i,
      .in_ready_o,
      .in_data_i(in_work_i),
      .out_valid_o(stored_valid),
      .out_ready_i(stored_ready),
      .out_data_o(stored),
      .count_o(backlog)
  );

  // Reading so deep a FIFO takes much of a cycle.
  stream_slice #(
      .Width($bits(work_t))
  ) u_read (
      .clk_i,
      .rst_ni,
      .clear_i(1'b0),
      .in_valid_i(stored_valid),
      .in_ready_o(stored_ready),
      .in_data_i(stored),
      .out_valid_o(work_valid),
      .out_ready_i(work_ready),
      .out_data_o(work)
  );

  // With this much room a usual message enters at the bus's speed and holds up no other lane.
  assign room_o = backlog <= CountBits'(Backlog / 4);

  logic [3:0] beat_q;
  logic [2:0] word_q;
  logic [127:0] half, high_half_q;
  logic [255:0] number, digest;
  logic in_message, digest_turn;
  logic hash_ready, numbers_ready, number_valid, digest_valid;
  logic [3:0] unused_count;

  assign in_message = beat_q == 4'(NumberBeats);
  assign work_ready = in_message ? hash_ready : numbers_ready;
  assign half = {<<8{work.beat.data}};

  stream_fifo #(
      .Width(258),
      .Depth(8)
  ) u_numbers (
      .clk_i,
      .rst_ni,
      .clear_i(1'b0),
      .in_valid_i(work_valid && beat_q[0]),
      .in_ready_o(numbers_ready),
      .in_data_i({work.low_s, work.known_keys, high_half_q, half}),
      .out_valid_o(number_valid),
      .out_ready_i(job_ready_i && digest_valid && !digest_turn),
      .out_data_o({job_low_s_o, job_known_keys_o, number}),
      .count_o(unused_count)
  );

  sha256 u_sha256 (
      .clk_i,
      .rst_ni,
      .in_valid_i(work_valid && in_message),
      .in_ready_o(hash_ready),
      .in_i(work.beat),
      .out_valid_o(digest_valid),
      .out_ready_i(job_ready_i && digest_turn),
      .out_digest_o(digest)
  );

  assign digest_turn = word_q[2];
  assign job_valid_o = digest_valid && (digest_turn || number_valid);
  assign job_data_o  = digest_turn ? digest : number;

  always_ff @(posedge clk_i) begin
    if (!beat_q[0]) high_half_q <= half;
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      beat_q <= '0;
      word_q <= '0;
    end else begin
      if (work_valid && work_ready) begin
        if (!in_message) beat_q <= beat_q + 1'b1;
        else if (work.beat.last) beat_q <= '0;
      end
      if (job_valid_o && job_ready_i) word_q <= digest_turn ? '0 : word_q + 1'b1;
    end
  end

endmodule
