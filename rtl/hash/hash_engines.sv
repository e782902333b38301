// The three engines behind one port. `alg_i` chooses among them, and is steady from `init_i` on.
module hash_engines
  import hash_pkg::*;
  import stream_pkg::word_t;
#(
    parameter bit Sha512 = 1,
    parameter bit Sha3   = 1
) (
    input  logic        clk_i,
    input  alg_e        alg_i,
    input  logic        init_i,
    input  logic        unpadded_i,
    input  logic        load_i,
    input  logic [4:0]  index_i,
    input  logic        valid_i,
    output logic        ready_o,
    input  word_t       word_i,
    output logic        done_o,
    output logic [63:0] state_o  // the state's word at index_i
);

  logic [2:0] chosen_q, ready, done;
  logic [2:0][63:0] state;

  always_ff @(posedge clk_i) begin
    chosen_q <= {
      alg_i > AlgSha512, alg_i inside {AlgSha384, AlgSha512}, alg_i inside {AlgSha224, AlgSha256}
    };
  end

  assign ready_o = |(ready & chosen_q);
  assign done_o  = |(done & chosen_q);
  assign state_o = chosen_q[2] ? state[2] : state[chosen_q[1]?1 : 0];

  for (genvar i = 0; i < 2; i++) begin : gen_sha2
    if (i == 0 || Sha512) begin : gen_present
      localparam int unsigned Words = (4 << i) + 1;
      logic [Words-1:0][63:0] words;

      sha2_engine #(
          .Width(32 << i)
      ) u_engine (
          .clk_i,
          .init_i,
          .truncated_i(alg_i inside {AlgSha224, AlgSha384}),
          .unpadded_i,
          .load_i     (load_i && chosen_q[i]),
          .index_i    (index_i[3:0]),
          .valid_i    (valid_i && chosen_q[i]),
          .ready_o    (ready[i]),
          .word_i,
          .done_o     (done[i]),
          .state_o    (words)
      );
      assign state[i] = index_i < 5'(Words) ? words[index_i[2+i:0]] : '0;
    end else begin : gen_absent
      assign {ready[i], done[i], state[i]} = '0;
    end
  end

  if (Sha3) begin : gen_keccak
    keccak_pkg::state_t lanes;
    logic [4:0] rate_q;

    always_ff @(posedge clk_i) rate_q <= 5'(block_bytes(alg_i) >> 3);

    keccak_engine u_engine (
        .clk_i,
        .init_i,
        .rate_i    (rate_q),
        .original_i(alg_i == AlgKeccak256),
        .unpadded_i,
        .load_i    (load_i && chosen_q[2]),
        .index_i,
        .valid_i   (valid_i && chosen_q[2]),
        .ready_o   (ready[2]),
        .word_i,
        .done_o    (done[2]),
        .state_o   (lanes)
    );
    assign state[2] = lanes[index_i];
  end else begin : gen_no_keccak
    assign {ready[2], done[2], state[2]} = '0;
  end

endmodule
