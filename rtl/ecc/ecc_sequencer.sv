// Steps through a program, for `ecc` and `signer`. All of its state has parity.
module ecc_sequencer
  import ecc_pkg::*;
#(
  parameter int AddressBits = 10
) (
  input  logic                   clk_i,
  input  logic                   rst_ni,
  input  logic                   restart_i,      // as a reset does
  input  logic                   in_valid_i,
  output logic                   in_ready_o,
  input  logic [2:0]             in_op_i,
  input  logic                   hold_i,
  input  logic                   divided_i,
  output logic [AddressBits-1:0] address_o,      // the program's ROM reads it with each issue
  input  fetched_t               fetched_i,
  output logic                   issue_o,
  output instruction_t           instruction_o,
  output logic [8:0]             count_o,        // of the loop, down to 0
  output logic                   idle_o,
  output logic                   fault_o
);

  typedef logic [AddressBits-1:0] address_t;

  // To the word after the jump for each job code. The program wipes, then waits for a job.
  localparam instruction_t Restart = '{action: DoJump, b: 6'd8, default: '0};

  typedef struct packed {
    address_t   fetched;
    address_t   back;
    logic [8:0] count;
    logic [4:0] idle;
  } place_t;

  fetched_t current_q;
  place_t   place_d, place_q;
  do_e      action;
  address_t number;
  logic     due, reads, jumps, place_fault;

  assign instruction_o = current_q.instruction;

  assign action     = instruction_o.action;
  assign number     = AddressBits'({instruction_o.a, instruction_o.b});
  assign due        = place_q.idle == '0 && !hold_i;
  assign reads      = action inside {DoRead, DoStart};
  assign jumps      = action inside {DoLoop, DoJump, DoCall, DoReturn, DoStart};
  assign in_ready_o = due && reads;
  assign issue_o    = due && (!reads || in_valid_i) && (action != DoAwait || divided_i);
  assign idle_o     = due && action == DoStart;
  assign count_o    = place_q.count;
  assign fault_o    = place_fault || ^current_q;

  always_comb begin
    unique case (action)
      DoLoop:         address_o = place_q.count != '0 ? number : place_q.fetched;
      DoJump, DoCall: address_o = number;
      DoReturn:       address_o = place_q.back;
      DoStart:        address_o = AddressBits'(in_op_i);
      default:        address_o = place_q.fetched + 1'b1;
    endcase
  end

  always_comb begin
    place_d = place_q;
    if (issue_o) begin
      place_d.fetched = address_o;
      place_d.idle    = instruction_o.idle;
      if (action == DoCall) place_d.back = place_q.fetched;
      if (action == DoCount) place_d.count = number[8:0];
      if (action == DoLoop) place_d.count = place_q.count - 9'd1;
    end else if (place_q.idle != '0) begin
      place_d.idle = place_q.idle - 5'd1;
    end
    if (restart_i) place_d.idle = '0;
  end

  guarded_register #(
    .Width($bits(place_t))
  ) u_place (
    .clk_i,
    .rst_ni,
    .d_i    (place_d),
    .q_o    (place_q),
    .fault_o(place_fault)
  );

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) current_q <= {^Restart, Restart};
    else if (restart_i) current_q <= {^Restart, Restart};
    else if (issue_o) current_q <= jumps ? '0 : fetched_i;
  end

endmodule
