"""The fast model of the tile against the cycles of its RTL."""

import random

import pytest

from support.remote import remote, rv32
from support.tile_jobs import TILE, Tile

pytestmark = pytest.mark.system

TOLERANCE = 0.05
DATA = random.Random(2).randbytes(4096)
KEY, IV = DATA[100:132], DATA[200:216]


def hashing(run):
    for name in ("SHA256", "SHA512", "SHA3_512", "KECCAK256"):
        algorithm = getattr(TILE, f"HASH_{name}")
        for size in (0, 32, 120, 200, 1000, 4096):
            run(f"{name} {size}", TILE.OP_HASH, algorithm, source=DATA[:size])
        run(f"{name} in pieces", TILE.OP_HASH, algorithm, source=DATA, pieces=5, skew=3)
        whole = DATA[: {"SHA3_512": 72, "KECCAK256": 136}.get(name, 128) * 4]
        state = run(f"{name} save", TILE.OP_HASH, algorithm, source=whole, flags=TILE.FLAG_SAVE)
        resumed = {"iv": state.result, "iv_size": 0, "flags": TILE.FLAG_RESTORE}
        run(f"{name} restore", TILE.OP_HASH, algorithm, source=DATA[:200], **resumed)
        for size in (32, 1000):
            run(f"HMAC {name} {size}", TILE.OP_HMAC, algorithm, key=KEY, source=DATA[:size])


def ciphers(run):
    for name in ("ECB", "CBC", "CTR", "CMAC", "CCM", "GCM", "XTS"):
        job = {"op": TILE.OP_AES, "algorithm": getattr(TILE, f"MODE_{name}")}
        job["iv"] = {"ECB": b"", "CMAC": b"", "CCM": IV[:12], "GCM": IV[:12]}.get(name, IV)
        job["tag_size"] = 16 if name in ("CMAC", "CCM", "GCM") else 0
        for key_size in (16, 32):
            job["key"] = DATA[: key_size * (2 if name == "XTS" else 1)]
            for size in (32, 1024):
                done = run(f"{name}-{8 * key_size} {size}", **job, source=DATA[:size])
        back = {"source": done.destination, "tag": done.result[: job["tag_size"]]}
        if name != "CMAC":
            run(f"{name} decrypt", **job, **back, flags=TILE.FLAG_DECRYPT)
        if name in ("CCM", "GCM"):
            run(f"{name} with associated data", **job, source=DATA[:64], aad=DATA[:512])


def keys(run):
    for label, size in (("first", 32), ("next", 32), ("long", 1024)):
        run(f"random, {label}", TILE.OP_RANDOM, size=size)
    for name in ("SECP256K1", "P256"):
        curve = getattr(TILE, f"CURVE_{name}")
        sealed = {"algorithm": curve, "flags": TILE.FLAG_SLOT}
        run(f"generate {name}", TILE.OP_KEY_GENERATE, curve, key_size=32, purpose=TILE.OP_SIGN)
        public = run(f"public key {name}", TILE.OP_PUBLIC_KEY, **sealed).result[:64]
        run(f"sign a message {name}", TILE.OP_SIGN, **sealed, source=DATA[:200], hash=2)
        signed = run(f"sign a digest {name}", TILE.OP_SIGN, **sealed, source=KEY).result[:64]
        run(f"verify {name}", TILE.OP_VERIFY, curve, key=public, iv=signed, source=KEY)
        wrapped = run("wrap", TILE.OP_KEY_WRAP).result[:112]
        run("erase", TILE.OP_KEY_ERASE)
    run("multiply", TILE.OP_MULTIPLY, curve, key=KEY, source=public)
    run("unwrap", TILE.OP_KEY_UNWRAP, source=wrapped)
    run("load", TILE.OP_KEY_LOAD, TILE.HASH_SHA256, slot=1, key=KEY, purpose=TILE.OP_HMAC)
    keyed = {"op": TILE.OP_HMAC, "algorithm": TILE.HASH_SHA256, "slot": 1, "source": DATA[:64]}
    run("HMAC with a slot", **keyed, flags=TILE.FLAG_SLOT)
    state = run("HMAC with a slot, save", **keyed, flags=TILE.FLAG_SLOT | TILE.FLAG_SAVE).result
    keyed |= {"iv": state, "iv_size": 0, "flags": TILE.FLAG_SLOT | TILE.FLAG_RESTORE}
    run("HMAC with a slot, restore", **keyed)


def measure(model, latency_cycles):
    cycles = {}

    def run(label, *job, **fields):
        done = tile.run(*job, **fields)
        assert done.status == TILE.CODE_OK, label
        cycles[label] = done.cycles
        return done

    chosen = rv32(tile={"preset": "tile", "model": model, "mhz": 100})
    with remote(chosen.changed({"bus.dma_latency_ns": 10 * latency_cycles})) as guest:
        tile = Tile(guest)
        for jobs in (hashing, ciphers, keys):
            jobs(run)
    return cycles, guest.result


@pytest.mark.parametrize("latency_cycles", [4, 10])
def test_every_job_is_within_five_percent(latency_cycles):
    (fast, fast_total), (rtl, rtl_total) = (
        measure(m, latency_cycles) for m in ("tile", "tile-rtl")
    )
    errors = {label: fast[label] / rtl[label] - 1 for label in rtl}
    worst = max(errors, key=lambda label: abs(errors[label]))
    print(f"{len(errors)} jobs; the worst is {worst}, by {errors[worst]:+.1%}")
    assert {k: (fast[k], rtl[k]) for k, error in errors.items() if abs(error) > TOLERANCE} == {}
    for figure in ("virtual_ns", "bus_bytes"):
        assert getattr(fast_total, figure) == pytest.approx(getattr(rtl_total, figure), TOLERANCE)
    assert fast_total.interrupts == rtl_total.interrupts
    # The RTL's clock stops while the CPU prepares the next job.
    assert fast_total.busy_ns["tile"] == pytest.approx(rtl_total.busy_ns["tile"], TOLERANCE)
