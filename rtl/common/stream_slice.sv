// A skid buffer: a stream passes at the full rate, and every output comes from a register.
module stream_slice #(
    parameter int unsigned Width = 8
) (
    input  logic             clk_i,
    input  logic             rst_ni,
    input  logic             clear_i,
    input  logic             in_valid_i,
    output logic             in_ready_o,
    input  logic [Width-1:0] in_data_i,
    output logic             out_valid_o,
    input  logic             out_ready_i,
    output logic [Width-1:0] out_data_o
);

  logic [Width-1:0] spare_q;
  logic advance;

  assign advance = out_ready_i || !out_valid_o;

  always_ff @(posedge clk_i) begin
    if (in_ready_o) spare_q <= in_data_i;
    if (advance) out_data_o <= in_ready_o ? in_data_i : spare_q;
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      in_ready_o  <= 1'b1;
      out_valid_o <= 1'b0;
    end else if (clear_i) begin
      in_ready_o  <= 1'b1;
      out_valid_o <= 1'b0;
    end else begin
      in_ready_o  <= advance || (in_ready_o && !in_valid_i);
      out_valid_o <= !advance || !in_ready_o || in_valid_i;
    end
  end

endmodule
