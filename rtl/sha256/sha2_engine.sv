// Pads one message and hashes it. Its state is read and replaced 64 bits at a time, in the order
// of the stream: H0 to H7, big-endian, then the count of bytes, little-endian.
module sha2_engine
  import stream_pkg::word_t;
#(
    parameter int unsigned Width = 32
) (
    input  logic                   clk_i,
    input  logic                   init_i,
    input  logic                   truncated_i,
    input  logic                   unpadded_i,  // the message is whole blocks, and more will follow
    input  logic                   load_i,      // word_i replaces the state's word at index_i
    input  logic [3:0]             index_i,
    input  logic                   valid_i,
    output logic                   ready_o,
    input  word_t                  word_i,
    output logic                   done_o,
    output logic [Width/8:0][63:0] state_o
);

  localparam bit Wide = Width == 64;
  localparam int unsigned HashWords = Width / 8;

  typedef enum logic [2:0] {
    StData,
    StZeros,
    StLength,
    StStop,
    StEnded
  } state_e;

  state_e state_q;
  logic [3:0] position_q;
  logic [63:0] length_q, marked;
  logic [Width-1:0] word_q;
  logic [7:0][Width-1:0] chaining, load_data;
  logic [7:0] load;
  logic valid_q, stop_q, core_ready, advance, word_ends;

  function automatic logic [63:0] swap(logic [63:0] x);
    return 64'(stream_pkg::swap_bytes({x, 64'b0}));
  endfunction

  assign advance = !valid_q || core_ready;
  assign word_ends = Wide || position_q[0] || (word_i.last && !word_i.bytes[2]);
  assign ready_o = state_q == StData && advance && word_ends;
  assign marked = swap(word_i.data | 64'({word_i.last, 7'b0}) << {word_i.bytes, 3'b0});

  always_ff @(posedge clk_i) begin
    if (init_i) begin
      state_q <= StData;
      {position_q, word_q, valid_q, stop_q} <= '0;
    end else if (advance) begin
      valid_q <= state_q == StData ? valid_i : state_q != StEnded;
      if (state_q != StData || valid_i) position_q <= position_q + 1'b1;
      word_q <= '0;
      unique case (state_q)
        StData: begin
          word_q <= Wide || position_q[0] ? Width'(marked) : marked[63-:Width];
          if (valid_i && word_i.last && word_ends) begin
            state_q <= unpadded_i ? StEnded : StZeros;
            stop_q  <= unpadded_i;
          end
        end
        StZeros: begin
          if (position_q == 4'd14) begin
            word_q  <= Width'(length_q >> (Width - 3));
            state_q <= StLength;
          end
        end
        StLength: begin
          word_q  <= Width'(length_q << 3);
          state_q <= StStop;
        end
        StStop: begin
          stop_q  <= 1'b1;
          state_q <= StEnded;
        end
        default: ;
      endcase
    end
  end

  always_ff @(posedge clk_i) begin
    if (init_i) begin
      length_q <= '0;
    end else if (load_i && index_i == 4'(HashWords)) begin
      length_q <= word_i.data & ~64'(2 * Width - 1);
    end else if (valid_i && ready_o) begin
      if (word_i.last) length_q[2:0] <= word_i.bytes;
      else length_q[63:3] <= length_q[63:3] + 1'b1;
    end
  end

  always_comb begin
    for (int i = 0; i < 8; i++) begin
      load[i] = load_i && index_i == 4'(Wide ? i : i / 2);
      load_data[i] = Width'(swap(word_i.data) >> (!Wide && i % 2 == 0 ? 32 : 0));
    end
  end

  for (genvar i = 0; i < HashWords; i++) begin : gen_state
    if (Wide) begin : gen_wide
      assign state_o[i] = swap(chaining[i]);
    end else begin : gen_narrow
      assign state_o[i] = swap({chaining[2*i], chaining[2*i+1]});
    end
  end
  assign state_o[HashWords] = length_q;

  sha2_core #(
      .Width(Width)
  ) u_core (
      .clk_i,
      .init_i,
      .truncated_i,
      .load_i     (load),
      .load_data_i(load_data),
      .valid_i    (valid_q),
      .ready_o    (core_ready),
      .word_i     (word_q),
      .stop_i     (stop_q),
      .done_o,
      .state_o    (chaining)
  );

endmodule
