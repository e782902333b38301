// The AXI4-Lite port. It serves one access at a time, never waits for a job, and is where
// privilege enters the tile.
module tile_lite #(
    parameter int unsigned Queues = 2
) (
    input  logic              clk_i,
    input  logic              rst_ni,
    input  logic              awvalid_i,
    output logic              awready_o,
    input  logic [11:2]       awaddr_i,
    input  logic              awprivileged_i,
    input  logic              wvalid_i,
    input  logic [31:0]       wdata_i,
    input  logic [3:0]        wstrb_i,
    output logic              bvalid_o,
    input  logic              bready_i,
    input  logic              arvalid_i,
    output logic              arready_o,
    input  logic [11:2]       araddr_i,
    input  logic              arprivileged_i,
    output logic              rvalid_o,
    input  logic              rready_i,
    output logic [31:0]       rdata_o,
    output logic [1:0]        response_o,
    output logic              idle_o,
    // The register block
    input  logic [Queues-1:0] open_i,
    output logic              request_o,
    output logic              write_o,
    output logic [11:0]       address_o,
    output logic [31:0]       data_o,
    input  logic [31:0]       data_i
);

  import tile_codes_pkg::FeaturesAddress;
  import tile_codes_pkg::QueueBaseAddress;
  import tile_codes_pkg::QueueTailAddress;

  typedef enum logic [1:0] {
    Idle,
    Accept,
    Access,
    Respond
  } state_e;

  state_e state_q;
  logic [11:0] address;
  logic [3:0] open;
  logic allowed_q, allowed, can_write;

  assign can_write = awvalid_i && wvalid_i;
  assign address = {write_o ? awaddr_i : araddr_i, 2'b00};
  assign open = 4'(open_i);

  always_comb begin
    if (write_o ? awprivileged_i : arprivileged_i) allowed = 1'b1;
    else if (address[11:8] == QueueBaseAddress[11:8])
      allowed = open[address[7:6]] && address[5:0] >= QueueTailAddress[5:0];
    else allowed = !write_o && address <= FeaturesAddress;
    if (write_o && wstrb_i != '1) allowed = 1'b0;
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {state_q, write_o} <= {Idle, 1'b0};
    end else begin
      unique case (state_q)
        Idle:
        if (can_write || arvalid_i) begin
          state_q <= Accept;
          write_o <= can_write && !(arvalid_i && write_o);  // They take turns.
        end
        Accept:  state_q <= Access;
        Access:  state_q <= Respond;
        Respond: if (write_o ? bready_i : rready_i) state_q <= Idle;
      endcase
    end
  end

  always_ff @(posedge clk_i) begin
    if (state_q == Accept) {address_o, data_o, allowed_q} <= {address, wdata_i, allowed};
    if (state_q == Access) rdata_o <= allowed_q && !write_o ? data_i : '0;
  end

  assign awready_o = state_q == Accept && write_o;
  assign arready_o = state_q == Accept && !write_o;
  assign request_o = state_q == Access && allowed_q;
  assign bvalid_o = state_q == Respond && write_o;
  assign rvalid_o = state_q == Respond && !write_o;
  assign response_o = allowed_q ? 2'b00 : 2'b10;
  assign idle_o = state_q == Idle && !awvalid_i && !arvalid_i;

endmodule
