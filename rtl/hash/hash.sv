// The hash unit: SHA-2, SHA-3, Keccak-256 and HMAC over each, one job at a time.
// docs/hardware/cores.md describes the packets of a job.
module hash
  import hash_pkg::*;
  import stream_pkg::*;
#(
    parameter int unsigned BufferDepth = 16,
    parameter bit          Sha512      = 1,
    parameter bit          Sha3        = 1
) (
    input  logic    clk_i,
    input  logic    rst_ni,
    input  logic    clear_i,
    input  logic    cmd_valid_i,
    output logic    cmd_ready_o,
    input  cmd_t    cmd_i,
    input  logic    in_valid_i,
    output logic    in_ready_o,
    input  beat_t   in_i,
    output logic    out_valid_o,
    input  logic    out_ready_i,
    output beat_t   out_o,
    output logic    done_o,
    output status_e status_o,
    output logic    idle_o
);

  typedef enum logic [3:0] {
    StWipe,
    StIdle,
    StInit,     // the engine takes its initial value
    StKey,      // the key is stored, and also hashed in case it proves longer than a block
    StKeyEnd,
    StPad,      // a block of the key, masked with ipad or opad
    StRestore,
    StMessage,
    StInner,    // the inner digest is the outer hash's message
    StWait,
    StStore,    // a digest goes to the scratch memory
    StOutput,
    StFinish
  } state_e;

  // Which of HMAC's hashes runs. A plain hash is an inner one.
  typedef enum logic [1:0] {
    PassKey,
    PassInner,
    PassOuter
  } pass_e;

  if (!(BufferDepth inside {[1 : 4096]})) begin : gen_bad_depth
    $error("BufferDepth must be from 1 to 4096");
  end

  localparam int unsigned ScrubWidth = $clog2(BufferDepth + 1);

  state_e state_q, state_d;
  pass_e pass_q;
  cmd_t cmd_q;
  logic [7:0] digest_bytes_q, result_bytes_q;
  logic [4:0] index_q, block_words_q, state_words_q, key_words_q;
  logic long_key_q, idle, wiping, step, restart, failed, known, saving, final_pass;

  // The input: a buffer that takes this job's packets and no more, then 64-bit words.

  logic [1:0] packets_q;
  logic [ScrubWidth-1:0] scrub_q;  // zeros still to be written over a key in the buffer
  logic [$clog2(BufferDepth+1)-1:0] unused_count;
  logic open_q, scrubbing, room, beat_valid, beat_ready, word_valid, word_ready;
  beat_t beat;
  word_t word;

  assign idle = state_q == StIdle;
  assign wiping = state_q == StWipe;
  assign scrubbing = scrub_q != '0;
  assign in_ready_o = open_q && room;

  stream_fifo #(
      .Width($bits(beat_t)),
      .Depth(BufferDepth)
  ) u_buffer (
      .clk_i,
      .rst_ni,
      .clear_i    (idle),
      .in_valid_i (open_q ? in_valid_i : scrubbing),
      .in_ready_o (room),
      .in_data_i  (open_q ? in_i : '0),
      .out_valid_o(beat_valid),
      .out_ready_i(beat_ready || scrubbing),
      .out_data_o (beat),
      .count_o    (unused_count)
  );

  stream_words u_words (
      .clk_i,
      .clear_i    (scrubbing || wiping || idle),
      .in_valid_i (beat_valid),
      .in_ready_o (beat_ready),
      .in_i       (beat),
      .out_valid_o(word_valid),
      .out_ready_i(word_ready),
      .out_o      (word)
  );

  // The scratch memory: the key from word 0, and the inner digest from word 24. The outer hash
  // erases each word as it reads it.

  logic [63:0] stored, state_word, result;
  logic [4:0] address;
  logic key_fits, erasing, write;

  assign address = state_q == StInner || (state_q == StStore && pass_q == PassInner) ?
      {2'b11, index_q[2:0]} : index_q;
  assign key_fits = index_q != block_words_q;
  assign erasing = pass_q == PassOuter && state_q inside {StPad, StInner};
  assign write = wiping || state_q == StStore ||
      (step && (state_q == StKey ? key_fits : erasing));

  register_file #(
      .Width(64),
      .Depth(32)
  ) u_scratch (
      .clk_i,
      .write_i        (write),
      .write_address_i(address),
      .word_i         (state_q == StKey ? word.data : state_q == StStore ? result : '0),
      .read_address_i (address),
      .word_o         (stored)
  );

  // The engines, and what they are fed.

  logic feed_valid, feed_ready, engine_done, block_ends, result_ends, out_free;
  word_t feed;

  always_comb begin
    feed = word;
    feed_valid = word_valid && state_q inside {StKey, StMessage};
    if (state_q == StPad) begin
      feed = '0;
      feed.data = (index_q < key_words_q ? stored : '0) ^ {8{pass_q == PassOuter ? 8'h5c : 8'h36}};
      feed_valid = 1'b1;
    end else if (state_q == StInner) begin
      feed.last = index_q == digest_bytes_q[7:3];
      feed.bytes = feed.last ? digest_bytes_q[2:0] : '0;
      feed.data = feed.last && !digest_bytes_q[2] ? '0 : stored;
      feed_valid = 1'b1;
    end
  end

  hash_engines #(
      .Sha512(Sha512),
      .Sha3  (Sha3)
  ) u_engines (
      .clk_i,
      .alg_i     (cmd_q.alg),
      .init_i    (state_q inside {StWipe, StInit, StFinish}),
      .unpadded_i(saving),
      .load_i    (state_q == StRestore && word_valid && !word.last),
      .index_i   (index_q),
      .valid_i   (feed_valid),
      .ready_o   (feed_ready),
      .word_i    (feed),
      .done_o    (engine_done),
      .state_o   (state_word)
  );

  assign saving = cmd_q.save && pass_q == PassInner;
  assign final_pass = !cmd_q.hmac || pass_q == PassOuter || saving;
  assign word_ready = state_q == StRestore || (state_q inside {StKey, StMessage} && feed_ready);
  assign block_ends = index_q == block_words_q - 1'b1;
  assign result_ends = index_q == 5'((result_bytes_q - 1'b1) >> 3);
  assign result = {result_ends && result_bytes_q[2] ? '0 : state_word[63:32], state_word[31:0]};
  assign out_free = !out_valid_o || out_ready_i;

  // The sequence of a job.

  assign known = cmd_q.alg <= AlgSha256 || (cmd_q.alg <= AlgSha512 ? Sha512 :
                                            Sha3 && cmd_q.alg <= AlgKeccak256);
  assign idle_o = idle && !done_o;
  assign cmd_ready_o = idle && !clear_i;

  always_comb begin
    state_d = state_q;
    step = feed_valid && feed_ready;
    failed = 1'b0;
    unique case (state_q)
      StWipe: begin
        step = index_q != '1;
        if (!step && !scrubbing) state_d = StIdle;
      end
      StIdle: if (cmd_valid_i) state_d = StInit;
      StInit: begin
        failed = !known;
        if (pass_q == PassKey) state_d = StKey;
        else if (pass_q == PassInner && cmd_q.restore) state_d = StRestore;
        else state_d = cmd_q.hmac ? StPad : StMessage;
      end
      StKey: if (step && word.last) state_d = StKeyEnd;
      StKeyEnd: state_d = long_key_q ? StWait : StInit;
      StPad: if (step && block_ends) state_d = pass_q == PassOuter ? StInner : StMessage;
      StRestore: begin
        step   = word_valid;
        failed = step && (word.last != (index_q == state_words_q) || word.bytes != '0);
        if (step && word.last) state_d = StMessage;
      end
      StMessage: begin
        failed = word_valid && word.last && saving && (index_q != '0 || word.bytes != '0);
        if (step && word.last) state_d = StWait;
      end
      StInner: if (step && feed.last) state_d = StWait;
      StWait: if (engine_done) state_d = final_pass ? StOutput : StStore;
      StStore: begin
        step = 1'b1;
        if (result_ends) state_d = StInit;
      end
      StOutput: begin
        step = out_free;
        if (step && result_ends) state_d = StFinish;
      end
      StFinish: if (out_free && !scrubbing) state_d = cmd_q.hmac && cmd_q.save ? StWipe : StIdle;
      default: state_d = StWipe;
    endcase
    if (failed || clear_i) state_d = StWipe;
  end

  assign restart = state_d != state_q || clear_i || (state_q == StMessage && step && block_ends);

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      state_q <= StWipe;
      status_o <= HashOk;
      scrub_q <= ScrubWidth'(BufferDepth);
      {index_q, open_q, packets_q, out_valid_o, done_o} <= '0;
    end else begin
      state_q <= state_d;
      if (restart) index_q <= '0;
      else if (step && (state_q != StKey || key_fits)) index_q <= index_q + 1'b1;

      if (cmd_valid_i && cmd_ready_o) begin
        open_q <= 1'b1;
        packets_q <= 2'(cmd_i.hmac) + 2'(cmd_i.restore);
      end else if (in_valid_i && in_ready_o && in_i.last) begin
        open_q <= packets_q != '0;
        packets_q <= packets_q - 1'b1;
      end

      if (scrubbing && room) scrub_q <= scrub_q - 1'b1;
      if (failed || clear_i || (cmd_q.hmac && state_q == StMessage && step && word.last)) begin
        scrub_q <= ScrubWidth'(BufferDepth);
      end

      if (out_free) out_valid_o <= state_q == StOutput && (index_q[0] || result_ends);
      if (failed || clear_i) {open_q, out_valid_o} <= '0;
      done_o   <= !clear_i && (failed || (state_q == StFinish && state_d != StFinish));
      status_o <= !failed ? HashOk : state_q == StInit ? HashBadAlg : HashBadLength;
    end
  end

  always_ff @(posedge clk_i) begin
    block_words_q <= 5'(block_bytes(cmd_q.alg) >> 3);
    state_words_q <= 5'(state_bytes(cmd_q.alg) >> 3);
    digest_bytes_q <= digest_bytes(cmd_q.alg);
    result_bytes_q <= saving ? state_bytes(cmd_q.alg) : digest_bytes(cmd_q.alg);
    if (idle && cmd_valid_i) begin
      cmd_q <= cmd_i;
      pass_q <= cmd_i.hmac ? PassKey : PassInner;
      long_key_q <= 1'b0;
    end
    if (state_q == StKey && step && !key_fits) begin
      long_key_q <= long_key_q || !word.last || word.bytes != '0;
    end
    if (state_q inside {StKey, StStore} && pass_q == PassKey) key_words_q <= index_q + 1'b1;
    if (state_d == StInit && !idle) pass_q <= pass_q == PassKey ? PassInner : PassOuter;

    if (wiping || idle) begin
      out_o <= '0;
    end else if (state_q == StOutput && out_free) begin
      out_o.data  <= index_q[0] ? {result, out_o.data[63:0]} : {64'b0, result};
      out_o.last  <= result_ends;
      out_o.bytes <= result_ends && result_bytes_q[3:0] != '0 ? 5'(result_bytes_q[3:0]) : 5'd16;
    end
  end

endmodule
