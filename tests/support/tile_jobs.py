"""Hands descriptors to a model of the tile, through a `Remote`."""

import re
import struct
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

_HEADER = Path(__file__).parents[2] / "sdk/providers/tile/include/sigmote/tile_regs.h"
_DEFINES = r"#define SIGMOTE_TILE_(\w+)(?:\(n\) \(| )(0x[0-9a-f]+|\d+)"
# A register of several is the first of them.
TILE = SimpleNamespace(**{k: int(v, 0) for k, v in re.findall(_DEFINES, _HEADER.read_text())})

_DESCRIPTOR = struct.Struct("<BBHBBBB8IBB6x")
_RESULT_BYTES = 256


@dataclass(frozen=True)
class Done:
    status: int
    cycles: int
    destination: bytes
    result: bytes


class Tile:
    def __init__(self, guest):
        self.guest, self.ring, self.jobs = guest, guest.arena(), 0
        guest.write(TILE.WINDOW_FIRST, self.ring)
        guest.write(TILE.WINDOW_LAST, self.ring + (1 << 20))
        guest.write(TILE.WINDOW_ACCESS, TILE.WINDOW_ACCESS_READ | TILE.WINDOW_ACCESS_WRITE)
        guest.write(TILE.QUEUE_BASE, self.ring)
        guest.write(TILE.QUEUE_SETUP, TILE.QUEUE_SETUP_ENABLE)
        guest.write(TILE.IRQ_ENABLE, 1)

    def run(
        self,
        op,
        algorithm=0,
        *,
        flags=0,
        slot=0,
        key=b"",
        iv=b"",
        source=b"",
        aad=b"",
        tag=b"",
        pieces=0,
        skew=0,
        **fields,
    ):
        """`fields` override the descriptor's. `pieces` cuts the source into a list of segments."""
        memory = bytearray(64)

        def place(data, alignment=16, skew=skew):
            memory.extend(bytes(-len(memory) % alignment + skew) + data)
            return self.ring + len(memory) - len(data)

        sizes = {"key_size": len(key), "iv_size": len(iv), "tag_size": len(tag)}
        given = sizes | {"size": len(source), "hash": 0, "purpose": 0} | fields
        at = {"key": place(key), "iv": place(iv), "aad": place(aad)}
        if pieces:
            step = -(-len(source) // pieces)
            parts = [source[start : start + step] for start in range(0, len(source), step)]
            entries = b"".join(struct.pack("<II", place(part), len(part)) for part in parts)
            at["source"], flags = place(entries, skew=0), flags | TILE.FLAG_SOURCE_LIST
        else:
            at["source"] = place(source)
        result = place(tag.ljust(_RESULT_BYTES, b"\0"))
        written = min(given["size"], 8192) if op in (TILE.OP_AES, TILE.OP_RANDOM) else 0
        destination = place(bytes(written))
        memory[:48] = _DESCRIPTOR.pack(
            *(op, algorithm, flags | TILE.FLAG_INTERRUPT, slot),
            *(given["key_size"], given["iv_size"], given["tag_size"], at["key"], at["iv"]),
            *(given.get("source_address", at["source"]), given["size"], at["aad"], len(aad)),
            *(destination, result, given["hash"], given["purpose"]),
        )
        self.guest.poke(self.ring, bytes(memory))
        self.jobs += 1
        self.guest.write(TILE.QUEUE_TAIL, self.jobs)
        self.guest.sleep()
        self.guest.write(TILE.IRQ_STATUS, 1)
        status, cycles = struct.unpack("<II", self.guest.peek(self.ring + 48, 8))
        outputs = self.guest.peek(destination, written), self.guest.peek(result, _RESULT_BYTES)
        return Done(status, cycles, *outputs)
