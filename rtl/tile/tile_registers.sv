// Joins the generated register block to the rest of the tile.
module tile_registers
  import tile_pkg::*;
#(
    parameter int unsigned Queues = 2,
    parameter int unsigned Slots = 8,
    parameter logic [3:0] Present = '1
) (
    input  logic              clk_i,
    input  logic              rst_ni,
    input  logic              request_i,
    input  logic              write_i,
    input  logic [11:0]       address_i,
    input  logic [31:0]       data_i,
    output logic [31:0]       data_o,
    output logic [Queues-1:0] open_o,
    output settings_t         settings_o     [  Queues],
    input  report_t           reports_i      [  Queues],
    output window_t           windows_o      [ Windows],
    input  seal_t             slots_i        [MaxSlots],
    input  logic [3:0]        held_i,                     // By unit_e
    input  logic              read_beat_i,
    input  logic              write_beat_i,
    input  logic              idle_i,
    input  logic              root_valid_i,
    input  logic              entropy_fault_i,
    output logic              restart_rng_o,
    output logic              irq_o
);

  tile_regs_pkg::tile_regs__in_t in;
  tile_regs_pkg::tile_regs__out_t out;
  report_t reports[MaxQueues];
  logic [5:0] unused_handshake;

  tile_regs u_regs (
      .clk                 (clk_i),
      .arst_n              (rst_ni),
      .s_cpuif_req         (request_i),
      .s_cpuif_req_is_wr   (write_i),
      .s_cpuif_addr        (address_i),
      .s_cpuif_wr_data     (data_i),
      .s_cpuif_wr_biten    ('1),
      .s_cpuif_req_stall_wr(unused_handshake[0]),
      .s_cpuif_req_stall_rd(unused_handshake[1]),
      .s_cpuif_rd_ack      (unused_handshake[2]),
      .s_cpuif_rd_err      (unused_handshake[3]),
      .s_cpuif_rd_data     (data_o),
      .s_cpuif_wr_ack      (unused_handshake[4]),
      .s_cpuif_wr_err      (unused_handshake[5]),
      .hwif_in             (in),
      .hwif_out            (out)
  );

  for (genvar i = 0; i < MaxQueues; i++) begin : g_queue
    if (i < Queues) begin : g_present
      assign reports[i] = reports_i[i];
      assign open_o[i] = out.queue[i].setup.open.value;
      assign settings_o[i] = '{
              base: out.queue[i].base.address.value,
              restart: out.queue[i].setup.enable.swmod,
              enable: out.queue[i].setup.enable.value,
              pio: out.queue[i].setup.pio.value,
              open: out.queue[i].setup.open.value,
              order: out.queue[i].setup.order.value,
              tail: out.queue[i].tail.jobs.value,
              push: out.queue[i].data_in.data.swmod,
              word: out.queue[i].data_in.data.value,
              pop: out.queue[i].data_out.data.swacc && !write_i,
              coalesce_jobs: out.coalesce.jobs.value,
              coalesce_cycles: out.coalesce.cycles.value,
              stalls: out.control.stalls.value
          };
    end else begin : g_absent
      assign reports[i] = '{code: tile_codes_pkg::CodeUnsupported, default: '0};
    end

    assign in.irq_status.queues.next[i] = reports[i].raise;
    assign in.queue[i].tail.jobs.hwclr = out.queue[i].setup.enable.swmod;
    assign in.queue[i].head.jobs.next = reports[i].head;
    assign in.queue[i].status.code.next = reports[i].code;
    assign in.queue[i].status.running.next = reports[i].running;
    assign in.queue[i].status.busy.next = reports[i].busy;
    assign in.queue[i].status.room.next = reports[i].room;
    assign in.queue[i].status.ready.next = reports[i].ready;
    assign in.queue[i].data_out.data.next = reports[i].word;
  end

  for (genvar i = 0; i < Windows; i++) begin : g_window
    assign windows_o[i] = '{
            first: out.window[i].first.address.value,
            last: out.window[i].last.address.value,
            read: out.window[i].access.read.value,
            write: out.window[i].access.write.value,
            open: out.window[i].access.open.value
        };
  end

  for (genvar i = 0; i < MaxSlots; i++) begin : g_slot
    assign in.slot[i].purpose.next = 8'(slots_i[i].purpose);
    assign in.slot[i].algorithm.next = 8'(slots_i[i].algorithm);
    assign in.slot[i].key_size.next = slots_i[i].key_size;
    assign in.slot[i].privileged.next = slots_i[i].privileged;
  end

  assign in.features.hash.next = Present[2'(UnitHash)];
  assign in.features.aes.next = Present[2'(UnitAes)];
  assign in.features.rng.next = Present[2'(UnitRng)];
  assign in.features.ecc.next = Present[2'(UnitEcc)];
  assign in.features.queues.next = 3'(Queues);
  assign in.features.slots.next = 4'(Slots);
  assign in.status.idle.next = idle_i;
  assign in.status.root.next = root_valid_i;
  assign in.status.entropy_fault.next = entropy_fault_i;

  assign in.busy_cycles.value.incr =
      reports[0].busy || reports[1].busy || reports[2].busy || reports[3].busy;
  assign in.hash_cycles.value.incr = held_i[2'(UnitHash)];
  assign in.aes_cycles.value.incr = held_i[2'(UnitAes)];
  assign in.rng_cycles.value.incr = held_i[2'(UnitRng)];
  assign in.ecc_cycles.value.incr = held_i[2'(UnitEcc)];
  assign in.read_beats.value.incr = read_beat_i;
  assign in.write_beats.value.incr = write_beat_i;

  assign restart_rng_o = out.control.restart_rng.value;
  assign irq_o = (out.irq_status.queues.value & out.irq_enable.queues.value) != 0;

endmodule
