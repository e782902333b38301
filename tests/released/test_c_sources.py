"""The C examples of release 0.1.0, and the C in its manual, compile against today's headers."""

import json
from pathlib import Path

import pytest

from sigmote._core.toolchain import run
from sigmote.contracts import solc

SOURCES = Path(__file__).with_name("c")
# thermostat.c includes a header that is made from its contract.
EXAMPLES = sorted({each.name for each in SOURCES.glob("*.c")} - {"manual.c", "thermostat.c"})
STRICT = ["-Wall", "-Wextra", "-Werror"]


def compile_c(root, compiler, *words):
    folders = [root / "sdk/include", root / "verify/include", *root.glob("sdk/p*/*/include")]
    run([compiler, *(f"-I{each}" for each in folders), *words])


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_compiles_without_a_warning(root, compiler, name, tmp_path):
    compile_c(root, compiler, *STRICT, "-c", SOURCES / name, "-o", tmp_path / "o")


@pytest.mark.system
def test_the_thermostat_compiles_with_todays_header_of_its_contract(root, cli, tmp_path):
    contract = solc.compile_files(root / "examples/thermostat/Thermostat.sol")["Thermostat"]
    (tmp_path / "abi").write_text(json.dumps(contract.abi))
    cli("abi", "header", "abi", "--prefix", "thermostat", "--output", "thermostat.h")
    compile_c(root, "gcc", *STRICT, f"-I{tmp_path}", "-fsyntax-only", SOURCES / "thermostat.c")


def test_the_manuals_code_warns_only_of_the_statuses_that_it_drops(root, tmp_path):
    flags = ["-Werror", "-Wno-error=unused-result", "-c", "-o", tmp_path / "o"]
    compile_c(root, "gcc", *flags, "-I/usr/include/p11-kit-1", SOURCES / "manual.c")
