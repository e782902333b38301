// Deals beats out to bursts. A burst is asked for once all its bytes are here, so the bus is never
// kept waiting.
module tile_writer
  import tile_pkg::*;
(
    input  logic         clk_i,
    input  logic         rst_ni,
    input  logic         clear_i,
    input  logic         valid_i,
    output logic         ready_o,
    input  logic [127:0] data_i,
    input  logic         burst_valid_i,
    input  burst_t       burst_i,
    output logic         request_o,
    input  logic         grant_i,
    input  logic         pop_i,
    output logic [127:0] beat_o,
    output logic [15:0]  strobe_o
);

  typedef enum logic [2:0] {
    Idle,
    Cut,
    Put,
    Settle,
    Ask
  } state_e;

  state_e state_q;
  stream_pkg::beat_t packed_beat;
  logic [15:0] strobe;
  logic [7:0] left_q;  // Of the burst
  logic [4:0] have_q;  // Of the beat
  logic [4:0] count_q;
  logic [3:0] first_q;
  logic ends_q, spent_q, packer_ready, put, packed_valid, packed_ready, unused_valid;
  logic [3:0] unused_count;

  assign put = state_q == Put && valid_i && packer_ready;
  assign ready_o = put && (spent_q || (ends_q && burst_i.last));
  assign request_o = state_q == Ask;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {state_q, first_q, have_q} <= {Idle, 4'd0, 5'd16};
    end else if (clear_i) begin
      {state_q, first_q, have_q} <= {Idle, 4'd0, 5'd16};
    end else begin
      case (state_q)
        Idle: if (burst_valid_i) state_q <= Cut;
        Cut: state_q <= Put;
        Put:
        if (put) begin
          state_q <= ends_q ? Settle : Cut;
          first_q <= ready_o ? 4'd0 : first_q + count_q[3:0];
          have_q  <= ready_o ? 5'd16 : have_q - count_q;
        end
        Settle: if (packed_valid && packed_ready && packed_beat.last) state_q <= Ask;
        default: if (grant_i) state_q <= Idle;
      endcase
    end
  end

  always_ff @(posedge clk_i) begin
    if (state_q == Idle) left_q <= burst_i.bytes;
    if (put) left_q <= left_q - 8'(count_q);
    if (state_q == Cut) begin
      ends_q  <= left_q <= 8'(have_q);
      spent_q <= left_q >= 8'(have_q);
      count_q <= left_q <= 8'(have_q) ? left_q[4:0] : have_q;
    end
  end

  tile_packer u_packer (
      .clk_i,
      .rst_ni,
      .clear_i,
      .in_valid_i (state_q == Put && valid_i),
      .in_ready_o (packer_ready),
      .in_i       ({data_i, first_q, count_q, ends_q}),
      .lane_i     (burst_i.address[3:0]),
      .out_valid_o(packed_valid),
      .out_ready_i(packed_ready),
      .out_o      (packed_beat),
      .strobe_o   (strobe)
  );

  stream_fifo #(
      .Width(144),
      .Depth(8)
  ) u_beats (
      .clk_i,
      .rst_ni,
      .clear_i,
      .in_valid_i (packed_valid),
      .in_ready_o (packed_ready),
      .in_data_i  ({strobe, packed_beat.data}),
      .out_valid_o(unused_valid),
      .out_ready_i(pop_i),
      .out_data_o ({strobe_o, beat_o}),
      .count_o    (unused_count)
  );

  logic unused_fields;
  assign unused_fields = ^{burst_i, packed_beat.bytes};

endmodule
