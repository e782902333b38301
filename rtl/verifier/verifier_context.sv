// One signature's place in the program.
//
// The schedule is static and assumes that the pipelines are free. When they are not, the context
// waits, which only lengthens the distance from a result to its use.
module verifier_context
  import verifier_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input  logic start_i,  // only while not busy
    input  pc_t  entry_i,
    input  logic cached_i,
    output logic busy_o,

    output logic      product_valid_o,
    input  logic      product_ready_i,
    output operands_t product_o,

    output logic      addition_valid_o,
    input  logic      addition_ready_i,
    output addition_t addition_o,

    input logic flags_valid_i,
    input logic equal_i,
    input logic less_i,

    output logic    finish_valid_o,
    input  logic    finish_ready_i,
    output status_e status_o
);

  pc_t pc_q;
  instruction_t fetched;
  operands_t product_q, sum_q;
  add_e add_q;
  logic fetched_valid_q, multiply_q, adding_q, flowing_q, cached_q, equal_q, less_q;
  logic [4:0] delay_q;
  logic [5:0] outer_q;
  logic [3:0] inner_q;
  logic due, flow_now, jump, advance;
  flow_t flow;
  place_t place;

  verifier_program u_program (
      .clk_i,
      .read_i(advance),
      .address_i(pc_q),
      .word_o(fetched)
  );

  assign due = delay_q == 0;
  assign flow = product_q;
  assign place = sum_q.b;
  assign flow_now = flowing_q && due;
  assign product_valid_o = multiply_q && due;
  assign addition_valid_o = adding_q && due;
  assign finish_valid_o = flow_now && flow.kind == FlowFinish;
  assign product_o = product_q;
  assign status_o = status_e'(flow.limit[1:0]);
  assign advance = busy_o && due && !finish_valid_o
      && (!multiply_q || product_ready_i) && (!adding_q || addition_ready_i);

  always_comb begin
    unique case (flow.kind)
      FlowJump: jump = flow_now;
      FlowIfEqual: jump = flow_now && equal_q;
      FlowUnlessEqual: jump = flow_now && !equal_q;
      FlowUnlessLess: jump = flow_now && !less_q;
      FlowOuter: jump = flow_now && outer_q != flow.limit;
      FlowInner: jump = flow_now && inner_q != flow.limit[3:0];
      default: jump = 1'b0;
    endcase
  end

  always_comb begin
    addition_o = '{
        add: add_q,
        sum: sum_q,
        own: !cached_q,
        by_digit: add_q == AddLoad,
        digit: place.comb ? {outer_q[3:0], place.column} : 6'(Digits - 1) - outer_q,
        address: '{row: place.comb ? outer_q[3:0] : '0, entry: inner_q, coordinate: place.coordinate}
    };
    unique case (place.area)
      AreaKey: if (!cached_q) addition_o.address.row = RowOwn;
      AreaJob, AreaConstant: begin
        addition_o.own = 1'b1;
        addition_o.by_digit = 1'b0;
        addition_o.address.row = place.area == AreaJob ? RowJob : RowConstants;
        addition_o.address.entry = 4'(place.column);
      end
      default: ;
    endcase
  end

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      pc_q <= entry_i;
      cached_q <= cached_i;
      outer_q <= '0;
      inner_q <= '0;
    end else if (advance) begin
      pc_q <= jump ? flow.target : pc_q + 1'b1;
      if (flow_now && flow.kind == FlowOuter) outer_q <= jump ? outer_q + 1'b1 : '0;
      if (flow_now && flow.kind == FlowInner) inner_q <= jump ? inner_q + 1'b1 : '0;
    end
    if (advance) {product_q, sum_q} <= {fetched.product, fetched.sum};
    if (advance) add_q <= fetched.add;
    if (flags_valid_i) {equal_q, less_q} <= {equal_i, less_i};
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {busy_o, fetched_valid_q, multiply_q, adding_q, flowing_q, delay_q} <= '0;
    end else if (start_i) begin
      busy_o <= 1'b1;
    end else if (finish_valid_o && finish_ready_i) begin
      {busy_o, fetched_valid_q, flowing_q} <= '0;
    end else if (advance) begin
      fetched_valid_q <= !jump;
      {multiply_q, adding_q, flowing_q} <= '0;
      if (fetched_valid_q && !jump) begin
        multiply_q <= fetched.multiply;
        adding_q <= fetched.add != AddNone;
        flowing_q <= !fetched.multiply && fetched.add == AddNone;
        delay_q <= fetched.delay;
      end
    end else if (due) begin
      if (product_ready_i) multiply_q <= 1'b0;
      if (addition_ready_i) adding_q <= 1'b0;
    end else begin
      delay_q <= delay_q - 1'b1;
    end
  end

  logic unused;
  assign unused = flow.unused;

endmodule
