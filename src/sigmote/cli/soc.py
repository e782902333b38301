"""`sigmote soc`: sign an image, and run it on the SoC in RTL or build it for a board."""

import re
import signal
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from sigmote import keystore
from sigmote._core import outputs, textfile
from sigmote.cli import output
from sigmote.cli.key import PasswordFile
from sigmote.cli.wording import spoken
from sigmote.errors import InputError
from sigmote.soc import MAX_CYCLES, MHZ
from sigmote.soc import chip as chips
from sigmote.soc import image as images

app = typer.Typer(
    help="Sign firmware and boot it on a whole SoC in RTL.\n\nExample: sigmote soc demo",
    no_args_is_help=True,
)

_Image = Annotated[Path, typer.Argument(help="A signed image, from `sigmote soc sign`.")]
_Chip = Annotated[Path, typer.Argument(help="A chip's file, from `sigmote soc new`.")]
_PROGRAM_HELP = "A C file, or the name of one of ours: sensor, software, hashes or signer."
_MAX_SERIAL_BYTES = 1 << 20


def _program(name: str) -> Path:
    from sigmote.soc import firmware

    return firmware.examples().get(name) or Path(name)


def _write(path: Path, content: bytes, mode: int) -> None:
    with outputs.drafted(path.resolve(), mode) as file:
        file.buffer.write(content)  # type: ignore[attr-defined]


def _check_output(path: Path, earlier: bytes) -> None:
    path.resolve().parent.stat()
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is no ordinary file; choose another name")
    outputs.check(path, re.compile(earlier))


@app.command()
def demo(as_json: output.Json = False) -> None:
    """Boot a sensor's signed firmware in RTL, put what it signs on a chain, and audit it.

    Example: sigmote soc demo
    """
    from sigmote.soc import demo as sensor

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the chain is stopped.
    signing, result = sensor.run(output.note if as_json else output.say)
    if as_json:
        output.print_json(result.to_json() | {"soc": asdict(signing)})
    else:
        output.verbatim(result.words(spoken))
    raise typer.Exit(not result.passed)


@app.command()
def new(
    chip: Annotated[Path, typer.Argument(help="The file to make. It must not exist.")],
    trust: Annotated[
        Path, typer.Option(metavar="FILE", help="The key file whose images it will boot.")
    ],
    password_file: PasswordFile = None,
    as_json: output.Json = False,
) -> None:
    """Make a chip, as a factory would: burn a key's hash and a new root secret into it.

    Example: sigmote soc new chip.json --trust vendor.json
    """
    if chip.exists():
        raise InputError(f"{chip} exists, and a chip is made only once; choose another name")
    # The hash is burnt for good, so it comes from the secret and not from what the file states.
    made = chips.Chip.trusting(keystore.load(trust, password_file=password_file).public_key)
    chip.resolve().parent.stat()
    made.save(chip)
    if as_json:
        output.print_json({"chip": str(chip), "key_hash": made.key_hash.hex()})
    else:
        output.say(f"{chip} boots only images that {trust} signs. It holds a secret.")


@app.command()
def sign(
    program: Annotated[str, typer.Argument(help=f"{_PROGRAM_HELP} Or machine code, in FILE.bin.")],
    signing_key: Annotated[Path, typer.Option(metavar="FILE", help="A key file, on either curve.")],
    version: Annotated[
        int,
        typer.Option(
            "--image-version",
            min=0,
            max=images.MAX_VERSION,
            metavar="N",
            help="A chip that has booted this image never boots a lower version again.",
        ),
    ],
    image: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="The image.")],
    password_file: PasswordFile = None,
    as_json: output.Json = False,
) -> None:
    """Compile a program for the SoC, and sign it as an image.

    Example: sigmote soc sign app.c --signing-key vendor.json --image-version 1 -o app.img
    """
    from sigmote.soc import firmware

    _check_output(image, images.MAGIC)
    key = keystore.load(signing_key, password_file=password_file)
    with output.progress(f"Compiling {program}"):
        signed = images.sign(firmware.program(_program(program)), key, version)
    _write(image, signed, 0o666)
    if as_json:
        about = {"image": str(image), "bytes": len(signed), "version": version}
        output.print_json(about | {"key_hash": chips.Chip.trusting(key.public_key).key_hash.hex()})
    else:
        output.say(f"{image} is version {version}, in {len(signed):,} bytes.")


