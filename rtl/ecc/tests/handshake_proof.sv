// What the engine promises on its streams, whatever its neighbours do, and whatever its ROMs hold.
module handshake_proof
  import ecc_pkg::*;
#(
  parameter bit Broken = 1'b0  // forgets the stall, to show that the proof can fail
) (
  input logic         clk_i,
  input logic         rst_ni,
  input logic         in_valid_i,
  input op_e          in_op_i,
  input curve_e       in_curve_i,
  input logic [255:0] in_data_i,
  input logic         out_ready_i
);

  logic         in_ready_o, out_valid_o, out_last_o, idle_o;
  logic [255:0] out_data_o;
  status_e      out_status_o;
  logic [1:0]   out_recovery_o;

  ecc u_engine (.*);

  logic [261:0] shown, shown_q;
  logic         started_q = 1'b0;
  logic         stalled_q, waiting_q, idle_q;

  assign shown = {out_data_o, out_last_o, out_status_o, out_recovery_o};

  always_ff @(posedge clk_i) begin
    started_q <= 1'b1;
    shown_q   <= shown;
    stalled_q <= rst_ni && out_valid_o && (Broken || !out_ready_i);
    waiting_q <= rst_ni && in_ready_o && !in_valid_i;
    idle_q    <= rst_ni && idle_o && !in_valid_i;
  end

  always_comb begin
    if (!started_q) assume (!rst_ni);
    if (started_q && rst_ni) begin
      if (stalled_q) assert (out_valid_o && shown == shown_q);
      if (waiting_q) assert (in_ready_o);
      if (idle_q) assert (idle_o);
      if (idle_o) assert (in_ready_o);
      if (out_valid_o) assert (!in_ready_o);
      if (!out_valid_o || out_status_o != StatusOk) assert ({out_data_o, out_recovery_o} == '0);
    end
  end

endmodule
