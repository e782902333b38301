"""What the package declares, against what it imports and what a plain install brings."""

import ast
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions, requires

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from sigmote._core import extras

# These are put in the cache, for processes of their own.
CACHED = {"sawtooth_sdk", "sawtooth_signing", "zmq"}
EXTRA_MODULES = {module for modules in extras.MODULES.values() for module in modules}
WITHOUT_EXTRAS = f"""import sys
sys.modules.update(dict.fromkeys({[*EXTRA_MODULES, "dask", "pytest"]}))
from sigmote.cli import main
main()"""


@pytest.fixture(scope="module")
def metadata(root):
    return tomllib.loads((root / "pyproject.toml").read_text())


@pytest.fixture(scope="module")
def providers():
    return {k: set(map(canonicalize_name, v)) for k, v in packages_distributions().items()}


def names(lines):
    return {canonicalize_name(Requirement(line).name) for line in lines}


def with_what_they_need(lines, extra=""):
    for each in map(Requirement, lines):
        if not each.marker or each.marker.evaluate({"extra": extra}):
            yield canonicalize_name(each.name)
            for wanted in each.extras or [""]:
                yield from with_what_they_need(requires(each.name) or (), wanted)


def imported(root):
    for file in (root / "src/sigmote").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                yield from (each.name.partition(".")[0] for each in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_every_import_is_declared(root, metadata, providers):
    project = metadata["project"]
    declared = names(project["dependencies"])
    declared = declared.union(*map(names, project["optional-dependencies"].values()))
    foreign = set(imported(root)) - sys.stdlib_module_names - CACHED - {"sigmote"}
    assert {module for module in foreign if not providers[module] & declared} == set()


def test_each_extra_brings_the_modules_that_it_is_known_by(metadata, providers):
    declared = metadata["project"]["optional-dependencies"]
    assert declared.keys() == extras.MODULES.keys()
    for extra, modules in extras.MODULES.items():
        assert all(providers[module] & names(declared[extra]) for module in modules), extra


def test_exact_versions_are_in_the_constraints_alone(root, metadata):
    pins = dict(line.split("==") for line in (root / "constraints.txt").read_text().split())
    project = metadata["project"]
    lists = [project["dependencies"], *project["optional-dependencies"].values()]
    lists += [metadata["build-system"]["requires"], *metadata["dependency-groups"].values()]
    for each in (Requirement(line) for lines in lists for line in lines):
        assert "==" not in str(each.specifier), each
        assert each.name == "sigmote" or pins[each.name] in each.specifier, each


def test_a_plain_install_is_without_the_heavy_tools(metadata):
    brought = set(with_what_they_need(metadata["project"]["dependencies"]))
    assert "pycparser" in brought
    assert not brought & {"pytest", "cocotb", "matplotlib", "dask", "py-rattler", "scipy"}


@pytest.fixture
def plain(tmp_path, monkeypatch):
    monkeypatch.setenv("SIGMOTE_CACHE", str(tmp_path / "cache"))

    def run(line):
        command = [sys.executable, "-c", WITHOUT_EXTRAS, *line.split()]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    return run


@pytest.mark.parametrize(
    ("line", "extra"),
    [
        ("hw run sha256", "hardware"),
        ("rng test - --plot rng.png", "plots"),
        ("hash choose --plot mine.svg", "plots"),
        ("platform sweep rv32", "plots"),
        ("chain --node kubo", "ipfs"),
    ],
)
def test_a_command_names_the_extra_that_it_lacks(plain, line, extra):
    ended = plain(line)
    assert ended.returncode == 2
    assert f"'.[{extra}]'" in ended.stderr


def test_help_loads_no_library_that_only_some_commands_use():
    command = [sys.executable, "-X", "importtime", "-m", "sigmote", "--help"]
    loaded = set(subprocess.run(command, capture_output=True, text=True).stderr.split())
    assert "typer" in loaded
    assert not loaded & {"google.protobuf", "jinja2", "numpy", "sigmote.platform.schema", "yaml"}


def test_sending_a_file_loads_no_numpy():
    code = "import sys, sigmote.cli.send, sigmote.session.sending; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize("line", ["--help", "demo --html report.html"])
def test_the_everyday_commands_need_no_extra(plain, line):
    ended = plain(line)
    assert ended.returncode == 0, ended.stderr
