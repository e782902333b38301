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
