// With any hash core that holds its digest until it is taken: a word on offer to the verifier is
// not withdrawn, and a job is four numbers and then a digest, each taken from its source once.
module lane_proof
  import block_pkg::*;
(
    input logic  clk_i,
    input logic  rst_ni,
    input logic  in_valid_i,
    input work_t in_work_i,
    input logic  job_ready_i
);

  logic room_o, in_ready_o, job_valid_o, job_low_s_o, job_known_keys_o;
  logic [255:0] job_data_o;
  logic [2:0] words_q;
  logic job_waits_q, digest_waits_q, taken, number_taken, digest_taken;
  logic started_q = 1'b0;

  block_lane #(.Backlog(4)) u_lane (.*);

  assign taken = job_valid_o && job_ready_i;
  assign number_taken = u_lane.u_numbers.out_valid_o && u_lane.u_numbers.out_ready_i;
  assign digest_taken = u_lane.digest_valid && job_ready_i && u_lane.digest_turn;

  always_ff @(posedge clk_i) begin
    started_q <= 1'b1;
    job_waits_q <= job_valid_o && !job_ready_i;
    digest_waits_q <= u_lane.digest_valid && !digest_taken;
    if (taken) words_q <= words_q == 4 ? '0 : words_q + 1'b1;
    if (!rst_ni) {job_waits_q, digest_waits_q, words_q} <= '0;
  end

  always_comb begin
    if (!started_q) assume (!rst_ni);
    if (started_q && rst_ni) begin
      if (digest_waits_q) assume (u_lane.digest_valid);
      if (job_waits_q) assert (job_valid_o);
      assert (number_taken == (taken && words_q != 4));
      assert (digest_taken == (taken && words_q == 4));
    end
  end

endmodule
