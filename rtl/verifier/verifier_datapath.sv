// The registers, the tables and the two pipelines that all contexts share.
//
//   cycle 0  issue      1  address the RAMs      2  choose the operands      3...  arithmetic
//
// A result is written at the end of its last cycle, so it can be used by an operation that issues
// 3 + the unit's latency cycles after its own.
module verifier_datapath
  import verifier_pkg::*;
  import verifier_program_pkg::*;
#(
    parameter int ContextBits = 3,
    parameter int SlotBits = 4
) (
    input logic clk_i,
    input logic rst_ni,

    input logic                        product_valid_i,
    input logic      [ContextBits-1:0] product_context_i,
    input operands_t                   product_i,

    input logic                        addition_valid_i,
    input logic      [ContextBits-1:0] addition_context_i,
    input logic      [   SlotBits-1:0] addition_slot_i,
    input addition_t                   addition_i,

    output logic                   flags_valid_o,
    output logic [ContextBits-1:0] flags_context_o,
    output logic                   equal_o,
    output logic                   less_o,

    input  logic  [ContextBits-1:0]      job_context_i,
    input  logic                         word_valid_i,
    output logic                         word_ready_o,
    input  logic  [            1:0]      word_index_i,
    input  word_t                        word_i,
    input  logic                         digits_valid_i,
    input  logic  [            5:0]      digits_place_i,
    input  logic  [            1:0][4:0] digits_i
);

  typedef logic [ContextBits-1:0] context_t;

  typedef struct packed {
    logic       compare;
    context_t   owner;
    logic [5:0] index;
  } result_t;

  // Cycle 1.
  logic [3:1] multiplying_q, adding_q;
  operands_t product_q;
  addition_t addition_q;
  context_t product_context_q, addition_context_q;
  logic [SlotBits-1:0] slot_q;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {multiplying_q, adding_q} <= '0;
    end else begin
      multiplying_q <= {multiplying_q[2:1], product_valid_i};
      adding_q <= {adding_q[2:1], addition_valid_i};
    end
  end

  always_ff @(posedge clk_i) begin
    {product_context_q, product_q} <= {product_context_i, product_i};
    {addition_context_q, addition_q, slot_q} <= {addition_context_i, addition_i, addition_slot_i};
  end

  (* ram_style = "distributed" *) logic [1:0][4:0] digits[2**(ContextBits+6)];
  place_t place;
  logic from_rom, loading, negative;
  logic [3:0] entry;
  address_t address;
  logic [SlotBits+$bits(address_t)-1:0] table_address;

  always_ff @(posedge clk_i) begin
    if (digits_valid_i) digits[{job_context_i, digits_place_i}] <= digits_i;
  end

  assign place = addition_q.sum.b;
  assign loading = addition_q.add == AddLoad;
  assign from_rom = place.area == AreaGenerator || place.area == AreaConstant;
  assign {negative, entry} = digits[{addition_context_q, addition_q.digit}][from_rom];

  always_comb begin
    address = addition_q.address;
    if (addition_q.by_digit) address.entry = entry;
  end

  assign table_address = {addition_q.own ? SlotBits'(addition_context_q) : slot_q, address};

  // Every bank is there four times, once for each operand.
  register_t [3:0] sources;
  word_t banks[4][2];
  logic [1:0] landing;
  word_t results[2];
  result_t [1:0] landed;

  assign sources = {addition_q.sum.b, addition_q.sum.a, product_q.b, product_q.a};

  for (genvar port = 0; port < 4; port++) begin : gen_ports
    for (genvar bank = 0; bank < 2; bank++) begin : gen_banks
      verifier_ram #(
          .AddressBits(ContextBits + 6)
      ) u_registers (
          .clk_i,
          .write_i(landing[bank] && !landed[bank].compare),
          .write_address_i({landed[bank].owner, landed[bank].index}),
          .write_data_i(results[bank]),
          .read_i((port < 2 ? multiplying_q[1] : adding_q[1]) && sources[port].sum == bank),
          .read_address_i({port < 2 ? product_context_q : addition_context_q, sources[port].index}),
          .read_data_o(banks[port][bank])
      );
    end
  end

  word_t from_table, from_generator;
  word_t operands_q[4];
  logic [3:2] storing_q, subtracting_q;
  logic [3:2][$bits(table_address)-1:0] store_address_q;
  logic store;

  assign store = adding_q[3] && storing_q[3];
  assign word_ready_o = !store;

  verifier_ram #(
      .AddressBits($bits(table_address))
  ) u_tables (
      .clk_i,
      .write_i(store || word_valid_i),
      .write_address_i(
          store ? store_address_q[3] : {SlotBits'(job_context_i), RowJob, 4'd0, word_index_i}
      ),
      .write_data_i(store ? operands_q[2] : word_i),
      .read_i(adding_q[1] && loading && !from_rom),
      .read_address_i(table_address),
      .read_data_o(from_table)
  );

  // The generator's points are affine, so its rows are half as long.
  logic [4:0] rom_word;
  assign rom_word = addition_q.by_digit ? {entry, address.coordinate[0]}
                                        : {address.entry[2:0], address.coordinate};

  verifier_generator u_generator (
      .clk_i,
      .read_i(adding_q[1] && loading && from_rom),
      .address_i({address.row, rom_word}),
      .word_o(from_generator)
  );

  // Cycle 2. A load is 0 + word, or 0 - y for a negative digit.
  logic [3:0] choice_q;
  logic loading_q;

  always_ff @(posedge clk_i) begin
    for (int port = 0; port < 4; port++) choice_q[port] <= sources[port].sum;
    if (loading) choice_q[3] <= from_rom;
    loading_q <= loading;
    storing_q <= {storing_q[2], addition_q.add == AddStore};
    store_address_q <= {store_address_q[2], table_address};
    subtracting_q <= {
      subtracting_q[2],
      loading ? addition_q.by_digit && negative && place.coordinate == 1 : addition_q.add != AddPlus
    };
    if (multiplying_q[2]) begin
      operands_q[0] <= banks[0][choice_q[0]];
      operands_q[1] <= banks[1][choice_q[1]];
    end
    if (adding_q[2]) begin
      operands_q[2] <= loading_q ? '0 : banks[2][choice_q[2]];
      if (!loading_q) operands_q[3] <= banks[3][choice_q[3]];
      else operands_q[3] <= choice_q[3] ? from_generator : from_table;
    end
  end

  // Cycle 3 and on. The units carry no tags, so each result's register travels beside them.
  result_t [ProductLatency+1:0] product_tags_q;
  result_t [AddLatency+1:0] addition_tags_q;

  always_ff @(posedge clk_i) begin
    product_tags_q <= {product_tags_q[ProductLatency:0], 1'b0, product_context_q, product_q.result};
    addition_tags_q <= {
      addition_tags_q[AddLatency:0],
      addition_q.add == AddCompare,
      addition_context_q,
      addition_q.sum.result
    };
  end

  assign landed = {addition_tags_q[AddLatency+1], product_tags_q[ProductLatency+1]};

  verifier_units u_units (
      .clk_i,
      .rst_ni,
      .multiply_i(multiplying_q[3]),
      .factors_i(operands_q[0:1]),
      .multiplied_o(landing[0]),
      .product_o(results[0]),
      .add_i(adding_q[3] && !storing_q[3]),
      .subtract_i(subtracting_q[3]),
      .terms_i(operands_q[2:3]),
      .added_o(landing[1]),
      .sum_o(results[1]),
      .borrow_o(less_o)
  );

  assign flags_valid_o = landing[1] && landed[1].compare;
  assign flags_context_o = landed[1].owner;
  assign equal_o = results[1] == 0;

  logic unused;
  assign unused = ^{place.comb, place.column};

endmodule
