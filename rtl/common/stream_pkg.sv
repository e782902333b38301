// The byte stream that the units share.
package stream_pkg;

  // A packet is the beats up to `last`. Every beat before that one is full.
  typedef struct packed {
    logic         last;
    logic [4:0]   bytes;  // 0 to 16, read only with `last`
    logic [127:0] data;   // byte i in data[8*i +: 8], as on AXI
  } beat_t;

  // Half a beat. The last word of a packet is never full, so padding always has room in it.
  typedef struct packed {
    logic        last;
    logic [2:0]  bytes;  // zero unless `last`
    logic [63:0] data;   // unused bytes are zero
  } word_t;

  // Ones over the first `bytes` bytes.
  function automatic logic [127:0] byte_mask(logic [4:0] bytes);
    logic [127:0] mask;
    for (int i = 0; i < 16; i++) mask[8*i+:8] = {8{5'(i) < bytes}};
    return mask;
  endfunction

  // Between the order of the stream and a big-endian integer.
  function automatic logic [127:0] swap_bytes(logic [127:0] data);
    logic [127:0] swapped;
    for (int i = 0; i < 16; i++) swapped[8*i+:8] = data[8*(15-i)+:8];
    return swapped;
  endfunction

endpackage
