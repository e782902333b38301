"""The bridge: its declarations against QEMU's source, and the time that it keeps."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from sigmote._core import toolchain
from sigmote.errors import SigmoteError
from sigmote.platform import build, design, sources
from sigmote.platform.firmware.build import _source_lines
from sigmote.platform.jobs import Guest, Job
from sigmote.platform.simulator import simulate
from support.remote import rv32

PROGRAMS = Path(__file__).with_name("programs")
HEADERS = (
    *("include/exec/memory.h", "include/exec/cpu-common.h", "include/exec/address-spaces.h"),
    *("include/qemu/timer.h", "include/qemu/notify.h", "include/qemu/seqlock.h"),
    *("include/qemu/thread.h", "include/qemu/qemu-plugin.h", "include/qom/object.h"),
    *("include/hw/core/cpu.h", "include/hw/qdev-core.h", "include/hw/irq.h"),
    *("include/sysemu/sysemu.h", "include/sysemu/cpu-timers.h", "softmmu/timers-state.h"),
)
FIELDS = {
    "QEMUTimer": (),
    "Notifier": ("notify",),
    "TimersState": ("icount_time_shift", "qemu_icount_bias", "qemu_icount"),
    "MemoryRegionOps": (
        *("read", "write", "endianness", "valid.min_access_size", "valid.max_access_size"),
        *("valid.unaligned", "impl.min_access_size", "impl.max_access_size", "impl.unaligned"),
    ),
}
# What QEMU's definitions mention and the bridge never touches.
PRELUDE = """
#define QEMU_PLUGIN_EXPORT
#define QLIST_ENTRY(type) struct { struct type *next, **previous; }
typedef struct QEMUTimerList QEMUTimerList;
typedef struct { unsigned bits; } MemTxAttrs;
typedef uint32_t MemTxResult;
typedef int64_t aligned_int64_t;
enum device_endian { DEVICE_NATIVE_ENDIAN };
"""


def download_source(package, state):
    for name in ("lists/partial", "parts", "cache"):
        (state / name).mkdir(parents=True)
    (state / "sources.list").write_text(_source_lines())
    places = {"Etc::SourceList": "sources.list", "Etc::SourceParts": "parts"}
    places |= {"State::Lists": "lists", "Cache": "cache"}
    apt = ["apt-get", *(f"-oDir::{key}={state / name}" for key, name in places.items())]
    toolchain.run([*apt, "update", "-qq"])
    toolchain.run([*apt, "source", "-qq", "--download-only", package], cwd=state)
    return state


@pytest.fixture(scope="module")
def qemu_headers():
    """Of the distribution's source package, with its patches, and without comments."""

    def fetch(folder):
        archives = download_source("qemu", folder / "apt")
        tree = folder / "tree"
        tree.mkdir()
        wanted = ["--strip-components=1", "--wildcards", "--no-wildcards-match-slash"]
        wanted += [f"*/{name}" for name in HEADERS]
        toolchain.run(["tar", "-xf", next(archives.glob("qemu_*.orig.tar.*z")), *wanted], cwd=tree)
        toolchain.run(["tar", "-xf", next(archives.glob("qemu_*.debian.tar.*z"))], cwd=tree)
        series = (tree / "debian/patches/series").read_text()
        for patch in re.findall(r"^[^#\s]\S*", series, re.MULTILINE):
            whole = (tree / "debian/patches" / patch).read_text(errors="replace")
            for part in re.split(r"^(?=diff --git )", whole, flags=re.MULTILINE):
                if part.startswith(tuple(f"diff --git a/{name} " for name in HEADERS)):
                    (tree / "part.diff").write_text(part)
                    toolchain.run(["git", "--git-dir=none", "apply", "part.diff"], cwd=tree)
        text = "".join((tree / name).read_text() for name in HEADERS)
        (folder / "headers.h").write_text(re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL))
        shutil.rmtree(tree)
        shutil.rmtree(archives)

    said = toolchain.run(["qemu-system-arm", "--version"])
    version = re.search(r"version (\S+)", said)[1]
    return (toolchain.cached(f"qemu-headers-{version}", fetch) / "headers.h").read_text()


def conflicts(ours, theirs):
    """What the compiler says when QEMU's own declarations follow ours."""

    def find(pattern):
        found = re.search(pattern, theirs, re.MULTILINE | re.DOTALL)
        assert found, pattern
        return found

    lines = [ours, PRELUDE]
    for name in ("QemuSeqLock", "QemuSpin"):
        lines.append(f"typedef {find(rf'^struct {name} {{.*?^}}')[0]} {name};")
    for name, fields in FIELDS.items():
        body = find(rf"^(?:typedef )?struct {name}\s*(\{{.*?^\}})")[1]
        lines.append(f"struct Real{name} {body};")
        lines.append(f'_Static_assert(sizeof({name}) == sizeof(struct Real{name}), "{name}");')
        for field in fields:
            places = (f"offsetof({kind}, {field})" for kind in (name, f"struct Real{name}"))
            lines.append(f'_Static_assert({" == ".join(places)}, "{field}");')
    for name in re.findall(r"^(?!typedef)\w[\w ]*[ *](\w+)\(", ours, re.MULTILINE):
        lines.append(find(rf"^\w[\w ]*[ *]{name}\([^;{{]*\);")[0])
    for name in re.findall(r"^typedef void \(?\*?(\w+)\)?\(", ours, re.MULTILINE):
        lines.append(find(rf"^typedef void \(?\*?{name}\)?\([^;]*;")[0])
    compiled = subprocess.run(
        ["gcc", "-fsyntax-only", "-Werror", "-xc", "-"],
        input="\n".join(lines),
        capture_output=True,
        text=True,
    )
    return compiled.stderr


