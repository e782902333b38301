// A queue with no combinational path from one side to the other. Depth 2 gives the full rate.
module stream_fifo #(
    parameter int unsigned Width = 8,
    parameter int unsigned Depth = 4
) (
    input  logic                       clk_i,
    input  logic                       rst_ni,
    input  logic                       clear_i,
    input  logic                       in_valid_i,
    output logic                       in_ready_o,
    input  logic [          Width-1:0] in_data_i,
    output logic                       out_valid_o,
    input  logic                       out_ready_i,
    output logic [          Width-1:0] out_data_o,
    output logic [$clog2(Depth+1)-1:0] count_o
);

  localparam int unsigned IndexWidth = Depth > 1 ? $clog2(Depth) : 1;
  typedef logic [IndexWidth-1:0] index_t;
  typedef logic [$clog2(Depth+1)-1:0] count_t;

  index_t write_q, read_q;
  count_t count_q;
  logic full_q, filled_q, push, pop;

  function automatic index_t next(index_t index);
    return index == index_t'(Depth - 1) ? '0 : index + 1'b1;
  endfunction

  assign in_ready_o = !full_q;
  assign out_valid_o = filled_q;
  assign count_o = count_q;
  assign push = in_valid_i && in_ready_o;
  assign pop = out_valid_o && out_ready_i;

  register_file #(
      .Width(Width),
      .Depth(Depth)
  ) u_memory (
      .clk_i,
      .write_i        (push),
      .write_address_i(write_q),
      .word_i         (in_data_i),
      .read_address_i (read_q),
      .word_o         (out_data_o)
  );

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {write_q, read_q, count_q, full_q, filled_q} <= '0;
    end else if (clear_i) begin
      {write_q, read_q, count_q, full_q, filled_q} <= '0;
    end else begin
      if (push) write_q <= next(write_q);
      if (pop) read_q <= next(read_q);
      if (push != pop) begin
        count_q  <= push ? count_q + 1'b1 : count_q - 1'b1;
        full_q   <= push && count_q == count_t'(Depth - 1);
        filled_q <= push || count_q != count_t'(1);
      end
    end
  end

endmodule
