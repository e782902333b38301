// The steps of AES (FIPS 197) and of its modes, on blocks in the order of the stream.
package aes_math_pkg;

  typedef logic [15:0][7:0] block_t;
  typedef logic [3:0][7:0] column_t;

  // Entry 0 comes first, in the most significant byte.
  localparam logic [255:0][7:0] Sbox = {
    128'h637c777bf26b6fc53001672bfed7ab76, 128'hca82c97dfa5947f0add4a2af9ca472c0,
    128'hb7fd9326363ff7cc34a5e5f171d83115, 128'h04c723c31896059a071280e2eb27b275,
    128'h09832c1a1b6e5aa0523bd6b329e32f84, 128'h53d100ed20fcb15b6acbbe394a4c58cf,
    128'hd0efaafb434d338545f9027f503c9fa8, 128'h51a3408f929d38f5bcb6da2110fff3d2,
    128'hcd0c13ec5f974417c4a77e3d645d1973, 128'h60814fdc222a908846eeb814de5e0bdb,
    128'he0323a0a4906245cc2d3ac629195e479, 128'he7c8376d8dd54ea96c56f4ea657aae08,
    128'hba78252e1ca6b4c6e8dd741f4bbd8b8a, 128'h703eb5664803f60e613557b986c11d9e,
    128'he1f8981169d98e949b1e87e9ce5528df, 128'h8ca1890dbfe6426841992d0fb054bb16
  };

  localparam logic [255:0][7:0] InverseSbox = {
    128'h52096ad53036a538bf40a39e81f3d7fb, 128'h7ce339829b2fff87348e4344c4dee9cb,
    128'h547b9432a6c2233dee4c950b42fac34e, 128'h082ea16628d924b2765ba2496d8bd125,
    128'h72f8f66486689816d4a45ccc5d65b692, 128'h6c704850fdedb9da5e154657a78d9d84,
    128'h90d8ab008cbcd30af7e45805b8b34506, 128'hd02c1e8fca3f0f02c1afbd0301138a6b,
    128'h3a9111414f67dcea97f2cfcef0b4e673, 128'h96ac7422e7ad3585e2f937e81c75df6e,
    128'h47f11a711d29c5896fb7620eaa18be1b, 128'hfc563e4bc6d279209adbc0fe78cd5af4,
    128'h1fdda8338807c731b11210592780ec5f, 128'h60517fa919b54a0d2de57a9f93c99cef,
    128'ha0e03b4dae2af5b0c8ebbb3c83539961, 128'h172b047eba77d626e169146355210c7d
  };

  function automatic logic [7:0] times2(logic [7:0] x);
    return {x[6:0], 1'b0} ^ (x[7] ? 8'h1b : 8'h00);
  endfunction

  function automatic column_t sub_word(column_t x);
    column_t y;
    for (int i = 0; i < 4; i++) y[i] = Sbox[~x[i]];
    return y;
  endfunction

  // ShiftRows and SubBytes.
  function automatic block_t substitute(block_t x);
    block_t y;
    for (int i = 0; i < 16; i++) y[i] = Sbox[~x[5*i%16]];
    return y;
  endfunction

  function automatic block_t unsubstitute(block_t x);
    block_t y;
    for (int i = 0; i < 16; i++) y[5*i%16] = InverseSbox[~x[i]];
    return y;
  endfunction

  function automatic block_t mix(block_t x);
    block_t y;
    for (int c = 0; c < 16; c += 4) begin
      for (int r = 0; r < 4; r++) begin
        y[c+r] = times2(x[c+r] ^ x[c+(r+1)%4]) ^ x[c+(r+1)%4] ^ x[c+(r+2)%4] ^ x[c+(r+3)%4];
      end
    end
    return y;
  endfunction

  // The inverse of MixColumns is MixColumns after a product with 4x^2 + 5.
  function automatic block_t unmix(block_t x);
    block_t y;
    for (int i = 0; i < 16; i++) y[i] = x[i] ^ times2(times2(x[i] ^ x[i^2]));
    return mix(y);
  endfunction

  // Doubling in GF(2^128), of a little-endian block as in XTS and of a big-endian one as in CMAC.
  function automatic logic [127:0] double_little(logic [127:0] x);
    return {x[126:0], 1'b0} ^ (x[127] ? 128'h87 : 128'h0);
  endfunction

  function automatic logic [127:0] double_big(logic [127:0] x);
    return stream_pkg::swap_bytes(double_little(stream_pkg::swap_bytes(x)));
  endfunction

  // The next big-endian counter; GCM's is `narrow`, of 32 bits. No carry chain is longer than that.
  function automatic logic [127:0] increment(logic [127:0] x, logic narrow);
    logic [3:0][31:0] words;
    logic carry, full;
    words = stream_pkg::swap_bytes(x);
    carry = 1'b1;
    for (int i = 0; i < 4; i++) begin
      full = &words[i];
      if (carry) words[i] = words[i] + 1'b1;
      carry = carry && full && !narrow;
    end
    return stream_pkg::swap_bytes(words);
  endfunction

endpackage
