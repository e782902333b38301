"""What the report says of each device."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np

from sigmote.archive import Period
from sigmote.audit import Audit
from sigmote.audit.device import DeviceAudit
from sigmote.audit.excursions import Excursion
from sigmote.audit.history import Sending
from sigmote.audit.report import plot
from sigmote.audit.results import Finding
from sigmote.audit.silences import Silence
from sigmote.rows import join_value

_RANGES = 4


@dataclass
class Entry:
    audit: DeviceAudit
    period: Period
    silences: list[Silence]
    findings: list[Finding]

    @property
    def name(self) -> str:
        return self.audit.subject.device.name

    @property
    def last_seen_ns(self) -> int | None:
        last = self.audit.pace.last_ns
        return self.audit.neighbours[0] if last is None else last

    @cached_property
    def excursions(self) -> list[Excursion]:
        return [each for watch in self.audit.watches for each in watch.excursions]

    @property
    def excursion_count(self) -> int:
        return len(self.excursions) + sum(watch.omitted for watch in self.audit.watches)

    @property
    def silence_count(self) -> int:
        return len(self.silences) + self.audit.pace.omitted

    @property
    def is_faulty(self) -> bool:
        return bool(self.findings) or not self.audit.tally.clean

    @property
    def trouble(self) -> tuple[bool, int, int, bool, int]:
        """Faults are worst, then the time beyond a limit, then the time without a row."""
        beyond, silent = (
            sum(e.length_ns or 0 for e in s) for s in (self.excursions, self.silences)
        )
        never = any(each.length_ns is None for each in self.silences)
        return self.is_faulty, beyond, len(self.excursions), never, silent

    def range_of(self, channel: str) -> tuple[str, str] | None:
        """Its least and its greatest value, with its unit if it has just one."""
        if not (trace := self.audit.trace):
            return None
        points = np.concatenate(
            [plot.points_of(each, channel) for each in (trace.timed, trace.untimed)]
        )
        if not len(points):
            return None
        ends = points[np.lexsort((points["mantissa"], points["value"]))[[0, -1]]]
        units = trace.channels[channel].units.rows
        unit = f" {next(iter(units))}" if len(units) == 1 else ""
        least, greatest = (
            f"{join_value(*end):f}{unit}" for end in ends[["mantissa", "exponent"]].tolist()
        )
        return least, greatest

    @cached_property
    def ranges(self) -> dict[str, tuple[str, str]]:
        """For the fleet's table: of the channels with a limit, or else of the first few."""
        channels = self.audit.trace.channels if self.audit.trace else {}
        names = [watch.channel for watch in self.audit.watches if watch.channel in channels]
        found = ((name, self.range_of(name)) for name in names or channels)
        return dict([(name, ends) for name, ends in found if ends][:_RANGES])

    def axes(self) -> Iterator[plot.Axis]:
        if (trace := self.audit.trace) and trace.timed:
            silences = [(each.since_ns, each.until_ns) for each in self.silences]
            disputes = [
                (each.kind, round(datetime.fromisoformat(each.time).timestamp() * 1e9))
                for each in self.findings
                if each.kind in ("conflict", "corrected") and each.time
            ]
            yield plot.Axis(trace.timed, True, self.period, silences, disputes)
        if trace and trace.untimed:
            yield plot.Axis(trace.untimed, False)

    @property
    def sendings(self) -> Iterator[Sending]:
        """Those that bear on the period, and have lines around their table."""
        period = self.audit.wishes.period
        for each in self.audit.notes.latest.values():
            since, until = each.note.since_ns, each.note.until_ns
            apart = (
                since is not None
                and until is not None
                and (until < period.first_ns or since > period.last_ns)
            )
            if (each.note.above or each.note.below) and not apart:
                yield each


def entries(result: Audit) -> Sequence[Entry]:
    """The worst first."""
    silences, findings = defaultdict(list), defaultdict(list)
    for silence in result.silences:
        silences[silence.device].append(silence)
    for finding in result.tally.findings:
        findings[
            finding.device or result.devices[0].subject.device.name if result.devices else ""
        ].append(finding)
    found = []
    for audit in result.devices:
        name = audit.subject.device.name
        ends = [each.until_ns for each in silences[name] if each.until_ns is not None]
        since, until = result.wishes.period.since_ns, result.wishes.period.until_ns
        if until is None and ends and audit.trace:
            until = max(*ends, audit.trace.timed.high)
        found.append(Entry(audit, Period(since, until), silences[name], findings[name]))
    return sorted(found, key=lambda each: each.trouble, reverse=True)
