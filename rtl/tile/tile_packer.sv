// Packs chunks of any length and position end to end. A packet's first byte goes to lane `lane_i`.
module tile_packer
  import tile_pkg::*;
(
    input  logic              clk_i,
    input  logic              rst_ni,
    input  logic              clear_i,
    input  logic              in_valid_i,
    output logic              in_ready_o,
    input  chunk_t            in_i,
    input  logic [3:0]        lane_i,
    output logic              out_valid_o,
    input  logic              out_ready_i,
    output stream_pkg::beat_t out_o,        // Lanes that were not filled are zero.
    output logic [15:0]       strobe_o
);

  // The chunk, turned so that its bytes lie in lanes `from_q` up to `to_q`, modulo 16
  logic [127:0] turned_q;
  logic [3:0] from_q, next_q, lane, turn;
  logic [4:0] to_q;
  logic held_q, last_q, inside_q, spills, place, taken;

  assign lane = inside_q ? next_q : lane_i;
  assign turn = in_i.first - lane;
  assign spills = to_q > 16;
  assign taken = out_valid_o && out_ready_i;
  assign place = held_q && (!out_valid_o || out_ready_i);
  assign in_ready_o = !held_q || (!out_valid_o && !spills);

  always_ff @(posedge clk_i) begin
    if (in_valid_i && in_ready_o) begin
      turned_q <= 128'({in_i.data, in_i.data} >> {turn, 3'd0});
      from_q <= lane;
      to_q <= 5'(lane) + in_i.count;
      next_q <= lane + in_i.count[3:0];
      last_q <= in_i.last;
    end else if (place) begin
      from_q <= '0;
      to_q   <= 5'(to_q[3:0]);
    end

    if (place) {out_o.last, out_o.bytes} <= {last_q && !spills, spills ? 5'd16 : to_q};
    if (place || taken || clear_i) begin
      for (int i = 0; i < 16; i++) begin
        if (place && !clear_i && 4'(i) >= from_q && 5'(i) < to_q) begin
          {strobe_o[i], out_o.data[8*i+:8]} <= {1'b1, turned_q[8*i+:8]};
        end else if (taken || clear_i) begin
          {strobe_o[i], out_o.data[8*i+:8]} <= '0;
        end
      end
    end
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {held_q, inside_q, out_valid_o} <= '0;
    end else if (clear_i) begin
      {held_q, inside_q, out_valid_o} <= '0;
    end else begin
      if (taken) out_valid_o <= 1'b0;
      if (place) {out_valid_o, held_q} <= {to_q[4] || last_q, spills};
      if (in_valid_i && in_ready_o) {held_q, inside_q} <= {1'b1, !in_i.last};
    end
  end

endmodule
