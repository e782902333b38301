// The AES unit: ECB, CBC, CTR, CMAC, CCM, GCM and XTS, one job at a time.
// docs/hardware/cores.md describes the packets of a job.
//
// The sequencer starts blocks in the cipher, and hands blocks to be authenticated to `auth_q`.
// GHASH takes those beside the cipher; CBC-MAC takes them in it, ahead of the next block of data.
module aes
  import aes_pkg::*;
  import aes_math_pkg::*;
  import stream_pkg::*;
(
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

  typedef enum logic [4:0] {
    StWipe,
    StWiping,
    StIdle,
    StCheck,
    StKey,
    StZero,      // CMAC's subkey, or GCM's hash key
    StIv,
    StIvLength,  // GCM hashes an IV that is not 12 bytes
    StIvHash,
    StFirst,     // the mask of the tag, or XTS's first tweak
    StRekey,     // XTS goes from the tweak's key to the data's
    StHeader,    // CCM's block B0
    StAad,       // also CMAC's message
    StAadRest,   // what CCM's length prefix has pushed into one more block
    StAadEnd,
    StData,
    StDataEnd,
    StStolen,    // XTS's short last block
    StTag,
    StTagOut,
    StTagIn,
    StFinish
  } state_e;

  // What the block in the cipher is for.
  typedef enum logic [2:0] {
    OpNone,
    OpZero,
    OpFirst,
    OpMac,
    OpData,
    OpSteal
  } op_e;

  state_e state_q, state_d;
  op_e op_q, op;
  cmd_t cmd_q;
  status_e fault;
  logic ecb, cbc, cmac, ccm, gcm, xts, counts, has_tag, wipe, idle;

  assign ecb = cmd_q.mode == ModeEcb;
  assign cbc = cmd_q.mode == ModeCbc;
  assign cmac = cmd_q.mode == ModeCmac;
  assign ccm = cmd_q.mode == ModeCcm;
  assign gcm = cmd_q.mode == ModeGcm;
  assign xts = cmd_q.mode == ModeXts;
  assign counts = cmd_q.mode inside {ModeCtr, ModeCcm, ModeGcm};
  assign has_tag = cmac || ccm || gcm;
  assign wipe = state_q == StWipe;
  assign idle = state_q == StIdle;
  assign idle_o = idle;
  assign cmd_ready_o = idle && !clear_i;

  // The input register. Its `bytes` is always true, and its unused bytes are zero.

  beat_t in_q;
  logic [31:0] length_q;  // of the packet, so far
  logic [4:0] in_bytes;
  logic in_valid_q, first_q, peeked_q, steal_q, take, full;

  assign in_ready_o = !in_valid_q && !(state_q inside {StWipe, StWiping, StIdle});
  assign in_bytes = in_i.last && !in_i.bytes[4] ? in_i.bytes : 5'd16;
  assign full = in_q.bytes[4];

  always_ff @(posedge clk_i) begin
    if (wipe) begin
      {in_q, in_valid_q} <= '0;
      first_q <= 1'b1;
    end else if (in_valid_i && in_ready_o) begin
      in_q <= '{last: in_i.last, bytes: in_bytes, data: in_i.data & byte_mask(in_bytes)};
      in_valid_q <= 1'b1;
    end else if (take) begin
      in_valid_q <= 1'b0;
      first_q <= in_q.last;
    end
    if (take) length_q <= (first_q ? '0 : length_q) + 32'(in_q.bytes);
    // XTS must know whether a short block follows the one in the register.
    if (!peeked_q) steal_q <= xts && !in_q.last && !in_bytes[4];
    peeked_q <= in_valid_q && !take && (peeked_q || !xts || in_q.last || in_valid_i);
  end

  // The cipher and GHASH.

  logic [127:0] iv_q;  // the chaining value, the counter or the tweak
  logic [127:0] mac_q, mask_q;  // these two also hold XTS's key, and `mask_q` its stolen block
  logic [127:0] after_q;  // what to add to the cipher's result
  logic [127:0] auth_q, block, result, tweak, hash, text;
  logic [47:0] spill_q;  // CCM: the bytes ahead of the next beat of associated data
  logic [4:0] bytes_q;  // of the block in the cipher
  logic [1:0] key_index_q;
  logic last_q, stealing_q, auth_valid_q, long_aad_q;
  logic cipher_ready, hash_ready, key_valid, key_last, finishing, free, quiet, out_free, mac_waits;

  assign out_free = !out_valid_o || out_ready_i;
  assign mac_waits = auth_valid_q && !gcm;
  assign finishing = cipher_ready && (op_q != OpData || (!out_valid_o && !auth_valid_q));
  assign free = finishing && !mac_waits && !(ccm && op_q == OpData);
  assign quiet = cipher_ready && hash_ready && op_q == OpNone && !auth_valid_q;
  assign key_valid = (state_q == StKey && in_valid_q) || (state_q == StRekey && quiet);
  assign key_last = key_index_q == (state_q == StKey && xts ? {cmd_q.key256, 1'b1} :
                                                              {1'b0, cmd_q.key256});
  // To decrypt, the last full block takes the short block's tweak, and the other way round.
  assign tweak = steal_q && cmd_q.decrypt ? double_little(iv_q) : iv_q;
  assign text = (result ^ after_q) & byte_mask(stealing_q ? 5'd16 : bytes_q);

  always_comb begin
    if (mac_waits) block = auth_q ^ (op_q == OpMac ? result : mac_q);
    else if (state_q == StZero) block = '0;
    else if (state_q != StData || counts) block = iv_q;
    else if (xts) block = tweak ^ (in_q.data | (stealing_q ? mask_q & ~byte_mask(in_q.bytes) : '0));
    else if (cbc && !cmd_q.decrypt) block = in_q.data ^ (first_q ? iv_q : result);
    else block = in_q.data;
  end

  aes_cipher u_cipher (
      .clk_i,
      .wipe_i     (wipe),
      .ready_o    (cipher_ready),
      .key_valid_i(key_valid),
      .key_last_i (key_last),
      .key256_i   (cmd_q.key256),
      .key_i      (state_q == StKey ? in_q.data : key_index_q[0] ? mask_q : mac_q),
      .start_i    (op != OpNone),
      .decrypt_i  (state_q == StData && cmd_q.decrypt && !counts),
      .block_i    (block),
      .result_o   (result)
  );

  aes_ghash u_ghash (
      .clk_i,
      .wipe_i     (wipe),
      .key_valid_i(op_q == OpZero),
      .key_i      (result),
      .restart_i  (state_q == StFirst),
      .valid_i    (auth_valid_q && gcm && op_q != OpZero),
      .ready_o    (hash_ready),
      .block_i    (auth_q),
      .hash_o     (hash)
  );

  // The sequence of a job.

  logic good_tag_size, plain_iv, hashed_iv, good_iv, spills, overflows, push, emit;

  always_comb begin
    good_tag_size = cmd_q.tag_bytes inside {[4 : 16]};
    if (ccm && cmd_q.tag_bytes[0]) good_tag_size = 1'b0;
    if (gcm && cmd_q.tag_bytes < 5'd12 && cmd_q.tag_bytes[1:0] != '0) good_tag_size = 1'b0;
  end

  assign plain_iv = first_q && in_q.bytes == 5'd12;
  assign hashed_iv = gcm && !plain_iv;
  assign good_iv = gcm ? in_q.bytes != '0 :
                   ccm ? in_q.bytes inside {[7 : 13]} : in_q.last && full;
  assign overflows = (ccm || gcm) && &length_q[31:4] && full;
  assign spills = ccm && in_q.bytes > (long_aad_q ? 5'd10 : 5'd14);

  always_comb begin
    state_d = state_q;
    op = mac_waits && cipher_ready && op_q inside {OpNone, OpMac} ? OpMac : OpNone;
    fault = AesOk;
    {take, push, emit} = '0;
    unique case (state_q)
      StWipe: state_d = StWiping;
      StWiping: if (cipher_ready) state_d = StIdle;
      StIdle: if (cmd_valid_i) state_d = StCheck;
      StCheck: begin
        if (cmd_q.mode > ModeXts) fault = AesBadMode;
        else if (has_tag && !good_tag_size) fault = AesBadLength;
        state_d = StKey;
      end
      StKey: begin
        take = in_valid_q;
        if (take && (!full || in_q.last != key_last)) fault = AesBadLength;
        if (take && key_last) state_d = cmac || gcm ? StZero : ecb ? StData : StIv;
      end
      StZero: begin
        if (quiet) op = OpZero;
        if (quiet) state_d = gcm ? StIv : StAad;
      end
      StIv: begin
        take = in_valid_q && !auth_valid_q;
        push = take && hashed_iv;
        if (take && !good_iv) fault = AesBadLength;
        if (take && in_q.last) state_d = hashed_iv ? StIvLength : has_tag || xts ? StFirst : StData;
      end
      StIvLength: begin
        push = !auth_valid_q;
        if (push) state_d = StIvHash;
      end
      StIvHash: if (quiet) state_d = StFirst;
      StFirst: begin
        if (quiet) op = OpFirst;
        if (quiet) state_d = xts ? StRekey : ccm ? StHeader : StAad;
      end
      StRekey: if (key_valid && key_last) state_d = StData;
      StHeader: begin
        // The length must fit in what the nonce leaves of the block.
        if (iv_q[2:0] < 3'd3 && cmd_q.data_bytes[31:24] != '0) fault = AesBadLength;
        if (iv_q[2:0] < 3'd2 && cmd_q.data_bytes[23:16] != '0) fault = AesBadLength;
        push = 1'b1;
        state_d = StAad;
      end
      StAad: begin
        take = in_valid_q && !auth_valid_q && !(cmac && op_q == OpZero);
        push = take && (cmac || in_q.bytes != '0);
        if (take && in_q.last) state_d = cmac ? StTag : spills ? StAadRest : StAadEnd;
      end
      StAadRest: begin
        push = !auth_valid_q;
        if (push) state_d = StAadEnd;
      end
      StAadEnd: begin
        if (ccm && length_q != cmd_q.aad_bytes) fault = AesBadLength;
        state_d = StData;
      end
      StData: begin
        take = peeked_q && free && op_q != OpSteal;
        if (take) op = steal_q ? OpSteal : OpData;
        if (take && !full && !counts && !stealing_q) fault = AesBadLength;
        if (take && in_q.last) state_d = StDataEnd;
      end
      StDataEnd: begin
        if (ccm && length_q != cmd_q.data_bytes) fault = AesBadLength;
        if (op_q != OpData && !auth_valid_q) begin
          push = gcm;
          state_d = has_tag ? StTag : stealing_q ? StStolen : StFinish;
        end
      end
      StStolen: begin
        emit = !out_valid_o;
        if (emit) state_d = StFinish;
      end
      StTag: if (quiet) state_d = cmd_q.decrypt ? StTagIn : StTagOut;
      StTagOut: begin
        emit = !out_valid_o;
        if (emit) state_d = StFinish;
      end
      StTagIn: begin
        take = in_valid_q && !out_valid_o;
        if (take && (!in_q.last || in_q.bytes != cmd_q.tag_bytes)) fault = AesBadLength;
        if (take) state_d = StFinish;
      end
      StFinish: if (out_free) state_d = StWipe;
      default: state_d = StWipe;
    endcase
    if (take && !first_q && (in_q.bytes == '0 || overflows)) fault = AesBadLength;
  end

  // A fault takes effect a cycle later, which keeps the checks off the longest path.
  status_e fault_q;
  logic forged_q, collect, ending;

  assign collect = op_q == OpData && finishing;
  assign ending = !wipe && (fault_q != AesOk || (state_q == StFinish && out_free));

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      state_q <= StWipe;
      status_o <= AesOk;
      {out_valid_o, done_o} <= '0;
    end else begin
      state_q <= ending || clear_i ? StWipe : state_d;
      out_valid_o <= (collect || emit || !out_free) && !ending && !clear_i && !wipe;
      done_o <= ending && !clear_i;
      status_o <= !ending ? AesOk : fault_q != AesOk ? fault_q : forged_q ? AesBadTag : AesOk;
    end
  end

  always_ff @(posedge clk_i) begin
    fault_q <= wipe ? AesOk : fault;
    if (idle && cmd_valid_i) cmd_q <= cmd_i;
    if (state_q == StAadEnd) cmd_q.aad_bytes <= length_q;
    long_aad_q <= cmd_q.aad_bytes >= 32'hff00;

    if (op != OpNone || finishing) op_q <= op;
    if (key_valid) key_index_q <= key_last ? '0 : key_index_q + 1'b1;
    if (op_q == OpSteal && finishing) stealing_q <= 1'b1;
    if (state_q == StTagIn) forged_q <= in_q.data != after_q;

    if (push || (collect && has_tag && bytes_q != '0)) auth_valid_q <= 1'b1;
    else if (gcm ? hash_ready && op_q != OpZero : op == OpMac) auth_valid_q <= 1'b0;

    if (wipe) begin
      op_q <= OpNone;
      {key_index_q, stealing_q, forged_q, auth_valid_q} <= '0;
    end
  end

  // The registers of the data path.

  logic [127:0] closing, header, lengths, shifted_aad;
  logic [2:0] tag_code;

  // CMAC's padding and subkey; CCM's B0; GCM's block of lengths.
  assign closing = full ? mask_q : (128'h80 << {in_q.bytes[3:0], 3'b0}) ^ double_big(mask_q);
  assign header = iv_q | swap_bytes(128'(cmd_q.data_bytes)) |
      128'({cmd_q.aad_bytes != '0, tag_code, 3'b0});
  assign lengths = {29'b0, state_q == StDataEnd ? cmd_q.aad_bytes : '0, 32'b0, length_q, 3'b0};
  assign shifted_aad = long_aad_q ? {in_q.data[79:0], spill_q} : {in_q.data[111:0], spill_q[15:0]};
  assign tag_code = cmd_q.tag_bytes[3:1] - 1'b1;

  always_ff @(posedge clk_i) begin
    if (state_q == StIv && take) begin
      if (ccm) iv_q <= {in_q.data[119:0], 5'b0, 3'(5'd14 - in_q.bytes)};
      else iv_q <= in_q.data | {7'b0, gcm, 120'b0};
    end else if (state_q == StIvHash) begin
      iv_q <= hash;
    end else if (state_q == StRekey) begin
      iv_q <= result;
    end else if (state_q == StAadEnd || (state_q == StData && take && counts)) begin
      iv_q <= increment(iv_q, gcm);
    end else if (state_q == StData && take) begin
      if (!xts) iv_q <= in_q.data;
      else if (!(steal_q && cmd_q.decrypt)) iv_q <= double_little(iv_q);
    end

    if (state_q == StData && take) begin
      after_q <= counts ? in_q.data : xts ? tweak : cbc && cmd_q.decrypt ? iv_q : '0;
      {last_q, bytes_q} <= {in_q.last, in_q.bytes};
    end else if (state_q == StTag) begin
      after_q <= ((gcm ? hash : mac_q) ^ (cmac ? '0 : mask_q)) & byte_mask(cmd_q.tag_bytes);
    end

    if (state_q == StKey && xts && key_index_q == 2'd0) mac_q <= in_q.data;
    else if (op_q == OpMac && cipher_ready) mac_q <= result;

    if (state_q == StKey && key_index_q == 2'd1) mask_q <= in_q.data;
    else if (op_q == OpZero) mask_q <= double_big(result);
    else if (op_q == OpSteal || (op_q == OpFirst && !xts)) mask_q <= result ^ after_q;

    if (state_q == StHeader) begin
      spill_q <= long_aad_q ? {32'(swap_bytes({cmd_q.aad_bytes, 96'b0})), 16'hfeff} :
                              48'({cmd_q.aad_bytes[7:0], cmd_q.aad_bytes[15:8]});
    end else if (state_q == StAad && take) begin
      spill_q <= long_aad_q ? in_q.data[127:80] : 48'(in_q.data[127:112]);
    end

    if (!auth_valid_q) begin
      if (op_q == OpData) auth_q <= cmd_q.decrypt == gcm ? after_q : text;
      else if (state_q == StHeader) auth_q <= header;
      else if (state_q inside {StIvLength, StDataEnd}) auth_q <= swap_bytes(lengths);
      else if (state_q == StAadRest) auth_q <= 128'(spill_q);
      else if (ccm) auth_q <= shifted_aad;
      else auth_q <= in_q.data ^ (cmac && in_q.last ? closing : '0);
    end

    if (collect) begin
      out_o <= '{last: last_q && !stealing_q, bytes: stealing_q ? 5'd16 : bytes_q, data: text};
    end else if (emit && xts) begin
      out_o <= '{last: 1'b1, bytes: bytes_q, data: mask_q & byte_mask(bytes_q)};
    end else if (emit) begin
      out_o <= '{last: 1'b1, bytes: cmd_q.tag_bytes, data: after_q};
    end

    if (wipe) {iv_q, after_q, mac_q, mask_q, spill_q, auth_q, out_o} <= '0;
  end

endmodule
