// Steps through the program. The schedule is fixed, so it stops only for a stream or the divider.
module ecc_sequencer
  import ecc_pkg::*;
#(
  parameter bit Small = 1'b0
) (
  input  logic         clk_i,
  input  logic         rst_ni,
  input  logic         in_valid_i,
  output logic         in_ready_o,
  input  op_e          in_op_i,
  input  logic         hold_i,         // an output word waits
  input  logic         divided_i,
  output logic         issue_o,
  output instruction_t instruction_o,
  output logic         idle_o
);

  localparam int AddressBits = Small ? 11 : 10;
  typedef logic [AddressBits-1:0] address_t;

  // After the jump for each job code. The program wipes the engine, then waits for a job.
  localparam address_t ResetAddress = 8;

  instruction_t fetched, current_q;
  address_t     address, fetched_address_q, return_q, number;
  logic [8:0]   count_q;
  logic [4:0]   idle_q;
  logic         due, reads, jumps;

  assign number     = AddressBits'({current_q.a, current_q.b});
  assign due        = idle_q == '0 && !hold_i;
  assign reads      = current_q.action inside {DoRead, DoStart};
  assign jumps      = current_q.action inside {DoLoop, DoJump, DoCall, DoReturn, DoStart};
  assign in_ready_o = due && reads;
  assign issue_o    = due && (!reads || in_valid_i) && (current_q.action != DoAwait || divided_i);
  assign idle_o     = due && current_q.action == DoStart;

  assign instruction_o = current_q;

  always_comb begin
    unique case (current_q.action)
      DoLoop:         address = count_q != '0 ? number : fetched_address_q;
      DoJump, DoCall: address = number;
      DoReturn:       address = return_q;
      DoStart:        address = AddressBits'(in_op_i);
      default:        address = fetched_address_q + 1'b1;
    endcase
  end

  if (Small) begin : gen_small
    ecc_small_program u_program (
      .clk_i,
      .read_i   (issue_o),
      .address_i(address),
      .word_o   (fetched)
    );
  end else begin : gen_full
    ecc_program u_program (
      .clk_i,
      .read_i   (issue_o),
      .address_i(address),
      .word_o   (fetched)
    );
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      current_q <= '{action: DoJump, b: 6'(ResetAddress), default: '0};
      idle_q    <= '0;
    end else if (issue_o) begin
      current_q <= jumps ? '0 : fetched;
      idle_q    <= current_q.idle;
    end else if (idle_q != '0) begin
      idle_q <= idle_q - 5'd1;
    end
  end

  always_ff @(posedge clk_i) begin
    if (issue_o) begin
      fetched_address_q <= address;
      if (current_q.action == DoCall) return_q <= fetched_address_q;
      if (current_q.action == DoCount) count_q <= number[8:0];
      if (current_q.action == DoLoop) count_q <= count_q - 9'd1;
    end
  end

endmodule
