"""Routed clocks, as `sigmote hw route` reports them, and the times of jobs at those clocks.

Arguments: names from ROUTES, or none for all. The first run takes about half an hour; each
result is then kept until its sources change.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from harness import Result, Row
from sigmote.errors import InputError
from sigmote.hw import cores, simulate
from sigmote.hw.fpga import flow, parts
from suites.hardware import SEED


@dataclass(frozen=True)
class Route:
    core: str
    part: str
    # By the name that `hw run` gives a job: the peer's µs, its name, and how its work differs.
    jobs: Mapping[str, tuple[float, str, str | None]] = field(default_factory=dict)
    parameters: Mapping[str, int] = field(default_factory=dict)


_AWALUDIN = 206, "Awaludin 2021, on the same chip (quoted)"
_AGRAWAL = 760, "Agrawal 2022, on a faster chip (quoted)"
ROUTES = {
    "ecc_xc7z020": Route(
        "ecc",
        "XC7Z020",
        {
            "secp256k1_multiply": (*_AWALUDIN, "the peer takes any curve, and this job only one"),
            "point_multiply": (*_AWALUDIN, None),
        },
    ),
    "verifier_xc7a200t": Route(
        "verifier", "XC7A200T", {"p256_verify_stream": (*_AGRAWAL, None)}, {"Keys": 0}
    ),
    "block_xc7a200t": Route("block", "XC7A200T", parameters={"Engines": 1}),
    "hash_xc7a200t": Route("hash", "XC7A200T"),
    "aes_xc7a200t": Route("aes", "XC7A200T"),
    "small_xc7a200t": Route("small", "XC7A200T"),
    "small_ecp5": Route("small", "LFE5U-25F"),
}


def _rows(name: str, route: Route) -> Iterator[Row]:
    found = flow.route(cores.find(route.core).load(**route.parameters), parts.find(route.part))
    details = {key: value for key, value in found.items() if key not in ("path", "log")}
    yield Row(name, "ns/cycle", 1000 / found["mhz"], basis="estimated", details=details)
    cycles = route.jobs and simulate.measure(route.core, None, SEED, **route.parameters)["cycles"]
    for job, (quoted, peer, unlike) in route.jobs.items():
        time, details = cycles[job] / found["mhz"], {"cycles": cycles[job], "mhz": found["mhz"]}
        yield Row(f"routed_{job}", "us", time, quoted, peer, "estimated", details, unlike)


def run(arguments: list[str]) -> Result:
    if not set(arguments) <= set(ROUTES):
        raise InputError(f"give names from {', '.join(ROUTES)}, or none for all")
    return Result([row for name in arguments or ROUTES for row in _rows(name, ROUTES[name])])
