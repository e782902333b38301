"""The signer's jobs, through its bus."""

import json
import re

import pytest

from sigmote.hw.ecc import cases, isa
from sigmote.hw.ecc.curves import CURVES
from sigmote.hw.signer import sealing
from sigmote.hw.signer.host import BUSY, COMMAND, DONE, STATUS, WINDOW
from sigmote.hw.signer.isa import Job, Own, Status
from support import ecc_jobs

NOTHING = (0, 0, 0)


def check(host, jobs):
    """Those of the `ecc` engine's jobs that the signer has too. Each kind takes one time."""
    times = {}
    for case in (x for x in jobs if x.job in (isa.Job.SIGN, isa.Job.PUBLIC_KEY)):
        if case.job == isa.Job.SIGN:
            key, digest, nonce = case.words
            answer = host.run(Job.SIGN_KNOWN, digest, nonce, key, curve=case.curve)
        elif (answer := host.run(Job.IMPORT, *case.words, curve=case.curve)).status == Status.OK:
            answer = host.run(Job.PUBLIC_KEY)
        assert answer.status.name == case.status.name, case
        assert (answer.numbers, answer.recovery) == ((*case.answer, 0), case.recovery), case
        if answer.status == Status.OK:
            assert times.setdefault(case.job, answer.cycles) == answer.cycles
    assert len(times) == 2


def test_the_command_meets_its_target_and_the_platform_has_its_cycles(cli, root):
    cycles = json.loads(cli("hw", "run", "signer", "--json").stdout)["cycles"]
    assert cycles["secp256k1_sign"] == cycles["p256_sign"] <= 250_000
    model = (root / "platform/models/signer.cpp").read_text()
    modelled = {k.lower(): int(v) for k, v in re.findall(r"(\w+)_CYCLES = (\d+)", model)}
    for job in "sign", "public_key":
        assert modelled[job] == cycles[f"p256_{job}"]
    for job in "generate", "seal", "unseal", "erase":
        assert modelled[job] == cycles[job]
    assert modelled["start_up"] == cycles["first_generate"] - cycles["generate"]


def test_edges_and_refusals(host):
    host.run(Job.GENERATE)
    check(host, ecc_jobs.refusals(0) + ecc_jobs.extremes(0)[::6] + ecc_jobs.extremes(1)[::4])


@pytest.mark.parametrize("every", [40, pytest.param(1, marks=pytest.mark.long)])
@pytest.mark.timeout(3600)
def test_the_vectors(host, shared, every):
    host.run(Job.GENERATE)
    nist = [x for x in ecc_jobs.nist(shared) if x.job in (isa.Job.SIGN, isa.Job.PUBLIC_KEY)]
    check(host, nist[:: -(-every // 4)] + ecc_jobs.secp256k1(shared, every**2)[:: -(-every // 13)])


def test_the_hash_is_ascon():
    [empty] = sealing.xof()
    known = "473d5e6164f58b39dfd84aacdb8ae42ec2d91fed33388ee0d960d9b3993295c6"
    assert empty.to_bytes(32, "little").hex() == known


def test_a_sealed_key_outlives_the_power_and_each_nonce_is_new(host):
    sealed = sealing.seal(host.root, CURVES[1], 35, 7)
    signatures = set()
    for _ in range(2):
        host.cut_power()
        assert host.run(Job.SIGN, 9).status == Status.NO_KEY
        assert host.run(Job.UNSEAL, *sealed, curve=1).numbers == NOTHING
        r, s, third = (signed := host.run(Job.SIGN, 9)).numbers
        expected = cases.signature(1, 5, 9, r, s)
        assert (r, s, third, signed.recovery) == (*expected.answer, 0, expected.recovery)
        assert cases.verification(1, ecc_jobs.public(1, 5), 9, r, s).answer == (1,)
        signatures.add(r)
        sealed = host.run(Job.SEAL).numbers
    assert len(signatures) == 2


def test_a_sealed_key_serves_only_as_it_was_made(host):
    sealed = sealing.seal(host.root, CURVES[0], 35, 7)
    changed = [[x ^ (at == i) << 200 for i, x in enumerate(sealed)] for at in range(3)]
    foreign = sealing.seal(host.root ^ 1, CURVES[0], 35, 7)
    for numbers, curve in *((x, 0) for x in (*changed, foreign, NOTHING)), (sealed, 1):
        answer = host.run(Job.UNSEAL, *numbers, curve=curve)
        assert (answer.status, answer.numbers) == (Status.BAD_SEAL, NOTHING)
        assert host.run(Job.SEAL).status == Status.NO_KEY
    assert host.run(Job.UNSEAL, *sealed).status == Status.OK
    host.ask("root", 0)
    assert host.run(Job.SEAL).status == host.run(Job.UNSEAL, *sealed).status == Status.NO_ROOT


def test_a_bad_entropy_source_stops_a_job_and_a_mended_one_serves(host):
    for _ in "at the start", "later":
        host.ask("source", 1)
        assert host.run(Job.GENERATE).status == Status.ENTROPY
        host.ask("source", 0)
        assert host.run(Job.GENERATE).cycles > 1000 + host.run(Job.GENERATE).cycles
    host.ask("source", 2)
    host.start(Job.SIGN, 1)
    assert host.wait(5000) == 5000
    assert host.run(Job.ERASE).status == Status.OK


def test_the_bus_reaches_nothing_during_a_job_and_no_key_after_it(host):
    assert host.run(Job.IMPORT, 5, 6, 7).numbers == NOTHING
    host.start(Job.SIGN, 9)
    host.wait(9000)
    for address in range(WINDOW, 256, 4):
        assert host.ask("read", address) == host.ask("write", address, 1) == ["0", "1"]
    assert host.ask("write", COMMAND, Job.SEAL.value)[1] == "1"
    assert host.read(STATUS) == BUSY
    r, s, _ = host.finish().numbers
    assert cases.verification(0, ecc_jobs.public(0, 5), 9, r, s).answer == (1,)
    for address in 0x0C, 0x7C, 0x81, 0xE0, 0xFC:
        assert host.ask("read", address) == ["0", "1"]
    assert host.ask("wait", 0)[1] == "1"
    host.ask("write", STATUS, 0)
    assert (host.ask("wait", 0)[1], host.read(STATUS) & DONE) == ("0", 0)


@pytest.mark.parametrize("after", [0, 1, 700, 2300, 60_000])
def test_erase_stops_a_job(host, after):
    host.run(Job.GENERATE)
    host.start(Job.SIGN, 9)
    host.wait(after)
    answer = host.run(Job.ERASE)
    assert (answer.status, answer.numbers) == (Status.OK, NOTHING)
    assert host.run(Job.PUBLIC_KEY).status == Status.NO_KEY


def test_the_rtl_and_the_driver_have_the_same_codes(root):
    package = (root / "rtl/signer/signer_pkg.sv").read_text()
    header = (root / "sdk/providers/signer/include/sigmote/signer_regs.h").read_text()
    for prefix, codes in ("Job", Job), ("Code", Status):
        names = re.findall(rf"^    {prefix}(\w+)", package, re.M)
        assert [name.upper() for name in names] == [code.name.replace("_", "") for code in codes]
        defined = re.findall(rf"SIGNER_{prefix.upper()}_(\w+) (\d+)", header)
        assert defined == [(code.name, str(code.value)) for code in codes]
    own = re.findall(r" Own(\w+) = (\d+)", package)
    assert [(name.upper(), int(code)) for name, code in own] == [(x.name, x.value) for x in Own]
