// What the parts of the tile pass to each other.
package tile_pkg;
  import tile_codes_pkg::*;

  localparam int unsigned MaxQueues = 4;
  localparam int unsigned MaxSlots = 8;
  localparam int unsigned Windows = 4;

  typedef logic [23:0] length_t;

  // The first 48 bytes of a sigmote_tile_descriptor, last field first.
  typedef struct packed {
    logic [47:0] reserved;
    logic [7:0]  purpose;
    logic [7:0]  hash;
    logic [31:0] result;
    logic [31:0] destination;
    logic [31:0] aad_size;
    logic [31:0] aad;
    logic [31:0] size;
    logic [31:0] source;
    logic [31:0] iv;
    logic [31:0] key;
    logic [7:0]  tag_size;
    logic [7:0]  iv_size;
    logic [7:0]  key_size;
    logic [7:0]  slot;
    flags_t      flags;
    logic [7:0]  algorithm;
    logic [7:0]  op;
  } descriptor_t;

  // What a key is sealed to. An empty slot has no purpose.
  typedef struct packed {
    logic       privileged;
    logic [7:0] key_size;
    logic [3:0] algorithm;
    logic [3:0] purpose;
  } seal_t;

  localparam logic [7:0] WrapVersion = 8'd1;

  // A seal as the first 16 bytes of a wrapped key.
  function automatic logic [127:0] header_of(seal_t seal);
    return 128'({
      WrapVersion, 8'(seal.privileged), seal.key_size, 8'(seal.algorithm), 8'(seal.purpose)
    });
  endfunction

  // ---------------------------------------------------------------------------------------------
  // Units

  typedef enum logic [2:0] {
    UnitHash,
    UnitAes,
    UnitRng,
    UnitEcc,
    // What these two give can reach a queue's scratch memory and nothing else.
    UnitVault,
    UnitReducer
  } unit_e;
  localparam int unsigned Units = 6;

  typedef enum logic [2:0] {
    EccSign,
    EccVerify,
    EccPublicKey,
    EccMultiply
  } ecc_action_e;

  typedef enum logic [2:0] {
    VaultUse,     // Give the key, if `seal` names its purpose and algorithm
    VaultDerive,  // Give the key, if it is one of the curve that `seal` names
    VaultExport,  // Give the key, to be wrapped
    VaultRoot,
    VaultStore,
    VaultErase
  } vault_action_e;

  // Each unit reads the fields that concern it.
  typedef struct packed {
    logic [2:0] action;
    logic [3:0] variant;  // The hash, mode or curve, counted from 0 as the units do
    logic       hmac;
    logic       save;
    logic       restore;
    logic       decrypt;
    logic       key256;
    logic [4:0] tag_size;
    length_t    size;
    length_t    aad_size;
    logic [2:0] slot;
    seal_t      seal;
    logic       privileged;
  } command_t;

  // From a queue. It has a unit from raising `hold` until `done`; dropping it sooner aborts.
  typedef struct packed {
    logic              hold;
    unit_e             unit;
    command_t          command;
    logic              in_valid;
    stream_pkg::beat_t in;
    logic              out_ready;
  } claim_t;

  // To a unit.
  typedef struct packed {
    logic              clear;
    logic              command_valid;
    command_t          command;
    logic              in_valid;
    stream_pkg::beat_t in;
    logic              out_ready;
  } order_t;

  // From a unit, without the data.
  typedef struct packed {
    logic  in_ready;
    logic  out_valid;
    logic  out_last;
    logic  done;
    logic  retry;  // With CodeBadKey: another nonce or key would do
    code_e code;
  } answer_t;

  // ---------------------------------------------------------------------------------------------
  // Memory

  typedef struct packed {
    logic [31:0] address;
    length_t     size;     // Not 0
    logic        listed;   // `address` is that of a list of segments
    logic        resume;   // Go on where the last transfer ended
  } transfer_t;

  // A piece of a transfer that lies within one line of 128 bytes.
  typedef struct packed {
    logic [31:0] address;
    logic [7:0]  bytes;
    logic [6:0]  final_byte;  // Within the line
    logic        last;
  } burst_t;

  // Some bytes of a beat.
  typedef struct packed {
    logic [127:0] data;
    logic [3:0]   first;
    logic [4:0]   count;
    logic         last;
  } chunk_t;

  typedef enum logic [1:0] {
    ClientRead,
    ClientReadList,
    ClientWriteList,
    ClientWrite
  } client_e;

  // From a queue to the DMA port. A write is asked for only once all its beats are at hand.
  typedef struct packed {
    logic         valid;
    client_e      client;
    logic         privileged;
    logic [31:4]  address;
    logic [6:4]   final_beat;
    logic [127:0] data;
    logic [15:0]  strobe;
  } request_t;

  typedef struct packed {
    logic    grant;
    logic    pop;         // A beat of the write was taken
    logic    read_valid;
    logic    read_last;
    client_e read_client;
    logic    refused;     // By the windows
    logic    bus_error;
    logic    busy;        // A granted request has not been answered in full
  } reply_t;

  typedef struct packed {
    logic [31:4] first;
    logic [31:4] last;
    logic        read;
    logic        write;
    logic        open;
  } window_t;

  // ---------------------------------------------------------------------------------------------
  // A queue's registers

  typedef struct packed {
    logic [31:6] base;
    logic        restart;   // QUEUE_SETUP is being written
    logic        enable;
    logic        pio;
    logic        open;
    logic [3:0]  order;
    logic [15:0] tail;
    logic        push;      // QUEUE_DATA_IN is being written; `word` follows a cycle later
    logic [31:0] word;
    logic        pop;
    logic [7:0]  coalesce_jobs;
    logic [23:0] coalesce_cycles;
    logic        stalls;
  } settings_t;

  typedef struct packed {
    logic [15:0] head;
    code_e       code;
    logic        running;
    logic        busy;
    logic [4:0]  room;
    logic [4:0]  ready;
    logic [31:0] word;
    logic        raise;  // Ask for an interrupt
  } report_t;

  // The first of `requests` after `previous`, in a circle.
  function automatic logic [1:0] next_in_turn(logic [MaxQueues-1:0] requests, logic [1:0] previous);
    logic [1:0] chosen;
    chosen = previous;
    for (int step = MaxQueues - 1; step > 0; step--) begin
      if (requests[previous+2'(step)]) chosen = previous + 2'(step);
    end
    return chosen;
  endfunction

endpackage
