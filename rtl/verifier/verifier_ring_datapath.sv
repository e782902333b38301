// The ring's memory and pipelines. The even contexts live in one bank and the odd ones in the other.
// A sum starts a cycle after its instruction's product, so the two units never meet in a bank, and
// each bank needs one port to write and two to read.
//
//   cycle     0      1                2                3                4      6       13
//   product   issue  address the RAM  choose operands  arithmetic                      write
//   sum       issue  find the digit   address the RAM  choose operands  arithmetic  write
module verifier_ring_datapath
  import verifier_pkg::*;
  import verifier_program_pkg::*;
(
    input logic clk_i,
    input logic rst_ni,

    input logic         [2:0] turn_i,
    input logic               issue_i,
    input instruction_t       instruction_i,
    input logic         [5:0] outer_i,
    input logic         [3:0] inner_i,

    output logic       flags_valid_o,
    output logic [2:0] flags_context_o,
    output logic       equal_o,
    output logic       less_o,

    input  logic  [2:0]      job_context_i,
    input  logic             word_valid_i,
    output logic             word_ready_o,
    input  logic  [1:0]      word_index_i,
    input  word_t            word_i,
    input  logic             digits_valid_i,
    input  logic  [5:0]      digits_place_i,
    input  logic  [1:0][4:0] digits_i
);

  localparam int ProductLands = 3 + ProductLatency;
  localparam int SumLands = 4 + AddLatency;

  if ((ProductLands - SumLands) % 2 == 0 || ProductLands > 16 || SumLands > 7) begin : gen_bad_units
    $fatal(1, "the units' latencies do not suit the ring");
  end

  // A context has 60 registers, four words for its job, and a table of 16 points.
  typedef logic [6:0] spot_t;
  localparam logic [4:0] JobSpots = 5'b01111;

  typedef struct packed {
    logic  subtracts, compares, only_a, only_b, from_rom;
    spot_t result;
  } sum_t;

  function automatic logic [2:0] owner(int cycle);
    return 3'(int'(turn_i) - cycle);
  endfunction

  function automatic logic [8:0] address(int cycle, spot_t spot);
    return {2'(owner(cycle) >> 1), spot};
  endfunction

  logic [3:1] multiplying_q;
  logic [4:1] adding_q;
  operands_t product_q, operands_q;
  add_e add_q;
  logic [5:0] digit_q, rom_address_q;
  logic [3:0] inner_q, entry;
  logic [ProductLands:2][5:0] targets_q;
  sum_t [SumLands:2] sums_q;
  spot_t [1:0] product_spots, sum_spots_q;
  place_t place;
  logic loads, stores, from_rom, by_digit, negative, takes_word;

  // The job's words pass through the adder, in the turns of the idle context that is claimed.
  assign word_ready_o = owner(3) == job_context_i;
  assign takes_word = word_valid_i && word_ready_o;

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      {multiplying_q, adding_q} <= '0;
    end else begin
      multiplying_q <= {multiplying_q[2:1], issue_i && instruction_i.multiply};
      adding_q <= {adding_q[3] || takes_word, adding_q[2:1], issue_i && instruction_i.add != AddNone};
    end
  end

  (* ram_style = "distributed" *) logic [1:0][4:0] digits[512];

  assign place = operands_q.b;
  assign loads = add_q == AddLoad;
  assign stores = add_q == AddStore;
  assign from_rom = loads && (place.area == AreaGenerator || place.area == AreaConstant);
  assign by_digit = loads && (place.area == AreaGenerator || place.area == AreaKey);
  assign {negative, entry} = digits[{owner(1), digit_q}][from_rom];
  assign product_spots = {product_q.b, product_q.a};

  always_ff @(posedge clk_i) begin
    if (digits_valid_i) digits[{job_context_i, digits_place_i}] <= digits_i;

    {product_q, operands_q} <= {instruction_i.product, instruction_i.sum};
    add_q <= instruction_i.add;
    digit_q <= 6'(Digits - 1) - outer_i;
    inner_q <= inner_i;

    targets_q <= {targets_q[ProductLands-1:2], product_q.result};
    sum_spots_q <= {operands_q.b, operands_q.a};
    if (loads) sum_spots_q[1] <= {by_digit ? {1'b1, entry} : JobSpots, place.coordinate};
    rom_address_q <=
        by_digit ? {1'b0, entry, place.coordinate[0]} : {2'b10, place.column, place.coordinate};

    // A load is 0 + word, or 0 - y for a negative digit. A store is word - 0.
    sums_q[SumLands:3] <= sums_q[SumLands-1:2];
    sums_q[2] <= '{
        subtracts: loads ? by_digit && negative && place.coordinate == 1 : add_q != AddPlus,
        compares: add_q == AddCompare,
        only_a: stores,
        only_b: loads,
        from_rom: from_rom,
        result: stores ? {1'b1, inner_q, place.coordinate} : {1'b0, operands_q.result}
    };
    if (takes_word) sums_q[4] <= '{result: {JobSpots, word_index_i}, default: '0};
  end

  word_t banks[2][2];  // by bank and port
  word_t factors_q[2], terms_q[2], product, sum, from_generator;
  logic multiplied, added;

  for (genvar bank = 0; bank < 2; bank++) begin : gen_banks
    logic product_reads, product_writes, write;
    logic [8:0] write_address;
    word_t write_data;

    assign product_reads = 1'(owner(1)) == bank;
    assign product_writes = 1'(owner(ProductLands)) == bank;
    assign write = product_writes ? multiplied : added && !sums_q[SumLands].compares;
    assign write_data = product_writes ? product : sum;
    assign write_address = product_writes ? address(ProductLands, {1'b0, targets_q[ProductLands]})
                                          : address(SumLands, sums_q[SumLands].result);

    for (genvar port = 0; port < 2; port++) begin : gen_ports
      // Seven block RAMs of 18 Kbit hold 252 bits of a word, and an eighth would stand nearly empty.
      (* no_rw_check, ram_style = "distributed" *) logic [3:0] rest[512];
      logic [3:0] rest_q;
      logic [251:0] most;
      logic [8:0] read_address;

      assign read_address =
          product_reads ? address(1, product_spots[port]) : address(2, sum_spots_q[port]);
      assign banks[bank][port] = {rest_q, most};

      verifier_ram #(
          .Width(252)
      ) u_most (
          .clk_i,
          .write_i(write),
          .write_address_i(write_address),
          .write_data_i(write_data[251:0]),
          .read_i(1'b1),
          .read_address_i(read_address),
          .read_data_o(most)
      );

      always_ff @(posedge clk_i) begin
        rest_q <= rest[read_address];
        if (write) rest[write_address] <= write_data[255:252];
      end
    end
  end

  verifier_ring_generator u_generator (
      .clk_i,
      .read_i(1'b1),
      .address_i(rom_address_q),
      .word_o(from_generator)
  );

  always_ff @(posedge clk_i) begin
    for (int port = 0; port < 2; port++) factors_q[port] <= banks[1'(owner(2))][port];
    terms_q[0] <= !adding_q[3] || sums_q[3].only_b ? '0 : banks[1'(owner(3))][0];
    if (!adding_q[3]) terms_q[1] <= word_i;
    else if (sums_q[3].only_a) terms_q[1] <= '0;
    else terms_q[1] <= sums_q[3].from_rom ? from_generator : banks[1'(owner(3))][1];
  end

  verifier_units u_units (
      .clk_i,
      .rst_ni,
      .multiply_i(multiplying_q[3]),
      .factors_i(factors_q),
      .multiplied_o(multiplied),
      .product_o(product),
      .add_i(adding_q[4]),
      .subtract_i(sums_q[4].subtracts),
      .terms_i(terms_q),
      .added_o(added),
      .sum_o(sum),
      .borrow_o(less_o)
  );

  assign flags_valid_o = added && sums_q[SumLands].compares;
  assign flags_context_o = owner(SumLands);
  assign equal_o = sum == 0;

  logic unused;
  assign unused = ^{place.comb, instruction_i.delay};

endmodule
