"""The back ends stay as far ahead of libsecp256k1 as they were made to be."""

import pytest

from suites.mcu import papers


@pytest.mark.long
def test_signing_on_the_papers_processors():
    speedups = {row.name: row.speedup for row in papers.rows()}
    assert speedups["m0_secp256k1_sign"] >= 2.5
    assert speedups["xtensa_secp256k1_sign"] >= 2
    assert speedups["aarch64_secp256k1_sign"] >= 2
