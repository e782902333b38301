// Each signature's token takes one verdict, from its own lane, and each end token gives one result,
// which holds still until it is taken. A malformed packet is never accepted.
module collector_proof
  import block_pkg::*;
(
    input logic         clk_i,
    input logic         rst_ni,
    input logic         token_valid_i,
    input token_t       token_i,
    input logic   [1:0] verdict_valid_i,
    input logic   [1:0] verdict_i,
    input logic         out_ready_i
);

  logic token_ready_o, out_valid_o, ending_q, malformed_q, waits_q;
  logic [1:0] verdict_ready_o, owed_q;
  result_t out_data_o, out_data_q;
  logic started_q = 1'b0;

  block_collector #(.Lanes(2)) u_collector (.*);

  always_ff @(posedge clk_i) begin
    started_q <= 1'b1;
    waits_q <= out_valid_o && !out_ready_i;
    out_data_q <= out_data_o;
    owed_q <= owed_q & ~verdict_valid_i;
    if (out_ready_i) ending_q <= 1'b0;
    if (token_valid_i && token_ready_o) begin
      owed_q <= 2'(token_i.kind == TokenSignature) << token_i.data[0];
      ending_q <= token_i.kind == TokenEnd || token_i.kind == TokenMalformed;
      malformed_q <= token_i.kind == TokenMalformed;
    end
    if (!rst_ni) {waits_q, owed_q, ending_q} <= '0;
  end

  always_comb begin
    if (!started_q) assume (!rst_ni);
    if (started_q && rst_ni) begin
      assert (verdict_ready_o == owed_q && out_valid_o == ending_q);
      if (token_ready_o) assert (owed_q == 0 && !ending_q);
      if (waits_q) assert (out_valid_o && out_data_o == out_data_q);
      if (out_valid_o) assert (out_data_o.malformed == malformed_q);
      if (out_valid_o && malformed_q) assert (!out_data_o.accepted && out_data_o.valid == 0);
    end
  end

endmodule
