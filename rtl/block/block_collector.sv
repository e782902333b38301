// Gathers a transaction's verdicts from the lanes and looks them up in its policy's truth table.
// Each lane answers in order and the tokens are in order, so the results are too.
module block_collector
  import block_pkg::*;
#(
    parameter int Lanes = 4
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic   token_valid_i,
    output logic   token_ready_o,
    input  token_t token_i,

    input  logic [Lanes-1:0] verdict_valid_i,
    output logic [Lanes-1:0] verdict_ready_o,
    input  logic [Lanes-1:0] verdict_i,

    output logic    out_valid_o,
    input  logic    out_ready_i,
    output result_t out_data_o
);

  localparam int LaneBits = Lanes > 1 ? $clog2(Lanes) : 1;

  token_t token_q;  // becomes the read register of the FIFO's block RAM, so it settles late
  logic held_q, done;
  logic [LaneBits-1:0] lane;
  logic [MaxSignatures-1:0] valid_q;
  logic [3:0] signature_q;
  logic [MaxSignatures-8:0] row_q;
  logic accepted_q;
  // The look-up ends in the idle cycle that follows each token.
  logic [7:0] group_q;
  logic matched_q;

  assign lane = token_q.data[LaneBits-1:0];
  assign verdict_ready_o = Lanes'(held_q && token_q.kind == TokenSignature) << lane;
  assign token_ready_o = !held_q;
  assign out_valid_o = held_q && (token_q.kind == TokenEnd || token_q.kind == TokenMalformed);
  assign out_data_o = '{
          reserved: '0,
          malformed: token_q.kind == TokenMalformed,
          accepted: token_q.kind == TokenEnd && accepted_q,
          valid: token_q.kind == TokenEnd ? 16'(valid_q) : '0,
          tag: token_q.data[31:0]
      };

  always_comb begin
    unique case (token_q.kind)
      TokenSignature: done = verdict_valid_i[lane];
      TokenPolicy: done = 1'b1;
      default: done = out_ready_i;
    endcase
  end

  always_ff @(posedge clk_i) begin
    if (!held_q) token_q <= token_i;
    group_q <= token_q.data[{valid_q[6:3], 3'd0}+:8];
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {held_q, matched_q} <= '0;
      {valid_q, signature_q, row_q, accepted_q} <= '0;
    end else if (!held_q) begin
      held_q <= token_valid_i;
      matched_q <= 1'b0;
      if (matched_q) accepted_q <= group_q[valid_q[2:0]];
    end else if (done) begin
      held_q <= 1'b0;
      unique case (token_q.kind)
        TokenSignature: begin
          valid_q[signature_q] <= verdict_i[lane];
          signature_q <= signature_q + 1'b1;
        end
        TokenPolicy: begin
          matched_q <= row_q == valid_q[MaxSignatures-1:7];
          row_q <= row_q + 1'b1;
        end
        default: {valid_q, signature_q, row_q, accepted_q} <= '0;
      endcase
    end
  end

endmodule
