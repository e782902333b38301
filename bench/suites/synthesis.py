"""Each core's area, timing and power, as `sigmote hw synth` reports them.

Arguments: rows, or none for all. A core's name gives its counts for UltraScale+, and with `_asic`
its figures in standard cells. The details are the command's JSON. The first run takes about half an
hour; the netlists are then kept until their sources change.
"""

from harness import Result, Row
from sigmote.errors import InputError
from sigmote.hw import cores, synthesis

FPGA = ("ecc", "small", "verifier", "block", "tile")
ASIC = tuple(f"{name}_asic" for name in ("signer", "small", "sha256", "hash", "aes", "rng", "tile"))


def _row(name: str) -> Row:
    core = cores.find(name.removesuffix("_asic"))
    if name in FPGA:
        found = synthesis.for_fpga(name, core.load(), core.units, "area")
        del found["cells"]
        return Row(name, "LUT", found["lut"], basis="estimated", details=found)
    found = synthesis.report(name, core.load(), core.units, "asic")
    del found["asic"]["log"]
    return Row(name, "kGE", found["kge"], basis="estimated", details=found)


def run(arguments: list[str]) -> Result:
    if not set(arguments) <= {*FPGA, *ASIC}:
        raise InputError(f"give rows from {', '.join(FPGA + ASIC)}, or none for all")
    return Result([_row(name) for name in arguments or FPGA + ASIC])
