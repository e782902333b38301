"""The rest of a system around the tile, for cocotb: a CPU, a memory and an entropy source.

Every job that runs by DMA is also checked for reading each input once and for writing nothing but
its outputs.
"""

import logging
import mmap
import random
import struct
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

import cocotb
import tile_names as names
from cocotb.triggers import ClockCycles, Event, FallingEdge, RisingEdge, Timer, with_timeout
from cocotbext.axi import AxiBus, AxiLiteBus, AxiLiteMaster, AxiProt, AxiResp, AxiSlave
from tile_names import Code, Flag, Op

from sigmote.hw import bench

RAM = range(0x8000_0000, 0x8040_0000)
ORDER = 3
PATIENCE_NS = 400_000 * bench.PERIOD_NS
_REQUEST = struct.Struct("<BBHBBBB8IBBHI")


# These would bury a failure's message in the log.
warnings.filterwarnings("ignore", category=DeprecationWarning, module="cocotbext")


class Refused(Exception):
    """The register port answered with an error."""


@dataclass
class Job:
    op: int
    algorithm: int = 0
    flags: int = 0
    slot: int | None = None  # Sets the SLOT flag where the operation takes one
    key: bytes = b""
    iv: bytes = b""
    aad: bytes = b""
    source: bytes = b""
    tag: bytes = b""  # To be checked
    gives: int = 0  # Bytes of `destination`
    answers: int = 0  # Bytes of `result`
    fields: dict[str, int] = field(default_factory=dict)  # Of the descriptor, over all others
    # Where the tile takes an input in parts. It fetches a beat across such a seam for each side.
    seams: tuple[tuple[str, int], ...] = ()

    def request(self, **places: int) -> bytes:
        sealed = self.slot is not None and self.op < Op.KEY_LOAD
        tagged = self.op == Op.AES and not self.flags & Flag.SAVE
        values = {
            "op": self.op,
            "algorithm": self.algorithm,
            "flags": self.flags | Flag.SLOT * sealed | places.pop("lists", 0),
            "slot": self.slot or 0,
            "key_size": len(self.key),
            "iv_size": 0 if self.flags & Flag.RESTORE else len(self.iv),
            "tag_size": (len(self.tag) or self.answers) * tagged,
            "key": 0,
            "iv": 0,
            "source": 0,
            "size": len(self.source) or self.gives,
            "aad": 0,
            "aad_size": len(self.aad),
            "destination": 0,
            "result": 0,
            "hash": 0,
            "purpose": 0,
            "reserved": 0,
            "reserved_too": 0,
        }
        return _REQUEST.pack(*(values | places | self.fields).values())


@dataclass
class Outcome:
    code: Code
    data: bytes
    result: bytes
    cycles: int = 0


