// Cuts a transfer into bursts, following its list of segments if it has one.
module tile_walker
  import tile_pkg::*;
(
    input  logic         clk_i,
    input  logic         rst_ni,
    input  logic         clear_i,
    input  logic         start_i,
    input  transfer_t    transfer_i,
    output logic         idle_o,
    output logic         malformed_o,
    // Entries of the list
    output logic         entry_request_o,
    output logic [31:4]  entry_address_o,
    input  logic         entry_grant_i,
    input  logic         entry_valid_i,
    input  logic [127:0] entry_beat_i,
    // Bursts
    output logic         valid_o,
    input  logic         ready_i,
    output burst_t       burst_o
);

  typedef enum logic [3:0] {
    Idle,
    Ask,
    Receive,
    Compare,
    Clip,
    Measure,
    Cut,
    Offer,
    Malformed
  } state_e;

  state_e state_q;
  logic [31:3] list_q;
  logic [31:0] entry_address, entry_size;
  length_t run_q;  // What is left of this segment
  length_t rest_q;  // And of the transfer after it
  logic covers_q, fits_q;
  logic [7:0] room_q;

  assign {entry_size, entry_address} = list_q[3] ? entry_beat_i[127:64] : entry_beat_i[63:0];

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      state_q <= Idle;
    end else if (clear_i) begin
      state_q <= Idle;
    end else begin
      case (state_q)
        Idle:
        if (start_i) begin
          state_q <= !transfer_i.listed ? Measure : transfer_i.address[2:0] == 0 ? Ask : Malformed;
        end
        Ask: if (entry_grant_i) state_q <= Receive;
        Receive: if (entry_valid_i) state_q <= entry_size[31:24] == 0 ? Compare : Malformed;
        Compare: state_q <= run_q != 0 ? Clip : Malformed;
        Clip: state_q <= Measure;
        Measure: state_q <= Cut;
        Cut: state_q <= Offer;
        Offer: if (ready_i) state_q <= burst_o.last ? Idle : fits_q ? Ask : Measure;
        default: ;
      endcase
    end
  end

  always_ff @(posedge clk_i) begin
    case (state_q)
      Idle:
      if (start_i) begin
        if (!transfer_i.resume) burst_o.address <= transfer_i.address;
        list_q <= transfer_i.address[31:3];
        {run_q, rest_q, covers_q} <= {transfer_i.size, transfer_i.size, 1'b1};
      end
      Receive:
      if (entry_valid_i) begin
        {burst_o.address, run_q} <= {entry_address, entry_size[23:0]};
        list_q <= list_q + 1'b1;
      end
      Compare: covers_q <= run_q >= rest_q;
      Clip: begin
        if (covers_q) run_q <= rest_q;
        rest_q <= rest_q - run_q;
      end
      Measure: begin
        room_q <= 8'd128 - 8'(burst_o.address[6:0]);
        fits_q <= run_q[23:8] == 0 && 9'(run_q[7:0]) + 9'(burst_o.address[6:0]) <= 128;
      end
      Cut: begin
        burst_o.bytes <= fits_q ? run_q[7:0] : room_q;
        burst_o.final_byte <= fits_q ? burst_o.address[6:0] + run_q[6:0] - 1'b1 : '1;
        burst_o.last <= fits_q && covers_q;
      end
      Offer:
      if (ready_i) begin
        burst_o.address <= burst_o.address + 32'(burst_o.bytes);
        run_q <= run_q - length_t'(burst_o.bytes);
      end
      default: ;
    endcase
  end

  assign idle_o = state_q == Idle;
  assign malformed_o = state_q == Malformed;
  assign entry_request_o = state_q == Ask;
  assign entry_address_o = list_q[31:4];
  assign valid_o = state_q == Offer;

endmodule
