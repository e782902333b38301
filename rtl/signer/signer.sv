// ECDSA on secp256k1 and P-256 with a sealed key, for a low-cost chip: docs/hardware/signer.md.
module signer
  import ecc_pkg::*;
  import signer_pkg::*;
#(
  parameter bit Defended = 1'b1  // 0 blinds nothing, to show what blinding hides
) (
  input  logic         clk_i,
  input  logic         rst_ni,

  input  logic         psel_i,
  input  logic         penable_i,
  input  logic         pwrite_i,
  input  logic [7:0]   paddr_i,
  input  logic [31:0]  pwdata_i,
  output logic [31:0]  prdata_o,
  output logic         pready_o,
  output logic         pslverr_o,

  output logic         entropy_enable_o,
  input  logic         entropy_valid_i,
  input  logic [7:0]   entropy_i,
  input  logic         root_valid_i,
  input  logic [255:0] root_secret_i,

  output logic         irq_o,
  output logic         idle_o
);

  localparam word_t Id = 32'h534d_5331;
  localparam logic [7:0] IdAddress = 8'h00, CommandAddress = 8'h04, StatusAddress = 8'h08;

  typedef struct packed {
    code_e code;
    logic  p256;       // the curve of the key
    logic  signals;    // with irq_o
    logic  asked;      // a job or a failure has yet to be acknowledged
    logic  restart;
    logic  fetched;    // the window's word is in the RAM's output
  } state_t;

  state_t       d, q;
  job_e         job;
  code_e        failure, step_failure;
  instruction_t instruction;
  fetched_t     fetched;
  guarded_t     window_word;
  logic [8:0]   address, count;
  logic [1:0]   recovery;
  logic issue, hold, quiet, waiting, unused_ready, sequencer_fault, state_fault;
  logic free, done, writing, in_window, commanded, erases, starts, shows;
  logic sample_wanted, healthy, alarm;

  assign job       = job_e'(pwdata_i[2:0]);
  assign free      = waiting && quiet && !q.restart;
  assign done      = free && q.asked;
  assign writing   = psel_i && penable_i && pwrite_i;
  assign in_window = paddr_i[7] && paddr_i[6:5] != 2'd3 && paddr_i[1:0] == '0;
  assign commanded = writing && paddr_i == CommandAddress;
  assign erases    = commanded && job == JobErase;
  assign starts    = commanded && free;

  signer_program u_program (
    .clk_i,
    .read_i   (issue),
    .address_i(address),
    .word_o   (fetched)
  );

  ecc_sequencer #(
    .AddressBits(9)
  ) u_sequencer (
    .clk_i,
    .rst_ni,
    .restart_i    (q.restart),
    .in_valid_i   (starts),
    .in_ready_o   (unused_ready),
    .in_op_i      (job),
    .hold_i       (hold),
    .divided_i    (1'b1),
    .address_o    (address),
    .fetched_i    (fetched),
    .issue_o      (issue),
    .instruction_o(instruction),
    .count_o      (count),
    .idle_o       (waiting),
    .fault_o      (sequencer_fault)
  );

  signer_datapath #(
    .Defended(Defended)
  ) u_datapath (
    .clk_i,
    .rst_ni,
    .restart_i      (q.restart),
    .issue_i        (issue),
    .instruction_i  (instruction),
    .count_i        (count[6:0]),
    .p256_i         (q.p256),
    .hold_o         (hold),
    .quiet_o        (quiet),
    .failure_o      (step_failure),
    .recovery_o     (recovery),
    .host_read_i    (d.fetched),
    .host_write_i   (writing && in_window && free),
    .host_address_i ({2'b00, paddr_i[6:2]}),
    .host_word_i    (pwdata_i),
    .host_word_o    (window_word),
    .sample_wanted_o(sample_wanted),
    .sample_valid_i (entropy_valid_i && healthy),
    .sample_i       (entropy_i),
    .root_valid_i,
    .root_secret_i
  );

  // After an alarm, the next job that needs samples runs the start-up test again.
  assign entropy_enable_o = sample_wanted;

  rng_health u_health (
    .clk_i,
    .rst_ni,
    .clear_i  (alarm),
    .valid_i  (entropy_enable_o && entropy_valid_i),
    .sample_i (entropy_i),
    .started_o(healthy),
    .alarm_o  (alarm)
  );

  always_comb begin
    failure = alarm ? CodeEntropy : step_failure;
    if (sequencer_fault || state_fault || (q.fetched && ^window_word)) failure = CodeFault;
  end

  always_comb begin
    d = q;
    d.fetched = psel_i && !penable_i && !pwrite_i && in_window && free;
    d.restart = failure != CodeOk || erases;
    if (writing && paddr_i == StatusAddress && free) d.asked = 1'b0;
    if (starts || erases) {d.code, d.signals, d.asked} = {CodeOk, pwdata_i[8], 1'b1};
    if (starts && job inside {JobGenerate, JobImport, JobUnseal, JobSignKnown}) d.p256 = pwdata_i[4];
    if (failure != CodeOk && !q.restart) {d.code, d.asked} = {failure, 1'b1};
    if (failure == CodeFault) {d.code, d.asked} = {failure, 1'b1};
  end

  guarded_register #(
    .Width($bits(state_t))
  ) u_state (
    .clk_i,
    .rst_ni,
    .d_i    (d),
    .q_o    (q),
    .fault_o(state_fault)
  );

  // In the cycle of a failure, the bus already sees a signer that is busy wiping.
  assign shows = free && failure == CodeOk;

  always_comb begin
    {prdata_o, pslverr_o} = '0;
    if (in_window) begin
      if (q.fetched && shows) prdata_o = window_word[31:0];
      pslverr_o = !free;
    end else if (paddr_i == StatusAddress) begin
      prdata_o = shows ? 32'({recovery, 1'b0, q.code, 2'b00, done, 1'b0}) : 32'd1;
    end else if (paddr_i == CommandAddress) begin
      pslverr_o = pwrite_i && !free && job != JobErase;
    end else if (paddr_i == IdAddress) begin
      prdata_o = Id;
    end else begin
      pslverr_o = 1'b1;
    end
    pslverr_o &= psel_i && penable_i;
  end

  assign pready_o = 1'b1;
  assign irq_o    = done && q.signals;
  assign idle_o   = shows && !psel_i;

  logic unused_count;
  assign unused_count = ^count[8:7];

endmodule
