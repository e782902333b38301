"""Changes to a proof's JSON, such as a forger would try."""

import copy
from dataclasses import replace


def warmer(rows):
    return [replace(row, values={**row.values, "t": row.values["t"] + 9}) for row in rows]


def places(value, path=()):
    yield path, value
    inner = (
        value.items()
        if isinstance(value, dict)
        else enumerate(value)
        if isinstance(value, list)
        else ()
    )
    for name, each in inner:
        yield from places(each, (*path, name))


def changed(content, path, value):
    """With `...` the member is removed."""
    parent = forged = copy.deepcopy(content)
    for name in path[:-1]:
        parent = parent[name]
    if value is ...:
        del parent[path[-1]]
    else:
        parent[path[-1]] = value
    return forged


def _variants(value, draw, flips):
    yield ...
    if isinstance(value, int):
        yield from (value + 1, max(value - 1, 0), 2**53 - 1)
    elif isinstance(value, list) and value:
        yield from (value[::-1], [*value, value[-1]])
    elif isinstance(value, str) and value:
        yield from (value[:-2], value + "00")
        for at in (draw.randrange(len(value)) for _ in range(flips)):
            yield value[:at] + draw.choice("0123456789abcdef") + value[at + 1 :]


def each(own, other, draw, flips=2):
    """Every part altered, left out, reordered, doubled, and swapped for that of `other`."""
    theirs = dict(places(other))
    for path, value in list(places(own))[1:]:
        for variant in (*_variants(value, draw, flips), theirs.get(path, value)):
            if variant != value:
                yield (path, str(variant)[:40]), changed(own, path, variant)


def without_batch(content, place):
    """With its runs, parts and blocks mended to fit."""
    forged = copy.deepcopy(content)
    (stream,) = forged["streams"]
    batches, ((first, count),) = stream["runs"][0]["batches"], stream["parts"]
    gone = batches[place]
    data = bytes.fromhex(gone["signed"])[gone["start"] :]
    start, size = int.from_bytes(data[18:26]), int.from_bytes(data[26:30])
    stream["runs"] = [{"batches": batches[:place]}, {"batches": batches[place + 1 :]}]
    stream["parts"] = [[first, start - first], [start + size, first + count - start - size]]
    forged["blocks"] = [each for each in forged["blocks"] if each["number"] != gone["block"]]
    return forged
