"""Tables 6 and 7 of Kromes and Verdier 2024, with what the paper leaves open and our tile."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sigmote.platform import design
from sigmote.platform.jobs import Boot, Job
from sigmote.platform.page import Curves, Heading, Paragraph, Part, Report, Table
from sigmote.platform.results import Result

SMALL, LARGE = 32, 32 << 10
NARROW, WIDE = 1, 10
DEPTHS = (NARROW, 3, WIDE, 40, 200)
LEDGERS = ("sawtooth", "ethereum")
TILE_MHZ = 96  # Its slowest unit, routed for an FPGA like that in the paper's Zynq.
_HASH_ACCELERATORS = ("sha256", "sha512", "keccak")
_REPEAT = 4  # So that a timer's tick weighs about what it does in the long run.

Results = Mapping[str, Sequence[Result]]


@dataclass(frozen=True)
class Cell:
    """One time of the paper's, and the reduction that it prints beside it."""

    table: int
    ledger: str
    logic: str
    offload: str
    depth: int
    ms: float
    percent: float

    @property
    def payload(self) -> int:
        return SMALL if self.table == 6 else LARGE


CELLS = (
    Cell(6, "sawtooth", "No acceleration", "never", NARROW, 12.4, 0),
    Cell(6, "sawtooth", "ECPM only", "ecpm", NARROW, 5.9, 53),
    Cell(6, "sawtooth", "ECPM+SHA", "always", NARROW, 12, 3.5),
    Cell(6, "sawtooth", "ECPM+SHA wide buffer", "always", WIDE, 9.5, 23.5),
    Cell(6, "ethereum", "No acceleration", "never", NARROW, 14.5, 0),
    Cell(6, "ethereum", "ECPM only", "ecpm", NARROW, 12, 18),
    Cell(6, "ethereum", "ECPM+Keccak", "always", NARROW, 13.2, 9),
    Cell(6, "ethereum", "ECPM+Keccak wide buffer", "always", WIDE, 12.2, 16),
    # The baseline is worked out from the table's other two rows.
    Cell(7, "sawtooth", "No acceleration", "never", NARROW, 20.9, 0),
    Cell(7, "sawtooth", "ECPM only", "ecpm", NARROW, 16.27, 22.1),
    Cell(7, "sawtooth", "ECPM+SHA wide buffer", "always", WIDE, 18.64, 10.8),
)
CASES = [(ledger, payload) for payload in (SMALL, LARGE) for ledger in LEDGERS]


def paper_job(ledger: str, payload: int, offload: str, wait: str = "interrupt") -> Job:
    repeat = _REPEAT if payload == SMALL else 1
    return Job(ledger, payload, software="paper", offload=offload, wait=wait, repeat=repeat)


def _our_job(ledger: str, payload: int, offload: str) -> Job:
    return Job(ledger, payload, offload=offload, repeat=_REPEAT)


def _label(depth: int) -> str:
    return f"buffer of {depth}"


def tile_boot() -> Boot:
    jobs = [paper_job(*case, "never") for case in CASES]
    jobs += [_our_job(*case, offload) for case in CASES for offload in ("never", "auto")]
    return Boot("tile", design.load("default").changed({"accelerator.tile.mhz": TILE_MHZ}), jobs)


def boots() -> list[Boot]:
    planned = [tile_boot()]
    for depth in DEPTHS:
        jobs = [paper_job(*case, "always") for case in CASES]
        if depth == NARROW:
            jobs += [paper_job(*case, offload) for case in CASES for offload in ("never", "ecpm")]
            jobs += [paper_job(*case, "always", "adaptive") for case in CASES]
        depths = {f"accelerator.{name}.buffer_blocks": depth for name in _HASH_ACCELERATORS}
        planned.append(Boot(_label(depth), design.load("kromes").changed(depths), jobs))
    return planned


def _find(results: Results, label: str, job: Job) -> Result:
    return next(each for each in results[label] if each.job == job)


def _theirs(results: Results, case: tuple[str, int], offload: str, depth: int = NARROW) -> Result:
    return _find(results, _label(depth), paper_job(*case, offload))


def _ms(result: Result) -> float:
    return result.virtual_ns / 1e6


def _saved(ms: float, baseline_ms: float) -> float:
    return round(100 * (1 - ms / baseline_ms), 1)


def _cells(results: Results) -> list[dict[str, Any]]:
    rows = []
    for cell in CELLS:
        case = cell.ledger, cell.payload
        ours = _theirs(results, case, cell.offload, cell.depth)
        rows.append(
            {
                "table": cell.table,
                "ledger": cell.ledger,
                "logic": cell.logic,
                "paper_ms": cell.ms,
                "our_ms": round(_ms(ours), 3),
                "paper_reduction_percent": cell.percent,
                "our_reduction_percent": _saved(_ms(ours), _ms(_theirs(results, case, "never"))),
                "interrupts": ours.interrupts,
            }
        )
    return rows


