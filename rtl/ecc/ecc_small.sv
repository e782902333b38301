// The small `ecc` engine behind 32-bit ports, which fit the pins of a little FPGA.
// Each of its words is eight beats, the most significant first.
module ecc_small
  import ecc_pkg::*;
(
  input  logic        clk_i,
  input  logic        rst_ni,

  input  logic        in_valid_i,
  output logic        in_ready_o,
  input  op_e         in_op_i,         // both are read with a job's first beat
  input  curve_e      in_curve_i,
  input  logic [31:0] in_data_i,

  output logic        out_valid_o,
  input  logic        out_ready_i,
  output logic [31:0] out_data_o,
  output logic        out_last_o,
  output status_e     out_status_o,
  output logic [1:0]  out_recovery_o,

  output logic        idle_o
);

  logic [6:0][31:0] gathered_q;
  logic [7:0][31:0] result;
  logic [2:0]       in_beat_q, out_beat_q;
  op_e              op_q;
  curve_e           curve_q;
  logic             taken, last_word, idle;

  assign taken = in_valid_i && in_ready_o;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      in_beat_q  <= '0;
      out_beat_q <= '0;
    end else begin
      in_beat_q  <= in_beat_q + 3'(taken);
      out_beat_q <= out_beat_q + 3'(out_valid_o && out_ready_i);
    end
  end

  always_ff @(posedge clk_i) begin
    if (!in_ready_o) gathered_q <= '0;  // it may hold a key
    else if (in_valid_i) gathered_q <= {gathered_q[5:0], in_data_i};

    if (taken && in_beat_q == '0) begin
      op_q    <= in_op_i;
      curve_q <= in_curve_i;
    end
  end

  ecc #(
    .Small(1'b1)
  ) u_engine (
    .clk_i,
    .rst_ni,
    .in_valid_i (in_valid_i && &in_beat_q),
    .in_ready_o,
    .in_op_i    (op_q),
    .in_curve_i (curve_q),
    .in_data_i  ({gathered_q, in_data_i}),
    .out_valid_o,
    .out_ready_i(out_ready_i && &out_beat_q),
    .out_data_o (result),
    .out_last_o (last_word),
    .out_status_o,
    .out_recovery_o,
    .idle_o     (idle)
  );

  assign out_data_o = result[~out_beat_q];
  assign out_last_o = last_word && &out_beat_q;
  assign idle_o     = idle && in_beat_q == '0;

endmodule
