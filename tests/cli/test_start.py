"""What a command does before its work."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from sigmote import cli
from sigmote.cli import manual


def loaded(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "sigmote", *arguments]
    return set(subprocess.run(command, capture_output=True, text=True).stderr.split())


def test_the_summaries_are_those_of_the_commands():
    found = {name: manual.summary(cli.load(name)) for name in cli.COMMANDS}
    assert json.loads(manual.SUMMARIES.read_text()) == found, "run scripts/flags.py"


def test_help_and_plain_values_load_neither_rich_nor_pydantic(tmp_path):
    assert not loaded("--help") & {"rich", "pydantic", "sigmote.readings"}
    found = loaded("read", "--offline", "--device", "a", "--archive", str(tmp_path / "none"))
    assert "sigmote.archive" in found
    assert not found & {"rich", "pydantic"}


@pytest.mark.parametrize("name", ["audit", "send"])
def test_a_value_fares_as_typer_would_have_it(name):
    def fate(process, *arguments):
        try:
            found = process(*arguments)
        except Exception as error:
            return type(error)
        return type(found), found

    values = None, "a", "7", "all", 0, -1, 3, 2.5, True, Path("b"), ["a", "b"], ("a",), [], [1]
    for parameter in cli.load(name).params:
        for value in (*values, parameter.default):
            theirs = fate(type(parameter).process_value, parameter, None, value)
            assert fate(parameter.process_value, None, value) == theirs, (parameter.name, value)