def tile_rows(results: Results) -> list[dict[str, Any]]:
    rows = []
    for case in CASES:
        paper = _ms(_find(results, "tile", paper_job(*case, "never")))
        tuned, tile = (_ms(_find(results, "tile", _our_job(*case, o))) for o in ("never", "auto"))
        rows.append(
            {
                "ledger": case[0],
                "payload": case[1],
                "paper_software_ms": round(paper, 4),
                "tuned_software_ms": round(tuned, 4),
                "tile_ms": round(tile, 4),
                "reduction_percent": _saved(tile, paper),
                "reduction_from_tuned_percent": _saved(tile, tuned),
            }
        )
    return rows


def findings(results: Results) -> dict[str, bool]:
    small = [(ledger, SMALL) for ledger in LEDGERS]

    def ms(case: tuple[str, int], offload: str, depth: int = NARROW) -> float:
        return _ms(_theirs(results, case, offload, depth))

    return {
        "hash_offload_is_a_loss": all(ms(c, "always") > ms(c, "ecpm") for c in CASES),
        "wide_buffer_lessens_it": all(ms(c, "always", WIDE) < ms(c, "always") for c in CASES),
        "wide_buffer_still_loses_at_32_bytes": all(
            ms(c, "always", WIDE) > ms(c, "ecpm") for c in small
        ),
    }


def _depth_that_pays(results: Results, case: tuple[str, int]) -> int | None:
    alone = _ms(_theirs(results, case, "ecpm"))
    return next((d for d in DEPTHS if _ms(_theirs(results, case, "always", d)) < alone), None)


def _table(caption: str, headings: Sequence[str], rows: Sequence[Mapping[str, Any]]) -> Table:
    return Table(caption, headings, [list(row.values())[-len(headings) :] for row in rows])


def _differences(results: Results) -> list[Part]:
    """Each says what the paper's own cells imply. None of it goes back into the simulation."""
    sawtooth, ethereum, large = CASES[:3]
    paper = {(c.ledger, c.payload, c.offload, c.depth): c.ms for c in CELLS}

    def both(case: tuple[str, int], offload: str, depth: int = NARROW) -> tuple[float, Result]:
        return paper[(*case, offload, depth)], _theirs(results, case, offload, depth)

    def gain_ms(case: tuple[str, int]) -> tuple[float, float]:
        (before, ours_before), (after, ours_after) = both(case, "never"), both(case, "ecpm")
        return before - after, _ms(ours_before) - _ms(ours_after)

    def interrupt_us(case: tuple[str, int], depth: int) -> tuple[float, float]:
        """What hash offload adds, for each interrupt that it adds."""
        (before, ours_before), (after, ours_after) = both(case, "ecpm"), both(case, "always", depth)
        count = ours_after.interrupts - ours_before.interrupts
        return 1000 * (after - before) / count, 1000 * (_ms(ours_after) - _ms(ours_before)) / count

    rest = {c: (both(c, "ecpm")[0], _ms(both(c, "ecpm")[1])) for c in (sawtooth, ethereum, large)}
    growth = [big - little for big, little in zip(rest[large], rest[sawtooth], strict=True)]
    texts = [
        "ECPM only. The accelerator saves the paper {:.1f} ms of a Sawtooth transaction and us "
        "{:.1f}; of an Ethereum one, {:.1f} and {:.1f}. That part is the same library on the same "
        "processor, and it agrees.".format(*gain_ms(sawtooth), *gain_ms(ethereum)),
        "No acceleration, and every percentage. What ECPM leaves is {:.1f} ms of Sawtooth in the "
        "paper and {:.1f} here, and {:.1f} against {:.1f} of Ethereum. Theirs is a C++ client with "
        "protobuf and Crypto++; ours is C, and is timed in a warm process. Their own Tables 1 and "
        "2 give point multiplication 68% of an Ethereum transaction, where Table 6 saves 18%, so "
        "most of that time lies outside what they profiled, perhaps in starting the process. A "
        "smaller remainder makes each of our percentages larger.".format(
            *rest[sawtooth], *rest[ethereum]
        ),
        "ECPM+SHA and ECPM+Keccak. Over our count of interrupts, hash offload costs the paper "
        "{0:.0f} µs for each on Sawtooth and {2:.0f} on Ethereum, and us {1:.0f} and {3:.0f}. We "
        "charge the 100 µs that it states, once for an interrupt, and the hashing that is saved "
        "offsets some. Either their driver cost several times that, or they offloaded more blocks, "
        "such as those of RFC 6979; the paper does not say.".format(
            *interrupt_us(sawtooth, NARROW), *interrupt_us(ethereum, NARROW)
        ),
        "Wide buffer. It leaves one interrupt for each hash, at {:.0f} µs in the paper's Sawtooth "
        "and {:.0f} in ours. A 32-byte Ethereum transaction has only one hash of two blocks, so it "
        "gains least.".format(*interrupt_us(sawtooth, WIDE)),
        "Table 7. The larger payload adds {:.1f} ms to the paper's ECPM only and {:.1f} to ours, "
        "where it is nearly all SHA-512; counted instructions see no cache misses and no C++ "
        "copies. With the wide buffer, each interrupt then changes the paper's time by {:+.0f} µs "
        "and ours by {:+.0f}. So the sign of this one cell turns on the cost of an interrupt: a "
        "wake-up of about {:.0f} µs would make ours a tie.".format(
            *growth,
            *interrupt_us(large, WIDE),
            design.load("kromes").cpu.wake_us - interrupt_us(large, WIDE)[1],
        ),
    ]
    return [Heading("Why they differ"), *map(Paragraph, texts)]


