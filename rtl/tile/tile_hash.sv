// The hash unit, in the tile's terms.
module tile_hash
  import tile_codes_pkg::*;
  import tile_pkg::*;
#(
    parameter int unsigned BufferDepth = 16
) (
    input  logic         clk_i,
    input  logic         rst_ni,
    input  order_t       order_i,
    output logic         ready_o,
    output answer_t      answer_o,
    output logic [127:0] data_o,
    output logic         idle_o
);

  hash_pkg::status_e status;
  stream_pkg::beat_t out;

  hash #(
      .BufferDepth(BufferDepth)
  ) u_hash (
      .clk_i,
      .rst_ni,
      .clear_i(order_i.clear),
      .cmd_valid_i(order_i.command_valid),
      .cmd_ready_o(ready_o),
      .cmd_i(hash_pkg::cmd_t'{
          save: order_i.command.save,
          restore: order_i.command.restore,
          hmac: order_i.command.hmac,
          alg: hash_pkg::alg_e'(order_i.command.variant)
      }),
      .in_valid_i(order_i.in_valid),
      .in_ready_o(answer_o.in_ready),
      .in_i(order_i.in),
      .out_valid_o(answer_o.out_valid),
      .out_ready_i(order_i.out_ready),
      .out_o(out),
      .done_o(answer_o.done),
      .status_o(status),
      .idle_o
  );

  assign data_o = out.data;
  assign answer_o.out_last = out.last;
  assign answer_o.retry = 1'b0;
  assign answer_o.code = status == hash_pkg::HashOk ? CodeOk : CodeBadDescriptor;

  logic unused_fields;
  assign unused_fields = ^{order_i.command, out.bytes};

endmodule
