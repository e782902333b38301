// The block machine: a packet for each transaction goes in, and a beat with its verdict comes out,
// in the same order. Each of the engines has its own SHA-256 core and its own key cache.
module block
  import block_pkg::*;
#(
    parameter int Engines = 4,
    parameter int Keys = 16
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic         s_axis_tvalid,
    output logic         s_axis_tready,
    input  logic [127:0] s_axis_tdata,
    input  logic         s_axis_tlast,

    output logic        m_axis_tvalid,
    input  logic        m_axis_tready,
    output logic [63:0] m_axis_tdata,
    output logic        m_axis_tlast
);

  localparam int Tokens = 256;

  logic in_valid, in_ready, in_last;
  logic [127:0] in_data;

  stream_slice #(
      .Width(129)
  ) u_input (
      .clk_i,
      .rst_ni,
      .clear_i(1'b0),
      .in_valid_i(s_axis_tvalid),
      .in_ready_o(s_axis_tready),
      .in_data_i({s_axis_tlast, s_axis_tdata}),
      .out_valid_o(in_valid),
      .out_ready_i(in_ready),
      .out_data_o({in_last, in_data})
  );

  logic [Engines-1:0] lane_room, lane_valid, lane_ready;
  work_t lane_work;
  logic dealt_valid, dealt_ready, token_valid, token_ready;
  token_t dealt, token;
  logic [$clog2(Tokens+1)-1:0] unused_count;

  block_dispatcher #(
      .Lanes(Engines)
  ) u_dispatcher (
      .clk_i,
      .rst_ni,
      .in_valid_i(in_valid),
      .in_ready_o(in_ready),
      .in_data_i(in_data),
      .in_last_i(in_last),
      .lane_room_i(lane_room),
      .lane_valid_o(lane_valid),
      .lane_ready_i(lane_ready),
      .lane_work_o(lane_work),
      .token_valid_o(dealt_valid),
      .token_ready_i(dealt_ready),
      .token_o(dealt)
  );

  stream_fifo #(
      .Width($bits(token_t)),
      .Depth(Tokens)
  ) u_tokens (
      .clk_i,
      .rst_ni,
      .clear_i(1'b0),
      .in_valid_i(dealt_valid),
      .in_ready_o(dealt_ready),
      .in_data_i(dealt),
      .out_valid_o(token_valid),
      .out_ready_i(token_ready),
      .out_data_o(token),
      .count_o(unused_count)
  );

  logic [Engines-1:0] verdict_valid, verdict_ready, verdict;

  for (genvar i = 0; i < Engines; i++) begin : gen_lanes
    logic job_valid, job_ready, low_s, known_keys;
    logic [255:0] job_data;
    verifier_pkg::status_e status;

    block_lane u_lane (
        .clk_i,
        .rst_ni,
        .room_o(lane_room[i]),
        .in_valid_i(lane_valid[i]),
        .in_ready_o(lane_ready[i]),
        .in_work_i(lane_work),
        .job_valid_o(job_valid),
        .job_ready_i(job_ready),
        .job_low_s_o(low_s),
        .job_known_keys_o(known_keys),
        .job_data_o(job_data)
    );

    verifier #(
        .Keys(Keys)
    ) u_verifier (
        .clk_i,
        .rst_ni,
        .in_valid_i(job_valid),
        .in_ready_o(job_ready),
        .in_op_i(known_keys ? verifier_pkg::OpKnown : verifier_pkg::OpGeneric),
        .in_low_s_i(low_s),
        .in_data_i(job_data),
        .out_valid_o(verdict_valid[i]),
        .out_ready_i(verdict_ready[i]),
        .out_status_o(status)
    );

    assign verdict[i] = status == verifier_pkg::StatusOk;
  end

  block_collector #(
      .Lanes(Engines)
  ) u_collector (
      .clk_i,
      .rst_ni,
      .token_valid_i(token_valid),
      .token_ready_o(token_ready),
      .token_i(token),
      .verdict_valid_i(verdict_valid),
      .verdict_ready_o(verdict_ready),
      .verdict_i(verdict),
      .out_valid_o(m_axis_tvalid),
      .out_ready_i(m_axis_tready),
      .out_data_o(m_axis_tdata)
  );

  assign m_axis_tlast = 1'b1;

endmodule
