// Judges a descriptor before any of it is acted on. The verdict follows two cycles later. Lengths
// that only a unit knows, such as a mode's tags, are left to that unit.
module tile_check
  import tile_codes_pkg::*;
  import tile_pkg::*;
#(
    parameter int unsigned Slots = 8,
    parameter logic [3:0] Present = '1  // By unit_e
) (
    input  logic        clk_i,
    input  logic        enable_i,
    input  descriptor_t job_i,
    input  logic        pio_i,
    output code_e       code_o
);

  flags_t flags, allowed;
  logic [3:0] needs;
  logic [7:0] use_of_key;
  logic new_key, key_fits, fits, sealed;
  logic known_hash, known_mode, named_curve, short_hash, aead, chained;
  logic malformed_q, misfit_q, key_misfit_q, absent_q, forbidden_q;

  assign flags = job_i.flags;
  assign new_key = job_i.op inside {OpKeyLoad, OpKeyGenerate};
  assign use_of_key = new_key ? job_i.purpose : job_i.op;
  assign known_hash = job_i.algorithm inside {[HashSha224 : HashKeccak256]};
  assign known_mode = job_i.algorithm inside {[ModeEcb : ModeXts]};
  assign named_curve = job_i.algorithm inside {CurveSecp256k1, CurveP256};
  assign short_hash = job_i.hash inside {HashSha256, HashSha3256, HashKeccak256};
  assign aead = job_i.algorithm inside {ModeCcm, ModeGcm};
  assign chained = job_i.algorithm inside {ModeCbc, ModeCtr};

  // A slot's key had its size checked when it was sealed.
  always_comb begin
    case (use_of_key)
      OpAes:
      key_fits = job_i.key_size == 32 || job_i.key_size == (job_i.algorithm == ModeXts ? 64 : 16);
      OpSign, OpPublicKey, OpMultiply: key_fits = job_i.key_size == 32;
      OpVerify: key_fits = job_i.key_size == 64;
      OpHmac: key_fits = !new_key || job_i.key_size inside {[1 : 64]};
      default: key_fits = 1'b1;
    endcase
  end

  always_comb begin
    allowed = '{interrupt: 1'b1, default: 1'b0};
    needs = '0;
    fits = 1'b1;
    sealed = 1'b0;
    case (job_i.op)
      OpHash, OpHmac: begin
        {allowed.restore, allowed.save, allowed.source_list} = '1;
        allowed.slot = job_i.op == OpHmac;
        needs[2'(UnitHash)] = 1'b1;
        needs[2'(UnitAes)] = flags.slot && (flags.save || flags.restore);
        needs[2'(UnitRng)] = flags.slot && flags.save;
        fits = known_hash;
      end
      OpAes: begin
        {allowed.slot, allowed.decrypt, allowed.source_list, allowed.destination_list} = '1;
        allowed.aad_list = aead;
        allowed.save = chained;
        needs[2'(UnitAes)] = 1'b1;
        fits = known_mode && job_i.tag_size <= 16 &&
            (job_i.iv_size == 16 || !(chained || job_i.algorithm == ModeXts));
      end
      OpRandom: begin
        allowed.destination_list = 1'b1;
        needs[2'(UnitRng)] = 1'b1;
        fits = job_i.size[23:17] == 0 && (job_i.size[16] == (job_i.size[15:0] == 0));
      end
      OpSign, OpVerify: begin
        allowed.source_list = 1'b1;
        {allowed.slot, allowed.nonce} = {2{job_i.op == OpSign}};
        needs[2'(UnitEcc)] = 1'b1;
        needs[2'(UnitHash)] = job_i.hash != 0 || (job_i.op == OpSign && !flags.nonce);
        fits = named_curve && (job_i.hash == 0 ? job_i.size[23:0] == 32 : short_hash) &&
            job_i.iv_size == (job_i.op == OpVerify ? 64 : flags.nonce ? 32 : 0);
        sealed = flags.slot && flags.nonce;
      end
      OpPublicKey: begin
        allowed.slot = 1'b1;
        needs[2'(UnitEcc)] = 1'b1;
        fits = named_curve;
      end
      OpMultiply: begin
        allowed.slot = 1'b1;
        needs[2'(UnitEcc)] = 1'b1;
        fits = named_curve ? job_i.size[23:0] == 64 :
            job_i.algorithm == CurveCustom && job_i.size[23:0] == 160;
        sealed = flags.slot && !named_curve;
      end
      OpKeyLoad, OpKeyGenerate: begin
        allowed.privileged = 1'b1;
        needs[2'(UnitRng)] = job_i.op == OpKeyGenerate;
        needs[2'(UnitEcc)] = job_i.purpose inside {OpSign, OpMultiply};
        case (job_i.purpose)
          OpHmac: fits = known_hash && (job_i.op == OpKeyLoad || job_i.key_size[3:0] == 0);
          OpAes: fits = known_mode;
          OpSign, OpMultiply: fits = named_curve;
          default: fits = 1'b0;
        endcase
      end
      OpKeyErase: ;
      OpKeyWrap: {needs[2'(UnitAes)], needs[2'(UnitRng)]} = '1;
      OpKeyUnwrap: begin
        needs[2'(UnitAes)] = 1'b1;
        fits = job_i.size[23:0] == 112;
      end
      default: fits = 1'b0;
    endcase
    if (pio_i) {allowed.source_list, allowed.destination_list, allowed.aad_list} = '0;
  end

  always_ff @(posedge clk_i) begin
    if (enable_i) begin
      malformed_q <= (flags & ~allowed) != 0 || job_i.reserved != 0 || job_i.size[31:24] != 0 ||
          job_i.aad_size[31:24] != 0 || job_i.slot >= 8'(Slots) ||
          (job_i.aad_size != 0 && !(job_i.op == OpAes && aead));
      misfit_q <= !fits;
      key_misfit_q <= !flags.slot && !key_fits;
      absent_q <= (needs & ~Present) != 0;
      forbidden_q <= sealed;

      if (malformed_q || misfit_q || key_misfit_q) code_o <= CodeBadDescriptor;
      else if (forbidden_q) code_o <= CodePurpose;
      else if (absent_q) code_o <= CodeUnsupported;
      else code_o <= CodeOk;
    end
  end

  logic unused_addresses;
  assign unused_addresses = ^{
    job_i.key, job_i.iv, job_i.source, job_i.aad, job_i.destination, job_i.result
  };

endmodule
