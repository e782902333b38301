// Cuts each packet into signatures and deals them to the lanes.
//
// A lane always receives a whole signature, and every packet ends in exactly one end token, so a
// packet that is too short or too long spoils nothing after it.
module block_dispatcher
  import block_pkg::*;
#(
    parameter int Lanes = 4
) (
    input logic clk_i,
    input logic rst_ni,

    input  logic         in_valid_i,
    output logic         in_ready_o,
    input  logic [127:0] in_data_i,
    input  logic         in_last_i,

    input  logic [Lanes-1:0] lane_room_i,  // the lane's backlog is short
    output logic [Lanes-1:0] lane_valid_o,
    input  logic [Lanes-1:0] lane_ready_i,
    output work_t            lane_work_o,

    output logic   token_valid_o,
    input  logic   token_ready_i,
    output token_t token_o
);

  localparam int LaneBits = Lanes > 1 ? $clog2(Lanes) : 1;

  typedef enum logic [3:0] {
    StHeader,
    StLength,
    StChoose,
    StClaim,
    StNumbers,
    StMessage,
    StPolicy,
    StDrain,
    StEnd
  } state_e;

  state_e state_d, state_q;
  logic [LaneBits-1:0] lane_d, lane_q, next_lane;
  logic [3:0] signatures_d, signatures_q;
  logic [2:0] number_d, number_q;
  logic [5:0] policy_d, policy_q;
  logic [31:0] length_d, length_q, tag_q;
  logic low_s_q, known_keys_q;
  logic ended_d, ended_q;  // the packet's last beat has been taken
  logic malformed_d, malformed_q;

  header_t header;
  logic header_good, feeding, fed;

  assign header = in_data_i;
  assign header_good = header.version == Version && header.signatures != 0
      && header.signatures <= 8'(MaxSignatures)
      && header.reserved_low == 0 && header.reserved_high == 0;

  assign next_lane = lane_q == LaneBits'(Lanes - 1) ? '0 : lane_q + 1'b1;
  assign feeding = (state_q == StNumbers || state_q == StMessage) && (ended_q || in_valid_i);
  assign fed = feeding && lane_ready_i[lane_q];
  assign lane_valid_o = Lanes'(feeding) << lane_q;
  assign lane_work_o.low_s = low_s_q;
  assign lane_work_o.known_keys = known_keys_q;
  assign lane_work_o.beat.last = state_q == StMessage && (ended_q || length_q <= 16);
  assign lane_work_o.beat.bytes = ended_q ? '0 : length_q[4:0];
  assign lane_work_o.beat.data = ended_q ? '0 : in_data_i;

  always_comb begin
    state_d = state_q;
    lane_d = lane_q;
    signatures_d = signatures_q;
    number_d = number_q;
    policy_d = policy_q;
    length_d = length_q;
    malformed_d = malformed_q;
    in_ready_o = 1'b0;
    token_valid_o = 1'b0;
    token_o = '{kind: TokenPolicy, data: in_data_i};

    unique case (state_q)
      StHeader: begin
        in_ready_o = 1'b1;
        signatures_d = header.signatures[3:0];
        policy_d = signatures_d > 7 ? 6'd1 << (signatures_d - 4'd7) : 6'd1;
        malformed_d = !header_good;
        if (in_valid_i) state_d = header_good ? StLength : StDrain;
      end
      StLength: begin
        in_ready_o = !ended_q;
        length_d   = in_data_i[31:0];
        if (ended_q) begin
          malformed_d = 1'b1;
          state_d = StEnd;
        end else if (in_valid_i) begin
          lane_d  = next_lane;
          state_d = StChoose;
        end
      end
      StChoose: begin
        if (lane_room_i[lane_q]) state_d = StClaim;
        else lane_d = next_lane;
      end
      StClaim: begin
        token_valid_o = 1'b1;
        token_o = '{kind: TokenSignature, data: 128'(lane_q)};
        number_d = '0;
        if (token_ready_i) state_d = StNumbers;
      end
      StNumbers: begin
        in_ready_o = !ended_q && lane_ready_i[lane_q];
        if (fed) begin
          number_d = number_q + 1'b1;
          if (number_q == 3'(NumberBeats - 1)) state_d = StMessage;
        end
      end
      StMessage: begin
        in_ready_o = !ended_q && lane_ready_i[lane_q];
        if (fed) length_d = length_q - 16;
        if (fed && lane_work_o.beat.last) begin
          signatures_d = signatures_q - 1'b1;
          state_d = signatures_q == 1 ? StPolicy : StLength;
        end
      end
      StPolicy: begin
        in_ready_o = !ended_q && token_ready_i;
        token_valid_o = !ended_q && in_valid_i;
        if (ended_q) begin
          malformed_d = 1'b1;
          state_d = StEnd;
        end else if (in_valid_i && token_ready_i) begin
          policy_d = policy_q - 1'b1;
          if (policy_q == 1) state_d = StDrain;
        end
      end
      StDrain: begin
        in_ready_o = !ended_q;
        if (ended_q) state_d = StEnd;
        else malformed_d = 1'b1;
      end
      StEnd: begin
        token_valid_o = 1'b1;
        token_o = '{kind: malformed_q ? TokenMalformed : TokenEnd, data: 128'(tag_q)};
        if (token_ready_i) state_d = StHeader;
      end
      default: state_d = StHeader;
    endcase
  end

  assign ended_d = in_valid_i && in_ready_o ? in_last_i : ended_q;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      state_q <= StHeader;
      lane_q  <= '0;
      ended_q <= 1'b1;
    end else begin
      state_q <= state_d;
      lane_q  <= lane_d;
      ended_q <= ended_d;
    end
  end

  always_ff @(posedge clk_i) begin
    signatures_q <= signatures_d;
    number_q <= number_d;
    policy_q <= policy_d;
    length_q <= length_d;
    malformed_q <= malformed_d;
    if (state_q == StHeader) begin
      tag_q <= header.tag;
      low_s_q <= header.low_s;
      known_keys_q <= header.known_keys;
    end
  end

endmodule
