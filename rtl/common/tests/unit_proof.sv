// The handshakes that the hash, AES and RNG units share, whatever their neighbours do.
module unit_proof #(
    parameter int unsigned Unit = 0  // hash, aes, rng
) (
    input logic              clk_i,
    input logic              rst_ni,
    input logic              clear_i,
    input logic              cmd_valid_i,
    input logic [73:0]       any_cmd_i,
    input logic              in_valid_i,
    input stream_pkg::beat_t in_i,
    input logic              out_ready_i
);

  logic cmd_ready_o, in_ready_o, out_valid_o, done_o, idle_o;
  logic working_q, stalled_q;
  logic started_q = 1'b0;
  logic [1:0] status_o;
  stream_pkg::beat_t out_o, stalled_beat_q;

  if (Unit == 0) begin : gen_hash
    hash #(.BufferDepth(2)) u_hash (.cmd_i(any_cmd_i[6:0]), .status_o(status_o), .*);
  end else if (Unit == 1) begin : gen_aes
    aes u_aes (.cmd_i(any_cmd_i), .status_o(status_o), .*);
  end else begin : gen_rng
    rng u_rng (
        .cmd_i(any_cmd_i[13:0]),
        .entropy_enable_o(in_ready_o),
        .entropy_valid_i(in_valid_i),
        .entropy_i(in_i.data[7:0]),
        .status_o(status_o),
        .alarm_o(),
        .*
    );
  end

  always_ff @(posedge clk_i) begin
    started_q <= 1'b1;
    working_q <= (cmd_valid_i && cmd_ready_o) || (working_q && !done_o);
    stalled_q <= out_valid_o && !out_ready_i;
    stalled_beat_q <= out_o;
    if (!rst_ni || clear_i) {working_q, stalled_q} <= '0;
  end

  always_comb begin
    if (!started_q) assume (!rst_ni);
    if (started_q && rst_ni) begin
      // Nothing moves outside a job, and a job has one end.
      if (!working_q) assert (!in_ready_o && !out_valid_o && !done_o);
      if (working_q) assert (!idle_o && (done_o || !cmd_ready_o));
      if (done_o) assert (!out_valid_o);
      // Only an error withdraws a beat.
      if (stalled_q && !(done_o && status_o != '0)) assert (out_valid_o && out_o == stalled_beat_q);
    end
  end

endmodule
