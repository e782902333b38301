// Lends one unit to the queues, in turn, for one command each.
module tile_share
  import tile_pkg::*;
#(
    parameter int unsigned Queues = 2,
    parameter unit_e Unit = UnitHash
) (
    input  logic              clk_i,
    input  logic              rst_ni,
    input  claim_t            claims_i[Queues],
    output logic [Queues-1:0] served_o,         // Whose streams are joined to the unit
    output logic              held_o,
    output order_t            order_o,
    input  logic              command_ready_i,
    input  logic              done_i
);

  typedef enum logic [2:0] {
    Free,
    Take,
    Command,
    Serve,
    Abort,
    Finish
  } state_e;

  state_e state_q;
  claim_t claim;
  command_t command_q;
  logic [1:0] owner_q;
  logic [MaxQueues-1:0] asking;

  always_comb begin
    asking = '0;
    claim  = claims_i[0];
    for (int i = 0; i < Queues; i++) begin
      asking[i] = claims_i[i].hold && claims_i[i].unit == Unit;
      if (owner_q == 2'(i)) claim = claims_i[i];
    end
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {state_q, owner_q, served_o} <= {Free, 2'd0, Queues'(0)};
    end else begin
      case (state_q)
        Free: if (asking != 0) {state_q, owner_q} <= {Take, next_in_turn(asking, owner_q)};
        Take: state_q <= claim.hold ? Command : Free;
        Command:
        if (!claim.hold) state_q <= Abort;
        else if (command_ready_i) {state_q, served_o} <= {Serve, Queues'(1) << owner_q};
        Serve: if (done_i || !claim.hold) {state_q, served_o} <= {done_i ? Finish : Abort, Queues'(0)};
        Finish: if (!claim.hold) state_q <= Free;
        default: state_q <= Free;
      endcase
    end
  end

  always_ff @(posedge clk_i) begin
    if (state_q == Take) command_q <= claim.command;
  end

  assign held_o = state_q != Free;
  assign order_o = '{
          clear: state_q == Abort,
          command_valid: state_q == Command,
          command: command_q,
          in_valid: state_q == Serve && claim.in_valid,
          in: claim.in,
          out_ready: state_q == Serve && claim.out_ready
      };

  logic unused_unit;
  assign unused_unit = ^claim.unit;

endmodule
