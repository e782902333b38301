"""Divides a file among the devices that one of its columns names."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from sigmote.blocks import Block, Spool
from sigmote.collect.routes import Route
from sigmote.delivery.prints import span, take, take_rows
from sigmote.errors import InputError
from sigmote.readings import Readings


class Share(Readings):
    """One device's rows, as if the file had no others."""

    def __init__(self, file: Readings, spool: Spool, places: list[int], is_last: bool) -> None:
        vars(self).update(vars(file))
        self._kept, self._places = spool, places
        spans = [span(block.times) for block in self.blocks()]
        since, until = min(each[0] for each in spans), max(each[1] for each in spans)
        period = (since, until) if since <= until else (None, None)
        self.note = replace(file.note, since_ns=period[0], until_ns=period[1])
        self.unended = file.unended if is_last else None

    def blocks(self) -> Iterator[Block]:
        return map(self._kept.__getitem__, self._places)


def divide(file: Readings, route: Route, spool: Spool) -> Iterator[tuple[str, Readings]]:
    """Rows that name no device are under ""."""
    if file.count and route.device_column not in file.channels:
        raise InputError(
            f'{file.name} has no column "{route.device_column}"', "check `device_column`"
        )
    places, count, last = defaultdict(list), 0, ""
    for block in file.blocks():
        naming = Block(block.times, [c for c in block.columns if c.name == route.device_column])
        marks: dict[str, bytearray] = defaultdict(bytearray(len(block)).copy)
        for at, row in enumerate(naming):
            marks[last := route.device_of(row)][at] = 1
        for device, own in marks.items():
            spool.add(replace(take_rows(block, own), lines=take(block.lines, own)))
            places[device].append(count)
            count += 1
    for device, own_places in places.items():
        yield device, Share(file, spool, own_places, device == last)
