// Whatever its descriptors, its memory and the units do, a queue never lets a unit's answer out
// when that answer is itself a secret. The ring, the check and the mover may answer anything.
module queue_proof
  import tile_codes_pkg::*;
  import tile_pkg::*;
(
    input logic         clk_i,
    input logic         rst_ni,
    input settings_t    settings,
    input reply_t       reply,
    input answer_t      any_answer,
    input logic [127:0] beat,
    input logic [127:0] public_data,
    input logic [127:0] secret_data,
    input seal_t        seal
);

  claim_t claim;
  descriptor_t job;
  logic started_q = 1'b0;
  logic secret, leaves;

  tile_queue u_queue (
      .clk_i,
      .rst_ni    (rst_ni && started_q),
      .settings_i(settings),
      .report_o  (),
      .idle_o    (),
      .request_o (),
      .reply_i   (reply),
      .beat_i    (beat),
      .claim_o   (claim),
      .answer_i  (claim.hold ? any_answer : '0),
      .public_i  (public_data),
      .secret_i  (secret_data),
      .slots_i   ('{default: seal})
  );

  assign job = u_queue.u_sequencer.job_q;
  assign leaves = u_queue.write_valid && !u_queue.u_paths.emitting_q;

  always_comb begin
    case (claim.unit)
      // A nonce, the state of a sealed key, or the key that wraps such a state
      UnitHash:
      secret = job.op == OpSign || (job.flags.slot && (claim.command.save || !claim.command.hmac));
      // What has been unwrapped
      UnitAes: secret = job.op != OpAes && claim.command.decrypt;
      // A new key
      UnitRng: secret = job.op == OpKeyGenerate;
      UnitEcc: secret = 1'b0;
      default: secret = 1'b1;
    endcase
  end

  always_ff @(posedge clk_i) begin
    started_q <= 1'b1;
    if (started_q) assert (!(leaves && secret));
  end

endmodule
