// Runs one job by the program of tile_program_pkg. It sees descriptors and seals, and no key.
module tile_sequencer
  import tile_codes_pkg::*;
  import tile_pkg::*;
  import tile_program_pkg::*;
#(
    parameter int unsigned Slots = 8,
    parameter logic [3:0] Present = '1
) (
    input  logic         clk_i,
    input  logic         rst_ni,
    // The ring. All but `start_i` and `stop_i` are steady during a job.
    input  logic         start_i,
    input  logic         stop_i,
    input  logic [31:6]  ring_i,
    input  logic         pio_i,
    input  logic         privileged_i,
    input  logic         stalls_i,
    output logic         ready_o,
    output logic         retire_o,
    output logic         halt_o,         // With `retire_o`: the ring itself failed
    output logic         interrupt_o,
    output code_e        code_o,
    // The mover
    output logic         read_o,
    output logic         write_o,
    output transfer_t    transfer_o,
    input  logic         read_valid_i,
    input  logic [127:0] read_data_i,
    input  logic         written_i,
    input  logic         quiet_i,        // Nothing of this queue is on the bus
    input  logic         fault_i,
    input  code_e        fault_code_i,
    output logic         freeze_o,
    output logic         clear_o,
    // The paths
    output logic         go_o,
    output instruction_t step_o,
    output logic         memory_o,       // The step reads or writes memory
    output logic         may_leave_o,    // The unit's answer may go there
    output logic         wipe_o,
    output logic [127:0] header_o,
    output logic [63:0]  status_o,
    input  logic         feeding_i,
    input  logic         draining_i,
    input  logic         wiping_i,
    input  logic         pause_i,
    // The units
    output logic         hold_o,
    output unit_e        unit_o,
    output command_t     command_o,
    input  logic         done_i,
    input  logic         retry_i,
    input  code_e        unit_code_i,
    input  seal_t        slots_i[MaxSlots]
);

  typedef enum logic [2:0] {
    Idle,
    Fetch,
    Decode,
    Issue,
    Move,
    Freeze,
    Clear,
    Leave
  } state_e;

  state_e state_q;
  routine_e routine_q, routine;
  logic [4:0] step_q;
  instruction_t instruction_q;
  descriptor_t job_q;
  seal_t seal_q, wrapped_seal;
  do_e do_q;
  length_t do_size_q;
  unit_e unit;
  place_e outer, inner;
  transfer_t transfer;
  code_e verdict, failure;
  logic [31:0] cycles_q;
  logic [1:0] count_q;  // Beats of the descriptor, then cycles of its check
  logic fetched_q, ending_q, claim_q, retry_q, cancel_q, outer_q, bad_header_q;
  logic applies, empty, settled, can_issue, checking, may_retry, unit_failed, failing, ended;

  assign checking = state_q == Issue && step_o.kind == Check;

  tile_check #(
      .Slots  (Slots),
      .Present(Present)
  ) u_check (
      .clk_i,
      .enable_i(checking),
      .job_i   (job_q),
      .pio_i,
      .code_o  (verdict)
  );

  tile_decode u_decode (
      .clk_i,
      .learn_i      (checking),
      .job_i        (job_q),
      .seal_i       (seal_q),
      .ring_i,
      .pio_i,
      .privileged_i,
      .stalls_i     (stalls_i && Present[2'(UnitRng)]),
      .has_rng_i    (Present[2'(UnitRng)]),
      .retry_i      (retry_q),
      .instruction_i(instruction_q),
      .applies_o    (applies),
      .outer_o      (outer),
      .inner_o      (inner),
      .transfer_o   (transfer),
      .routine_o    (routine),
      .do_i         (do_q),
      .do_size_i    (do_size_q),
      .unit_o       (unit),
      .command_o,
      .may_leave_o
  );

  assign settled = !claim_q && !hold_o && !draining_i && written_i && !cancel_q;
  always_comb begin
    case (step_o.kind)
      Start, Await: can_issue = settled;
      Drain: can_issue = !draining_i && written_i;
      // A status must wait for every output; the header of a wrapped key only for the writer.
      Emit: can_issue = step_o.inner == Status ? settled : !draining_i && written_i;
      Load: can_issue = !draining_i;
      Check: can_issue = count_q == 2'd2;
      default: can_issue = 1'b1;
    endcase
  end

  assign empty = transfer_o.size == 0;
  assign memory_o = outer_q && !empty;
  assign go_o = state_q == Issue && can_issue;
  assign read_o = go_o && memory_o && step_o.kind inside {Feed, Load};
  assign write_o = go_o && memory_o && step_o.kind inside {Drain, Emit};

  // A nonce or a key of the tile's own making that falls out of range is made again.
  assign may_retry = retry_i && (do_q == DoSign ? !job_q.flags.nonce : job_q.op == OpKeyGenerate);

  always_comb begin
    if (stop_i) failure = CodeReset;
    else if (fault_i) failure = fault_code_i;
    else if (unit_failed) failure = unit_code_i;
    else if (bad_header_q) failure = CodeTag;
    else failure = verdict;
  end
  assign unit_failed = done_i && !may_retry && unit_code_i != CodeOk;
  assign failing = state_q inside {Fetch, Decode, Issue, Move} && (stop_i || fault_i ||
      unit_failed || bad_header_q || (checking && count_q == 2'd2 && verdict != CodeOk));

  // There is no status to write when the ring cannot be trusted, or has been taken away.
  assign ended = halt_o || stop_i;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      state_q <= Idle;
      code_o  <= CodeOk;
      {halt_o, fetched_q, ending_q, claim_q, hold_o, retry_q, cancel_q} <= '0;
    end else if (failing) begin
      state_q <= Freeze;
      code_o <= failure;
      halt_o <= !fetched_q || ending_q;
      {claim_q, hold_o, cancel_q} <= '0;
    end else begin
      claim_q  <= 1'b0;
      cancel_q <= done_i && may_retry;
      if (claim_q) hold_o <= 1'b1;
      if (done_i) {hold_o, retry_q} <= {1'b0, may_retry};

      unique case (state_q)
        Idle:
        if (start_i && ready_o) begin
          state_q <= Fetch;
          code_o  <= CodeOk;
          {halt_o, fetched_q, ending_q} <= '0;
        end
        Fetch:  state_q <= Decode;
        Decode: if (!pause_i) state_q <= Issue;
        Issue:
        if (can_issue) begin
          state_q <= step_o.kind inside {Feed, Load} ? Move :
              step_o.kind == Retire ? Leave : Decode;
          claim_q <= step_o.kind == Start;
          if (step_o.kind == Emit && step_o.inner == Status) ending_q <= 1'b1;
        end
        Move:   if (!feeding_i) {state_q, fetched_q} <= {Decode, 1'b1};
        Freeze: if (quiet_i) state_q <= Clear;
        Clear:  state_q <= ended ? Leave : Fetch;
        Leave:  state_q <= Idle;
      endcase
    end
  end

  assign wrapped_seal = '{read_data_i[24], read_data_i[23:16], read_data_i[11:8], read_data_i[3:0]};

  always_ff @(posedge clk_i) begin
    if (state_q inside {Fetch, Issue}) instruction_q <= instruction_at(routine_q, step_q);
    if (claim_q) unit_o <= unit;
    if (state_q != Idle) cycles_q <= cycles_q + 1'b1;
    bad_header_q <= 1'b0;

    case (state_q)
      Idle: {routine_q, step_q, cycles_q} <= {Begin, 5'd0, 32'd0};
      Clear: {routine_q, step_q} <= {End, 5'd0};
      Decode: begin
        step_o <= instruction_q;
        step_o.inner <= inner;
        if (!applies) step_o.kind <= Nothing;
        transfer_o <= transfer;
        outer_q <= outer != Nowhere;
        count_q <= '0;
        if (!pause_i) begin
          if (applies && instruction_q.kind == Jump) {routine_q, step_q} <= {routine, 5'd0};
          else step_q <= step_q + 1'b1;
        end
      end
      Issue: begin
        if (go_o && step_o.kind == Start) begin
          {do_q, do_size_q} <= {do_e'(step_o.what), transfer_o.size};
        end
        if (checking) begin
          count_q <= count_q + 1'b1;
          seal_q <= '{
              privileged: job_q.flags.privileged,
              key_size: job_q.key_size,
              algorithm: job_q.algorithm[3:0],
              purpose: job_q.op >= OpKeyLoad ? job_q.purpose[3:0] : job_q.op[3:0]
          };
        end
      end
      Move:
      if (read_valid_i && step_o.kind == Load) begin
        count_q <= count_q + 1'b1;
        for (int i = 0; i < 3; i++) begin
          if (step_o.inner == Descriptor && count_q == 2'(i)) job_q[128*i+:128] <= read_data_i;
        end
        if (step_o.inner == Header) begin
          seal_q <= wrapped_seal;
          bad_header_q <= read_data_i != header_of(wrapped_seal);
        end
      end
      default: ;
    endcase

    // The vault is still held, so this is the seal of the key that it gave.
    if (done_i && do_q == DoReadKey) seal_q <= slots_i[job_q.slot[2:0]];
  end

  assign ready_o = state_q == Idle && !wiping_i;
  assign retire_o = state_q == Leave;
  assign interrupt_o = job_q.flags.interrupt;
  assign freeze_o = state_q inside {Freeze, Clear};
  assign clear_o = state_q inside {Clear, Leave} || cancel_q;
  assign wipe_o = state_q == Leave;
  assign header_o = header_of(seal_q);
  assign status_o = {cycles_q, 24'd0, code_o};

endmodule
