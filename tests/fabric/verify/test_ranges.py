"""Summaries of range queries, against the tests' own writer, which real peers have confirmed."""

import pytest

from sigmote.fabric import messages_pb2 as pb
from sigmote.fabric.verify import ranges
from support.state_cases import scan


@pytest.mark.parametrize("degree", [None, 2, 3])
def test_a_range_holds_only_with_the_same_keys_and_versions(degree):
    for count in range(4, 90):
        found = [(b"%03d" % number, number % 3, number % 2) for number in range(count)]
        _, data = scan("", "", [(key, tuple(version)) for key, *version in found], degree=degree)
        query = pb.RangeQueryInfo.FromString(data)
        assert ranges.holds(query, iter(found)), count
        for other in ([], found[1:], [*found, (b"z", 0, 0)], [*found[:-1], (found[-1][0], 9, 9)]):
            assert not ranges.holds(query, iter(other))
