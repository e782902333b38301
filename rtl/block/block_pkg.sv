// The packets of the block machine. docs/hardware/curves.md describes them byte by byte.
package block_pkg;

  localparam logic [7:0] Version = 8'd1;
  localparam int MaxSignatures = 12;
  localparam int NumberBeats = 8;  // x, y, r and s

  typedef struct packed {
    logic [63:0] reserved_high;
    logic [31:0] tag;
    logic [13:0] reserved_low;
    logic        low_s;
    logic        known_keys;
    logic [7:0]  signatures;
    logic [7:0]  version;
  } header_t;

  typedef struct packed {
    logic [13:0] reserved;
    logic        malformed;
    logic        accepted;
    logic [15:0] valid;
    logic [31:0] tag;
  } result_t;

  // What a lane receives for one signature: NumberBeats beats, then the message.
  typedef struct packed {
    logic              low_s;
    logic              known_keys;
    stream_pkg::beat_t beat;
  } work_t;

  // The dispatcher tells the collector, in order, what it has handed out.
  typedef enum logic [1:0] {
    TokenSignature,  // data: the lane
    TokenPolicy,     // data: 128 rows of the truth table
    TokenEnd,        // data: the tag
    TokenMalformed   // data: the tag
  } token_e;

  typedef struct packed {
    token_e       kind;
    logic [127:0] data;
  } token_t;

endpackage
