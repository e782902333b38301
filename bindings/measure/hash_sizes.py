"""Link each hash alone and record the bytes of code and constants that it brings.

Usage: hash_sizes.py OUTPUT COMPILER HEADER TARGET=LIBRARY...

The output is {"version": 1, "bytes": {TARGET: {"sha3_256": 1234, ...}}}. Where the linker or its
output is not ELF's, a target's table is empty.
"""

import json
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

ELF64_LITTLE_ENDIAN = b"\x7fELF\x02\x01"
COUNTED = (b".text", b".rodata", b".data")


def counted_bytes(image: bytes) -> int:
    (table,) = struct.unpack_from("<Q", image, 0x28)
    entry_size, count, names = struct.unpack_from("<3H", image, 0x3A)
    sections = [struct.unpack_from("<I20xQQ", image, table + entry_size * i) for i in range(count)]
    strings = image[sections[names][1] :]
    return sum(size for name, _, size in sections if strings.startswith(COUNTED, name))


def link(compiler: str, library: str, algorithm: str) -> bytes:
    """An image without the C library, or nothing if this linker cannot make one."""
    roots = [f"-Wl,-u,sigmote_hash_{name}" for name in (algorithm, "init", "update", "final")]
    options = "-Wl,--gc-sections,--unresolved-symbols=ignore-all,-e,sigmote_hash_init"
    with tempfile.TemporaryDirectory() as folder:
        image = Path(folder, "image")
        command = [compiler, "-nostdlib", "-static", options, *roots, library, "-o", str(image)]
        linked = subprocess.run(command, capture_output=True).returncode == 0
        return image.read_bytes() if linked else b""


def main(output: str, compiler: str, header: str, *targets: str) -> None:
    text = Path(header).read_text()
    declared = " ".join(re.findall(r"extern const sigmote_hash_algorithm (.*?);", text, re.S))
    sizes: dict[str, dict[str, int]] = {}
    for target, library in (each.split("=", 1) for each in targets):
        sizes[target] = {}
        for algorithm in re.findall(r"sigmote_hash_(\w+)", declared):
            image = link(compiler, library, algorithm)
            if image.startswith(ELF64_LITTLE_ENDIAN):
                sizes[target][algorithm] = counted_bytes(image)
    Path(output).write_text(json.dumps({"version": 1, "bytes": sizes}))


if __name__ == "__main__":
    main(*sys.argv[1:])
