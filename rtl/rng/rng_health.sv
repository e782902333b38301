// The two continuous health tests of SP 800-90B, section 4.4, on raw samples.
module rng_health #(
    parameter int unsigned RepetitionCutoff = 21,
    parameter int unsigned ProportionCutoff = 201
) (
    input  logic       clk_i,
    input  logic       rst_ni,
    input  logic       clear_i,
    input  logic       valid_i,
    input  logic [7:0] sample_i,
    output logic       started_o,  // the start-up test has seen its 1,024 samples
    output logic       alarm_o
);

  if (!(RepetitionCutoff inside {[2 : 512]} && ProportionCutoff inside {[2 : 512]})) begin : gen_bad
    $error("RepetitionCutoff and ProportionCutoff must be from 2 to 512");
  end

  logic [9:0] seen_q;  // the lower nine bits are the place in a window of 512
  logic [9:0] repeats_q, matches_q;
  logic [7:0] previous_q, first_q;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {seen_q, repeats_q, matches_q, previous_q, first_q, started_o, alarm_o} <= '0;
    end else if (clear_i) begin
      {seen_q, repeats_q, matches_q, previous_q, first_q, started_o, alarm_o} <= '0;
    end else begin
      if (32'(repeats_q) >= RepetitionCutoff || 32'(matches_q) >= ProportionCutoff) alarm_o <= 1'b1;
      if (valid_i) begin
        seen_q <= seen_q + 1'b1;
        started_o <= started_o || &seen_q;
        previous_q <= sample_i;
        repeats_q <= sample_i == previous_q ? repeats_q + 1'b1 : 10'd1;
        if (seen_q[8:0] == '0) {first_q, matches_q} <= {sample_i, 10'd1};
        else if (sample_i == first_q) matches_q <= matches_q + 1'b1;
      end
    end
  end

endmodule
