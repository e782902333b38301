import json
from fractions import Fraction
from math import comb
from pathlib import Path

import pytest

from sigmote.hw import design, simulate

BENCH = Path(__file__).with_name("tb_rng.py")


def test_it_follows_the_standards():
    simulate.cocotb(design.load("rng", ReseedInterval=4, Patience=200), BENCH)


def test_the_cutoffs_give_false_alarms_at_two_to_the_minus_40():
    chosen, alpha = design.defaults("rng"), Fraction(1, 2**40)

    def at_least(count):  # of 512 samples, with two bits of min-entropy
        return Fraction(sum(comb(512, k) * 3 ** (512 - k) for k in range(count, 513)), 4**512)

    assert Fraction(1, 4) ** (chosen["RepetitionCutoff"] - 1) == alpha
    assert at_least(chosen["ProportionCutoff"]) <= alpha < at_least(chosen["ProportionCutoff"] - 1)


def mixed(entropy, extra):
    """Without a derivation function, a personalization string is simply added to the entropy."""
    return f"{int(entropy, 16) ^ int(extra.ljust(96, '0'), 16):096x}"


def cases(path):
    """The seeds, whether each request reseeds, and the last request's bits."""
    for section in path.read_text().split("[AES-256 no df]")[1:]:
        for record in section.partition("[AES")[0].split("COUNT")[1:]:
            fields = {}
            for name, _, value in (line.partition("=") for line in record.splitlines()):
                fields.setdefault(name.strip(), []).append(value.strip())
            seeds = mixed(fields["EntropyInput"][0], fields["PersonalizationString"][0])
            extra, [bits] = fields["AdditionalInput"], fields["ReturnedBits"]
            if "EntropyInputPR" in fields:
                yield seeds + "".join(map(mixed, fields["EntropyInputPR"], extra)), [1, 1], bits
            elif not any(extra):  # The unit has no port for a request's additional input.
                again = fields.get("EntropyInputReseed", [])
                yield seeds + "".join(again), [len(again), 0], bits


@pytest.mark.parametrize("stride", [12, pytest.param(1, marks=pytest.mark.long)])
def test_nist_vectors(shared, tmp_path, stride):
    files = sorted(shared.glob("vectors/nist/drbg/*/CTR_DRBG.rsp"))
    chosen = [case for file in files for case in list(cases(file))[::-stride]]
    assert {tuple(case[1]) for case in chosen} == {(0, 0), (1, 0), (1, 1)}
    (tmp_path / "vectors").write_text(json.dumps(chosen))
    env = {"VECTORS": str(tmp_path / "vectors")}
    simulate.cocotb(design.load("rng", ConditioningBlocks=0), BENCH, "vectors", env)
