// The random number generator: raw samples pass health tests, are conditioned by CBC-MAC
// (SP 800-90B), and seed a CTR_DRBG with AES-256 and no derivation function (SP 800-90A).
// One cipher serves both. The defaults assume two bits of min-entropy in a sample.
module rng
  import rng_pkg::*;
  import stream_pkg::beat_t;
#(
    parameter int unsigned RepetitionCutoff   = 21,
    parameter int unsigned ProportionCutoff   = 201,
    // Blocks of 16 samples for each 128 bits of seed. 0 takes the samples as they are, which
    // suits only a source of full entropy.
    parameter int unsigned ConditioningBlocks = 8,
    parameter int unsigned ReseedInterval     = 1024,  // requests
    parameter int unsigned Patience           = 65536  // cycles to wait for a sample
) (
    input  logic       clk_i,
    input  logic       rst_ni,
    input  logic       clear_i,
    output logic       entropy_enable_o,
    input  logic       entropy_valid_i,
    input  logic [7:0] entropy_i,
    input  logic       cmd_valid_i,
    output logic       cmd_ready_o,
    input  cmd_t       cmd_i,
    output logic       out_valid_o,
    input  logic       out_ready_i,
    output beat_t      out_o,
    output logic       done_o,
    output status_e    status_o,
    output logic       alarm_o,
    output logic       idle_o
);

  typedef enum logic [3:0] {
    StWipe,       // leaves Key = 0 and V = 0, which is where instantiation starts
    StWiping,
    StIdle,
    StPlan,
    StGenerate,
    StUpdate,     // three blocks of key stream become Key and V
    StFixedKey,   // the conditioner's key is zero
    StCondition,  // the seed is added to Key and V
    StRekey,
    StFinish
  } state_e;

  if (ReseedInterval == 0 || Patience == 0) begin : gen_bad_limit
    $error("ReseedInterval and Patience must be 1 or more");
  end

  localparam int unsigned Blocks = ConditioningBlocks == 0 ? 1 : ConditioningBlocks;
  typedef logic [$clog2(Blocks+1)-1:0] blocks_t;
  typedef logic [$clog2(ReseedInterval+1)-1:0] requests_t;
  typedef logic [$clog2(Patience+1)-1:0] silence_t;

  state_e state_q, state_d;
  status_e fault;
  cmd_t cmd_q;
  requests_t requests_q;  // left until the next seed; none before the first
  silence_t silence_q;
  blocks_t blocks_q;
  logic [2:0][127:0] secret_q;  // Key's two halves, and V
  logic [127:0] pool_q, result, counter, seed;
  logic [4:0] samples_q;
  logic [1:0] part_q;
  logic seeding_q, pending_q;
  logic wipe, busy, started, sampled, ready, start, collect, gathered, step, seed_valid;

  assign wipe = state_q == StWipe;
  assign busy = !(state_q inside {StWipe, StWiping, StIdle});
  assign idle_o = state_q == StIdle && !done_o;
  assign cmd_ready_o = state_q == StIdle && !clear_i;
  assign entropy_enable_o = state_q == StCondition && !samples_q[4] &&
      !(part_q == 2'd2 && blocks_q == blocks_t'(Blocks));
  assign sampled = entropy_enable_o && entropy_valid_i;
  assign gathered = ready && blocks_q == blocks_t'(Blocks);
  assign {seed_valid, seed} = ConditioningBlocks == 0 ? {start, pool_q} : {step, result};

  rng_health #(
      .RepetitionCutoff(RepetitionCutoff),
      .ProportionCutoff(ProportionCutoff)
  ) u_health (
      .clk_i,
      .rst_ni,
      .clear_i,
      .valid_i  (sampled),
      .sample_i (entropy_i),
      .started_o(started),
      .alarm_o
  );

  assign counter = aes_math_pkg::increment(secret_q[2], 1'b0);

  aes_cipher #(
      .Decrypts(0)
  ) u_cipher (
      .clk_i,
      .wipe_i     (state_q inside {StWipe, StFixedKey}),
      .ready_o    (ready),
      .key_valid_i(state_q == StRekey),
      .key_last_i (part_q[0]),
      .key256_i   (1'b1),
      .key_i      (part_q[0] ? secret_q[1] : secret_q[0]),
      .start_i    (start),
      .decrypt_i  (1'b0),
      .block_i    (state_q != StCondition ? counter : blocks_q == '0 ? pool_q : pool_q ^ result),
      .result_o   (result)
  );

  always_comb begin
    state_d = state_q;
    fault = RngOk;
    {start, collect, step} = '0;
    unique case (state_q)
      StWipe: state_d = StWiping;
      StWiping: if (ready) state_d = StIdle;
      StIdle: if (cmd_valid_i) state_d = StPlan;
      StPlan: begin
        if (!(cmd_q.beats inside {[1 : 4096]})) fault = RngBadLength;
        state_d = requests_q == '0 || cmd_q.reseed ? StUpdate : StGenerate;
      end
      StGenerate: begin
        collect = pending_q && ready && !out_valid_o;
        start   = ready && (collect || !pending_q);
        // The block that starts beside the last one's end is the first of the update.
        if (collect && cmd_q.beats == 13'd1) state_d = StUpdate;
      end
      StUpdate: begin
        step  = pending_q && ready;
        start = ready && part_q != 2'd2;
        if (step && part_q == 2'd2) state_d = seeding_q ? StFixedKey : StRekey;
      end
      StFixedKey: state_d = StCondition;
      StCondition: begin
        step  = gathered;
        start = ready && samples_q[4] && !gathered;
        if (silence_q == silence_t'(Patience)) fault = RngStarved;
        if (step && part_q == 2'd2) state_d = StRekey;
      end
      StRekey: begin
        step = 1'b1;
        if (part_q[0]) state_d = seeding_q ? StPlan : StFinish;
      end
      StFinish: if (!out_valid_o && ready) state_d = StIdle;
      default: state_d = StWipe;
    endcase
    if (busy && alarm_o) fault = RngUnhealthy;
    if (fault == RngBadLength) state_d = StIdle;
    else if (fault != RngOk) state_d = StWipe;
    if (clear_i) state_d = StWipe;
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      state_q <= StWipe;
      status_o <= RngOk;
      {out_valid_o, done_o} <= '0;
    end else begin
      state_q <= state_d;
      status_o <= fault;
      out_valid_o <= (collect || (out_valid_o && !out_ready_i)) && state_d != StWipe;
      done_o <= !clear_i && (fault != RngOk || (state_q == StFinish && state_d == StIdle));
    end
  end

  always_ff @(posedge clk_i) begin
    if (state_q == StIdle) cmd_q <= cmd_i;
    else if (collect) cmd_q.beats <= cmd_q.beats - 1'b1;
    if (state_q == StPlan) begin
      seeding_q <= state_d == StUpdate;
      if (requests_q != '0) cmd_q.reseed <= 1'b0;
      if (state_d == StGenerate) requests_q <= requests_q - 1'b1;
    end
    if (state_q == StFixedKey) requests_q <= requests_t'(ReseedInterval);

    if (state_d != state_q) part_q <= '0;
    else if (step) part_q <= part_q + 1'b1;
    pending_q <= state_q inside {StGenerate, StUpdate} && (pending_q || start);
    silence_q <= entropy_enable_o && !entropy_valid_i ? silence_q + 1'b1 : '0;

    if (sampled) pool_q <= {entropy_i, pool_q[127:8]};
    if (state_q != StCondition) begin
      {pool_q, samples_q, blocks_q} <= '0;
    end else if (start) begin
      samples_q <= '0;
      blocks_q  <= blocks_q + 1'b1;
    end else begin
      if (sampled && started) samples_q <= samples_q + 1'b1;
      if (step) blocks_q <= '0;
    end

    if (start && state_q != StCondition) secret_q[2] <= counter;
    for (int i = 0; i < 3; i++) begin
      if (part_q == 2'(i) && state_q == StUpdate && step) secret_q[i] <= result;
      if (part_q == 2'(i) && state_q == StCondition && seed_valid) begin
        secret_q[i] <= secret_q[i] ^ seed;
      end
    end

    if (collect) out_o <= '{last: cmd_q.beats == 13'd1, bytes: 5'd16, data: result};
    else if (!out_valid_o) out_o <= '0;
    if (wipe) {secret_q, requests_q} <= '0;
  end

endmodule
