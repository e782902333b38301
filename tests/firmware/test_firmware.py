"""The firmware under QEMU, against real nodes."""

import json

import pytest

from sigmote._core.toolchain import run
from sigmote.errors import SigmoteError
from sigmote.platform.firmware import boards, build
from sigmote.platform.firmware.console import Console
from sigmote.readings import sample

on_each_board = pytest.mark.parametrize("target", boards.BOARDS)


def demo(cli, *arguments):
    result = json.loads(cli("demo", "--json", *arguments).stdout)
    assert result["rows"] == result["committed"] == result["verified"]
    assert result["lost"] == result["duplicates"] == result["altered"] == 0
    return result


@pytest.mark.system
@on_each_board
def test_power_cuts_lose_nothing(cli, tmp_path, target):
    """So many rows go round the flash several times, and fill it."""
    file = sample.write(tmp_path / "rows.csv", rows=4000)
    result = demo(cli, file, "--target", target, "--resets", 12, "--node", "geth")
    assert result["rows"] == 4000
    assert len(result["pending_at_resets"]) == 12
    assert max(result["pending_at_resets"]) > 0


@pytest.mark.system
@on_each_board
def test_extreme_values_and_empty_cells_arrive(cli, tmp_path, target):
    file = tmp_path / "rows.csv"
    file.write_text("wärme,n\n-0.001,9223372036854775807\n,-9223372036854775808\n21.50,\n")
    result = demo(cli, file, "--target", target, "--resets", 0, "--rows-per-tx", 1)
    assert result["rows"] == result["transactions"] == 3
    assert 500 < result["stack_bytes"] < 3000


@pytest.mark.system
@on_each_board
def test_the_firmware_links_no_heap(target):
    board = boards.find(target)
    symbols = run([board.compiler.replace("gcc", "nm"), "-j", build.image(board)]).split()
    assert "tcp_connect" in symbols
    assert not {"malloc", "_malloc_r", "sbrk", "_sbrk"} & {*symbols}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--target", "avr"], "choose cortex-m4 or rv32"),
        (["--resets", 2], "give --target"),
        (["--target", "rv32", "--node", "fabric"], "only an Ethereum node"),
        (["--target", "rv32", "wide.csv"], "holds 32 channels"),
    ],
)
def test_bad_usage(cli, tmp_path, arguments, words):
    names = [f"c{index}" for index in range(33)]
    (tmp_path / "wide.csv").write_text(",".join(names) + "\n" + ",".join(["1.5"] * 33) + "\n")
    assert words in " ".join(cli("demo", *arguments, status=2).stderr.split())


def test_one_command_installs_what_is_missing(cli, tmp_path):
    said = cli("demo", "--target", "rv32", status=1, env={"PATH": str(tmp_path)}).stderr
    packages = " ".join(said.split()).partition("sudo apt-get install ")[2].split()
    assert {"gcc-riscv64-unknown-elf", "picolibc-riscv64-unknown-elf", "qemu-system-misc"} <= {
        *packages
    }


def test_a_row_lost_in_a_reset_is_noticed():
    console = Console()
    console.feed("boot 0\nstored 1\nstored 2\nconfirmed 1\nstored 3")
    console.power_cut()
    console.feed("boot 3\n")
    assert console.pending_at_boot == [0, 2]
    with pytest.raises(SigmoteError, match="3 stored, 2 found"):
        console.feed("boot 2\n")
