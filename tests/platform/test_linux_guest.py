"""What the host makes for a Linux guest, and the workloads that run in it."""

import re
import struct
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from sigmote._core import debian, toolchain
from sigmote.errors import InputError, SigmoteError
from sigmote.platform import design, linux, simulator, sources
from sigmote.platform.jobs import CIPHERS, Job
from sigmote.platform.linux import devicetree, kernels, programs, workloads
from sigmote.platform.presets import kromes, leonardi
from sigmote.platform.sweep.analysis import break_even

RV64 = kernels.Kernel(kernels.TARGETS["rv64"], Path())


@pytest.mark.parametrize(
    ("job", "remedy"),
    [
        (Job("fabric", software="paper"), "tuned"),
        (Job("ethereum", software="openssl"), "paper"),
        (Job("ethereum", offload="sink"), "hash or aes"),
        (Job("ethereum", algorithm="sha256"), "leave it out"),
        (Job("hash", algorithm="md5"), "sha3-256"),
        (Job("hash", algorithm="keccak256", software="kernel"), "sha3-256"),
        (Job("hash", software="openssl", offload="always"), "no accelerator"),
        (Job("hash", software="kernel", arguments=("chunk=5",)), "multiple of 16"),
        (Job("hash", arguments=("chunk=4096",)), "kernel"),
        (Job("aes", 17), "multiple of 16"),
        (Job("aes", 1 << 20, "aes-gcm", "kernel"), "1 to"),
    ],
)
def test_a_job_that_cannot_run_is_refused_before_anything_is_built(job, remedy, tmp_path):
    with pytest.raises(InputError, match=remedy):
        linux.prepare(design.load("default"), [job], tmp_path)


@pytest.mark.parametrize("workload", [*workloads.TRANSACTIONS, "hash", "aes", "sensor", "firmware"])
def test_a_wrong_output_is_noticed(workload):
    with pytest.raises(SigmoteError, match="wrong result"):
        workloads.check(Job(workload), bytes(56) + bytes(range(33)))


def test_names_and_numbers_agree_with_the_c_headers(root):
    def members(header, prefix):
        body = re.search(rf"enum {prefix.lower()}\w* {{(.*?)}}", (root / header).read_text(), re.S)
        return [name.lower() for name in re.findall(rf"{prefix}_(\w+)", body[1])]

    assert members("platform/guest/include/sigmote/guest.h", "SIGMOTE_STAGE") == [*linux.STAGES]
    functions = members("sdk/providers/linux/include/sigmote/linux.h", "SIGMOTE_LINUX")[:-1]
    ours = [name.replace("-", "_").replace("ecpm", "multiply") for name in workloads.FUNCTIONS]
    assert functions == ours


@pytest.mark.parametrize("name", ["default", "kromes", "leonardi", "rv64-tile"])
def test_device_trees_follow_the_bindings(name):
    bindings = [yaml.safe_load(f.read_text()) for f in sources().glob("linux/bindings/*/*")]
    bindings = {each["properties"]["compatible"]["const"]: each for each in bindings}
    built = design.load(name)
    nodes = re.findall(r"crypto@\w+ {(.*?)}", devicetree.source(built), re.S)
    for accelerator, node in zip(built.accelerators, nodes, strict=True):
        binding, used = bindings[accelerator.compatible], set(re.findall(r"\t([\w-]+)", node))
        assert {*binding["required"]} <= used <= {*binding["properties"]}


def elf(machine, kind):
    header = b"\x7fELF\2\1\1".ljust(18, b"\0") + struct.pack("<H12xQ14xHH", machine, 64, 56, 1)
    return header.ljust(64, b"\0") + struct.pack("<I52x", kind)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (elf(62, 1), "another processor"),
        (elf(243, 3), "shared libraries"),
        (elf(243, 1)[:40], "cut short"),
        (b"print(1)", "not a C file"),
    ],
)
def test_a_program_that_would_not_start_is_refused(tmp_path, content, cause):
    (tmp_path / "mine").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        programs.load(RV64, tmp_path / "mine", tmp_path / "out")


