"""Drives the devices of an RV32 design from Python, an access at a time."""

import queue
import struct
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from sigmote.platform import bare_metal, design, simulator
from sigmote.platform.jobs import Job

PROGRAM = Path(__file__).parents[1] / "platform/programs/remote.c"
FINISH, WRITE, READ, POKE, PEEK, SLEEP, UNTIL_SET, TIME, ARENA = range(9)


def rv32(**accelerators):
    return design.parse({"version": 1, "soc": "rv32", "accelerator": accelerators})


class Remote:
    """Offsets are within the design's first accelerator."""

    def __init__(self, chosen):
        self.base = chosen.accelerators[0].address
        self.orders, self.answers = queue.Queue(), queue.Queue()
        self.result = None

    def serve(self, answer):
        self.answers.put(answer)
        return self.orders.get()

    def answer(self):
        answer = self.answers.get()
        if not isinstance(answer, bytes):
            answer.result()
            raise AssertionError("the guest ended early")
        return answer

    def ask(self, order, address=0, value=0, data=b""):
        self.orders.put(struct.pack("<III", order, address, value) + data)
        return self.answer()

    def write(self, offset, value):
        self.ask(WRITE, self.base + offset, value)

    def read(self, offset):
        return int.from_bytes(self.ask(READ, self.base + offset), "little")

    def poke(self, address, data):
        self.ask(POKE, address, len(data), data)

    def peek(self, address, size):
        return self.ask(PEEK, address, size)

    def sleep(self):
        self.ask(SLEEP)

    def until_set(self, address, mask):
        self.ask(UNTIL_SET, address, mask)

    def now_ns(self):
        return int.from_bytes(self.ask(TIME), "little")

    def arena(self):
        """Free memory, aligned to a page."""
        return int.from_bytes(self.ask(ARENA), "little")


@contextmanager
def remote(chosen):
    """Afterwards, its `result` holds the totals of the whole session."""
    guest, jobs = Remote(chosen), [Job("program", 0, program=str(PROGRAM))]
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(1) as pool:
        booted = replace(bare_metal.prepare(chosen, jobs, Path(folder)), serve=guest.serve)
        running = pool.submit(simulator.simulate, chosen, jobs, guest=booted)
        running.add_done_callback(guest.answers.put)
        try:
            guest.answer()
            yield guest
        finally:
            guest.orders.put(struct.pack("<I", FINISH))
        (guest.result,) = running.result()
