// A queue's way to its data, by DMA or by programmed I/O: one read and one write at a time.
module tile_mover
  import tile_codes_pkg::*;
  import tile_pkg::*;
(
    input  logic              clk_i,
    input  logic              rst_ni,
    input  logic              pio_i,
    input  logic              privileged_i,
    input  logic              freeze_i,      // Ask for nothing more
    input  logic              clear_i,       // Only while `reply_i.busy` is low
    input  logic              read_i,
    input  logic              write_i,
    input  transfer_t         transfer_i,
    output logic              written_o,
    output logic              fault_o,       // Stays until `clear_i`
    output code_e             fault_code_o,
    output logic              read_valid_o,
    input  logic              read_ready_i,
    output stream_pkg::beat_t read_o,
    input  logic              write_valid_i,
    output logic              write_ready_o,
    input  logic [127:0]      write_data_i,
    // The DMA port
    output request_t          request_o,
    input  reply_t            reply_i,
    input  logic [127:0]      beat_i,
    // The registers of programmed I/O
    input  logic              open_i,
    input  logic              push_i,
    input  logic [31:0]       word_i,
    input  logic              pop_i,
    output logic [31:0]       word_o,
    output logic [4:0]        room_o,
    output logic [4:0]        ready_o
);

  // By client_e
  logic [3:0] wants, granted, answered;
  logic [31:4] entry_address[2];
  // For the read, then the write
  burst_t burst[2];
  logic [1:0] burst_valid, walked, malformed;

  for (genvar i = 0; i < 2; i++) begin : g_walker
    localparam client_e Data = i == 0 ? ClientRead : ClientWrite;
    localparam client_e List = i == 0 ? ClientReadList : ClientWriteList;
    tile_walker u_walker (
        .clk_i,
        .rst_ni,
        .clear_i,
        .start_i        (!pio_i && (i == 0 ? read_i : write_i)),
        .transfer_i,
        .idle_o         (walked[i]),
        .malformed_o    (malformed[i]),
        .entry_request_o(wants[List]),
        .entry_address_o(entry_address[i]),
        .entry_grant_i  (granted[List]),
        .entry_valid_i  (answered[List]),
        .entry_beat_i   (beat_i),
        .valid_o        (burst_valid[i]),
        .ready_i        (granted[Data]),
        .burst_o        (burst[i])
    );
  end

  // The port takes a cycle to choose a queue; the queue chooses its client meanwhile.
  client_e client_q;
  logic [127:0] write_beat;
  logic [15:0] write_strobe;

  always_ff @(posedge clk_i) begin
    if (wants[ClientWrite]) client_q <= ClientWrite;
    else if (wants[ClientWriteList]) client_q <= ClientWriteList;
    else if (wants[ClientReadList]) client_q <= ClientReadList;
    else client_q <= ClientRead;
  end

  always_comb begin
    request_o.valid = wants[client_q] && !freeze_i && !fault_o;
    request_o.client = client_q;
    request_o.privileged = privileged_i;
    {request_o.data, request_o.strobe} = {write_beat, write_strobe};
    unique case (client_q)
      ClientRead: {request_o.address, request_o.final_beat} = {
        burst[0].address[31:4], burst[0].final_byte[6:4]
      };
      ClientWrite: {request_o.address, request_o.final_beat} = {
        burst[1].address[31:4], burst[1].final_byte[6:4]
      };
      ClientReadList: {request_o.address, request_o.final_beat} = {
        entry_address[0], entry_address[0][6:4]
      };
      ClientWriteList: {request_o.address, request_o.final_beat} = {
        entry_address[1], entry_address[1][6:4]
      };
    endcase
  end
  assign granted  = 4'(reply_i.grant) << client_q;
  assign answered = 4'(reply_i.read_valid && !fault_o) << reply_i.read_client;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {fault_o, fault_code_o} <= {1'b0, CodeOk};
    end else if (clear_i) begin
      fault_o <= 1'b0;
    end else if (!fault_o) begin
      fault_o <= reply_i.refused || reply_i.bus_error || malformed != 0;
      fault_code_o <= reply_i.refused ? CodeWindow :
          reply_i.bus_error ? CodeBusError : CodeBadDescriptor;
    end
  end

  // ---------------------------------------------------------------------------------------------
  // Reading

  chunk_t dma_chunk, pio_chunk;
  logic dma_valid, pio_valid, packer_ready, fresh_q;
  logic [15:0] unused_strobe;

  // The packers' data has no reset, and must start as zeros.
  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) fresh_q <= 1'b1;
    else fresh_q <= 1'b0;
  end

  tile_reader u_reader (
      .clk_i,
      .rst_ni,
      .clear_i,
      .burst_valid_i(burst_valid[0]),
      .burst_i      (burst[0]),
      .request_o    (wants[ClientRead]),
      .grant_i      (granted[ClientRead]),
      .beat_valid_i (answered[ClientRead]),
      .beat_last_i  (reply_i.read_last),
      .beat_i,
      .valid_o      (dma_valid),
      .ready_i      (packer_ready),
      .chunk_o      (dma_chunk)
  );

  tile_packer u_packer (
      .clk_i,
      .rst_ni,
      .clear_i    (clear_i || fresh_q),
      .in_valid_i (dma_valid || pio_valid),
      .in_ready_o (packer_ready),
      .in_i       (pio_i ? pio_chunk : dma_chunk),
      .lane_i     (4'd0),
      .out_valid_o(read_valid_o),
      .out_ready_i(read_ready_i),
      .out_o      (read_o),
      .strobe_o   (unused_strobe)
  );

  // ---------------------------------------------------------------------------------------------
  // Writing

  logic [127:0] held_q;
  logic holding_q, dma_ready, pio_ready, pio_written;

  assign write_ready_o = !holding_q;
  assign written_o = walked[1] && !reply_i.busy && pio_written;

  always_ff @(posedge clk_i) begin
    if (write_valid_i && write_ready_o) held_q <= write_data_i;
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) holding_q <= 1'b0;
    else if (clear_i || dma_ready || pio_ready) holding_q <= 1'b0;
    else if (write_valid_i) holding_q <= 1'b1;
  end

  tile_writer u_writer (
      .clk_i,
      .rst_ni,
      .clear_i      (clear_i || fresh_q),
      .valid_i      (holding_q),
      .ready_o      (dma_ready),
      .data_i       (held_q),
      .burst_valid_i(burst_valid[1]),
      .burst_i      (burst[1]),
      .request_o    (wants[ClientWrite]),
      .grant_i      (granted[ClientWrite]),
      .pop_i        (reply_i.pop),
      .beat_o       (write_beat),
      .strobe_o     (write_strobe)
  );

  tile_pio u_pio (
      .clk_i,
      .rst_ni,
      .clear_i,
      .open_i,
      .push_i,
      .word_i,
      .pop_i,
      .word_o,
      .room_o,
      .ready_o,
      .read_i       (pio_i && read_i),
      .write_i      (pio_i && write_i),
      .size_i       (transfer_i.size),
      .chunk_valid_o(pio_valid),
      .chunk_ready_i(packer_ready),
      .chunk_o      (pio_chunk),
      .beat_valid_i (holding_q),
      .beat_ready_o (pio_ready),
      .beat_i       (held_q),
      .written_o    (pio_written)
  );

  logic unused_signals;
  assign unused_signals = ^{walked[0], answered[ClientWrite]};

endmodule
