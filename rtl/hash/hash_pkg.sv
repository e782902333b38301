// The hash unit's commands, and the sizes of each algorithm in bytes.
package hash_pkg;

  typedef enum logic [3:0] {
    AlgSha224    = 4'd0,
    AlgSha256    = 4'd1,
    AlgSha384    = 4'd2,
    AlgSha512    = 4'd3,
    AlgSha3224   = 4'd4,
    AlgSha3256   = 4'd5,
    AlgSha3384   = 4'd6,
    AlgSha3512   = 4'd7,
    AlgKeccak256 = 4'd8
  } alg_e;

  typedef struct packed {
    logic save;     // give the state, not the digest; the message must be whole blocks
    logic restore;  // a saved state comes before the message
    logic hmac;     // a key comes before all else
    alg_e alg;
  } cmd_t;

  typedef enum logic [1:0] {
    HashOk        = 2'd0,
    HashBadAlg    = 2'd1,
    HashBadLength = 2'd2
  } status_e;

  function automatic logic [7:0] digest_bytes(alg_e alg);
    unique case (alg)
      AlgSha224, AlgSha3224: return 8'd28;
      AlgSha384, AlgSha3384: return 8'd48;
      AlgSha512, AlgSha3512: return 8'd64;
      default:               return 8'd32;
    endcase
  endfunction

  function automatic logic [7:0] block_bytes(alg_e alg);
    unique case (alg)
      AlgSha224, AlgSha256: return 8'd64;
      AlgSha384, AlgSha512: return 8'd128;
      AlgSha3224:           return 8'd144;
      AlgSha3384:           return 8'd104;
      AlgSha3512:           return 8'd72;
      default:              return 8'd136;
    endcase
  endfunction

  function automatic logic [7:0] state_bytes(alg_e alg);
    unique case (alg)
      AlgSha224, AlgSha256: return 8'd48;
      AlgSha384, AlgSha512: return 8'd80;
      default:              return 8'd200;
    endcase
  endfunction

endpackage