class Memory:
    """What the DMA port sees. A beat in `faulty` answers with an error."""

    def __init__(self) -> None:
        self.bytes = mmap.mmap(-1, len(RAM))
        self.faulty: set[int] = set()
        self.reads: Counter[int] = Counter()
        self.stray: list[int] = []  # Writes that no job had leave to make
        self.writable: set[int] = set()
        self.watched: dict[int, Event] = {}
        self.gap = 16  # Bytes, at least, between buffers
        self._free = RAM.start

    def __getitem__(self, span: range) -> bytes:
        return bytes(self.bytes[span.start - RAM.start : span.stop - RAM.start])

    def put(self, address: int, data: bytes) -> None:
        self.bytes[address - RAM.start : address - RAM.start + len(data)] = data

    def reserve(self, size: int, alignment: int) -> range:
        """Room that shares no beat with any other. The oldest is used again when none is left."""
        if self._free + size + 4096 > RAM.stop:
            self._free = RAM.start + 0x10000
            self.reads.clear()
        start = -(-(self._free + random.randrange(128)) // alignment) * alignment
        self._free = (start + size + self.gap + 15) & ~15
        return range(start, start + size)

    def _reach(self, address: int) -> None:
        if address not in RAM or address & ~15 in self.faulty:
            raise OSError(f"nothing answers at {address:#x}")

    async def read(self, address: int, length: int) -> bytes:
        self._reach(address)
        self.reads[address] += 1
        return self[range(address, address + length)]

    async def write(self, address: int, data: bytes) -> None:
        self._reach(address)
        if not self.writable.issuperset(range(address, address + len(data))):
            self.stray.append(address)
        self.put(address, data)
        if address in self.watched:
            self.watched.pop(address).set()


class Host:
    def __init__(self, dut: Any) -> None:
        self.dut = dut
        self.memory = Memory()
        self.root = random.randbytes(32)
        self.entropy = lambda: random.getrandbits(8)
        self.tidy = False  # Buffers are in one piece, and aligned to 128 bytes
        logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.ERROR)
        clock = dut.clk_i, dut.rst_ni
        self.cpu = AxiLiteMaster(AxiLiteBus.from_prefix(dut, "s_axil"), *clock, False)
        self.ram = AxiSlave(AxiBus.from_prefix(dut, "m_axi"), *clock, self.memory, False)

    async def start(self, stalls: bool = True) -> "Host":
        self.dut.entropy_valid_i.value = 0
        self.dut.root_valid_i.value = 1
        self.dut.test_mode_i.value = 0
        self.dut.root_secret_i.value = int.from_bytes(self.root, "little")
        await bench.start(self.dut)
        cocotb.start_soon(self._give_entropy())
        if stalls:
            cocotb.start_soon(self._stall())
        await self.window(0, RAM)
        return self

    async def _give_entropy(self) -> None:
        while True:
            await RisingEdge(self.dut.entropy_enable_o)
            self.dut.entropy_valid_i.value = 1
            while self.dut.entropy_enable_o.value:
                self.dut.entropy_i.value = self.entropy()
                await FallingEdge(self.dut.clk_i)
            self.dut.entropy_valid_i.value = 0

    async def _stall(self) -> None:
        """Holds up a few of the ten channels at a time, for a few cycles."""
        channels = []
        for side in self.cpu, self.ram:
            reads, writes = side.read_if, side.write_if
            channels += [reads.ar_channel, reads.r_channel]
            channels += [writes.aw_channel, writes.w_channel, writes.b_channel]
        while True:
            held = random.sample(channels, 3)
            for channel in held:
                channel.pause = True
            await Timer(random.choice((1, 2, 3, 7, 19, 40)) * bench.PERIOD_NS, "ns")
            for channel in held:
                channel.pause = False

    async def read(self, offset: int, privileged: bool = True) -> int:
        answer = await self.cpu.read(offset, 4, prot=AxiProt(privileged))
        if answer.resp != AxiResp.OKAY:
            assert answer.data == bytes(4)
            raise Refused(hex(offset))
        return int.from_bytes(answer.data, "little")

    async def write(self, offset: int, value: int, privileged: bool = True) -> None:
        answer = await self.cpu.write(offset, value.to_bytes(4, "little"), prot=AxiProt(privileged))
        if answer.resp != AxiResp.OKAY:
            raise Refused(hex(offset))

    async def window(self, index: int, span: range, access: int = 7) -> None:
        await self.write(names.WINDOW_FIRST[index], span.start)
        await self.write(names.WINDOW_LAST[index], span.stop - 1)
        await self.write(names.WINDOW_ACCESS[index], access)

    async def queue(self, index: int = 0, pio: bool = False, privileged: bool = True) -> "Queue":
        queue = Queue(self, index, pio, privileged)
        await queue.restart()
        return queue

    async def cycles(self, count: int) -> None:
        await Timer(count * bench.PERIOD_NS, "ns")
        await ClockCycles(self.dut.clk_i, 1)


@dataclass
class Placed:
    """A job as it lies in memory."""

    descriptor: int
    parts: dict[str, list[range]]
    ended: Event
    seams: set[int]


