// The AXI4 master that the queues share. Every burst passes the windows here.
module tile_dma
  import tile_pkg::*;
#(
    parameter int unsigned Queues = 2
) (
    input  logic         clk_i,
    input  logic         rst_ni,
    input  window_t      windows_i    [Windows],
    input  request_t     requests_i   [ Queues],
    output reply_t       replies_o    [ Queues],
    output logic [127:0] beat_o,
    // Address, length and protection serve both address channels.
    output logic [31:0]  address_o,
    output logic [7:0]   length_o,
    output logic [2:0]   protection_o,
    output logic         arvalid_o,
    input  logic         arready_i,
    input  logic         rvalid_i,
    input  logic [127:0] rdata_i,
    input  logic         rerror_i,
    input  logic         rlast_i,
    output logic         awvalid_o,
    input  logic         awready_i,
    output logic         wvalid_o,
    input  logic         wready_i,
    output logic [127:0] wdata_o,
    output logic [15:0]  wstrb_o,
    output logic         wlast_o,
    input  logic         bvalid_i,
    input  logic         berror_i
);

  localparam int unsigned Outstanding = 4;  // Reads, and writes too

  typedef enum logic [2:0] {
    Choose,
    Take,
    Compare,
    Decide,
    Send
  } state_e;

  state_e state_q;
  request_t request;
  client_e client_q;
  logic [1:0] owner_q;
  logic [MaxQueues-1:0] asking;
  logic [31:4] first_q;
  logic [6:4] final_q;
  logic [2:0] length_q, beats_q;
  logic [Windows-1:0] above_q, below_q, permits_q;
  logic privileged_q, writing, allowed, issue, refused_q, can_read, can_write;

  always_comb begin
    asking  = '0;
    request = requests_i[0];
    for (int i = 0; i < Queues; i++) begin
      asking[i] = requests_i[i].valid;
      if (owner_q == 2'(i)) request = requests_i[i];
    end
  end

  assign writing = client_q == ClientWrite;
  assign allowed = (above_q & below_q & permits_q) != 0;
  assign issue = state_q == Decide && allowed && (writing ? can_write : can_read);

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      state_q <= Choose;
      {owner_q, arvalid_o, awvalid_o, wvalid_o, refused_q} <= '0;
    end else begin
      if (arready_i) arvalid_o <= 1'b0;
      if (awready_i) awvalid_o <= 1'b0;
      if (wready_i && wlast_o) wvalid_o <= 1'b0;
      refused_q <= state_q == Decide && !allowed;
      case (state_q)
        Choose: if (asking != 0) {state_q, owner_q} <= {Take, next_in_turn(asking, owner_q)};
        Take: state_q <= request.valid ? Compare : Choose;
        Compare: state_q <= Decide;
        Decide: begin
          if (issue || !allowed) state_q <= Send;
          if (issue) {arvalid_o, awvalid_o, wvalid_o} <= {!writing, writing, writing};
        end
        default:
        if ((!arvalid_o || arready_i) && !awvalid_o && !wvalid_o) state_q <= Choose;
      endcase
    end
  end

  always_ff @(posedge clk_i) begin
    if (state_q == Take) begin
      {client_q, privileged_q} <= {request.client, request.privileged};
      {first_q, final_q} <= {request.address, request.final_beat};
    end
    if (state_q == Compare) begin
      length_q <= final_q - first_q[6:4];
      beats_q  <= final_q - first_q[6:4];
      for (int i = 0; i < Windows; i++) begin
        above_q[i] <= first_q >= windows_i[i].first;
        below_q[i] <= {first_q[31:7], final_q} <= windows_i[i].last;
        permits_q[i] <= (writing ? windows_i[i].write : windows_i[i].read) &&
            (privileged_q || windows_i[i].open);
      end
    end
    if (wvalid_o && wready_i) beats_q <= beats_q - 1'b1;
  end

  assign address_o = {first_q, 4'd0};
  assign length_o = 8'(length_q);
  assign protection_o = {2'b00, privileged_q};
  assign wdata_o = request.data;
  assign wstrb_o = request.strobe;
  assign wlast_o = beats_q == 0;

  // ---------------------------------------------------------------------------------------------
  // Answers come in the order of the requests.

  logic [1:0] reader, writer, read_client;
  logic rvalid_q, rerror_q, rlast_q, bvalid_q, berror_q;
  logic unused_reading, unused_writing;
  logic [2:0] unused_reads, unused_writes;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) {rvalid_q, bvalid_q} <= '0;
    else {rvalid_q, bvalid_q} <= {rvalid_i, bvalid_i};
  end

  always_ff @(posedge clk_i) begin
    if (rvalid_i) {beat_o, rerror_q, rlast_q} <= {rdata_i, rerror_i, rlast_i};
    berror_q <= berror_i;
  end

  stream_fifo #(
      .Width(4),
      .Depth(Outstanding)
  ) u_readers (
      .clk_i,
      .rst_ni,
      .clear_i    (1'b0),
      .in_valid_i (issue && !writing),
      .in_ready_o (can_read),
      .in_data_i  ({owner_q, client_q}),
      .out_valid_o(unused_reading),
      .out_ready_i(rvalid_q && rlast_q),
      .out_data_o ({reader, read_client}),
      .count_o    (unused_reads)
  );

  stream_fifo #(
      .Width(2),
      .Depth(Outstanding)
  ) u_writers (
      .clk_i,
      .rst_ni,
      .clear_i    (1'b0),
      .in_valid_i (issue && writing),
      .in_ready_o (can_write),
      .in_data_i  (owner_q),
      .out_valid_o(unused_writing),
      .out_ready_i(bvalid_q),
      .out_data_o (writer),
      .count_o    (unused_writes)
  );

  for (genvar i = 0; i < Queues; i++) begin : g_reply
    logic mine, read, wrote, serving_q;
    logic [2:0] reads_q, writes_q;

    assign mine  = owner_q == i;
    assign read  = rvalid_q && reader == i;
    assign wrote = bvalid_q && writer == i;

    always_ff @(posedge clk_i or negedge rst_ni) begin
      if (!rst_ni) begin
        {reads_q, writes_q, serving_q} <= '0;
      end else begin
        reads_q   <= reads_q + 3'(issue && mine && !writing) - 3'(read && rlast_q);
        writes_q  <= writes_q + 3'(issue && mine && writing) - 3'(wrote);
        serving_q <= replies_o[i].grant || (serving_q && state_q != Choose);
      end
    end

    assign replies_o[i] = '{
            grant: mine && state_q == Take && requests_i[i].valid,
            pop: mine && wvalid_o && wready_i,
            read_valid: read && !rerror_q,
            read_last: rlast_q,
            read_client: client_e'(read_client),
            refused: mine && refused_q,
            bus_error: (read && rerror_q) || (wrote && berror_q),
            busy: serving_q || reads_q != 0 || writes_q != 0
        };
  end

endmodule