@pytest.mark.system
def test_what_the_bridge_declares_is_what_qemu_declares(qemu_headers):
    ours = (sources() / "bridge/qemu.h").read_text()
    assert conflicts(ours, qemu_headers) == ""
    assert "QEMU_CLOCK_VIRTUAL = 1," in qemu_headers
    assert re.search(r"enum qemu_plugin_cb_flags \{\s*QEMU_PLUGIN_CB_NO_REGS,", qemu_headers)
    assert "#define QEMU_PLUGIN_VERSION 1\n" in qemu_headers
    assert "qemu_icount_bias" in conflicts(ours.replace("int64_t last_delta;", ""), qemu_headers)
    assert "timer_mod" in conflicts(ours.replace("int64_t expire", "int expire"), qemu_headers)


@pytest.fixture
def newer_qemu(tmp_path):
    fake = tmp_path / "qemu-system-riscv32"
    fake.write_text("#!/bin/sh\necho 'QEMU emulator version 10.0.2'\n")
    fake.chmod(0o755)
    return {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}


@pytest.mark.system
def test_beside_another_qemu_the_platform_unpacks_its_own(cli, newer_qemu):
    command = ("platform", "run", "sensor", "--json")
    assert cli(*command, env=newer_qemu).stdout == cli(*command).stdout


def test_another_qemu_is_never_used(cli, newer_qemu, tmp_path):
    nowhere = {"SIGMOTE_CACHE": str(tmp_path), "SIGMOTE_DEBIAN_MIRROR": f"file:{tmp_path}/absent"}
    said = cli("platform", "run", "rv32", status=1, env=newer_qemu | nowhere).stderr
    assert f"only with QEMU {build.QEMU_SERIES}" in said


def clock(what, settings=None, **options):
    chosen = rv32(unit={"preset": "kromes-sha256-1"}).changed(settings or {})
    job = Job("program", 0, program=str(PROGRAMS / "clock.c"), arguments=(what,))
    return chosen, simulate(chosen, [job], **options)[0]


@pytest.mark.system
@pytest.mark.parametrize(("mhz", "cpi"), [(600, 1), (100, 1), (37, 1.6)])
def test_an_instruction_takes_the_designs_time(mhz, cpi):
    _, result = clock("spin", {"cpu.mhz": mhz, "cpu.rated_mhz": mhz, "cpu.cpi": cpi})
    assert 200_000 < result.instructions < 200_300
    assert result.virtual_ns == pytest.approx(result.instructions * cpi * 1000 / mhz, abs=2)
    assert result.stall_ns == result.idle_ns == result.bus_bytes == 0


@pytest.mark.system
def test_a_bus_access_stalls_the_cpu_and_the_guests_timer_sees_it():
    (chosen, slow), (_, free) = (clock("bus", {"bus.read_ns": ns}) for ns in (333.3, 0))
    assert slow.instructions == free.instructions
    assert slow.bus_bytes == 4000
    assert slow.stall_ns == pytest.approx(333_300, abs=2)
    assert slow.virtual_ns - free.virtual_ns == pytest.approx(333_300, abs=2)
    ticks = int.from_bytes(slow.output, "little") - int.from_bytes(free.output, "little")
    assert ticks * 100 * chosen.time_scale == pytest.approx(333_300, rel=0.001)


@pytest.mark.system
@pytest.mark.parametrize(
    ("what", "words"),
    [("trap", "The console said:\ntrap 3"), ("fail", "status 7"), ("hang", "raise `timeout=`")],
)
def test_a_guest_that_goes_wrong_is_reported(what, words):
    with pytest.raises(SigmoteError, match=words):
        clock(what, timeout=1 if what == "hang" else 300)


@pytest.mark.system
def test_two_cores_take_turns_and_two_runs_agree(tmp_path):
    image = tmp_path / "image.elf"
    flags = ["-mcpu=cortex-a9", "-nostdlib", "-Wl,-Ttext=0x60000000"]
    toolchain.run(["arm-none-eabi-gcc", *flags, PROGRAMS / "ping_pong.S", "-o", image])
    chosen = design.parse({"version": 1, "soc": "cortex-a9", "cpu": {"cores": 2}})
    first, second = (simulate(chosen, [Job("hash")], guest=Guest(["-kernel", image])) for _ in "12")
    assert first == second
    assert first[0].virtual_ns < 10_000_000
