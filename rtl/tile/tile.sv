// The crypto tile: hashes, AES, random numbers, curves and sealed keys behind AXI.
// See docs/hardware/tile.md for its ports and how to program it.
module tile
  import tile_pkg::*;
#(
    parameter int unsigned Queues = 2,  // 1 to 4
    parameter int unsigned Slots = 8,  // 1 to 8
    parameter int unsigned HasHash = 1,
    parameter int unsigned HasAes = 1,
    parameter int unsigned HasRng = 1,
    parameter int unsigned HasEcc = 1,
    parameter int unsigned SmallEcc = 0,
    parameter int unsigned HashBufferDepth = 16  // In beats of 16 bytes
) (
    input logic clk_i,
    input logic rst_ni,
    input logic test_mode_i,  // High only for a scan test

    input  logic        s_axil_awvalid,
    output logic        s_axil_awready,
    input  logic [11:0] s_axil_awaddr,
    input  logic [ 2:0] s_axil_awprot,
    input  logic        s_axil_wvalid,
    output logic        s_axil_wready,
    input  logic [31:0] s_axil_wdata,
    input  logic [ 3:0] s_axil_wstrb,
    output logic        s_axil_bvalid,
    input  logic        s_axil_bready,
    output logic [ 1:0] s_axil_bresp,
    input  logic        s_axil_arvalid,
    output logic        s_axil_arready,
    input  logic [11:0] s_axil_araddr,
    input  logic [ 2:0] s_axil_arprot,
    output logic        s_axil_rvalid,
    input  logic        s_axil_rready,
    output logic [31:0] s_axil_rdata,
    output logic [ 1:0] s_axil_rresp,

    output logic         m_axi_awvalid,
    input  logic         m_axi_awready,
    output logic [  0:0] m_axi_awid,
    output logic [ 31:0] m_axi_awaddr,
    output logic [  7:0] m_axi_awlen,
    output logic [  2:0] m_axi_awsize,
    output logic [  1:0] m_axi_awburst,
    output logic [  2:0] m_axi_awprot,
    output logic         m_axi_wvalid,
    input  logic         m_axi_wready,
    output logic [127:0] m_axi_wdata,
    output logic [ 15:0] m_axi_wstrb,
    output logic         m_axi_wlast,
    input  logic         m_axi_bvalid,
    output logic         m_axi_bready,
    input  logic [  0:0] m_axi_bid,
    input  logic [  1:0] m_axi_bresp,
    output logic         m_axi_arvalid,
    input  logic         m_axi_arready,
    output logic [  0:0] m_axi_arid,
    output logic [ 31:0] m_axi_araddr,
    output logic [  7:0] m_axi_arlen,
    output logic [  2:0] m_axi_arsize,
    output logic [  1:0] m_axi_arburst,
    output logic [  2:0] m_axi_arprot,
    input  logic         m_axi_rvalid,
    output logic         m_axi_rready,
    input  logic [  0:0] m_axi_rid,
    input  logic [127:0] m_axi_rdata,
    input  logic [  1:0] m_axi_rresp,
    input  logic         m_axi_rlast,

    output logic         entropy_enable_o,
    input  logic         entropy_valid_i,
    input  logic [  7:0] entropy_i,
    input  logic         root_valid_i,
    input  logic [255:0] root_secret_i,
    output logic         irq_o,
    output logic         idle_o
);

  localparam logic [3:0] Present = {HasEcc != 0, HasRng != 0, HasAes != 0, HasHash != 0};

  if (Queues < 1 || Queues > MaxQueues || Slots < 1 || Slots > MaxSlots) begin : g_bad_parameters
    $error("The tile has 1 to 4 queues and 1 to 8 slots");
  end

  settings_t settings[Queues];
  report_t reports[Queues];
  request_t requests[Queues];
  reply_t replies[Queues];
  claim_t claims[Queues];
  answer_t answers[Queues];
  window_t windows[Windows];
  seal_t slots[MaxSlots];
  logic [127:0] public_data[Queues], secret_data[Queues], beat;
  logic [Queues-1:0] open, queue_idle;
  logic [31:0] write_data, read_data;
  logic [11:0] address;
  logic [3:0] held;
  logic request, write, port_idle, units_idle, idle, restart_rng, entropy_fault;

  assign idle   = &queue_idle && units_idle;
  assign idle_o = idle && port_idle;

  tile_lite #(
      .Queues(Queues)
  ) u_lite (
      .clk_i,
      .rst_ni,
      .awvalid_i     (s_axil_awvalid),
      .awready_o     (s_axil_awready),
      .awaddr_i      (s_axil_awaddr[11:2]),
      .awprivileged_i(s_axil_awprot[0]),
      .wvalid_i      (s_axil_wvalid),
      .wdata_i       (s_axil_wdata),
      .wstrb_i       (s_axil_wstrb),
      .bvalid_o      (s_axil_bvalid),
      .bready_i      (s_axil_bready),
      .arvalid_i     (s_axil_arvalid),
      .arready_o     (s_axil_arready),
      .araddr_i      (s_axil_araddr[11:2]),
      .arprivileged_i(s_axil_arprot[0]),
      .rvalid_o      (s_axil_rvalid),
      .rready_i      (s_axil_rready),
      .rdata_o       (s_axil_rdata),
      .response_o    (s_axil_bresp),
      .idle_o        (port_idle),
      .open_i        (open),
      .request_o     (request),
      .write_o       (write),
      .address_o     (address),
      .data_o        (write_data),
      .data_i        (read_data)
  );
  assign s_axil_wready = s_axil_awready;
  assign s_axil_rresp  = s_axil_bresp;

  tile_registers #(
      .Queues (Queues),
      .Slots  (Slots),
      .Present(Present)
  ) u_registers (
      .clk_i,
      .rst_ni,
      .request_i      (request),
      .write_i        (write),
      .address_i      (address),
      .data_i         (write_data),
      .data_o         (read_data),
      .open_o         (open),
      .settings_o     (settings),
      .reports_i      (reports),
      .windows_o      (windows),
      .slots_i        (slots),
      .held_i         (held),
      .read_beat_i    (m_axi_rvalid),
      .write_beat_i   (m_axi_wvalid && m_axi_wready),
      .idle_i         (idle),
      .root_valid_i,
      .entropy_fault_i(entropy_fault),
      .restart_rng_o  (restart_rng),
      .irq_o
  );

  for (genvar i = 0; i < Queues; i++) begin : g_queue
    tile_queue #(
        .Slots  (Slots),
        .Present(Present)
    ) u_queue (
        .clk_i,
        .rst_ni,
        .settings_i(settings[i]),
        .report_o  (reports[i]),
        .idle_o    (queue_idle[i]),
        .request_o (requests[i]),
        .reply_i   (replies[i]),
        .beat_i    (beat),
        .claim_o   (claims[i]),
        .answer_i  (answers[i]),
        .public_i  (public_data[i]),
        .secret_i  (secret_data[i]),
        .slots_i   (slots)
    );
  end

  tile_units #(
      .Queues         (Queues),
      .Slots          (Slots),
      .Present        (Present),
      .SmallEcc       (SmallEcc != 0),
      .HashBufferDepth(HashBufferDepth)
  ) u_units (
      .clk_i,
      .rst_ni,
      .test_mode_i,
      .claims_i       (claims),
      .answers_o      (answers),
      .public_o       (public_data),
      .secret_o       (secret_data),
      .slots_o        (slots),
      .held_o         (held),
      .idle_o         (units_idle),
      .root_valid_i,
      .root_secret_i,
      .restart_rng_i  (restart_rng),
      .entropy_fault_o(entropy_fault),
      .entropy_enable_o,
      .entropy_valid_i,
      .entropy_i
  );

  tile_dma #(
      .Queues(Queues)
  ) u_dma (
      .clk_i,
      .rst_ni,
      .windows_i   (windows),
      .requests_i  (requests),
      .replies_o   (replies),
      .beat_o      (beat),
      .address_o   (m_axi_araddr),
      .length_o    (m_axi_arlen),
      .protection_o(m_axi_arprot),
      .arvalid_o   (m_axi_arvalid),
      .arready_i   (m_axi_arready),
      .rvalid_i    (m_axi_rvalid),
      .rdata_i     (m_axi_rdata),
      .rerror_i    (m_axi_rresp[1]),
      .rlast_i     (m_axi_rlast),
      .awvalid_o   (m_axi_awvalid),
      .awready_i   (m_axi_awready),
      .wvalid_o    (m_axi_wvalid),
      .wready_i    (m_axi_wready),
      .wdata_o     (m_axi_wdata),
      .wstrb_o     (m_axi_wstrb),
      .wlast_o     (m_axi_wlast),
      .bvalid_i    (m_axi_bvalid),
      .berror_i    (m_axi_bresp[1])
  );
  assign {m_axi_awaddr, m_axi_awlen, m_axi_awprot} = {m_axi_araddr, m_axi_arlen, m_axi_arprot};
  assign {m_axi_arid, m_axi_awid} = '0;
  assign {m_axi_arsize, m_axi_awsize} = {2{3'd4}};  // 16 bytes
  assign {m_axi_arburst, m_axi_awburst} = {2{2'b01}};  // INCR
  assign {m_axi_rready, m_axi_bready} = '1;

  logic unused_ports;
  assign unused_ports = ^{
    s_axil_awaddr[1:0], s_axil_araddr[1:0], s_axil_awprot[2:1], s_axil_arprot[2:1],
    m_axi_bid, m_axi_rid, m_axi_bresp[0], m_axi_rresp[0]
  };

endmodule
