"""The compiled AVX-512 back ends on Bochs, which emulates CPUs that have those instructions."""

import platform
import re
import subprocess
from pathlib import Path

import pytest

import peers
from sigmote import ecdsa
from sigmote._core import toolchain
from sigmote._core.native import lib
from support.crafted import bystanders, crafted
from support.verifier import openssl_verdict, seeded_batches

pytestmark = [
    pytest.mark.long,
    pytest.mark.skipif(platform.machine() != "x86_64", reason="the library is built for this CPU"),
]
HERE = Path(__file__).parent / "bochs"
ENTRY, STACK = 0x100000, 0x2000000  # As in guest.ld
PROGRAM_BYTES, INPUT_BYTES = 0xA0000, 0x50000
SETTINGS = """
megs: 64
cpu: model={cpu}, reset_on_triple_fault=0
romimage: file=rom.bin, address=0xfff00000
vgaromimage: file=/usr/share/vgabios/vgabios.bin
display_library: term
sound: driver=dummy
port_e9_hack: enabled=1
panic: action=fatal
log: log.txt
"""


def rom(root, folder, packed):
    libraries = [library.archive for library in peers.verify()]
    boot = [f"-DENTRY={ENTRY}", f"-DSTACK={STACK}", HERE / "boot.S"]
    guest = [
        f"-I{root / part}" for part in ("sdk/include", "sdk/src", "verify/include", "verify/src")
    ]
    guest += ["-O1", "-fno-builtin", "-static", "-nostdlib", "-Wl,--gc-sections,-e,entry"]
    guest += [f"-Wl,--defsym=input={ENTRY + PROGRAM_BYTES}", "-T", HERE / "guest.ld"]
    guest += [HERE / "guest.c", HERE / "memory.S", *libraries, "-lgcc"]
    toolchain.run(["cc", "-c", *boot, "-o", "boot"], folder)
    toolchain.run(["objcopy", "-Obinary", "-j.text", "boot", "boot.bin"], folder)
    toolchain.run(["cc", *guest, "-o", "guest"], folder)
    toolchain.run(["objcopy", "-Obinary", "guest", "guest.bin"], folder)
    program = (folder / "guest.bin").read_bytes().ljust(PROGRAM_BYTES, b"\0")
    image = program + packed.ljust(INPUT_BYTES, b"\0") + (folder / "boot.bin").read_bytes()
    assert len(image) == 1 << 20
    return image


def batches():
    """Each one's curve, whether it gets tables, its items, and how many are exceptional."""
    for curve in ecdsa.CURVES:
        seeded = [item for items in seeded_batches(curve, seed=1, total=40) for item in items]
        seeded = [item for item in seeded if int.from_bytes(item[2][:32]) != 1]
        others = [item for item, _ in bystanders(curve, 4)]
        for tables in (False, True):
            yield curve, tables, seeded, 0
            yield curve, tables, others[:1], 0
            steered = [item for item, _ in crafted(curve, 8, 8, tables, False)]
            yield curve, tables, [*steered[:2], *others, *steered[-2:]], 4


@pytest.mark.parametrize(
    ("cpu", "backend"), [("corei7_skylake_x", "avx512"), ("corei7_icelake_u", "avx512-ifma")]
)
def test_on_bochs(root, tmp_path, cpu, backend):
    bochs = toolchain.require("bochs", "run `scripts/setup system`")
    packed, expected = b"", []
    for curve, tables, items, exceptional in batches():
        packed += bytes([lib.sigmote_curve_id_of(ecdsa.CURVES[curve]), tables, len(items)])
        packed += b"".join(map(ecdsa._pack, items))
        verdicts = "".join(str(int(openssl_verdict(curve, item))) for item in items)
        expected.append((backend, f"{exceptional:02}", verdicts))
    (tmp_path / "rom.bin").write_bytes(rom(root, tmp_path, packed))
    (tmp_path / "settings").write_text(SETTINGS.format(cpu=cpu))
    result = subprocess.run(
        [bochs, "-q", "-f", "settings"],
        input="continue\nquit\n",
        cwd=tmp_path,
        env={"TERM": "vt100", "PATH": "/usr/bin:/bin"},
        capture_output=True,
        text=True,
    )
    answers = re.findall(r"^answer (\S+) (\d+) (\d+)", result.stdout, re.M)
    assert answers == expected, result.stderr + (tmp_path / "log.txt").read_text()[-3000:]
