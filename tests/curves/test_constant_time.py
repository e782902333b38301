"""No branch and no address depends on a secret, in the optimised builds.

Valgrind hides ADX and SHA-NI from dispatch, so each back end is forced. It cannot run SHA-NI or
AVX-512, so for those the instructions and addresses of runs with different secrets are compared.
"""

import functools
import platform
import re
import struct
import subprocess

import pytest

from sigmote._core.native import lib

TUNED = lib.SIGMOTE_CPU_ADX | lib.SIGMOTE_CPU_AVX2
DETECTED = lib.sigmote_cpu_detect()
LEAK_FOUND = 99

# In the order of Linux's signal context.
REGISTERS = "r8 r9 r10 r11 r12 r13 r14 r15 rdi rsi rbp rbx rdx rax rcx rsp rip".split()  # noqa: SIM905
MEMORY_OPERAND = re.compile(r"\((?:%(\w+))?(?:,%(\w+),\d)?\)")


@pytest.fixture
def secrets(program):
    return lambda build="release": program(f"sdk/tests/curves/secrets_{build}")


def valgrind(path, work, cpu):
    if cpu & ~DETECTED:
        pytest.skip("this CPU cannot run that back end")
    command = ["valgrind", "--quiet", f"--error-exitcode={LEAK_FOUND}", path, work, str(cpu)]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("build", "cpu", "name"),
    [
        ("release", TUNED, "adx-avx2"),
        ("release", 0, "portable"),
        ("limb32", 0, "portable"),
        ("tiny", 0, "portable"),
    ],
)
def test_curves_under_valgrind(secrets, build, cpu, name):
    result = valgrind(secrets(build), "curves", cpu)
    assert (result.returncode, result.stdout.strip()) == (0, name), result.stderr


@pytest.mark.parametrize("cpu", [0, TUNED], ids=["portable", "bmi-avx2"])
def test_hashes_under_valgrind(secrets, cpu):
    result = valgrind(secrets(), "hashes", cpu)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    ("build", "cpu"),
    [("release", lib.SIGMOTE_CPU_AES), ("release", 0), ("limb32", 0), ("tiny", 0)],
)
def test_ciphers_under_valgrind(secrets, build, cpu):
    result = valgrind(secrets(build), "ciphers", cpu)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    ("leak", "words"),
    [("leak_by_branch", "Conditional jump"), ("leak_by_address", "Use of uninitialised value")],
)
def test_valgrind_finds_a_planted_leak(secrets, leak, words):
    result = valgrind(secrets(), leak, 0)
    assert result.returncode == LEAK_FOUND
    assert words in result.stderr


@functools.cache
def disassembly(path):
    listing = subprocess.check_output(["objdump", "-d", "--no-show-raw-insn", path], text=True)
    return {int(at, 16): text for at, text in re.findall(r"^ *([0-9a-f]+):\t(.*)", listing, re.M)}


@functools.cache
def address_registers(instruction):
    """Indices of the registers that choose what the instruction reads or writes."""
    used = {"rsp", "rip"}
    if not re.search(r"\b(lea|nop\w?)\b", instruction):
        used.update(name for found in MEMORY_OPERAND.findall(instruction) for name in found if name)
    return sorted(REGISTERS.index(name) for name in used)


def traces(path, work, cpu):
    """For each of four secrets: every instruction, with the registers that form its addresses."""
    if platform.machine() != "x86_64" or cpu & ~DETECTED:
        pytest.skip("this CPU cannot run that back end")
    code, found = disassembly(path), []
    raw = subprocess.check_output([path, work, str(cpu), "4"])
    steps = list(struct.iter_unpack(f"{len(REGISTERS)}Q", raw))
    for step in steps:
        if not any(step):
            found.append([])
        else:
            instruction = code[step[-1]]
            found[-1].append((instruction, *(step[i] for i in address_registers(instruction))))
    assert len(found) == 4
    return found


@pytest.mark.parametrize(
    ("work", "cpu"),
    [("nonces", lib.SIGMOTE_CPU_SHA), ("hashes", DETECTED | lib.SIGMOTE_CPU_SHA)],
    ids=["nonces-sha-ni", "hashes-sha-ni"],
)
def test_traces_are_the_same_for_all_secrets(secrets, work, cpu):
    first, *others = traces(secrets("traced"), work, cpu)
    assert any(step[0].startswith("sha256rnds2") for step in first)
    assert all(other == first for other in others)


def test_traces_of_the_widest_back_ends(secrets):
    cpu = TUNED | lib.SIGMOTE_CPU_IFMA | lib.SIGMOTE_CPU_AES | lib.SIGMOTE_CPU_VAES
    first, *others = traces(secrets("traced"), "lanes", cpu)
    # The C library masks bytes by a length. Any other mask on memory could be a secret's.
    wide = [step[0] for step in first if "%zmm" in step[0] and "vmovdqu8" not in step[0]]
    assert {"vpmadd52luq", "vaesenc"} <= {each.split()[0] for each in wide}
    assert not [each for each in wide if re.search(r"\(%r(?![sbi]p).*\{%k|gather|scatter", each)]
    assert all(other == first for other in others)


@pytest.mark.parametrize("leak", ["leak_by_branch", "leak_by_address"])
def test_traces_show_a_planted_leak(secrets, leak):
    first, *others = traces(secrets("traced"), leak, 0)
    assert any(other != first for other in others)
