"""The parts of `sigmote hw` that need neither Verilator nor Yosys."""

import json
from collections import Counter

import pytest
from typer.testing import CliRunner

from sigmote.cli.hw import app
from sigmote.errors import InputError
from sigmote.hw import cores, design, synthesis


def test_every_source_is_in_a_core_file():
    listed = Counter(
        folder / (next(iter(entry)) if isinstance(entry, dict) else entry)
        for folder, content in design.descriptions().values()
        for fileset in content["filesets"].values()
        for entry in fileset.get("files", ())
    )
    assert all(file.is_file() for file in listed)
    assert [file for file in design.root().glob("*/*.sv") if file not in listed] == []


@pytest.mark.parametrize("name", cores.CORES)
def test_a_core_has_what_its_commands_need(name):
    core = cores.find(name)
    loaded = core.load()
    assert (loaded.folder / "measure.py").is_file()
    assert set(core.parameters) <= set(design.defaults(core.source))
    for top in loaded.top, *(cores.find(unit).load().top for unit in core.units):
        assert top in [file.stem for file in loaded.files]


def test_the_cache_key_follows_sources_and_parameters(tmp_path):
    def digest(text, folder, **parameters):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "top.sv").write_text(text)
        return (
            design.load("hash").wrapped("top", tmp_path / folder / "top.sv", **parameters).digest()
        )

    assert digest("a", "here") == digest("a", "there")
    assert len({digest("a", "here"), digest("b", "here"), digest("a", "here", Depth=2)}) == 3
    assert design.load("hash", Sha3=1).digest() == design.load("hash").digest()


def test_luts_that_serve_as_memory_are_counted():
    cells = Counter(LUT6=10, INV=1, RAM64M8=2, SRL16E=3, FDRE=5, FDCE=1, RAMB36E2=1, RAMB18E2=1)
    area = synthesis.area(cells)
    assert (area["lut"], area["lut_as_memory"], area["ff"], area["bram"]) == (30, 19, 6, 1.5)


def test_list(cli):
    listed = json.loads(cli("hw", "list", "--json").stdout)["cores"]
    assert listed["hash"]["parameters"]["BufferDepth"] == 16


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["run", "md5"], "choose one of"),
        (["run", "hash", "-p", "Depth=4"], "it has BufferDepth"),
        (["lint", "hash", "-p", "Sha3=yes"], "NAME=NUMBER"),
        (["synth", "hash", "--top", "keccak"], "keccak_engine"),
    ],
)
def test_a_mistake_is_named_with_its_remedy(arguments, remedy):
    error = CliRunner().invoke(app, arguments).exception
    assert isinstance(error, InputError) and remedy in str(error)
