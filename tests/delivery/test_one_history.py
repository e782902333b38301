"""One true history, cut into files at random and sent through outboxes that come and go."""

import random
from collections import Counter
from contextlib import suppress
from itertools import pairwise

import pytest

from delivery.test_again import at, logger  # noqa: F401
from sigmote.delivery import Client
from sigmote.outbox import Outbox
from sigmote.pages import Pages

HEADING = "time,state,t,count\n"
TIMES = 48


class Killed(BaseException):
    pass


def history(rng):
    """For each time its lines: mostly one, and now and then equal or different ones."""

    def line(minute):
        state, count = rng.choice(["OK", "ALARM"]), rng.randrange(1, 10 ** rng.randint(1, 3))
        return f"{at(minute)},{state},{rng.randrange(20, 99) / 10},{count}\n"

    return [
        rng.choice([[first]] * 6 + [[first, first], [first, line(minute)]])
        for minute in range(TIMES)
        for first in [line(minute)]
    ]


def files(rng, groups):
    """Exports that cover it between them. A half-written one is also there whole."""
    cuts = [0, *sorted(rng.sample(range(1, TIMES), 4)), TIMES]
    found = []
    for start, stop in pairwise(cuts):
        some = groups[max(0, start - rng.randrange(6)) : stop + rng.randrange(6)]
        order = rng.choice([some, some[::-1], rng.sample(some, len(some))])
        whole = HEADING + "".join(line for group in order for line in group)
        found += [whole] * rng.randint(1, 2)
        if len(order[-1]) == 1:
            found.append(whole[: -rng.choice([1, 2, 2, 3, rng.randrange(1, 25)])])
    return rng.sample(found, len(found))


def send_until_killed(logger, content, rng, monkeypatch):  # noqa: F811
    """What the file holds at that step is all that outlasts the process."""
    steps, left = (
        [(Pages, "append"), (Outbox, "stage_block"), (Outbox, "sync"), (Client, "poll")],
        [],
    )
    fatal, countdown = rng.choice(steps), rng.randrange(4)

    work = getattr(*fatal)

    def mortal(*arguments, **keywords):
        nonlocal countdown
        result, countdown = work(*arguments, **keywords), countdown - 1
        if countdown == -1:
            left.append(logger.outbox.read_bytes())
            raise Killed
        return result

    with monkeypatch.context() as patch, suppress(Killed):
        patch.setattr(*fatal, mortal)
        logger.send(content, rows_per_tx=rng.choice([3, 100]))
    for data in left:
        logger.outbox.write_bytes(data)


def falsified(rng, lines):
    for place in 0, rng.randrange(1, len(lines) - 1), len(lines) - 1:
        before, line, after = lines[:place], lines[place], lines[place + 1 :]
        yield [*before, line.replace(".", "1."), *after]
        yield [*before, line, line, *after]
        yield [*before, line, line.replace(":00Z", ":30Z"), *after]
    # A file that lacks an end may be one that was sent, and then passes for its own period.
    for place in rng.sample(range(2, len(lines) - 2), 3):
        yield lines[:place] + lines[place + 1 :]


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.long) for seed in range(1, 40))]
)
def test_each_row_ends_on_the_ledger_once(logger, monkeypatch, seed):  # noqa: F811
    rng, copies = random.Random(seed), []
    groups = history(rng)
    for content in (contents := files(rng, groups)):
        if rng.random() < 0.4:
            send_until_killed(logger, rng.choice(contents), rng, monkeypatch)
        if logger.outbox.exists():
            copies.append(logger.outbox.read_bytes())
            if (fate := rng.random()) < 0.2:
                logger.outbox.unlink()
            elif fate < 0.45:
                logger.outbox.write_bytes(rng.choice(copies))
        assert logger.send(content).ok
    assert not any(logger.send(content).transactions for content in contents[:3])

    lines = [line for group in groups for line in group]
    notes, rows = logger.signed()
    signed = Counter(
        f"{row.to_json()['time']},{row.text['state']},{row.values['t']},{row.values['count']}\n"
        for row in rows
    )
    assert not Counter(lines) - signed
    # Beside them stand only lines that were signed as they were being written.
    cut = signed - Counter(lines)
    assert all(any(line.startswith(each[:-1]) for line in lines) for each in cut)
    assert cut.total() <= sum(note.unended is not None for note in notes)
    assert not set(cut) & set(lines)

    def passes(content):
        return logger.session.audit(logger.write(content, "audited.csv")).passed

    assert passes(HEADING + "".join(lines))
    assert all(passes(content) for content in {*contents} if content.endswith("\n"))
    assert not any(passes(HEADING + "".join(each)) for each in falsified(rng, lines))
