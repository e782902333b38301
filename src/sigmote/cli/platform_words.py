"""What `sigmote platform run` and `sweep` print."""

from typing import Any

from sigmote.cli import output
from sigmote.platform import page, period
from sigmote.platform.design import Design
from sigmote.platform.results import Result, amount, consumer, duration, energy, lifetime

_PROFILE_ROWS = 25


def show_result(design: Design, result: Result) -> None:
    job, total = result.job, max(result.virtual_ns, 1)
    models = ", ".join(f"{each.name} ({each.model})" for each in design.accelerators)
    output.say(f"{design.name}: {design.soc.name} at {design.cpu.mhz:g} MHz; {models or 'alone'}")
    output.say(
        f"{job.program or job.workload}, {amount(job.payload)}: {duration(result.virtual_ns)} "
        f"(simulated), {energy(result.energy_uj)} (estimated)\n",
        "bold",
    )
    stages = result.breakdown.items()
    output.table(
        ("stage", "time", "share"), ((key, duration(ns), f"{ns / total:.1%}") for key, ns in stages)
    )
    output.say(
        f"\nCPU: {result.instructions:,.0f} instructions, {duration(result.stall_ns)} stalled on "
        f"the bus, {duration(result.idle_ns)} asleep\n"
        f"Bus: {result.bus_bytes:,.0f} bytes, {result.dma_bytes:,.0f} of them by DMA; "
        f"interrupts: {result.interrupts:,g}"
    )
    consumers = result.energy_breakdown_uj.items()
    output.say(
        "Energy of the job: "
        + ", ".join(f"{key.split('.')[-1]} {energy(uj)}" for key, uj in consumers)
    )


def show_period(whole: period.Period, simulated: bool) -> None:
    basis = "simulated throughout" if simulated else "worked out around that job"
    output.say(
        f"\nA period of {duration(whole.period_s * 1e9)}, {basis}: "
        f"{energy(whole.energy_uj)} (estimated)",
        "bold",
    )
    consumers = whole.energy_breakdown_uj.items()
    output.say(", ".join(f"{consumer(key)} {energy(uj)}" for key, uj in consumers))
    output.say(f"Sleeps in {whole.sleep}, and is done {duration(whole.latency_ns)} after the alarm")
    if whole.battery_days is not None:
        output.say(
            f"Battery: {lifetime(whole.battery_days)}, "
            f"and up to {whole.battery_ma:.3g} mA (estimated)"
        )
    if whole.misses:
        output.say(f"This design is {' and '.join(whole.misses)}.", "bold")


def show_profile(result: Result, paper: list[dict[str, Any]]) -> None:
    if result.profile:
        output.say("")
        output.table(
            ("function", "with callees", "alone"),
            (
                (each["function"], f"{each['total']:.1%}", f"{each['own']:.1%}")
                for each in result.profile[:_PROFILE_ROWS]
            ),
        )
    if paper:
        output.say(
            "\nBeside Kromes 2024: Table 1 is of a transaction, Table 2 of a signature", "bold"
        )
        output.table(
            ("table", "function", "paper (quoted)", "ours", "our functions"),
            (
                (
                    row["table"],
                    row["function"],
                    f"{row['paper_percent']:.2f}%",
                    "-" if row["our_percent"] is None else f"{row['our_percent']:.2f}%",
                    ", ".join(row["our_functions"]),
                )
                for row in paper
            ),
        )


def show_report(found: page.Report) -> None:
    output.say(found.title, "bold")
    for part in found.parts:
        if isinstance(part, page.Heading | page.Paragraph):
            output.say(f"\n{part.text}", "bold" if isinstance(part, page.Heading) else "")
        elif isinstance(part, page.Table) and not part.page_only:
            output.say(f"\n{part.caption}", "bold")
            output.table(part.headings, part.rows)
