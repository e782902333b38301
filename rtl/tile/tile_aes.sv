// The AES unit, with one more packet after a job that saves: the next IV of CBC or CTR.
module tile_aes
  import stream_pkg::beat_t;
  import stream_pkg::swap_bytes;
  import tile_codes_pkg::*;
  import tile_pkg::*;
(
    input  logic         clk_i,
    input  logic         rst_ni,
    input  order_t       order_i,
    output logic         ready_o,
    output answer_t      answer_o,
    output logic [127:0] data_o,
    output logic         idle_o
);

  command_t command;
  aes_pkg::status_e status;
  beat_t out;
  logic [127:0] chain_q;  // Big-endian
  logic [3:0] carries_q;  // The counter goes up 32 bits a cycle.
  logic [1:0] packet_q;  // Key, IV, data
  logic saving_q, saved_q, in_ready, out_valid, done, idle, counts, took, gave, offering;

  assign command = order_i.command;

  aes u_aes (
      .clk_i,
      .rst_ni,
      .clear_i(order_i.clear),
      .cmd_valid_i(order_i.command_valid),
      .cmd_ready_o(ready_o),
      .cmd_i(aes_pkg::cmd_t'{
          data_bytes: 32'(command.size),
          aad_bytes: 32'(command.aad_size),
          tag_bytes: command.tag_size,
          key256: command.key256,
          decrypt: command.decrypt,
          mode: aes_pkg::mode_e'(command.variant[2:0])
      }),
      .in_valid_i(order_i.in_valid),
      .in_ready_o(in_ready),
      .in_i(order_i.in),
      .out_valid_o(out_valid),
      .out_ready_i(order_i.out_ready),
      .out_o(out),
      .done_o(done),
      .status_o(status),
      .idle_o(idle)
  );

  assign counts = command.variant[2:0] == aes_pkg::ModeCtr;
  assign took = command.save && order_i.in_valid && in_ready;
  assign gave = command.save && out_valid && order_i.out_ready && !(out.last && out.bytes == 0);
  assign offering = saving_q && carries_q == 0;

  always_ff @(posedge clk_i) begin
    if (took && (packet_q == 1 || (packet_q == 2 && !counts && command.decrypt))) begin
      chain_q <= swap_bytes(order_i.in.data);
    end else if (gave && !counts && !command.decrypt) begin
      chain_q <= swap_bytes(out.data);
    end else begin
      for (int i = 0; i < 4; i++) begin
        if (carries_q[i]) chain_q[32*i+:32] <= chain_q[32*i+:32] + 1'b1;
      end
    end
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {packet_q, carries_q, saving_q, saved_q} <= '0;
    end else if (order_i.clear || order_i.command_valid) begin
      {packet_q, carries_q, saving_q, saved_q} <= '0;
    end else begin
      if (took && order_i.in.last) packet_q <= packet_q + 1'b1;
      carries_q[0] <= gave && counts;
      for (int i = 1; i < 4; i++) carries_q[i] <= carries_q[i-1] && &chain_q[32*(i-1)+:32];
      if (done && status == aes_pkg::AesOk) saving_q <= command.save;
      if (offering && order_i.out_ready) saving_q <= 1'b0;
      saved_q <= offering && order_i.out_ready;
    end
  end

  assign data_o = saving_q ? swap_bytes(chain_q) : out.data;
  assign idle_o = idle && !saving_q;
  assign answer_o = '{
          in_ready: in_ready,
          out_valid: out_valid || offering,
          out_last: out.last || saving_q,
          done: saved_q || (done && !(command.save && status == aes_pkg::AesOk)),
          retry: 1'b0,
          code:
          saved_q || status == aes_pkg::AesOk ? CodeOk :
          status == aes_pkg::AesBadTag ? CodeTag : CodeBadDescriptor
      };

  logic unused_fields;
  assign unused_fields = ^command;

endmodule
