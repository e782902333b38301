"""The Pico example, built with Debian's Pico SDK and run on an emulated RP2040."""

import contextlib
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import ROOT
from sigmote._core import debian, toolchain

EXAMPLE = ROOT / "examples/lm35/pico"
FLASH_SIZE = 2 << 20
_HERE = Path(__file__).parent
_EMULATOR = "rp2040js@1.4.3"


def _fetch_sdk(folder: Path) -> None:
    debian.Archive(folder, "trixie", debian.host_architecture()).unpack(folder, "pico-sdk-source")


def _fetch_emulator(folder: Path) -> None:
    flags = ["--ignore-scripts", "--no-audit", "--no-fund"]
    toolchain.run(["npm", "install", *flags, "--prefix", folder, _EMULATOR])


def build(flash: Path, relay_key: bytes, chain_id: int, contract: str) -> None:
    """Write the image of a new board's flash."""
    folder = ROOT / "build/pico"
    settings = {
        "PICO_SDK_PATH": toolchain.cached("pico-sdk-2", _fetch_sdk) / "usr/src/pico-sdk",
        "PICO_CLIB": "newlib",
        "PICO_NO_PICOTOOL": 1,
        "CMAKE_PROJECT_lm35_INCLUDE": _HERE / "stand_in_rom.cmake",
        "CMAKE_BUILD_TYPE": "MinSizeRel",
        "LM35_RELAY_KEY": relay_key.hex(),
        "LM35_CHAIN_ID": chain_id,
        "LM35_CONTRACT": contract,
    }
    options = [f"-D{name}={value}" for name, value in settings.items()]
    toolchain.run(["cmake", "-GNinja", "-S", EXAMPLE, "-B", folder, *options])
    toolchain.run(["cmake", "--build", folder, "--parallel", "2"])
    flash.write_bytes((folder / "lm35.bin").read_bytes().ljust(FLASH_SIZE, b"\xff"))


@contextlib.contextmanager
def powered(flash: Path, relay_port: int, cut: int = 0) -> Iterator[Iterator[str]]:
    """The lines that the board prints behind the example's gateway, until its power fails."""
    emulator = toolchain.cached(_EMULATOR.replace("@", "-"), _fetch_emulator)
    pipe = subprocess.PIPE
    board_words = ["node", _HERE / "board.mjs", emulator, flash, str(cut)]
    gateway_words = [sys.executable, EXAMPLE / "gateway.py", "127.0.0.1", str(relay_port)]
    with (
        subprocess.Popen(board_words, stdin=pipe, stdout=pipe) as board,
        subprocess.Popen(
            gateway_words, stdin=board.stdout, stdout=board.stdin, stderr=pipe, text=True
        ) as gateway,
    ):
        assert gateway.stderr
        try:
            yield map(str.strip, gateway.stderr)
        finally:
            board.kill()
            gateway.kill()
