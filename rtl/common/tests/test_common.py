from dataclasses import replace
from pathlib import Path

import pytest

from sigmote.hw import design, formal

PROOF = Path(__file__).with_name("stream_proof.sv")


def prove(**parameters):
    formal.prove(design.load("common").wrapped("stream_proof", PROOF, **parameters))


@pytest.mark.parametrize("depth", [1, 2, 3, 4])
def test_the_fifo_keeps_every_word_in_order(depth):
    prove(Depth=depth)


def test_the_skid_buffer_keeps_every_word_in_order():
    prove(Slice=1)


def test_a_damaged_word_is_found():
    with pytest.raises(formal.Refuted):
        prove(Broken=1)


@pytest.mark.parametrize(
    ("unit", "name", "anything"),
    [
        pytest.param(0, "hash", ("hash_engines",), marks=pytest.mark.long),
        (1, "aes", ("aes_cipher", "aes_ghash")),
        pytest.param(2, "rng", ("aes_cipher",), marks=pytest.mark.long),
    ],
)
def test_a_units_handshakes(unit, name, anything):
    proof = design.load(name).wrapped("unit_proof", PROOF.with_name("unit_proof.sv"), Unit=unit)
    formal.prove(proof, blackboxes=anything)


def test_a_unit_that_overwrites_its_output_is_found(tmp_path):
    aes = design.load("aes")
    source = (aes.folder / "aes.sv").read_text()
    (tmp_path / "aes.sv").write_text(source.replace("emit = !out_valid_o;", "emit = 1'b1;"))
    others = replace(aes, files=tuple(file for file in aes.files if file.name != "aes.sv"))
    files = tmp_path / "aes.sv", PROOF.with_name("unit_proof.sv")
    with pytest.raises(formal.Refuted):
        formal.prove(
            others.wrapped("unit_proof", *files, Unit=1), blackboxes=("aes_cipher", "aes_ghash")
        )
