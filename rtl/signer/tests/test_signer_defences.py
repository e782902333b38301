"""Simulated attacks on the signer: its toggles, and flipped bits."""

import pytest

from sigmote.hw import design
from sigmote.hw.signer import attacks
from sigmote.hw.signer.host import Host

LONG = [pytest.mark.long, pytest.mark.timeout(7200)]


@pytest.mark.parametrize("defended", [0, 1])
@pytest.mark.parametrize("count", [12, pytest.param(1000, marks=LONG)])
def test_toggles_show_the_key_only_without_the_defences(defended, count, tmp_path):
    with Host(design.load("signer", Defended=defended)) as host:
        found = attacks.leak(host, count, tmp_path)
    assert (found > attacks.THRESHOLD) != defended, found


@pytest.mark.parametrize("flips", [4, pytest.param(1000, marks=LONG)])
def test_a_flipped_bit_releases_no_wrong_signature(host, flips):
    outcomes = attacks.faults(host, flips)
    assert set(outcomes) == {"refused", "right"}, outcomes
    assert outcomes["refused"] > outcomes["right"] / 2


def test_two_flips_that_parity_misses_fail_the_check_of_the_result(host):
    outcomes = attacks.faults(host, 6, only="u_arithmetic.u_state", bits=2)
    assert "refused" in outcomes and "wrong" not in outcomes
