"""The curves and the sink measurement of Leonardi et al. 2022, and the same with our tile."""

from collections.abc import Mapping, Sequence
from typing import Any

from sigmote.platform import design
from sigmote.platform.jobs import Boot, Job
from sigmote.platform.page import Curves, Heading, Paragraph, Part, Report, Table
from sigmote.platform.results import Result, amount, duration
from sigmote.platform.sweep.analysis import break_even

SIZES = (512, 1 << 10, 2 << 10, 5 << 10, 50 << 10, 500 << 10, 5 << 20)
"""The paper's five, and two more where the curves cross."""
ALGORITHMS = ("sha256", "sha512", "sha3-256", "aes-ecb", "aes-cbc")
APPLICATIONS = {"sensor": SIZES[0], "firmware": SIZES[-1]}

_PAPER_CHUNK = ("chunk=4096",)
# By curve: its design, then its software, offload and arguments.
_SIDES: dict[str, tuple[str, str, str, tuple[str, ...]]] = {
    "openssl": ("leonardi", "openssl", "never", ()),
    "kernel_software": ("leonardi", "kernel", "never", _PAPER_CHUNK),
    "programmed_io": ("leonardi", "kernel", "always", _PAPER_CHUNK),
    "programmed_io_sink": ("leonardi", "kernel", "sink", _PAPER_CHUNK),
    "tile": ("rv64-tile", "kernel", "always", ()),
    "tile_sink": ("rv64-tile", "kernel", "sink", ()),
    "tile_sockets": ("rv64-tile", "sockets", "always", ()),
    "tile_device": ("rv64-tile", "tuned", "always", ()),
}
_NAMES = {
    "openssl": "OpenSSL",
    "kernel_software": "Kernel software",
    "programmed_io": "Programmed I/O",
    "tile": "Tile, libkcapi",
    "tile_sockets": "Tile, bare sockets",
    "tile_device": "Tile, SDK",
}
# From the paper's text; our copy lacks its plots and its Table 1.
_PAPER = {"break_even_bytes": 50 << 10, "speedup_at_5_mb": 10}
_PAPER_NS_A_BYTE = {"sha256": 120, "aes-cbc": 375}

Results = Mapping[str, Sequence[Result]]


def job(side: str, what: str, size: int) -> Job:
    """`what` is an algorithm or an application."""
    _, software, offload, arguments = _SIDES[side]
    workload = what if what in APPLICATIONS else "aes" if what.startswith("aes") else "hash"
    algorithm = "" if what in APPLICATIONS else what
    repeat = 20 if size <= 5 << 10 else 1  # The paper's 20, where a timer's tick would show.
    return Job(workload, size, algorithm, software, offload, repeat=repeat, arguments=arguments)


def _label(side: str, what: str) -> str:
    name = _SIDES[side][0]
    return f"{name} {what}" if name == "leonardi" and what in ALGORITHMS else name


def boots() -> list[Boot]:
    points = [(side, what, size) for side in _SIDES for what in ALGORITHMS for size in SIZES]
    points += [(side, what, size) for side in _NAMES for what, size in APPLICATIONS.items()]
    labels = {_label(side, what): _SIDES[side][0] for side, what, _ in points}
    return [
        Boot(label, design.load(name), [job(*p) for p in points if _label(*p[:2]) == label])
        for label, name in labels.items()
    ]


def _find(results: Results, side: str, what: str, size: int) -> Result:
    wanted = job(side, what, size)
    return next(each for each in results[_label(side, what)] if each.job == wanted)


def _curves(results: Results) -> dict[str, dict[str, list[int]]]:
    return {
        what: {side: [_find(results, side, what, n).virtual_ns for n in SIZES] for side in _NAMES}
        for what in ALGORITHMS
    }


def _against_openssl(times: Mapping[str, Sequence[int]], side: str) -> dict[str, Any]:
    size = break_even(zip(SIZES, times["openssl"], times[side], strict=True))
    speedup = times["openssl"][-1] / times[side][-1]
    return {"break_even_bytes": size and round(size), "speedup_at_5_mb": round(speedup, 2)}


def _split(results: Results, side: str, what: str, size: int) -> dict[str, Any]:
    """The paper's method: the kernel's share is what the sink takes, and waiting is the rest."""
    whole, sink = (_find(results, each, what, size) for each in (side, f"{side}_sink"))
    kernel, io = min(sink.virtual_ns, whole.virtual_ns - whole.stall_ns), whole.stall_ns
    shares = {"kernel": kernel, "io": io, "waiting": whole.virtual_ns - kernel - io}
    return {"driver": side, "algorithm": what, "size": size} | {
        f"{name}_percent": round(100 * ns / whole.virtual_ns, 1) for name, ns in shares.items()
    }


def _size(size: float | None) -> str:
    return "never" if size is None else f"{'≤ ' * (size <= SIZES[0])}{amount(size)}"


