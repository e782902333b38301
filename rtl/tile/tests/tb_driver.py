"""The bare-metal driver, compiled for the host, with the simulated tile behind its port."""

import contextlib
import ctypes
import itertools
import os
from ctypes import CFUNCTYPE, c_int, c_size_t, c_uint32, c_void_p

import cocotb
import tile_names as names
from cocotb.task import bridge, resume
from cocotb.triggers import RisingEdge, with_timeout
from tile_host import PATIENCE_NS, RAM, Host, Refused

from sigmote.hw import bench

FIRMWARE = ctypes.CDLL(os.environ["FIRMWARE"])
Read = CFUNCTYPE(c_uint32, c_void_p, c_uint32)
Write = CFUNCTYPE(None, c_void_p, c_uint32, c_uint32)
Address = CFUNCTYPE(c_uint32, c_void_p, c_void_p)
Wait = CFUNCTYPE(c_int, c_void_p)


class Port(ctypes.Structure):
    _fields_ = (
        ("context", c_void_p),
        ("read", Read),
        ("write", Write),
        ("address", Address),
        ("wait", Wait),
    )


def waiter(action, status=0):
    async def wait(_):
        await action()
        return status

    return Wait(resume(wait))


class Board:
    def __init__(self, host):
        self.host = host
        self.start = ctypes.addressof(ctypes.c_char.from_buffer(host.memory.bytes))
        self.idle = waiter(lambda: host.cycles(150))
        self.interrupts = 0
        self.unprivileged = ()  # "read", "write" or both; the bus then hides the tile's refusals
        self.hidden = itertools.repeat(0)  # Bits that each read of the status lacks
        host.memory.writable.update(RAM[:4096])

    async def sleep(self):
        if not self.host.dut.irq_o.value:
            await with_timeout(RisingEdge(self.host.dut.irq_o), PATIENCE_NS, "ns")
        self.interrupts += 1

    async def boot(self, pio=False, sleeps=False):
        async def read(_, offset):
            hidden = next(self.hidden) if offset == names.QUEUE_STATUS[1] else 0
            with contextlib.suppress(Refused):
                return await self.host.read(offset, "read" not in self.unprivileged) & ~hidden
            return 0

        async def write(_, offset, value):
            with contextlib.suppress(Refused):
                await self.host.write(offset, value, "write" not in self.unprivileged)

        self.port = Port(
            None,
            Read(resume(read)),
            Write(resume(write)),
            Address(lambda _, pointer: pointer - self.start + RAM.start),
            waiter(self.sleep) if sleeps else Wait(),
        )
        await self.run("boot", ctypes.byref(self.port), int(pio))
        return self

    async def run(self, scenario, *arguments):
        def call():
            return getattr(FIRMWARE, scenario)(c_void_p(self.start), *arguments)

        line = await bridge(call)()
        assert line == 0, f"firmware.c, line {line}"
        assert not self.host.memory.stray


@cocotb.test()
@cocotb.parametrize(way=["polls", "sleeps", "pio"])
async def hash_and_encrypt(dut, way):
    board = await Board(await Host(dut).start()).boot(way == "pio", way == "sleeps")
    await board.run("hash_and_encrypt", board.idle)
    assert (0 < board.interrupts <= 9) == (way == "sleeps")


@cocotb.test()
async def keep_an_identity(dut):
    board = await Board(await Host(dut).start()).boot()
    await board.run("keep_an_identity", board.idle)


@cocotb.test()
@cocotb.parametrize(pio=[False, True])
async def lose_a_job(dut, pio):
    board = Board(await Host(dut).start(stalls=False))
    # Programmed I/O answers "pending" only to a tile that has neither room nor words.
    board.hidden = itertools.cycle(
        [0, names.QUEUE_STATUS_ROOM_MASK | names.QUEUE_STATUS_READY_MASK]
    )
    for upset in waiter(lambda: bench.reset(dut)), waiter(lambda: board.host.cycles(1), status=1):
        await board.boot(pio)
        await board.run("lose_a_job", board.idle, upset)


@cocotb.test()
@cocotb.parametrize(pio=[False, True])
async def lack_privilege(dut, pio):
    board = await Board(await Host(dut).start()).boot(pio)
    board.unprivileged = ("read", "write")
    await board.run("work_without_privilege")
    for accesses in ("read", "write"), ("write",), ("read",):
        board.unprivileged = accesses
        await board.run("boot_without_privilege", ctypes.byref(board.port), int(pio))


@cocotb.test()
async def sign_transaction(dut):
    board = await Board(await Host(dut).start()).boot(sleeps=True)
    secret, raw = (bytes.fromhex(os.environ[name]) for name in ("TEST_KEY", "TRANSACTION"))
    out, size = ctypes.create_string_buffer(1024), c_size_t(1024)
    arguments = out, ctypes.byref(size), secret, raw, c_size_t(len(raw))
    await board.run("sign_transaction", board.idle, *arguments)
    assert board.interrupts == 3  # To load the key, to derive its public key, and to sign
    bench.record("raw", out.raw[: size.value].hex(), section="signed")
    await board.run("hash_a_payload")
    assert board.interrupts == 4
