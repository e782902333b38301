"""Text is signed, and never published by surprise."""

import json

import pytest

from delivery.test_fails_closed import SEAL
from sigmote import batch, delivery
from sigmote.errors import InputError
from sigmote.rows import Row
from support import relay
from support.desk import on_ledger
from support.registry import START_NS, make_rows


def states(count, first=0):
    return [
        Row(START_NS + n, {"t": n}, text={"state": ["OK", "ALARM"][n % 2]}, units={"t": "°C"})
        for n in range(first, first + count)
    ]


def batches(desk):
    ledger = desk.site.ledger
    return [each.batch for stream in ledger.streams() for each in ledger.history(stream)]


def published(desk):
    return b"ALARM" in b"".join(batches(desk))


def told(desk, name, rows, live=False, **policy):
    heard = []

    def hear(message):
        heard.append((message, outbox.next))

    with desk.outbox(name) as outbox:
        chosen, key = delivery.Policy(**policy), desk.device.key
        assert delivery.send(desk.site.ledger, key, outbox, rows, chosen, live=live, notify=hear).ok
    return heard


def sent_by_the_release(desk, name):
    assert desk.send(name, make_rows(3)).ok
    desk.as_released(name)


def test_text_is_named_before_it_is_stored_and_comes_back(desk):
    ((message, stored),) = told(desk, "new", states(4))
    assert 'in clear the text of "state"; the units of "t"' in message
    assert stored == 0
    assert batch.decode(batches(desk)[0]) == states(4)
    assert told(desk, "new", states(4)) == []
    assert on_ledger(desk.site) == 4


def test_changed_text_is_a_changed_input(desk):
    desk.send("new", rows := states(4))
    with pytest.raises(InputError, match=r'in conflict.* in "state"'):
        desk.send("new", [Row(START_NS, {"t": 0}, b"", {"state": "BAD"}, {"t": "°C"}), *rows[1:]])


def test_a_live_stream_goes_on_at_a_new_word_or_column(desk):
    rows = [*make_rows(2), *states(3, 10), Row(None, {"t": 1}, text={"door": "open"})]
    heard = told(desk, "new", iter(rows), live=True)
    assert [stored for _, stored in heard] == [2, 5]
    names, found = None, []
    for data in batches(desk):
        found += batch.decode(data, names)
        names = list(found[-1].values)
    assert found == rows


@pytest.mark.parametrize("outbox", ["old", "new", "far/new"])
@pytest.mark.parametrize("live", [False, True])
def test_a_device_of_the_release_leaves_text_out_until_it_is_asked_for(desk, outbox, live):
    sent_by_the_release(desk, "old")
    for first in (10, 20):
        ((message, _),) = told(desk, outbox, states(4, first), live)
        assert "Leaving out" in message
    assert not any(word in b"".join(batches(desk)) for word in (b"ALARM", b"state", b"\xc2\xb0C"))
    told(desk, outbox, states(1, 30), text=True)
    assert not published(desk)
    told(desk, outbox, states(2, 40), live)
    assert published(desk)


def test_a_file_that_grows_after_text_was_asked_for_adds_only_its_new_rows(desk):
    sent_by_the_release(desk, "old")
    desk.send("old", states(4, 10))
    assert desk.send("old", states(6, 10), text=True).sent_before == 4
    assert desk.send("old", states(7, 10)).sent_before == 6
    assert on_ledger(desk.site) == 10


def test_text_stored_while_nobody_could_be_asked_waits_for_consent(desk):
    sent_by_the_release(desk, "far/old")
    assert desk.offline("new", states(4, 10)).pending == 4
    with pytest.raises(InputError, match="text=True"):
        desk.send("new", None)
    assert not published(desk)
    assert desk.send("new", None, text=True).ok
    assert published(desk)


def test_behind_a_relay_a_node_is_asked_what_the_device_sent(desk, tmp_path):
    sent_by_the_release(desk, "far/old")
    with relay.started(desk.site, tmp_path) as service, relay.running(service):
        assert desk.send("new", states(4, 10), via={"relay": (service.url,)}).ok
    assert (on_ledger(desk.site), published(desk)) == (7, False)


def test_a_new_device_that_starts_offline_needs_no_consent(desk):
    desk.offline("new", states(4))
    assert desk.send("new", None).ok
    assert desk.send("far/second", states(2, 50)).ok
    assert all(b"ALARM" in data for data in batches(desk))


def test_sealed_rows_always_have_their_text(desk):
    sent_by_the_release(desk, "old")
    assert any("Sealing the text" in each for each, _ in told(desk, "old", states(4, 10), **SEAL))
    assert not published(desk)


def test_a_row_over_the_limit_is_refused_before_any_is_stored(desk):
    with pytest.raises(InputError, match="bytes of text"):
        desk.send("new", [*make_rows(5000), Row(None, {}, text={"a": "x" * 20000})])
    with desk.outbox("new") as outbox:
        assert (outbox.next, json.loads(outbox.read_note() or "{}")) == (0, {})


def test_a_first_row_with_text_is_known_on_the_ledger(desk):
    desk.send("far/old", states(3))
    assert desk.send("new", states(5)).sent_before == 3