class Queue:
    def __init__(self, host: Host, index: int, pio: bool, privileged: bool) -> None:
        self.host, self.index, self.pio, self.privileged = host, index, pio, privileged
        self.memory: Memory = host.memory
        self.ring = self.memory.reserve(64 << ORDER, 64).start
        self.tail = 0

    async def restart(self) -> None:
        setup = names.QUEUE_SETUP_ENABLE | ORDER << names.QUEUE_SETUP_ORDER_SHIFT
        setup |= names.QUEUE_SETUP_PIO * self.pio | names.QUEUE_SETUP_OPEN * (not self.privileged)
        await self.host.write(names.QUEUE_BASE[self.index], self.ring)
        await self.host.write(names.QUEUE_SETUP[self.index], setup)
        self.tail = 0

    async def status(self) -> int:
        return await self.host.read(names.QUEUE_STATUS[self.index], self.privileged)

    async def settled(self) -> int:
        """The status, once the queue is not busy."""
        for _ in range(3000):
            if not (status := await self.status()) & names.QUEUE_STATUS_BUSY:
                return status
        raise AssertionError("the queue hangs")

    async def ring_bell(self) -> None:
        await self.host.write(names.QUEUE_TAIL[self.index], self.tail, self.privileged)

    def _spread(self, size: int, listed: bool) -> tuple[int, list[range]]:
        """The address for the descriptor, and the segments."""
        if not listed:
            span = self.memory.reserve(size, 128 if self.host.tidy else 1)
            return span.start, [span]
        cuts = sorted({0, size, *(random.randint(0, size) for _ in range(random.randrange(5)))})
        spans = [self.memory.reserve(b - a, 1) for a, b in pairwise(cuts)]
        sizes = [len(span) + random.choice((0, 99)) * (span is spans[-1]) for span in spans]
        table = b"".join(struct.pack("<II", x.start, n) for x, n in zip(spans, sizes, strict=True))
        address = self.memory.reserve(len(table), 8).start
        self.memory.put(address, table)
        return address, spans

    def place(self, job: Job) -> Placed:
        """Lay a job out at random, and put its descriptor in the ring."""
        lists = {}
        if not self.host.tidy and job.op <= Op.VERIFY:
            lists = {"source": Flag.SOURCE_LIST, "destination": Flag.DESTINATION_LIST}
            lists["aad"] = Flag.AAD_LIST
        contents = {"key": job.key, "iv": job.iv, "aad": job.aad, "source": job.source}
        contents |= {"destination": bytes(job.gives), "result": job.tag or bytes(job.answers)}
        places, parts = {"lists": 0}, {}
        for name, content in contents.items():
            listed = bool(content) and name in lists.keys() - job.fields and random.random() < 0.5
            places[name], parts[name] = self._spread(len(content), listed)
            places["lists"] |= lists[name] if listed else 0
            for span in parts[name]:
                self.memory.put(span.start, content[: len(span)])
                content = content[len(span) :]
        descriptor = self.ring + 64 * (self.tail % (1 << ORDER))
        self.memory.put(descriptor, job.request(**places) + bytes(16))
        self.memory.writable.update(range(descriptor + 48, descriptor + 56))
        self.memory.writable.update(*parts["destination"], *([] if job.tag else parts["result"]))
        for beat in range(descriptor, descriptor + 48, 16):
            self.memory.reads[beat] = 0
        self.tail = (self.tail + 1) % 0x10000
        self.memory.watched[descriptor + 48] = ended = Event()
        seams = [parts[name][0][offset] for name, offset in job.seams]
        return Placed(descriptor, parts, ended, {seam & ~15 for seam in seams if seam % 16})

    async def outcome(self, placed: Placed) -> Outcome:
        await with_timeout(placed.ended.wait(), PATIENCE_NS, "ns")
        status = range(placed.descriptor + 48, placed.descriptor + 56)
        code, cycles = struct.unpack("<II", self.memory[status])
        assert not self.memory.stray
        spans = [span for part in placed.parts.values() for span in part]
        for span in [*spans, range(placed.descriptor, placed.descriptor + 48)]:
            for beat in range(span.start & ~15, span.stop, 16):
                assert self.memory.reads[beat] <= 1 + (beat in placed.seams)
            self.memory.writable.difference_update(span)
        data, result = (self._gather(placed.parts[name]) for name in ("destination", "result"))
        return Outcome(Code(code), data, result, cycles)

    def _gather(self, spans: Sequence[range]) -> bytes:
        return b"".join(self.memory[span] for span in spans)

    async def run(self, job: Job) -> Outcome:
        if self.pio:
            return await with_timeout(self._by_registers(job), PATIENCE_NS, "ns")
        placed = self.place(job)
        await self.ring_bell()
        return await self.outcome(placed)

    async def succeed(self, job: Job) -> Outcome:
        outcome = await self.run(job)
        assert outcome.code == Code.OK, f"{outcome.code.name} for {job}"
        return outcome

    async def _by_registers(self, job: Job) -> Outcome:
        parts = job.request(), job.key, job.iv, job.aad, job.source, job.tag
        stream = b"".join(part + bytes(-len(part) % 4) for part in parts)
        words = [word for (word,) in struct.iter_unpack("<I", stream)]
        answer = b""
        self.tail += 1
        await self.ring_bell()
        while (status := await self.status()) & names.QUEUE_STATUS_BUSY:
            room = (status & names.QUEUE_STATUS_ROOM_MASK) >> names.QUEUE_STATUS_ROOM_SHIFT
            ready = (status & names.QUEUE_STATUS_READY_MASK) >> names.QUEUE_STATUS_READY_SHIFT
            for word in words[:room]:
                await self.host.write(names.QUEUE_DATA_IN[self.index], word, self.privileged)
            for _ in range(ready):
                word = await self.host.read(names.QUEUE_DATA_OUT[self.index], self.privileged)
                answer += word.to_bytes(4, "little")
            if not ready and not words[:room]:
                await self.host.cycles(30)
            del words[:room]
        result = job.tag or answer[job.gives + -job.gives % 4 :][: job.answers]
        return Outcome(Code(status & names.QUEUE_STATUS_CODE_MASK), answer[: job.gives], result)
