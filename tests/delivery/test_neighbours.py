"""The outboxes of other devices are opened once, and again when they change."""

import pytest

from sigmote.delivery import neighbours, note
from sigmote.outbox import MIN_SIZE, Outbox


def claim(path, key):
    with Outbox(path, size=MIN_SIZE) as outbox:
        note.write(outbox, key=key)


@pytest.fixture
def look(tmp_path, monkeypatch):
    """Gives the names of the outboxes of key aa, and how many were opened to find them."""
    monkeypatch.setenv("SIGMOTE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(neighbours, "SETTLED_NS", -(10**9))
    for number in range(10):
        claim(tmp_path / f"{number}.outbox", "bb" if number else "aa")
    opened = []
    monkeypatch.setattr(neighbours, "Outbox", lambda p, **k: opened.append(p) or Outbox(p, **k))

    def look():
        opened.clear()
        with Outbox(tmp_path / "new.outbox", size=MIN_SIZE) as outbox:
            found = neighbours.of(outbox, None, lambda marks: marks.key == "aa")
        return [each.path.stem for each in found], len(opened)

    return look


def test_only_kin_and_what_changed_is_opened_again(look, tmp_path):
    assert (look(), look()) == ((["0"], 10), (["0"], 1))
    claim(tmp_path / "4.outbox", "aa")
    assert look() == (["0", "4"], 2)


def test_a_file_that_has_just_changed_is_not_cached(look, monkeypatch):
    monkeypatch.setattr(neighbours, "SETTLED_NS", 10**13)
    assert look() == look() == (["0"], 10)


@pytest.mark.parametrize("damage", ["", "[]", '{"a": [1]}'])
def test_a_damaged_cache_is_made_anew(look, tmp_path, damage):
    look()
    next((tmp_path / "cache/outboxes").iterdir()).write_text(damage)
    assert (look(), look()) == ((["0"], 10), (["0"], 1))
