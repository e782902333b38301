// A Raspberry Pi Pico on rp2040js, with its serial port on standard input and output.
//
// Usage: node board.mjs NPM_FOLDER FLASH_FILE [CUT]
// The power fails in the middle of the CUT-th change of the flash. Sleep passes quickly.
import { randomInt } from "node:crypto";
import { openSync, readFileSync, writeSync } from "node:fs";
import { createRequire } from "node:module";
import { setImmediate, setTimeout } from "node:timers/promises";

const [folder, flashFile, cut] = process.argv.slice(2);
const { Simulator } = createRequire(`${folder}/`)("rp2040js");
const { rp2040: chip, clock } = new Simulator();
const core = chip.core;

const NANOS_A_CYCLE = 8;
const ROM_END = 0x4000;
const LOOKUP = 0x100;
const ROUTINES = 0x1000;
const POWER_CUT = 3;

const file = openSync(flashFile, "r+");
let changes = 0;

function change(offset, size, alignment, cell) {
  if (offset % alignment || size % alignment || core.PM === false) {
    throw new Error(`a change of ${size} bytes at ${offset} is unaligned, or can be interrupted`);
  }
  const torn = ++changes === Number(cut);
  for (let i = 0; i < size; i++) {
    const old = chip.flash[offset + i];
    chip.flash[offset + i] ^= (old ^ cell(old, i)) & (torn ? randomInt(256) : 0xff);
  }
  writeSync(file, chip.flash, offset, size, offset);
  if (torn) process.exit(POWER_CUT);
}

// The boot ROM's flash routines, by their codes in the data sheet. Four only switch modes.
const rom = {
  RE: ([offset, size]) => change(offset, size, 4096, () => 0xff),
  RP: ([offset, data, size]) =>
    change(offset, size, 256, (old, i) => old & chip.readUint8(data + i)),
  IF() {},
  EX() {},
  FC() {},
  CX() {},
};
const codes = Object.keys(rom);

function callRom() {
  const { registers } = core;
  if (core.PC === LOOKUP) {
    const code = String.fromCharCode(registers[1] & 0xff, registers[1] >> 8);
    if (!codes.includes(code)) throw new Error(`the ROM has no routine ${code}`);
    registers[0] = ROUTINES + 2 * codes.indexOf(code) + 1;
  } else {
    rom[codes[(core.PC - ROUTINES) / 2]](registers);
  }
  core.PC = core.LR & ~1;
}

chip.bootrom[0x18 / 4] = LOOKUP + 1;
chip.flash.fill(0xff).set(readFileSync(flashFile));
chip.logger = { debug() {}, info() {}, warn() {}, error: (_, text) => console.error(text) };
chip.onBreak = () => {
  throw new Error(`a breakpoint at ${core.PC.toString(16)}`);
};
// The ring oscillator is enabled and stable, and has a random bit.
chip.peripherals[0x40060].readUint32 = (at) => (at === 0x1c ? randomInt(2) : 0x80001000);
chip.adc.channelValues[0] = 267; // 215 mV
chip.uart[0].onByte = (byte) => writeSync(1, Uint8Array.of(byte));

const input = [];
process.stdin.on("data", (bytes) => input.push(...bytes)).on("end", () => process.exit());

core.SP = 0x20042000;
core.PC = 0x10000000;
for (;;) {
  for (let i = 0; i < 100_000 && !core.waiting; i++) {
    if (core.PC < ROM_END) callRom();
    else clock.tick(core.executeInstruction() * NANOS_A_CYCLE);
  }
  if (core.waiting && input.length > 0) {
    for (const byte of input.splice(0, 16)) chip.uart[0].feedByte(byte);
  } else if (core.waiting) {
    await setTimeout(5);
    if (input.length === 0) clock.tick(Math.min(clock.nanosToNextAlarm, 1e8));
  }
  await setImmediate();
}
