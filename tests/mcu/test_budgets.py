"""Sizes that a change must not pass, and the board profiles of `bench/run mcu`."""

import pytest

from emulator import CORTEX_M4, RV32, link
from sigmote.errors import InputError
from suites.mcu import _board, _ours

KB = 1024


@pytest.mark.parametrize(
    ("target", "profile", "flash"),
    [
        pytest.param(CORTEX_M4, "tiny", 16 * KB, id="cortex-m4-tiny"),
        pytest.param(CORTEX_M4, "balanced", 30 * KB, id="cortex-m4", marks=pytest.mark.system),
        pytest.param(RV32, "tiny", 16 * KB, id="rv32-tiny", marks=pytest.mark.system),
    ],
)
def test_an_eip1559_transaction_fits(target, profile, flash):
    figures = _ours.measure(target, profile, "secp256k1_transaction")
    assert figures.flash <= flash
    assert figures.stack <= 2 * KB
    assert figures.static_ram == 0
    image = link(target, ["transaction", "secp256k1_open"], _ours.objects(target, profile))
    assert [name for name in image.symbols if "alloc" in name or "sbrk" in name] == []


@pytest.mark.parametrize(
    ("operation", "flash"),
    [
        ("secp256k1_sign", 10 * KB),
        ("p256_sign", 10 * KB),
        ("keccak256", 3 * KB),
        ("sha256", 2 * KB),
    ],
)
def test_a_tiny_operation_fits(operation, flash):
    figures = _ours.measure(CORTEX_M4, "tiny", operation)
    assert figures.flash <= flash
    assert figures.stack <= 1.25 * KB


def test_energy():
    board = _board.load(_board.DEFAULT)
    assert board.compute_uj(240_000) == pytest.approx(3.3 * 64)  # One millisecond
    assert board.radio_uj == pytest.approx(3.3 * 102 * 268.3)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("volts = 3.3", "", "must set exactly"),
        ("volts = 3.3", "volts = 3,3", "cannot read"),
        ("volts = 3.3", 'volts = "3.3"', "volts must be a positive number"),
        ("volts = 3.3", "volts = nan", "volts must be a positive number"),
        ("megahertz = 240", "megahertz = 0", "megahertz must be a positive number"),
    ],
)
def test_a_bad_board_profile(tmp_path, old, new, complaint):
    (tmp_path / "board.toml").write_text(_board.DEFAULT.read_text().replace(old, new))
    with pytest.raises(InputError, match=complaint):
        _board.load(tmp_path / "board.toml")