@app.command()
def run(
    image: _Image,
    chip: _Chip,
    serial: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="What the program reads; - for standard input."),
    ] = None,
    max_cycles: Annotated[
        int, typer.Option(min=100, max=10**12, metavar="N", help="Cut the power after so many.")
    ] = MAX_CYCLES,
    seed: Annotated[
        int | None, typer.Option(min=0, max=2**63 - 1, help="Repeat an earlier run's entropy.")
    ] = None,
    trace: Annotated[
        bool, typer.Option("--trace", help="Write waveforms to soc.vcd, from the image's start.")
    ] = False,
    as_json: output.Json = False,
) -> None:
    """Boot an image on a chip under Verilator. Exits with 1 if it is refused, or fails.

    The chip's file keeps its rollback counter and the last page of its flash.

    Example: sigmote soc run app.img chip.json
    """
    from sigmote.soc import simulation

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the chip is saved.
    flashed = images.read(image)
    typed = textfile.read_bytes(serial, _MAX_SERIAL_BYTES) if serial else b""
    waves = Path("soc.vcd") if trace else None
    with chips.powered(chip) as state, output.progress("Simulating"):
        if waves:
            waves.write_bytes(b"")  # A folder that cannot be written is refused before the build.
        heard = (lambda line: None) if as_json else output.say
        result = simulation.run(
            flashed, state, typed, max_cycles=max_cycles, seed=seed, trace=waves, heard=heard
        )
    if as_json:
        output.print_json(asdict(result) | {"counter": state.oldest})
    elif result.booted:
        output.note(
            f"Simulated: the boot took {result.boot_cycles:,} cycles and the program "
            f"{result.program_cycles:,}. The rollback counter stands at {state.oldest}."
        )
    elif result.outcome == "too_old":
        output.note(f"The rollback counter stands at {state.oldest}.")
    result.check()


@app.command()
def compare(
    program: Annotated[str, typer.Argument(help=_PROGRAM_HELP)], as_json: output.Json = False
) -> None:
    """Count one program's cycles in RTL and on the virtual platform.

    Example: sigmote soc compare software
    """
    from sigmote.soc import comparison

    with output.progress("Simulating"):
        found = comparison.compare(_program(program))
    if as_json:
        output.print_json(asdict(found))
        return
    rows = [
        ("RTL", found.rtl_cycles, found.rtl_instructions, found.rtl_cpi),
        ("platform", found.platform_cycles, found.platform_instructions, found.platform_cpi),
    ]
    headings = "simulated in", "cycles", "instructions", "cycles for each, awake"
    output.table(headings, ((name, *(f"{x:,}" for x in figures)) for name, *figures in rows))
    outputs_are = "the same" if found.same_output else "different"
    output.say(f"The platform is off by {found.error_percent:+}%. The outputs are {outputs_are}.")


@app.command()
def build(
    image: _Image,
    chip: _Chip,
    bitstream: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE", help="The bitstream.")
    ],
    as_json: output.Json = False,
) -> None:
    """Build a chip and its image into a bitstream for the ULX3S 85F. It takes minutes.

    Example: sigmote soc build app.img chip.json --output soc.bit
    """
    from sigmote.soc import board

    _check_output(bitstream, board.BITSTREAM_START)
    flashed, state = images.read(image), chips.Chip.load(chip)
    with output.progress("Booting the image, then placing and routing"):
        content, result = board.build(flashed, state)
    _write(bitstream, content, 0o600)
    if as_json:
        output.print_json(result | {"bitstream": str(bitstream)})
        return
    rows = ((key, f"{result[key]:,}", f"{most:,}") for key, most in result["available"].items())
    output.table((result["part"], "used", "of"), rows)
    output.say(f"It runs at {MHZ} MHz, and nextpnr allows up to {result['mhz']}.")
    output.say(f"{bitstream} is for the {result['board']}. It holds the chip's root secret.")