def _open_questions(results: Results) -> tuple[list[Part], list[dict[str, Any]]]:
    rows: list[dict[str, Any]] = [
        {
            "ledger": case[0],
            "payload": case[1],
            "ecpm_only_ms": round(_ms(_theirs(results, case, "ecpm")), 3),
            "depth_that_pays": _depth_that_pays(results, case),
            "adaptive_ms": round(
                _ms(_find(results, _label(NARROW), paper_job(*case, "always", "adaptive"))), 3
            ),
            "software_uj": round(_theirs(results, case, "never").energy_uj),
            "ecpm_only_uj": round(_theirs(results, case, "ecpm").energy_uj),
        }
        for case in CASES
    ]
    curves = {
        f"{case[0]}, {case[1]:,} bytes": [
            (depth, _ms(_theirs(results, case, "always", depth)) / row["ecpm_only_ms"])
            for depth in DEPTHS
        ]
        for case, row in zip(CASES, rows, strict=True)
    }
    headings = ("Ledger", "Bytes", "ECPM only, ms", "Depth that pays", "Adaptive, ms")
    shown = [{**row, "depth_that_pays": row["depth_that_pays"] or "none"} for row in rows]
    parts: list[Part] = [
        Heading("What the paper leaves open"),
        Paragraph(
            "It asks what depth of buffer would make hash offload pay, and what the energy is. Of "
            f"the depths {', '.join(map(str, DEPTHS))}, the table gives the least that beats ECPM "
            "only. The cheaper cure is in the driver: Adaptive is the buffer of one block, with "
            "polling for whatever ends sooner than a wake-up. Energy is from our power model."
        ),
        _table("Depth, waiting and energy", (*headings, "Software, µJ", "ECPM only, µJ"), shown),
        Curves("Hash offload by depth of buffer", "Blocks", "Time over that of ECPM only", curves),
    ]
    return parts, rows


def report(results: Results) -> Report:
    cells, tile, found = _cells(results), tile_rows(results), findings(results)
    open_parts, open_rows = _open_questions(results)
    headings = ("Ledger", "Logic", "Paper, ms", "Ours, ms", "Paper, % less", "Ours, % less", "IRQs")
    verdict = {True: "holds here too", False: "does NOT hold here"}
    parts: list[Part] = [
        Paragraph(
            "Linux on a Cortex-A9 at 600 MHz, signing and hashing with trezor-crypto, and the "
            "accelerators that the paper chooses. Only what it states is set: their latencies, a "
            "wide buffer of 10 blocks and a wake-up of 100 µs. The paper's figures are quoted, and "
            "ours are simulated."
        ),
        _table("Table 6: 32 bytes", headings, [c for c in cells if c["table"] == 6]),
        _table("Table 7: 32 KB", headings, [c for c in cells if c["table"] == 7]),
        Paragraph(
            "The paper finds that an interrupt for each block makes hash offload a loss: that "
            f"{verdict[found['hash_offload_is_a_loss']]}. It finds that a wide buffer lessens "
            f"the loss: that {verdict[found['wide_buffer_lessens_it']]}. Table 7's baseline of "
            "20.9 ms is worked out from its other rows."
        ),
        *_differences(results),
        *open_parts,
        Heading("With our tile"),
        _table(
            f"The same processor, and the tile at {TILE_MHZ} MHz with a locked key",
            (
                *("Ledger", "Bytes", "Paper's software, ms", "Our software, ms", "Tile, ms"),
                *("% less than the paper's", "% less than ours"),
            ),
            tile,
        ),
    ]
    data = {"cells": cells, "findings": found, "open_questions": open_rows, "tile": tile}
    return Report("Kromes and Verdier 2024, reproduced", parts, data)
