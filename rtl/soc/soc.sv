// A microcontroller that boots only signed images: docs/hardware/soc.md.
//
// The memories take their address from the processor's look-ahead port, so they have no wait
// states. The bus has no error answer: an access that nothing takes stops the processor for good.
module soc #(
  parameter int BitCycles = 217  // 115,200 baud at 25 MHz
) (
  input  logic        clk_i,
  input  logic        rst_ni,

  input  logic        uart_rx_i,
  output logic        uart_tx_o,
  output logic        listening_o,  // the processor waits for a byte

  output logic        entropy_enable_o,
  input  logic        entropy_valid_i,
  input  logic [7:0]  entropy_i,

  output logic [10:0] status_o,     // as the firmware wrote it
  output logic        asleep_o,     // the processor waits for the signer
  output logic        fault_o
);

  localparam int RomWords = 8192, FlashWords = 32768, RamWords = 32768;

  // The map is that of platform/soc/map.ld.
  typedef enum logic [3:0] {
    Nothing, Rom, Flash, Ram, Signer, Fuses, Uart, Status, Sleep, Lock
  } target_e;

  function automatic target_e decode(logic [31:0] at);
    if (at < 4 * RomWords) return Rom;
    if (at >> $clog2(4 * FlashWords) == 32'h2000_0000 >> $clog2(4 * FlashWords)) return Flash;
    if (at >> $clog2(4 * RamWords) == 32'h8000_0000 >> $clog2(4 * RamWords)) return Ram;
    if (at[31:8] == 24'h10_0002) return Signer;
    if (at[31:6] == 26'h40_0004) return Fuses;
    case (at)
      32'h1000_0000: return Uart;
      32'h1000_0004: return Status;
      32'h1000_0008: return Sleep;
      32'h1000_000c: return Lock;
      default:       return Nothing;
    endcase
  endfunction

  target_e next_target, target_q;
  logic [31:0] next_address, next_word, address, word, answer;
  logic [31:0] rom_word, flash_word, ram_word, signer_word, fuse_word;
  logic [3:0] next_lanes, lanes;
  logic [7:0] received;
  logic [255:0] root_secret;
  logic next_reads, next_writes, valid, fetches, ready, trapped, writes, allowed, access;
  logic enable_q, stopped_q, running_q;
  logic signer_ready, signer_error, irq, unused_idle, root_valid, can_send, has_byte;

  picorv32 #(
    .BARREL_SHIFTER (1),
    .COMPRESSED_ISA (1),
    .ENABLE_FAST_MUL(1),
    .ENABLE_DIV     (1)
  ) u_cpu (
    .clk         (clk_i),
    .resetn      (running_q),
    .trap        (trapped),
    .mem_valid   (valid),
    .mem_instr   (fetches),
    .mem_ready   (ready),
    .mem_addr    (address),
    .mem_wdata   (word),
    .mem_wstrb   (lanes),
    .mem_rdata   (answer),
    .mem_la_read (next_reads),
    .mem_la_write(next_writes),
    .mem_la_addr (next_address),
    .mem_la_wdata(next_word),
    .mem_la_wstrb(next_lanes),
    .pcpi_wr     (1'b0),
    .pcpi_rd     ('0),
    .pcpi_wait   (1'b0),
    .pcpi_ready  (1'b0),
    .irq         ('0)
  );

  assign next_target = decode(next_address);
  assign writes      = lanes != '0;
  assign access      = valid && allowed && !stopped_q;
  assign listening_o = access && target_q == Uart && !writes && !has_byte;
  assign asleep_o    = access && target_q == Sleep && !irq;
  assign fault_o     = running_q && (trapped || stopped_q);

  // Code runs from the ROM and the RAM only: what is in the flash has not been checked.
  always_comb begin
    unique case (target_q)
      Nothing:       allowed = 1'b0;
      Rom:           allowed = !writes;
      Ram:           allowed = 1'b1;
      Flash, Uart:   allowed = !fetches;
      default:       allowed = !fetches && (!writes || lanes == '1);
    endcase
  end

  always_comb begin
    {ready, answer} = {1'b1, 32'd0};
    case (target_q)
      Rom:     answer = rom_word;
      Flash:   answer = flash_word;
      Ram:     answer = ram_word;
      Signer:  {ready, answer} = {enable_q && signer_ready && !signer_error, signer_word};
      Fuses:   answer = fuse_word;
      Uart:    {ready, answer} = {writes ? can_send : has_byte, 24'd0, received};
      Status:  answer = 32'(status_o);
      Sleep:   ready = irq;
      default: ;
    endcase
    ready &= access;
  end

  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) begin
      target_q <= Nothing;
      {enable_q, stopped_q, running_q, status_o} <= '0;
    end else begin
      running_q <= 1'b1;  // The processor's reset is synchronous.
      if (next_reads || next_writes) target_q <= next_target;
      enable_q <= access && target_q == Signer && !ready;
      if ((running_q && valid && !allowed) || signer_error) stopped_q <= 1'b1;
      if (access && writes && target_q == Status) status_o <= word[10:0];
    end
  end

  soc_memory #(
    .Words   (RomWords),
    .Contents("rom.hex")
  ) u_rom (
    .clk_i,
    .read_i   (next_reads),
    .write_i  ('0),
    .address_i(next_address[2+:$clog2(RomWords)]),
    .word_i   ('0),
    .word_o   (rom_word)
  );

  soc_memory #(
    .Words   (FlashWords),
    .Contents("flash.hex"),
    .Lasting (1'b1)
  ) u_flash (
    .clk_i,
    .read_i   (next_reads),
    .write_i  (next_writes && next_target == Flash ? next_lanes : '0),
    .address_i(next_address[2+:$clog2(FlashWords)]),
    .word_i   (next_word),
    .word_o   (flash_word)
  );

  soc_memory #(
    .Words(RamWords)
  ) u_ram (
    .clk_i,
    .read_i   (next_reads),
    .write_i  (next_writes && next_target == Ram ? next_lanes : '0),
    .address_i(next_address[2+:$clog2(RamWords)]),
    .word_i   (next_word),
    .word_o   (ram_word)
  );

  soc_fuses u_fuses (
    .clk_i,
    .rst_ni,
    .lock_i       (access && writes && target_q == Lock),
    .burn_i       (access && writes && target_q == Fuses),
    .address_i    (address[5:2]),
    .word_i       (word),
    .word_o       (fuse_word),
    .root_valid_o (root_valid),
    .root_secret_o(root_secret)
  );

  signer u_signer (
    .clk_i,
    .rst_ni,
    .psel_i       (access && target_q == Signer),
    .penable_i    (enable_q),
    .pwrite_i     (writes),
    .paddr_i      (address[7:0]),
    .pwdata_i     (word),
    .prdata_o     (signer_word),
    .pready_o     (signer_ready),
    .pslverr_o    (signer_error),
    .entropy_enable_o,
    .entropy_valid_i,
    .entropy_i,
    .root_valid_i (root_valid),
    .root_secret_i(root_secret),
    .irq_o        (irq),
    .idle_o       (unused_idle)
  );

  soc_uart #(
    .BitCycles(BitCycles)
  ) u_uart (
    .clk_i,
    .rst_ni,
    .in_valid_i (access && target_q == Uart && writes),
    .in_ready_o (can_send),
    .in_byte_i  (word[7:0]),
    .out_valid_o(has_byte),
    .out_ready_i(ready && target_q == Uart && !writes),
    .out_byte_o (received),
    .rx_i       (uart_rx_i),
    .tx_o       (uart_tx_o)
  );

  logic unused_address;
  assign unused_address = ^address[31:8];

endmodule
