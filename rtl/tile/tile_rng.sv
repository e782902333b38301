// The random generator. An aborted request runs to its end unseen, because clearing the generator
// would also drop its alarm, which only privileged code may do.
module tile_rng
  import tile_codes_pkg::*;
  import tile_pkg::*;
(
    input  logic         clk_i,
    input  logic         rst_ni,
    input  order_t       order_i,
    output logic         ready_o,
    output answer_t      answer_o,
    output logic [127:0] data_o,
    output logic         idle_o,
    input  logic         restart_i,
    output logic         alarm_o,
    output logic         entropy_enable_o,
    input  logic         entropy_valid_i,
    input  logic [7:0]   entropy_i
);

  rng_pkg::status_e status;
  stream_pkg::beat_t out;
  logic [12:0] beats_q;
  logic busy_q, asking_q, orphaned_q, restart_q, clear_q, ready, out_valid, done, idle;

  assign ready_o = !busy_q && !restart_q && !clear_q;

  always_ff @(posedge clk_i) begin
    if (!busy_q) beats_q <= order_i.command.size[16:4] + 13'(order_i.command.size[3:0] != 0);
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {busy_q, asking_q, orphaned_q, restart_q, clear_q} <= '0;
    end else begin
      restart_q <= restart_i || (restart_q && busy_q);
      clear_q   <= restart_q && !busy_q;
      if (ready) asking_q <= 1'b0;
      if (order_i.clear) orphaned_q <= 1'b1;
      if (done) busy_q <= 1'b0;
      if (order_i.command_valid && ready_o) {busy_q, asking_q, orphaned_q} <= 3'b110;
    end
  end

  rng u_rng (
      .clk_i,
      .rst_ni,
      .clear_i    (clear_q),
      .entropy_enable_o,
      .entropy_valid_i,
      .entropy_i,
      .cmd_valid_i(asking_q),
      .cmd_ready_o(ready),
      .cmd_i      (rng_pkg::cmd_t'{reseed: 1'b0, beats: beats_q}),
      .out_valid_o(out_valid),
      .out_ready_i(order_i.out_ready || orphaned_q),
      .out_o      (out),
      .done_o     (done),
      .status_o   (status),
      .alarm_o,
      .idle_o     (idle)
  );

  assign data_o = out.data;
  assign idle_o = idle && ready_o;
  assign answer_o = '{
          in_ready: 1'b0,
          out_valid: out_valid,
          out_last: out.last,
          done: done,
          retry: 1'b0,
          code: status == rng_pkg::RngOk ? CodeOk : CodeEntropy
      };

  logic unused_fields;
  assign unused_fields = ^{order_i, out.bytes};

endmodule
