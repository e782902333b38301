// The units, and the switch that joins any queue to any of them.
module tile_units
  import tile_pkg::*;
#(
    parameter int unsigned Queues = 2,
    parameter int unsigned Slots = 8,
    parameter logic [3:0] Present = '1,
    parameter bit SmallEcc = 1'b0,
    parameter int unsigned HashBufferDepth = 16
) (
    input  logic         clk_i,
    input  logic         rst_ni,
    input  logic         test_mode_i,
    input  claim_t       claims_i        [  Queues],
    output answer_t      answers_o       [  Queues],
    output logic [127:0] public_o        [  Queues],
    output logic [127:0] secret_o        [  Queues],
    output seal_t        slots_o         [MaxSlots],
    output logic [3:0]   held_o,
    output logic         idle_o,
    input  logic         root_valid_i,
    input  logic [255:0] root_secret_i,
    input  logic         restart_rng_i,
    output logic         entropy_fault_o,
    output logic         entropy_enable_o,
    input  logic         entropy_valid_i,
    input  logic [7:0]   entropy_i
);

  localparam logic [Units-1:0] Built = {2'b11, Present};

  order_t orders[Units];
  answer_t answers[Units], relayed[Units];
  logic [127:0] public_data[4], vault_data, reducer_data;
  logic [Queues-1:0] served[Units];
  logic [Units-1:0] ready, held;
  logic [3:0] idle;

  for (genvar u = 0; u < Units; u++) begin : g_unit
    if (Built[u]) begin : g_shared
      tile_share #(
          .Queues(Queues),
          .Unit  (unit_e'(u))
      ) u_share (
          .clk_i,
          .rst_ni,
          .claims_i,
          .served_o(served[u]),
          .answer_o(relayed[u]),
          .held_o  (held[u]),
          .order_o (orders[u]),
          .ready_i (ready[u]),
          .answer_i(answers[u])
      );
    end else begin : g_absent
      // No job gets this far: see tile_check.
      logic unused_unit;
      assign {served[u], held[u], orders[u], relayed[u]} = '0;
      assign {answers[u], public_data[u], ready[u]} = '0;
      assign idle[u] = 1'b1;
      assign unused_unit = ^{orders[u], answers[u], ready[u]};
    end
  end

  for (genvar q = 0; q < Queues; q++) begin : g_queue
    always_comb begin
      answers_o[q] = '0;
      for (int u = 0; u < Units; u++) begin
        if (served[u][q]) answers_o[q] |= relayed[u];
      end
    end
    assign public_o[q] = public_data[claims_i[q].unit[1:0]];
    assign secret_o[q] = claims_i[q].unit == UnitVault ? vault_data : reducer_data;
  end

  assign held_o = held[3:0];
  assign idle_o = held == 0 && &idle && ready[UnitVault] && !restart_rng_i;

  if (Built[UnitHash]) begin : g_hash
    tile_hash #(
        .BufferDepth(HashBufferDepth)
    ) u_hash (
        .clk_i,
        .rst_ni,
        .order_i (orders[UnitHash]),
        .ready_o (ready[UnitHash]),
        .answer_o(answers[UnitHash]),
        .data_o  (public_data[2'(UnitHash)]),
        .idle_o  (idle[2'(UnitHash)])
    );
  end

  if (Built[UnitAes]) begin : g_aes
    tile_aes u_aes (
        .clk_i,
        .rst_ni,
        .order_i (orders[UnitAes]),
        .ready_o (ready[UnitAes]),
        .answer_o(answers[UnitAes]),
        .data_o  (public_data[2'(UnitAes)]),
        .idle_o  (idle[2'(UnitAes)])
    );
  end

  if (Built[UnitRng]) begin : g_rng
    tile_rng u_rng (
        .clk_i,
        .rst_ni,
        .order_i  (orders[UnitRng]),
        .ready_o  (ready[UnitRng]),
        .answer_o (answers[UnitRng]),
        .data_o   (public_data[2'(UnitRng)]),
        .idle_o   (idle[2'(UnitRng)]),
        .restart_i(restart_rng_i),
        .alarm_o  (entropy_fault_o),
        .entropy_enable_o,
        .entropy_valid_i,
        .entropy_i
    );
  end else begin : g_no_rng
    logic unused_entropy;
    assign {entropy_fault_o, entropy_enable_o} = '0;
    assign unused_entropy = ^{entropy_valid_i, entropy_i};
  end

  if (Built[UnitEcc]) begin : g_ecc
    tile_ecc #(
        .Small(SmallEcc)
    ) u_ecc (
        .clk_i,
        .rst_ni,
        .test_mode_i,
        .order_i (orders[UnitEcc]),
        .ready_o (ready[UnitEcc]),
        .answer_o(answers[UnitEcc]),
        .data_o  (public_data[2'(UnitEcc)]),
        .idle_o  (idle[2'(UnitEcc)])
    );
    tile_reducer u_reducer (
        .clk_i,
        .rst_ni,
        .order_i (orders[UnitReducer]),
        .ready_o (ready[UnitReducer]),
        .answer_o(answers[UnitReducer]),
        .data_o  (reducer_data)
    );
  end else begin : g_no_ecc
    logic unused_reducer;
    assign {ready[UnitReducer], answers[UnitReducer], reducer_data} = '0;
    assign unused_reducer = ^{orders[UnitReducer], SmallEcc, test_mode_i};
  end

  tile_vault #(
      .Slots(Slots)
  ) u_vault (
      .clk_i,
      .rst_ni,
      .order_i (orders[UnitVault]),
      .ready_o (ready[UnitVault]),
      .answer_o(answers[UnitVault]),
      .secret_o(vault_data),
      .slots_o,
      .root_valid_i,
      .root_secret_i
  );

endmodule
