// Lends one unit to the queues, in turn, for one command each. All that the unit is given comes
// from registers, so a beat passes in every second cycle at most, which is enough for any unit.
module tile_share
  import tile_pkg::*;
#(
    parameter int unsigned Queues = 2,
    parameter unit_e Unit = UnitHash
) (
    input  logic              clk_i,
    input  logic              rst_ni,
    input  claim_t            claims_i[Queues],
    output logic [Queues-1:0] served_o,         // Whom `answer_o` is for
    output answer_t           answer_o,
    output logic              held_o,
    output order_t            order_o,
    input  logic              ready_i,
    input  answer_t           answer_i
);

  typedef enum logic [2:0] {
    Free,
    Take,
    Command,
    Serve,
    Finish
  } state_e;

  state_e state_q;
  claim_t claim;
  command_t command_q;
  logic [127:0] data_q;
  logic [5:0] ending_q;
  tile_codes_pkg::code_e code_q;
  logic [1:0] owner_q;
  logic [MaxQueues-1:0] asking;
  logic clear_q, command_valid_q, in_valid_q, out_ready_q, done_q, retry_q, serving;

  always_comb begin
    asking = '0;
    claim  = claims_i[0];
    for (int i = 0; i < Queues; i++) begin
      asking[i] = claims_i[i].hold && claims_i[i].unit == Unit;
      if (owner_q == 2'(i)) claim = claims_i[i];
    end
  end

  assign serving = state_q == Serve && claim.hold && !answer_i.done;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {state_q, owner_q, served_o} <= {Free, 2'd0, Queues'(0)};
      {clear_q, command_valid_q, in_valid_q, out_ready_q, done_q} <= '0;
    end else begin
      clear_q <= state_q inside {Command, Serve} && !claim.hold;
      done_q <= state_q == Serve && claim.hold && answer_i.done;
      in_valid_q <= serving && (in_valid_q ? !answer_i.in_ready : claim.in_valid);
      // The queue takes a beat first, and the unit hears of it a cycle later.
      out_ready_q <= serving && answer_o.out_valid && claim.out_ready;

      if (state_q != Free && !claim.hold) begin
        {state_q, served_o, command_valid_q} <= {Free, Queues'(0), 1'b0};
      end else begin
        case (state_q)
          Free: if (asking != 0) {state_q, owner_q} <= {Take, next_in_turn(asking, owner_q)};
          Take: {state_q, command_valid_q} <= {Command, 1'b1};
          Command:
          if (ready_i) {state_q, served_o, command_valid_q} <= {Serve, Queues'(1) << owner_q, 1'b0};
          Serve: if (answer_i.done) state_q <= Finish;
          default: served_o <= '0;
        endcase
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (state_q == Take) command_q <= claim.command;
    if (state_q != Serve) data_q <= '0;
    else if (!in_valid_q) data_q <= claim.in.data;
    if (!in_valid_q) ending_q <= {claim.in.last, claim.in.bytes};
    {code_q, retry_q} <= {answer_i.code, answer_i.retry};
  end

  assign held_o = state_q != Free || clear_q;
  assign order_o = '{
          clear_q, command_valid_q, command_q, in_valid_q, {ending_q, data_q}, out_ready_q
      };
  assign answer_o = '{
          in_ready: !in_valid_q,
          out_valid: answer_i.out_valid && !out_ready_q,
          out_last: answer_i.out_last,
          done: done_q,
          retry: retry_q,
          code: code_q
      };

  logic unused_unit;
  assign unused_unit = ^claim.unit;

endmodule
