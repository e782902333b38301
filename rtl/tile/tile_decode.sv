// What the names in an instruction mean for the job at hand.
module tile_decode
  import tile_codes_pkg::*;
  import tile_pkg::*;
  import tile_program_pkg::*;
(
    input  logic         clk_i,
    input  logic         learn_i,       // The descriptor is new
    input  descriptor_t  job_i,
    input  seal_t        seal_i,
    input  logic [31:6]  ring_i,
    input  logic         pio_i,
    input  logic         privileged_i,
    input  logic         stalls_i,
    input  logic         has_rng_i,
    input  logic         retry_i,
    input  instruction_t instruction_i,
    output logic         applies_o,
    output place_e       outer_o,       // Nowhere, unless memory takes part
    output place_e       inner_o,
    output transfer_t    transfer_o,
    output routine_e     routine_o,
    // The command of the last Start
    input  do_e          do_i,
    input  length_t      do_size_i,
    output unit_e        unit_o,
    output command_t     command_o,
    output logic         may_leave_o    // Its answer is no secret
);

  flags_t flags;
  logic [31:0] facts_q, facts;
  logic [7:0] state_size_q, hash_size_q, secret_size_q;
  routine_e operation_q;
  hash_pkg::alg_e algorithm;
  logic key_job, tagged_mode, from_slot;

  assign flags = job_i.flags;
  assign algorithm = hash_pkg::alg_e'(job_i.algorithm[3:0] - 4'd1);
  assign key_job = job_i.op inside {OpKeyWrap, OpKeyUnwrap};
  assign tagged_mode = job_i.algorithm inside {ModeCmac, ModeCcm, ModeGcm};

  always_ff @(posedge clk_i) begin
    if (learn_i) begin
      facts_q <= '0;
      facts_q[IfOwnKey] <= !flags.slot && job_i.op != OpKeyWrap;
      facts_q[IfHmac] <= job_i.op == OpHmac;
      facts_q[IfRestore] <= flags.restore;
      facts_q[IfSave] <= flags.save;
      facts_q[IfFinal] <= !flags.save;
      facts_q[IfKeyedState] <= flags.slot && (flags.save || flags.restore);
      facts_q[IfIv] <= job_i.op == OpAes ? !(job_i.algorithm inside {ModeEcb, ModeCmac}) :
          job_i.iv_size != 0;
      facts_q[IfAad] <= job_i.algorithm inside {ModeCcm, ModeGcm};
      facts_q[IfData] <= job_i.algorithm != ModeCmac;
      facts_q[IfTagIn] <= tagged_mode && flags.decrypt;
      facts_q[IfTagOut] <= tagged_mode && !flags.decrypt;
      facts_q[IfDigest] <= job_i.hash == 0;
      facts_q[IfMessage] <= job_i.hash != 0;
      facts_q[IfVerify] <= job_i.op == OpVerify;
      facts_q[IfNonce] <= flags.nonce;
      facts_q[IfCustom] <= job_i.algorithm == CurveCustom;
      facts_q[IfNamed] <= job_i.algorithm != CurveCustom;
      facts_q[IfSecretKey] <= job_i.purpose inside {OpHmac, OpAes};
      facts_q[IfKeyJob] <= key_job;
      facts_q[IfStateJob] <= !key_job;
      facts_q[IfWrap] <= job_i.op == OpKeyWrap;

      state_size_q <= 8'(hash_pkg::state_bytes(algorithm));
      hash_size_q <= flags.save ? state_size_q : 8'(hash_pkg::digest_bytes(algorithm));
      secret_size_q <= key_job ? 8'd64 : state_size_q;

      case (job_i.op)
        OpHash, OpHmac: operation_q <= Hash;
        OpAes: operation_q <= Aes;
        OpRandom: operation_q <= Random;
        OpSign, OpVerify: operation_q <= Signature;
        OpPublicKey: operation_q <= PublicKey;
        OpMultiply: operation_q <= Multiply;
        OpKeyLoad: operation_q <= LoadKey;
        OpKeyGenerate: operation_q <= GenerateKey;
        OpKeyErase: operation_q <= EraseKey;
        default: operation_q <= WrapOrUnwrap;
      endcase
    end
  end

  always_comb begin
    facts = facts_q;
    facts[Always] = 1'b1;
    facts[IfStalls] = stalls_i;
    facts[IfMasked] = has_rng_i && facts_q[IfNamed];
    facts[IfDma] = !pio_i;
    facts[IfRetry] = retry_i;
    facts[IfNoRetry] = !retry_i;
  end
  assign applies_o = facts[instruction_i.when];
  assign routine_o = instruction_i.what == Operation ? operation_q : routine_e'(instruction_i.what);

  assign from_slot = instruction_i.what == AtKey && flags.slot;
  assign outer_o =
      instruction_i.what >= AtRing && !from_slot ? place_e'(instruction_i.what) : Nowhere;
  assign inner_o = from_slot ? Scratch : instruction_i.inner;

  always_comb begin
    transfer_o = '0;
    transfer_o.resume = instruction_i.what == AtNext;
    case (instruction_i.what)
      AtRing: transfer_o.address = {ring_i, 6'd0};
      AtStatus: transfer_o.address = {ring_i, 6'd48};
      AtKey: transfer_o.address = job_i.key;
      AtIv: transfer_o.address = job_i.iv;
      AtSource: {transfer_o.address, transfer_o.listed} = {job_i.source, flags.source_list};
      AtAad: {transfer_o.address, transfer_o.listed} = {job_i.aad, flags.aad_list};
      AtDestination:
      {transfer_o.address, transfer_o.listed} = {job_i.destination, flags.destination_list};
      default: transfer_o.address = job_i.result;
    endcase
    case (instruction_i.size)
      KeySize: transfer_o.size = length_t'(seal_i.key_size);
      IvSize: transfer_o.size = length_t'(job_i.iv_size);
      DataSize: transfer_o.size = job_i.size[23:0];
      AadSize: transfer_o.size = job_i.aad_size[23:0];
      TagSize: transfer_o.size = length_t'(job_i.tag_size);
      StateSize: transfer_o.size = length_t'(state_size_q);
      HashSize: transfer_o.size = length_t'(hash_size_q);
      SecretSize: transfer_o.size = length_t'(secret_size_q);
      default: transfer_o.size = length_t'(instruction_i.size[6:0]);
    endcase
  end

  always_comb begin
    command_o = '0;
    command_o.variant = algorithm;
    command_o.size = do_size_i;
    command_o.aad_size = job_i.aad_size[23:0];
    command_o.slot = job_i.slot[2:0];
    command_o.seal = seal_i;
    command_o.privileged = privileged_i;
    unit_o = UnitVault;
    case (do_i)
      DoHash: begin
        unit_o = UnitHash;
        {command_o.hmac, command_o.save, command_o.restore} = {
          facts_q[IfHmac], flags.save, flags.restore
        };
      end
      DoDigest: {unit_o, command_o.variant} = {UnitHash, job_i.hash[3:0] - 4'd1};
      DoSha256: {unit_o, command_o.variant} = {UnitHash, hash_pkg::AlgSha256};
      DoHmacSha256:
      {unit_o, command_o.variant, command_o.hmac} = {UnitHash, hash_pkg::AlgSha256, 1'b1};
      DoAes: begin
        unit_o = UnitAes;
        {command_o.decrypt, command_o.save} = {flags.decrypt, flags.save};
        command_o.key256 = job_i.algorithm == ModeXts ? seal_i.key_size[6] : seal_i.key_size[5];
        command_o.tag_size = job_i.tag_size[4:0];
      end
      DoSeal, DoOpen: begin
        {unit_o, command_o.variant} = {UnitAes, 4'(aes_pkg::ModeGcm)};
        {command_o.decrypt, command_o.key256, command_o.tag_size} = {do_i == DoOpen, 1'b1, 5'd16};
      end
      DoRandom: unit_o = UnitRng;
      DoReduce: unit_o = UnitReducer;
      DoSign: {unit_o, command_o.action} = {UnitEcc, EccSign};
      DoVerify: {unit_o, command_o.action} = {UnitEcc, EccVerify};
      DoPublicKey: {unit_o, command_o.action} = {UnitEcc, EccPublicKey};
      DoMultiply: {unit_o, command_o.action} = {UnitEcc, EccMultiply};
      DoReadKey:
      command_o.action = facts_q[IfWrap] ? VaultExport :
          job_i.op == OpPublicKey ? VaultDerive : VaultUse;
      DoReadRoot: command_o.action = VaultRoot;
      DoStoreKey: command_o.action = VaultStore;
      default: command_o.action = VaultErase;
    endcase
  end

  // The program never sends a secret to memory. This makes sure, and keeps the proof of it short.
  always_comb begin
    case (do_i)
      DoHash:
      may_leave_o = job_i.op != OpSign && (!flags.slot || (facts_q[IfHmac] && !flags.save));
      DoAes: may_leave_o = job_i.op == OpAes;
      DoRandom: may_leave_o = job_i.op != OpKeyGenerate;
      DoSeal, DoSign, DoPublicKey, DoMultiply: may_leave_o = 1'b1;
      default: may_leave_o = 1'b0;
    endcase
  end

  logic unused_fields;
  assign unused_fields = ^{job_i, flags, instruction_i};

endmodule
