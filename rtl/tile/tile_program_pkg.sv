// What a queue does for each operation. It holds one unit at a time, so queues cannot deadlock.
package tile_program_pkg;

  typedef enum logic [3:0] {
    Nothing,
    Start,   // Claim a unit and give it a command
    Feed,    // Send a packet to the unit, and go on once it has left
    Load,    // Read memory into the scratch memory or a register
    Drain,   // Say where the unit's next packet goes, and go on at once
    Emit,    // Write a public word to memory
    Await,   // Until the unit and all writes have finished
    Check,
    Jump,
    Retire
  } kind_e;

  typedef enum logic [4:0] {
    Always,
    IfStalls,
    IfDma,
    IfOwnKey,      // The job does not need a slot's key
    IfHmac,
    IfRestore,
    IfSave,
    IfFinal,
    IfKeyedState,  // The job saves or restores a state of a sealed key
    IfIv,
    IfAad,
    IfData,
    IfTagIn,
    IfTagOut,
    IfDigest,
    IfMessage,
    IfVerify,
    IfNonce,
    IfRetry,
    IfNoRetry,
    IfCustom,
    IfNamed,
    IfSecretKey,   // The new key is not one of a curve
    IfKeyJob,
    IfStateJob,
    IfWrap,
    IfMasked       // The curve is a named one, and the tile has a generator
  } when_e;

  typedef enum logic [4:0] {
    DoHash,       // As the descriptor says
    DoDigest,     // With the descriptor's `hash`
    DoSha256,
    DoHmacSha256,
    DoAes,        // As the descriptor says
    DoSeal,       // AES-256-GCM
    DoOpen,
    DoRandom,
    DoReduce,
    DoSign,
    DoVerify,
    DoPublicKey,
    DoMultiply,
    DoReadKey,
    DoReadRoot,
    DoStoreKey,
    DoEraseKey
  } do_e;

  typedef enum logic [4:0] {
    Nowhere,
    Scratch,
    Zeros,
    Ones,         // Bytes of 1
    ByteZero,
    ByteOne,
    Header,       // That of the key's seal
    Status,
    Seed,         // Of the random stalls
    Descriptor,
    // Memory
    AtRing = 5'd16,
    AtStatus,
    AtKey,        // Or the scratch memory, if the key is a slot's
    AtIv,
    AtSource,
    AtAad,
    AtDestination,
    AtResult,
    AtNext        // Where the last read, or the last write, ended
  } place_e;

  // A number of bytes below 128, or one of these.
  typedef logic [7:0] size_t;
  localparam size_t KeySize = 8'h80;
  localparam size_t IvSize = 8'h81;
  localparam size_t DataSize = 8'h82;
  localparam size_t AadSize = 8'h83;
  localparam size_t TagSize = 8'h84;
  localparam size_t StateSize = 8'h85;
  localparam size_t HashSize = 8'h86;  // A digest, or a state with SAVE
  localparam size_t SecretSize = 8'h87;  // A whole slot, or a state

  // The scratch memory, in words of 16 bytes.
  typedef logic [4:0] word_t;
  localparam word_t Key = 5'd0;
  localparam word_t V = 5'd4;  // V and K of RFC 6979; or the caller's nonce; or r and s
  localparam word_t K = 5'd6;
  localparam word_t Digest = 5'd8;
  localparam word_t Mask = 5'd10;  // What the curve engine blinds with
  localparam word_t State = 5'd4;
  localparam word_t WrapIv = 5'd17;
  localparam word_t WrapKey = 5'd18;
  localparam int unsigned ScratchWords = 20;

  typedef enum logic [4:0] {
    Begin,
    End,
    Hash,
    KeyedState,
    KeyedHash,
    Seal,
    Open,
    Aes,
    Random,
    Signature,
    FirstNonce,
    NextNonce,
    StepNonce,
    Sign,
    Verify,
    PublicKey,
    Multiply,
    LoadKey,
    GenerateKey,
    CheckKey,
    StoreKey,
    EraseKey,
    WrapOrUnwrap,
    Operation  // Whichever of the above the descriptor asks for
  } routine_e;

  typedef struct packed {
    kind_e      kind;
    when_e      when;
    logic [4:0] what;   // A do_e for Start, a routine_e for Jump, else the place_e in memory
    place_e     inner;  // The end that lies in the tile
    word_t      word;
    size_t      size;
    logic       more;   // The packet goes on in the next Feed
  } instruction_t;

  function automatic instruction_t start(do_e what, size_t size = 0, when_e when = Always);
    return '{Start, when, what, Nowhere, '0, size, 1'b0};
  endfunction

  function automatic instruction_t feed(place_e from, size_t size, when_e when = Always);
    return '{Feed, when, from, from, Key, size, 1'b0};
  endfunction

  function automatic instruction_t recall(word_t word, size_t size, when_e when = Always);
    return '{Feed, when, Nowhere, Scratch, word, size, 1'b0};
  endfunction

  function automatic instruction_t more(instruction_t instruction);
    instruction.more = 1'b1;
    return instruction;
  endfunction

  function automatic instruction_t load(place_e from, size_t size, place_e to, word_t word = 0,
                                        when_e when = Always);
    return '{Load, when, from, to, word, size, 1'b0};
  endfunction

  function automatic instruction_t drain(place_e to, size_t size, when_e when = Always);
    return '{Drain, when, to, to, '0, size, 1'b0};
  endfunction

  function automatic instruction_t keep(word_t word, when_e when = Always);
    return '{Drain, when, Nowhere, Scratch, word, '0, 1'b0};
  endfunction

  function automatic instruction_t drain_and_keep(place_e to, word_t word, when_e when);
    return '{Drain, when, to, Scratch, word, 8'd16, 1'b0};
  endfunction

  function automatic instruction_t emit(place_e from, place_e to, size_t size, when_e when);
    return '{Emit, when, to, from, '0, size, 1'b0};
  endfunction

  function automatic instruction_t jump(routine_e to, when_e when = Always);
    return '{Jump, when, to, Nowhere, '0, '0, 1'b0};
  endfunction

  function automatic instruction_t plain(kind_e kind, when_e when = Always);
    return '{kind, when, Nowhere, Nowhere, '0, '0, 1'b0};
  endfunction

  // A routine that runs out of steps jumps to End. Start waits for the last unit to finish, and so
  // does End.
  function automatic instruction_t instruction_at(routine_e routine, logic [4:0] step);
    case (routine)
      Begin:
      case (step)
        0: return load(AtRing, 48, Descriptor);
        1: return plain(Check);
        2: return start(DoRandom, 16, IfStalls);
        3: return drain(Seed, 16, IfStalls);
        4: return jump(Operation, IfOwnKey);
        5: return start(DoReadKey);
        6: return keep(Key);
        7: return plain(Await);
        default: return jump(Operation);
      endcase

      End:
      case (step)
        0: return emit(Status, AtStatus, 8, IfDma);
        1: return plain(Await);
        default: return plain(Retire);
      endcase

      Hash:
      case (step)
        0: return jump(KeyedState, IfKeyedState);
        1: return start(DoHash);
        2: return feed(AtKey, KeySize, IfHmac);
        3: return feed(AtIv, StateSize, IfRestore);
        4: return feed(AtSource, DataSize);
        5: return drain(AtResult, HashSize);
        default: ;
      endcase

      // The state of a sealed key is wrapped under SHA-256(header || key), which no job can give.
      KeyedState:
      case (step)
        0: return start(DoSha256);
        1: return more(feed(Header, 16));
        2: return recall(Key, 64);
        3: return keep(WrapKey);
        4: return jump(Open, IfRestore);
        default: return jump(KeyedHash);
      endcase

      KeyedHash:
      case (step)
        0: return start(DoHash);
        1: return recall(Key, KeySize);
        2: return recall(State, StateSize, IfRestore);
        3: return feed(AtSource, DataSize);
        4: return drain(AtResult, HashSize, IfFinal);
        5: return keep(State, IfSave);
        6: return jump(Seal, IfSave);
        default: ;
      endcase

      Seal:
      case (step)
        0: return start(DoRandom, 16);
        1: return emit(Header, AtResult, 16, IfKeyJob);
        2: return drain_and_keep(AtNext, WrapIv, IfKeyJob);
        3: return drain_and_keep(AtResult, WrapIv, IfStateJob);
        4: return start(DoSeal);
        5: return recall(WrapKey, 32);
        6: return recall(WrapIv, 16);
        7: return feed(Header, 16);
        8: return drain(AtNext, SecretSize);
        9: return recall(Key, SecretSize, IfKeyJob);
        10: return recall(State, SecretSize, IfStateJob);
        11: return drain(AtNext, 16);
        default: ;
      endcase

      Open:
      case (step)
        0: return start(DoOpen);
        1: return recall(WrapKey, 32);
        2: return feed(AtNext, 16, IfKeyJob);
        3: return feed(AtIv, 16, IfStateJob);
        4: return feed(Header, 16);
        5: return keep(Key, IfKeyJob);
        6: return keep(State, IfStateJob);
        7: return feed(AtNext, SecretSize);
        8: return feed(AtNext, 16);
        9: return jump(StoreKey, IfKeyJob);
        default: return jump(KeyedHash);
      endcase

      Aes:
      case (step)
        0: return start(DoAes, DataSize);
        1: return feed(AtKey, KeySize);
        2: return feed(AtIv, IvSize, IfIv);
        3: return feed(AtAad, AadSize, IfAad);
        4: return drain(AtDestination, DataSize, IfData);
        5: return feed(AtSource, DataSize);
        6: return feed(AtResult, TagSize, IfTagIn);
        7: return drain(AtResult, TagSize, IfTagOut);
        8: return drain(AtResult, 16, IfSave);
        default: ;
      endcase

      Random:
      case (step)
        0: return start(DoRandom, DataSize);
        1: return drain(AtDestination, DataSize);
        default: ;
      endcase

      // Every input is copied in once, so the nonce and the signature are of the same digest.
      Signature:
      case (step)
        0: return load(AtKey, KeySize, Scratch, Key, IfOwnKey);
        1: return load(AtIv, IvSize, Scratch, V, IfIv);
        2: return load(AtSource, 32, Scratch, Digest, IfDigest);
        3: return start(DoDigest, 0, IfMessage);
        4: return feed(AtSource, DataSize, IfMessage);
        5: return keep(Digest, IfMessage);
        6: return jump(Verify, IfVerify);
        7: return jump(Sign, IfNonce);
        default: return jump(FirstNonce);
      endcase

      // RFC 6979, section 3.2, steps b to f
      FirstNonce:
      case (step)
        0: return start(DoReduce);
        1: return recall(Digest, 32);
        2: return keep(Digest);
        3: return start(DoHmacSha256);
        4: return feed(Zeros, 32);
        5: return more(feed(Ones, 32));
        6: return more(feed(ByteZero, 1));
        7: return more(recall(Key, 32));
        8: return recall(Digest, 32);
        9: return keep(K);
        10: return start(DoHmacSha256);
        11: return recall(K, 32);
        12: return feed(Ones, 32);
        13: return keep(V);
        14: return start(DoHmacSha256);
        15: return recall(K, 32);
        16: return more(recall(V, 32));
        17: return more(feed(ByteOne, 1));
        18: return more(recall(Key, 32));
        19: return recall(Digest, 32);
        20: return keep(K);
        default: return jump(StepNonce);
      endcase

      // Step h.3
      NextNonce:
      case (step)
        0: return start(DoHmacSha256);
        1: return recall(K, 32);
        2: return more(recall(V, 32));
        3: return feed(ByteZero, 1);
        4: return keep(K);
        default: return jump(StepNonce);
      endcase

      // Steps g and h.2
      StepNonce:
      case (step)
        0, 4: return start(DoHmacSha256);
        1, 5: return recall(K, 32);
        2, 6: return recall(V, 32);
        3, 7: return keep(V);
        default: return jump(Sign);
      endcase

      Sign:
      case (step)
        0: return start(DoRandom, 32, IfMasked);
        1: return keep(Mask, IfMasked);
        2: return start(DoSign);
        3: return drain(AtResult, 65);
        4: return recall(Key, 32);
        5: return recall(Digest, 32);
        6: return recall(V, 32);
        7: return recall(Mask, 32);
        8: return plain(Await);
        9: return jump(NextNonce, IfRetry);
        default: ;
      endcase

      Verify:
      case (step)
        0: return start(DoVerify);
        1: return recall(Key, 64);
        2: return recall(Digest, 32);
        3: return recall(V, 64);
        default: ;
      endcase

      PublicKey:
      case (step)
        0: return start(DoRandom, 32, IfMasked);
        1: return keep(Mask, IfMasked);
        2: return start(DoPublicKey);
        3: return feed(AtKey, 32);
        4: return recall(Mask, 32);
        5: return drain(AtResult, 64);
        default: ;
      endcase

      Multiply:
      case (step)
        0: return load(AtKey, 32, Scratch, Key, IfOwnKey);
        1: return start(DoRandom, 32, IfMasked);
        2: return keep(Mask, IfMasked);
        3: return start(DoMultiply);
        4: return feed(AtSource, 96, IfCustom);
        5: return recall(Key, 32);
        6: return feed(AtNext, 64, IfCustom);
        7: return feed(AtSource, 64, IfNamed);
        8: return recall(Mask, 32, IfNamed);
        9: return drain(AtResult, 64);
        default: ;
      endcase

      LoadKey:
      case (step)
        0: return load(AtKey, KeySize, Scratch, Key);
        default: return jump(CheckKey);
      endcase

      GenerateKey:
      case (step)
        0: return start(DoRandom, KeySize);
        1: return keep(Key);
        default: return jump(CheckKey);
      endcase

      // The engine says whether a scalar is in range.
      CheckKey:
      case (step)
        0: return jump(StoreKey, IfSecretKey);
        1: return start(DoRandom, 32, IfMasked);
        2: return keep(Mask, IfMasked);
        3: return start(DoPublicKey);
        4: return drain(Nowhere, 64);
        5: return recall(Key, 32);
        6: return recall(Mask, 32);
        7: return plain(Await);
        8: return jump(StoreKey, IfNoRetry);
        default: return jump(GenerateKey);
      endcase

      StoreKey:
      case (step)
        0: return start(DoStoreKey);
        1: return recall(Key, 64);
        default: ;
      endcase

      EraseKey: if (step == 0) return start(DoEraseKey);

      WrapOrUnwrap:
      case (step)
        0: return start(DoReadRoot);
        1: return keep(WrapKey);
        2: return jump(Seal, IfWrap);
        3: return load(AtSource, 16, Header);
        default: return jump(Open);
      endcase

      default: ;
    endcase
    return jump(End);
  endfunction

endpackage