@given(st.integers(4, 119), st.binary(max_size=8), st.integers(4, 130))
def test_a_damaged_program_is_taken_or_refused(tmp_path_factory, at, junk, size):
    folder, whole = tmp_path_factory.getbasetemp(), elf(243, 1)
    damaged = (whole[:at] + junk + whole[at + len(junk) :])[:size]
    (folder / "damaged").write_bytes(damaged)
    try:
        assert programs.load(RV64, folder / "damaged", folder / "out") == damaged
    except InputError as error:
        assert "-static" in str(error)


@pytest.fixture(scope="module")
def table_6():
    wanted = {"tile", "buffer of 1", "buffer of 10"}
    boots = [boot for boot in kromes.boots() if boot.label in wanted]
    return {boot.label: simulator.simulate(boot.design, boot.jobs) for boot in boots}


@pytest.mark.system
def test_hash_offload_is_a_loss_that_a_wide_buffer_lessens(table_6):
    assert all(kromes.findings(table_6).values())
    blocks = {r.job: r.interrupts for r in table_6["buffer of 1"] if r.job.offload == "always"}
    assert blocks[kromes.paper_job("sawtooth", 32, "always")] == 2 + 14  # Signatures, then blocks


@pytest.mark.system
def test_the_tile_saves_90_percent_and_85_at_32_kb(table_6):
    for row in kromes.tile_rows(table_6):
        assert row["reduction_percent"] >= (90 if row["payload"] == 32 else 85), row
        assert row["tile_ms"] < row["tuned_software_ms"] < row["paper_software_ms"]


@pytest.mark.system
def test_the_papers_software_and_ours_make_the_same_bytes(table_6):
    made = {(r.job.workload, r.job.payload, r.output[56:]) for rs in table_6.values() for r in rs}
    assert len(made) == len(kromes.CASES)


@pytest.mark.system
def test_programmed_io_wins_only_on_large_inputs_and_the_sink_does_no_io():
    sides = ("openssl", "programmed_io", "programmed_io_sink", "kernel_software")
    points = [(side, size) for side in sides for size in (512, 50 << 10)]
    jobs = [leonardi.job(side, "sha256", size) for side, size in points]
    jobs += [leonardi.job(side, "aes-cbc", 50 << 10) for side in sides]
    found = dict(zip(points, simulator.simulate(design.load("leonardi"), jobs), strict=False))
    ns = {point: result.virtual_ns for point, result in found.items()}
    assert ns["programmed_io", 512] > ns["openssl", 512]
    assert 2 * ns["programmed_io", 50 << 10] < ns["openssl", 50 << 10]
    assert found["programmed_io", 50 << 10].bus_bytes > 50 << 10
    assert found["programmed_io_sink", 50 << 10].bus_bytes == 0
    assert found["kernel_software", 50 << 10].bus_bytes == 0


@pytest.mark.system
@pytest.mark.parametrize(
    ("way", "name"),
    [("tile", "sha256"), pytest.param("tile_sockets", "sha512", marks=pytest.mark.long)],
)
def test_the_tile_breaks_even_by_2_kb_and_is_20_times_faster_at_5_mb(way, name):
    sizes = (512, 2048, 5 << 20)
    jobs = [leonardi.job(side, name, size) for size in sizes for side in ("openssl", way)]
    ns = [each.virtual_ns for each in simulator.simulate(design.load("rv64-tile"), jobs)]
    assert break_even(zip(sizes, ns[::2], ns[1::2], strict=True)) <= 2048
    assert ns[-2] >= 20 * ns[-1]


