// One round of Keccak-f[1600] (FIPS 202). Lane (x, y) has the index x + 5y.
package keccak_pkg;

  typedef logic [63:0] lane_t;
  typedef lane_t [24:0] state_t;

  localparam lane_t RoundConstants[24] = '{
      64'h0000000000000001, 64'h0000000000008082, 64'h800000000000808a, 64'h8000000080008000,
      64'h000000000000808b, 64'h0000000080000001, 64'h8000000080008081, 64'h8000000000008009,
      64'h000000000000008a, 64'h0000000000000088, 64'h0000000080008009, 64'h000000008000000a,
      64'h000000008000808b, 64'h800000000000008b, 64'h8000000000008089, 64'h8000000000008003,
      64'h8000000000008002, 64'h8000000000000080, 64'h000000000000800a, 64'h800000008000000a,
      64'h8000000080008081, 64'h8000000000008080, 64'h0000000080000001, 64'h8000000080008008
  };

  localparam int Rotations[25] = '{
      0, 1, 62, 28, 27, 36, 44, 6, 55, 20, 3, 10, 43, 25, 39, 41, 45, 15, 21, 8, 18, 2, 61, 56, 14
  };

  function automatic lane_t rotate(lane_t lane, int bits);
    return lane << bits | lane >> (64 - bits);
  endfunction

  function automatic state_t round(state_t state, lane_t constant);
    lane_t parity[5], moved[25], theta;
    state_t result;
    for (int x = 0; x < 5; x++) begin
      parity[x] = state[x] ^ state[x+5] ^ state[x+10] ^ state[x+15] ^ state[x+20];
    end
    for (int x = 0; x < 5; x++) begin
      theta = parity[(x+4)%5] ^ rotate(parity[(x+1)%5], 1);
      for (int y = 0; y < 5; y++) begin
        moved[y+5*((2*x+3*y)%5)] = rotate(state[x+5*y] ^ theta, Rotations[x+5*y]);
      end
    end
    for (int y = 0; y < 25; y += 5) begin
      for (int x = 0; x < 5; x++) result[x+y] = moved[x+y] ^ (~moved[(x+1)%5+y] & moved[(x+2)%5+y]);
    end
    result[0] ^= constant;
    return result;
  endfunction

endpackage
