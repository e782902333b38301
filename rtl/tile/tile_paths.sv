// Moves a job's bytes between memory, the units and a scratch memory, which is the only place in a
// queue that holds a secret. Neither it nor `secret_i` has a path to `write_data_o`.
module tile_paths
  import stream_pkg::beat_t;
  import tile_program_pkg::*;
(
    input  logic         clk_i,
    input  logic         rst_ni,
    // The sequencer
    input  logic         go_i,
    input  instruction_t step_i,
    input  logic [7:0]   size_i,
    input  logic         memory_i,
    input  logic         may_leave_i,
    input  logic         freeze_i,
    input  logic         clear_i,
    input  logic         wipe_i,
    input  logic         stalls_i,
    input  logic [127:0] header_i,
    input  logic [63:0]  status_i,
    output logic         feeding_o,
    output logic         draining_o,
    output logic         wiping_o,
    output logic         pause_o,
    // The mover
    input  logic         read_valid_i,
    output logic         read_ready_o,
    input  beat_t        read_i,
    output logic         write_valid_o,
    input  logic         write_ready_i,
    output logic [127:0] write_data_o,
    // The unit
    output logic         in_valid_o,
    input  logic         in_ready_i,
    output beat_t        in_o,
    input  logic         out_valid_i,
    output logic         out_ready_o,
    input  logic         out_last_i,
    input  logic [127:0] public_i,
    input  logic         is_secret_i,
    input  logic [127:0] secret_i
);

  logic [127:0] recalled;
  word_t read_word_q, write_word_q;

  // ---------------------------------------------------------------------------------------------
  // Feeding and loading. `step_i` is steady meanwhile.

  beat_t source;
  logic [127:0] data_q;
  logic [7:0] left_q;
  logic [4:0] bytes_q;
  logic last_q, from_memory_q, loading, is_byte, moving, advance;
  // RFC 6979 puts a lone byte between whole words. It waits here, and so does each word's last.
  logic [7:0] carry_q;
  logic skewed_q, tail_q;

  assign loading = step_i.kind == Load;
  assign is_byte = step_i.inner inside {ByteZero, ByteOne};

  always_comb begin
    source = '{last: left_q <= 16, bytes: left_q[4:0], data: '0};
    if (from_memory_q) source = read_i;
    else if (step_i.inner == Scratch) source.data = recalled;
    else if (step_i.inner == Ones) source.data = {16{8'h01}};
    else if (step_i.inner == Header) source.data = header_i;
  end

  assign moving = feeding_o && (loading || (!in_valid_o && !pause_o));
  assign read_ready_o = moving && from_memory_q;
  assign advance = moving && (read_valid_i || !from_memory_q);

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {feeding_o, in_valid_o, skewed_q, tail_q} <= '0;
    end else if (freeze_i) begin
      {feeding_o, in_valid_o, skewed_q, tail_q} <= '0;
    end else begin
      if (in_ready_i) in_valid_o <= 1'b0;
      if (go_i && step_i.kind inside {Feed, Load}) begin
        feeding_o <= !(is_byte && step_i.more);
        if (is_byte) {skewed_q, tail_q} <= {1'b1, !step_i.more};
      end else if (advance) begin
        if (!loading) in_valid_o <= 1'b1;
        if (tail_q) {feeding_o, skewed_q, tail_q} <= '0;
        else if (source.last && skewed_q && !step_i.more) tail_q <= 1'b1;
        else if (source.last) feeding_o <= 1'b0;
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (go_i && step_i.kind inside {Feed, Load}) begin
      {left_q, read_word_q, from_memory_q} <= {size_i, step_i.word, memory_i};
      if (is_byte) carry_q <= 8'(step_i.inner == ByteOne);
    end else if (advance) begin
      left_q <= left_q - 8'd16;
      if (!source.last) read_word_q <= read_word_q + 1'b1;
      if (skewed_q) carry_q <= source.data[127:120];
    end

    if (advance && !loading) begin
      data_q  <= skewed_q ? {source.data[119:0], carry_q} : source.data;
      bytes_q <= tail_q ? 5'd1 : source.bytes;
      last_q  <= tail_q || (source.last && !step_i.more && !skewed_q);
    end
    if (wiping_o) {data_q, carry_q} <= '0;
  end
  assign in_o = '{last_q, bytes_q, data_q};

  // ---------------------------------------------------------------------------------------------
  // Draining, which goes on beside feeding

  logic to_memory_q, to_scratch_q, to_seed_q, emitting_q, is_status_q, drained;

  assign out_ready_o = draining_o && !emitting_q && (write_ready_i || !to_memory_q);
  assign drained = out_valid_i && out_ready_o;
  assign write_valid_o = draining_o && to_memory_q && (emitting_q || (out_valid_i && may_leave_i));
  assign write_data_o = !emitting_q ? public_i : is_status_q ? 128'(status_i) : header_i;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) draining_o <= 1'b0;
    else if (freeze_i || clear_i) draining_o <= 1'b0;
    else if (go_i && step_i.kind inside {Drain, Emit}) draining_o <= 1'b1;
    else if (emitting_q ? write_ready_i : drained && out_last_i) draining_o <= 1'b0;
  end

  always_ff @(posedge clk_i) begin
    if (go_i && step_i.kind inside {Drain, Emit}) begin
      to_memory_q <= memory_i;
      to_scratch_q <= step_i.inner == Scratch;
      to_seed_q <= step_i.inner == Seed;
      emitting_q <= step_i.kind == Emit;
      is_status_q <= step_i.inner == Status;
    end
  end

  // ---------------------------------------------------------------------------------------------
  // The scratch memory. It is all zero when a job starts, which also pads short keys.

  logic loaded, kept, dirty_q;

  assign loaded = advance && loading && step_i.inner == Scratch;
  assign kept = drained && to_scratch_q;

  register_file #(
      .Width(128),
      .Depth(ScratchWords)
  ) u_scratch (
      .clk_i,
      .write_i        (wiping_o || loaded || kept),
      .write_address_i(write_word_q),
      .word_i         (wiping_o ? '0 : !draining_o ? read_i.data : is_secret_i ? secret_i : public_i),
      .read_address_i (read_word_q),
      .word_o         (recalled)
  );

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {wiping_o, dirty_q, write_word_q} <= {1'b1, 1'b0, word_t'(0)};
    end else if (wipe_i) begin
      {wiping_o, dirty_q, write_word_q} <= {dirty_q, 1'b0, word_t'(0)};
    end else if (go_i && step_i.kind inside {Load, Drain} && step_i.inner == Scratch) begin
      {dirty_q, write_word_q} <= {1'b1, step_i.word};
    end else if (wiping_o || loaded || kept) begin
      write_word_q <= write_word_q + 1'b1;
      if (write_word_q == word_t'(ScratchWords - 1)) wiping_o <= 1'b0;
    end
  end

  // ---------------------------------------------------------------------------------------------
  // Random stalls: a maximal-length shift register, which the generator seeds for each job

  logic [31:0] noise_q;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) noise_q <= 32'd1;
    else if (drained && to_seed_q) noise_q <= {public_i[31:1], 1'b1};
    else if (stalls_i) noise_q <= (noise_q >> 1) ^ (noise_q[0] ? 32'h80200003 : '0);
  end
  assign pause_o = stalls_i && noise_q[0];

  logic unused_step;
  assign unused_step = ^{step_i.when, step_i.what, step_i.size};

endmodule
