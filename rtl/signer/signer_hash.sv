// Ascon-XOF128 (NIST SP 800-232), a round a cycle. It seals keys, and draws nonces and masks.
// It needs no parity: after a flipped bit a tag fails, and a random number is another one.
module signer_hash
  import signer_pkg::*;
(
  input  logic       clk_i,
  input  step_e      step_i,
  input  logic [3:0] index_i,  // the round, or the half of the rate
  input  word_t      word_i,
  output word_t      word_o
);

  localparam logic [63:0] Initial = 64'h0000_0800_00cc_0003;
  localparam int Turns[5][2] = '{'{19, 28}, '{61, 39}, '{1, 6}, '{10, 17}, '{7, 41}};

  logic [4:0][63:0] state_q, mixed, crossed, boxed, rounded;

  assign mixed = {
    state_q[4] ^ state_q[3],
    state_q[3],
    state_q[2] ^ state_q[1] ^ 64'({~index_i, index_i}),
    state_q[1],
    state_q[0] ^ state_q[4]
  };
  assign boxed = {
    crossed[4],
    crossed[3] ^ crossed[2],
    ~crossed[2],
    crossed[1] ^ crossed[0],
    crossed[0] ^ crossed[4]
  };

  for (genvar i = 0; i < 5; i++) begin : gen_lane
    logic [127:0] doubled;
    assign crossed[i] = mixed[i] ^ (~mixed[(i+1)%5] & mixed[(i+2)%5]);
    assign doubled    = {2{boxed[i]}};
    assign rounded[i] = boxed[i] ^ doubled[Turns[i][0]+:64] ^ doubled[Turns[i][1]+:64];
  end

  assign word_o = index_i[0] ? state_q[0][63:32] : state_q[0][31:0];

  always_ff @(posedge clk_i) begin
    if (step_i == StepBegin) state_q <= 320'(Initial);
    else if (step_i == StepRound) state_q <= rounded;
    else if (step_i == StepAbsorb && index_i[0]) state_q[0][63:32] <= word_o ^ word_i;
    else if (step_i == StepAbsorb) state_q[0][31:0] <= word_o ^ word_i;
  end

endmodule
