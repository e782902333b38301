// ECDSA on secp256k1 and P-256, and point multiplication on any curve: docs/hardware/curves.md.
// A job is a few words in and one or two out, and takes the same time whatever they hold.
module ecc
  import ecc_pkg::*;
#(
  parameter bit Small    = 1'b0,  // 16 multipliers in place of 120, and no divider
  parameter bit Defended = 1'b0   // jobs with a key end with a random word, and check their result
) (
  input  logic         clk_i,
  input  logic         rst_ni,

  input  logic         in_valid_i,
  output logic         in_ready_o,
  input  op_e          in_op_i,         // both are read with a job's first word
  input  curve_e       in_curve_i,
  input  logic [255:0] in_data_i,

  output logic         out_valid_o,
  input  logic         out_ready_i,
  output logic [255:0] out_data_o,      // 0 unless it is the result of a good job
  output logic         out_last_o,
  output status_e      out_status_o,
  output logic [1:0]   out_recovery_o,

  output logic         idle_o           // no job, and the last one is wiped
);

  instruction_t instruction;
  do_e          action;
  register_t    target;
  curve_e       curve_q;
  status_e      status_q;
  logic [255:0] a;
  logic [1:0]   recovery_q;
  logic         issue, divided, b_odd, show, unused_target;

  localparam int AddressBits = 11;

  logic [AddressBits-1:0] address;
  fetched_t               fetched;
  logic [8:0]             unused_count;
  logic                   fault;

  if (Small && Defended) begin : gen_small_defended
    ecc_small_defended_program u_program (
      .clk_i,
      .read_i   (issue),
      .address_i(address),
      .word_o   (fetched)
    );
  end else if (Defended) begin : gen_defended
    ecc_defended_program u_program (
      .clk_i,
      .read_i   (issue),
      .address_i(address),
      .word_o   (fetched)
    );
  end else if (Small) begin : gen_small
    ecc_small_program u_program (
      .clk_i,
      .read_i   (issue),
      .address_i(address),
      .word_o   (fetched)
    );
  end else begin : gen_full
    ecc_program u_program (
      .clk_i,
      .read_i   (issue),
      .address_i(address),
      .word_o   (fetched)
    );
  end

  // The plain engine has a faster program to multiply on secp256k1, under a code that is no job's.
  localparam logic [2:0] SplitEntry = 3'd5;
  logic [2:0] entry;

  always_comb begin
    entry = in_op_i;
    if (!Small && !Defended) begin
      if (in_op_i == OpMultiply && in_curve_i == CurveSecp256k1) entry = SplitEntry;
      if (3'(in_op_i) == SplitEntry) entry = '1;
    end
  end

  ecc_sequencer #(
    .AddressBits(AddressBits)
  ) u_sequencer (
    .clk_i,
    .rst_ni,
    .restart_i    (1'b0),
    .in_valid_i,
    .in_ready_o,
    .in_op_i      (entry),
    .hold_i       (out_valid_o),
    .divided_i    (divided),
    .address_o    (address),
    .fetched_i    (fetched),
    .issue_o      (issue),
    .instruction_o(instruction),
    .count_o      (unused_count),
    .idle_o,
    .fault_o      (fault)
  );

  ecc_datapath #(
    .Small   (Small),
    .Defended(Defended)
  ) u_datapath (
    .clk_i,
    .rst_ni,
    .issue_i      (issue),
    .instruction_i(instruction),
    .curve_i      (curve_q),
    .in_data_i,
    .action_o     (action),
    .target_o     (target),
    .a_o          (a),
    .b_odd_o      (b_odd),
    .divided_o    (divided)
  );

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      out_valid_o <= 1'b0;
      out_last_o  <= 1'b0;
      curve_q     <= CurveSecp256k1;
      status_q    <= StatusOk;
      recovery_q  <= '0;
    end else begin
      if (issue && instruction.action == DoWrite) begin
        out_valid_o <= 1'b1;
        out_last_o  <= instruction.target[0];
      end else if (out_ready_i) begin
        out_valid_o <= 1'b0;
      end

      if (issue && instruction.action == DoStart) begin
        curve_q  <= in_curve_i;
        status_q <= StatusOk;
      end
      if (action == DoRequire && !a[0] && status_q == StatusOk) status_q <= status_e'(target[2:0]);
      if (Defended && fault) status_q <= StatusBadOp;
      if (action == DoRecovery) recovery_q <= {b_odd, a[0]};
      if (action == DoForget) recovery_q <= '0;
    end
  end

  // Secrets pass through `a`, so it reaches the port only as a result.
  assign show           = out_valid_o && status_q == StatusOk;
  assign out_data_o     = show ? a : '0;
  assign out_recovery_o = show ? recovery_q : '0;
  assign out_status_o   = status_q;
  assign unused_target  = ^target[5:3];

endmodule
