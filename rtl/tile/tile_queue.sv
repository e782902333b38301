// One queue: its ring, the sequencer that runs a job, and the paths that move the job's bytes.
module tile_queue
  import tile_codes_pkg::*;
  import tile_pkg::*;
#(
    parameter int unsigned Slots = 8,
    parameter logic [3:0] Present = '1
) (
    input  logic         clk_i,
    input  logic         rst_ni,
    input  settings_t    settings_i,
    output report_t      report_o,
    output logic         idle_o,
    // The DMA port
    output request_t     request_o,
    input  reply_t       reply_i,
    input  logic [127:0] beat_i,
    // The units
    output claim_t       claim_o,
    input  answer_t      answer_i,
    input  logic [127:0] public_i,
    input  logic [127:0] secret_i,
    input  seal_t        slots_i   [MaxSlots]
);

  logic [31:6] ring;
  logic start, stop, pio, privileged, stalls, ready, retire, halt, wants_interrupt, ring_idle;
  code_e code, fault_code;
  transfer_t transfer;
  stream_pkg::beat_t read_beat;
  tile_program_pkg::instruction_t step;
  logic [127:0] write_data, header;
  logic [63:0] status;
  logic read, write, written, fault, freeze, clear;
  logic read_valid, read_ready, write_valid, write_ready;
  logic go, memory, may_leave, wipe, feeding, draining, wiping, pause;

  assign idle_o = ring_idle && ready;

  tile_ring u_ring (
      .clk_i,
      .rst_ni,
      .settings_i,
      .head_o      (report_o.head),
      .code_o      (report_o.code),
      .running_o   (report_o.running),
      .busy_o      (report_o.busy),
      .raise_o     (report_o.raise),
      .idle_o      (ring_idle),
      .start_o     (start),
      .stop_o      (stop),
      .address_o   (ring),
      .pio_o       (pio),
      .privileged_o(privileged),
      .stalls_o    (stalls),
      .ready_i     (ready),
      .retire_i    (retire),
      .halt_i      (halt),
      .interrupt_i (wants_interrupt),
      .code_i      (code)
  );

  tile_sequencer #(
      .Slots  (Slots),
      .Present(Present)
  ) u_sequencer (
      .clk_i,
      .rst_ni,
      .start_i     (start),
      .stop_i      (stop),
      .ring_i      (ring),
      .pio_i       (pio),
      .privileged_i(privileged),
      .stalls_i    (stalls),
      .ready_o     (ready),
      .retire_o    (retire),
      .halt_o      (halt),
      .interrupt_o (wants_interrupt),
      .code_o      (code),
      .read_o      (read),
      .write_o     (write),
      .transfer_o  (transfer),
      .read_valid_i(read_valid),
      .read_data_i (read_beat.data),
      .written_i   (written),
      .quiet_i     (!reply_i.busy),
      .fault_i     (fault),
      .fault_code_i(fault_code),
      .freeze_o    (freeze),
      .clear_o     (clear),
      .go_o        (go),
      .step_o      (step),
      .memory_o    (memory),
      .may_leave_o (may_leave),
      .wipe_o      (wipe),
      .header_o    (header),
      .status_o    (status),
      .feeding_i   (feeding),
      .draining_i  (draining),
      .wiping_i    (wiping),
      .pause_i     (pause),
      .hold_o      (claim_o.hold),
      .unit_o      (claim_o.unit),
      .command_o   (claim_o.command),
      .done_i      (answer_i.done),
      .retry_i     (answer_i.retry),
      .unit_code_i (answer_i.code),
      .slots_i
  );

  tile_paths u_paths (
      .clk_i,
      .rst_ni,
      .go_i         (go),
      .step_i       (step),
      .size_i       (transfer.size[7:0]),
      .memory_i     (memory),
      .may_leave_i  (may_leave),
      .freeze_i     (freeze),
      .clear_i      (clear),
      .wipe_i       (wipe),
      .stalls_i     (stalls),
      .header_i     (header),
      .status_i     (status),
      .feeding_o    (feeding),
      .draining_o   (draining),
      .wiping_o     (wiping),
      .pause_o      (pause),
      .read_valid_i (read_valid),
      .read_ready_o (read_ready),
      .read_i       (read_beat),
      .write_valid_o(write_valid),
      .write_ready_i(write_ready),
      .write_data_o (write_data),
      .in_valid_o   (claim_o.in_valid),
      .in_ready_i   (answer_i.in_ready),
      .in_o         (claim_o.in),
      .out_valid_i  (answer_i.out_valid),
      .out_ready_o  (claim_o.out_ready),
      .out_last_i   (answer_i.out_last),
      .public_i,
      .is_secret_i  (claim_o.unit >= UnitVault),
      .secret_i
  );

  tile_mover u_mover (
      .clk_i,
      .rst_ni,
      .pio_i        (pio),
      .privileged_i (privileged),
      .freeze_i     (freeze),
      .clear_i      (clear),
      .read_i       (read),
      .write_i      (write),
      .transfer_i   (transfer),
      .written_o    (written),
      .fault_o      (fault),
      .fault_code_o (fault_code),
      .read_valid_o (read_valid),
      .read_ready_i (read_ready),
      .read_o       (read_beat),
      .write_valid_i(write_valid),
      .write_ready_o(write_ready),
      .write_data_i (write_data),
      .request_o,
      .reply_i,
      .beat_i,
      .open_i       (settings_i.pio && report_o.busy && !stop && !retire),
      .push_i       (settings_i.push),
      .word_i       (settings_i.word),
      .pop_i        (settings_i.pop),
      .word_o       (report_o.word),
      .room_o       (report_o.room),
      .ready_o      (report_o.ready)
  );

endmodule