def _differences(results: Results, summary: Mapping[str, Any]) -> list[Part]:
    def ns_a_byte(side: str, what: str) -> float:
        return _find(results, side, what, SIZES[-1]).virtual_ns / SIZES[-1]

    sha, aes = summary["sha256"]["programmed_io"], summary["aes-cbc"]["programmed_io"]
    setup_ns = _find(results, "programmed_io", "sha256", SIZES[0]).breakdown["setup"]
    gain = ns_a_byte("openssl", "sha256") - ns_a_byte("programmed_io", "sha256")
    texts = [
        f"Break-even. Ours is {_size(sha['break_even_bytes'])} for SHA-256 and "
        f"{_size(aes['break_even_bytes'])} for AES-CBC, where the paper has about 50 KB. It is the "
        "cost of setting up over the gain for each byte. Opening and closing the sockets takes us "
        f"{duration(setup_ns)}; at our gain, 50 KB would need "
        f"{duration(gain * _PAPER['break_even_bytes'])}. Set-up is long, cold kernel code, which "
        "on their FPGA would miss the caches and TLB, and here costs one cycle for each "
        "instruction. Their program also faults its mapped file in, and their sizes go in steps of "
        "ten, so 50 KB may stand for anything above 5.",
        f"Speed-up at 5 MB. Ours is {sha['speedup_at_5_mb']:.1f} times for SHA-256, and theirs "
        f"ten. Their core takes {_PAPER_NS_A_BYTE['sha256']} ns a byte, which we set as the cost "
        f"of the bus; the driver makes that {ns_a_byte('programmed_io', 'sha256'):.0f}. OpenSSL "
        f"takes {ns_a_byte('openssl', 'sha256'):.0f} ns a byte here, at one instruction a cycle. "
        "For a tenfold gain it would have to take "
        f"{10 / sha['speedup_at_5_mb']:.1f} cycles for each, or be slower code: theirs is OpenSSL "
        "1.1.1 on a real pipeline, and ours is 3.5. The paper states neither, so we set neither.",
        f"AES gains least, as in the paper, because its data cross the bus twice: "
        f"{ns_a_byte('programmed_io', 'aes-cbc'):.0f} ns a byte, beside the "
        f"{_PAPER_NS_A_BYTE['aes-cbc']} of their core alone.",
        "Kernel software. The paper finds it slower than OpenSSL at most sizes. Here it pays the "
        f"same set-up, and then takes {ns_a_byte('kernel_software', 'sha256'):.0f} ns a byte for "
        f"SHA-256 and {ns_a_byte('kernel_software', 'sha3-256'):.0f} for SHA3-256, against "
        f"OpenSSL's {ns_a_byte('openssl', 'sha256'):.0f} and "
        f"{ns_a_byte('openssl', 'sha3-256'):.0f}. Linux 6.12 hashes a process's pages where they "
        "lie, and a system call here empties no cache.",
        "Waiting. The paper's is zero, and our cores too are done before the first look at their "
        "status. What the table calls waiting for programmed I/O is the loop around each access, "
        "which the sink leaves out and the paper counts as I/O.",
    ]
    return [Heading("Why they differ"), *map(Paragraph, texts)]


def report(results: Results) -> Report:
    curves = _curves(results)
    hardware = ("programmed_io", "tile", "tile_sockets", "tile_device")
    summary = {a: {side: _against_openssl(curves[a], side) for side in hardware} for a in curves}
    splits = [
        _split(results, side, what, size)
        for side in hardware[:2]
        for what in ("sha256", "aes-cbc")
        for size in (SIZES[0], *SIZES[3:])
    ]
    applications = {
        what: {side: _find(results, side, what, size).virtual_ns for side in _NAMES}
        for what, size in APPLICATIONS.items()
    }
    only_large = all(
        each["programmed_io"][0] > each["openssl"][0]
        and each["programmed_io"][-1] < each["openssl"][-1]
        for each in curves.values()
    )
    parts: list[Part] = [
        Paragraph(
            "Linux on RV64 at 100 MHz. Each message opens its own sockets with libkcapi and, as in "
            "the paper, goes in chunks of 4,096 bytes; for our tile, at 100 MHz, it goes whole. "
            "Bare sockets reach the same Crypto API without that library, and are new each time. "
            "The paper's figures are quoted from its text, and ours are simulated. The bus's time "
            "for programmed I/O was chosen from the paper's results, so agreement on large inputs "
            "is no prediction."
        ),
        Table(
            "Against OpenSSL, set-up included: the break-even size, and the speed-up at 5 MB",
            ("Algorithm", "The paper", *(_NAMES[side] for side in hardware)),
            [
                [what, f"about 50 KB, {'little' if what.startswith('aes') else 'up to 10x'}"]
                + [
                    f"{_size(each['break_even_bytes'])}, {each['speedup_at_5_mb']:.1f}x"
                    for each in sides.values()
                ]
                for what, sides in summary.items()
            ],
        ),
        Paragraph(
            "The paper finds that programmed I/O wins only on large inputs: that "
            + ("holds here too." if only_large else "does NOT hold here for every algorithm.")
        ),
        Table(
            "The sink measurement. In the paper the kernel leads for small files, I/O for large",
            ("Driver", "Algorithm", "Size", "Kernel, %", "I/O, %", "Waiting, %"),
            [
                [_NAMES[driver], what, amount(size), *shares]
                for driver, what, size, *shares in map(dict.values, splits)
            ],
        ),
        Table(
            "The paper's two applications",
            ("Work", *_NAMES.values()),
            [
                [f"{what}, {amount(APPLICATIONS[what])}", *map(duration, times.values())]
                for what, times in applications.items()
            ],
        ),
        *_differences(results, summary),
        Heading("Curves"),
    ]
    for what, sides in curves.items():
        series = {
            _NAMES[side]: [(size, ns / 1e6) for size, ns in zip(SIZES, times, strict=True)]
            for side, times in sides.items()
        }
        rows = [
            [amount(size), *map(duration, times)]
            for size, *times in zip(SIZES, *sides.values(), strict=True)
        ]
        parts.append(Curves(what, "Bytes", "Milliseconds", series))
        parts.append(Table(what, ("Size", *_NAMES.values()), rows, page_only=True))
    data = {
        "sizes": list(SIZES),
        "curves_ns": curves,
        "paper": _PAPER,
        "against_openssl": summary,
        "sink": splits,
        "applications_ns": applications,
        "findings": {"programmed_io_wins_only_on_large_inputs": only_large},
    }
    return Report("Leonardi et al. 2022, reproduced", parts, data)
