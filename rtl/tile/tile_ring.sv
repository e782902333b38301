// Keeps a queue's place in its ring, and decides when it asks for an interrupt.
module tile_ring
  import tile_codes_pkg::*;
  import tile_pkg::*;
(
    input  logic        clk_i,
    input  logic        rst_ni,
    input  settings_t   settings_i,
    output logic [15:0] head_o,
    output code_e       code_o,
    output logic        running_o,
    output logic        busy_o,
    output logic        raise_o,
    output logic        idle_o,
    // The sequencer
    output logic        start_o,
    output logic        stop_o,
    output logic [31:6] address_o,
    output logic        pio_o,
    output logic        privileged_o,
    output logic        stalls_o,
    input  logic        ready_i,
    input  logic        retire_i,
    input  logic        halt_i,
    input  logic        interrupt_i,
    input  code_e       code_i
);

  typedef enum logic [1:0] {
    Idle,
    Locate,
    Offer,
    Run
  } state_e;

  state_e state_q;
  logic [15:0] index_q, ahead_q, mask;
  logic halted_q, waiting, overrun, finished, halting;

  assign mask = ~(16'hffff << settings_i.order);
  assign running_o = settings_i.enable && !halted_q;
  assign waiting = running_o && head_o != settings_i.tail;
  assign busy_o = waiting || state_q != Idle;
  assign start_o = state_q == Offer && !settings_i.restart;
  assign overrun = state_q == Locate && (ahead_q & ~mask) != 0;
  assign finished = retire_i && !stop_o && !halt_i;
  assign halting = overrun || (retire_i && !stop_o && halt_i);

  always_ff @(posedge clk_i) begin
    if (state_q == Idle) begin
      index_q <= head_o & mask;
      ahead_q <= settings_i.tail + ~head_o;  // Jobs beyond the first
      // Only privileged code can have rung a queue that is not open.
      {pio_o, privileged_o} <= {settings_i.pio, !settings_i.open};
    end
    if (state_q == Locate) address_o <= settings_i.base + 26'(index_q);
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      state_q <= Idle;
      code_o  <= CodeReset;
      {head_o, halted_q, stop_o, stalls_o} <= '0;
    end else begin
      unique case (state_q)
        Idle:   if (waiting) state_q <= Locate;
        Locate: state_q <= overrun ? Idle : Offer;
        Offer:  if (start_o && ready_i) {state_q, stalls_o} <= {Run, settings_i.stalls};
        Run:    if (retire_i) {state_q, stop_o, stalls_o} <= {Idle, 2'b00};
      endcase
      if (finished) {head_o, code_o} <= {head_o + 1'b1, code_i};
      if (halting) {halted_q, code_o} <= {1'b1, overrun ? CodeBadDescriptor : code_i};
      if (settings_i.restart) begin
        {head_o, halted_q, code_o} <= {16'd0, 1'b0, CodeReset};
        if (state_q == Run && !retire_i) stop_o <= 1'b1;
        else state_q <= Idle;
      end
    end
  end

  // Coalescing
  logic [7:0] jobs_q;
  logic [23:0] cycles_q;
  logic counted, pending_q, timed, due;

  assign counted = finished && interrupt_i;
  assign timed = settings_i.coalesce_cycles != 0;
  assign due = pending_q && (settings_i.coalesce_jobs != 0 ? jobs_q >= settings_i.coalesce_jobs :
      !timed) || pending_q && timed && cycles_q >= settings_i.coalesce_cycles;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {jobs_q, cycles_q, pending_q, raise_o} <= '0;
    end else if (settings_i.restart) begin
      {jobs_q, cycles_q, pending_q, raise_o} <= '0;
    end else begin
      raise_o <= due || halting;
      if (raise_o) begin
        {jobs_q, cycles_q, pending_q, raise_o} <= {8'(counted), 24'd0, counted, halting};
      end else begin
        if (counted) {jobs_q, pending_q} <= {jobs_q + 1'b1, 1'b1};
        if (pending_q && timed) cycles_q <= cycles_q + 1'b1;
      end
    end
  end

  assign idle_o = !busy_o && !raise_o && !(pending_q && (timed || due));

  logic unused_settings;
  assign unused_settings = ^{settings_i.push, settings_i.word, settings_i.pop};

endmodule