@pytest.mark.system
def test_every_workload_runs_and_two_runs_agree(tmp_path):
    script = tmp_path / "it's mine.sh"
    script.write_bytes(b'#!/usr/bin/env bash\r\nprintf "%s|" "$@"; uname -m\r\n')
    jobs = [Job("program", program=str(script), arguments=("a b", "$HOME", ""))]
    jobs += [Job(each, size) for each in workloads.TRANSACTIONS for size in (0, 20000)]
    jobs += [Job("hash", 1 << 16, wait=wait) for wait in ("interrupt", "poll", "adaptive")]
    jobs += [Job("hash", 64, offload="always", wait=wait) for wait in ("interrupt", "adaptive")]
    ways = {"tuned": "auto", "kernel": "always", "sockets": "always", "openssl": "never"}
    for software, offload in ways.items():
        work = [("sensor", ""), ("firmware", ""), *(("aes", each) for each in CIPHERS)]
        jobs += [Job(name, 528, algorithm, software, offload) for name, algorithm in work]
    first, second = (simulator.simulate(design.load("default"), jobs) for _ in range(2))
    assert first == second
    assert first[0].output == b"a b|$HOME||armv7l\n"
    assert all(each.details["checked"] for each in first[1:])
    assert [each.interrupts for each in first[7:12]] == [1, 0, 1, 1, 0]
    assert {"encode", "hash", "sign"} <= {*first[3].breakdown}


@pytest.mark.system
def test_the_sdk_keeps_in_software_what_is_below_the_break_even_size():
    slow = design.load("default").changed({"cpu.wake_us": 100})
    jobs = [Job("hash", size, wait="interrupt") for size in (256, 8192)]
    small, large = simulator.simulate(slow, jobs)
    assert 256 < small.details["break_even_bytes"]["sha256"] <= 8192
    assert small.bus_bytes == 0
    assert large.dma_bytes > 8192


@pytest.mark.long
def test_the_driver_is_clean_under_checkpatch():
    def fetch(folder):
        archive = debian.Archive(folder / "apt", "bookworm", debian.host_architecture())
        archive.unpack(folder / "apt", "linux-source-6.1")
        wanted = ("checkpatch.pl", "spelling.txt", "const_structs.checkpatch")
        names = [f"linux-source-6.1/scripts/{name}" for name in wanted]
        packed = folder / "apt/usr/src/linux-source-6.1.tar.xz"
        toolchain.run(["tar", "-xf", packed, "--strip-components=2", *names], cwd=folder)
        toolchain.run(["rm", "-r", folder / "apt"])

    script = toolchain.cached("checkpatch-6.1", fetch) / "checkpatch.pl"
    files = sorted((sources() / "linux/drivers").glob("*.[ch]"))
    literals = "--ignore=MACRO_ARG_REUSE"  # The tables of algorithms use a name twice.
    command = ["perl", script, "--no-tree", "--strict", "--terse", literals, "--file", *files]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "")


@pytest.mark.long
def test_dtschema_accepts_the_bindings_and_the_device_trees(tmp_path):
    def install(folder):
        toolchain.run([sys.executable, "-m", "venv", folder])
        toolchain.run([folder / "bin/python", "-m", "pip", "install", "dtschema==2026.9"])

    def complaints(program, *words):
        command = [tools / "python", tools / program, *words]
        result = subprocess.run(command, capture_output=True, text=True, check=True)
        return result.stdout + result.stderr

    def of_tree(tree):
        return complaints("dt-validate", "-s", bindings, "-l", "sigmote,", tree)

    tools, bindings = (
        toolchain.cached("dtschema-2026.9", install) / "bin",
        sources() / "linux/bindings",
    )
    assert complaints("dt-doc-validate", bindings) == ""
    for name in ("default", "kromes", "rv64-tile"):
        tree = devicetree.compile_to(tmp_path / f"{name}.dtb", design.load(name))
        assert of_tree(tree) == ""
    node = f"/soc/crypto@{design.load(name).accelerators[0].address:x}"
    toolchain.run(["fdtput", "-d", tree, node, "reg"])
    assert "'reg' is a required property" in of_tree(tree)
