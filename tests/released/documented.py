"""Writes `manual/`: the Python code, names and flags that an earlier version's manual shows.

Run it with that version's Python: documented.py CHECKOUT
"""

import inspect
import re
import sys
import textwrap
from pathlib import Path
from pkgutil import resolve_name

import typer

from sigmote import cli

FOLDER = Path(__file__).with_name("manual")
FENCED = r"```python\n(.*?)```"
INDENTED = r"\n\n(    from sigmote .*?\n)(?=\n[^ \n]|\Z)"
IN_PROSE = (
    *(f"sigmote.ipfs.Node.{name}" for name in ("add", "fetch", "check")),
    *("sigmote.hw.design.load", "sigmote.hw.formal.prove", "sigmote.hw.simulate.cocotb"),
    *("sigmote.hw.simulate.harness", "sigmote.sawtooth.sign", "sigmote.fabric.verify.Checker"),
    *("sigmote.chains.NODES", "sigmote.ledgers.LEDGERS"),
)


def call(thing):
    """Its parameters, with = after those that have a default."""
    try:
        parameters = inspect.signature(thing).parameters.values()
    except (TypeError, ValueError):
        return ""
    bare = [
        p.replace(annotation=p.empty, default=p.empty if p.default is p.empty else 0)
        for p in parameters
    ]
    return str(inspect.Signature(bare)).replace("=0", "=")


def names(docs):
    for line in (docs / "reference/python.md").read_text().splitlines():
        if line.startswith("## "):
            module = line[3:]
        elif found := re.match(r"(?:class|def) (\w+)($|\()", line):
            owner = f"{module}.{found[1]}"
            yield owner + call(resolve_name(owner))
        elif found := re.match(r"    def (?!__)(\w+)", line):
            yield f"{owner}.{found[1]}{call(getattr(resolve_name(owner), found[1]))}"
    yield from IN_PROSE
    for page in sorted(docs.rglob("*.md")):
        yield from re.findall(r"`(sigmote\.(?!toml)[\w.]+)", page.read_text())


def flags(command, name):
    options = (o for p in command.params for o in (*p.opts, *p.secondary_opts) if o[0] == "-")
    yield " ".join([name, *options])
    for inner, subcommand in getattr(command, "commands", {}).items():
        yield from flags(subcommand, f"{name} {inner}")


def write(name, lines):
    (FOLDER / name).write_text("".join(f"{line}\n" for line in dict.fromkeys(lines)))


if __name__ == "__main__":
    docs = Path(sys.argv[1], "docs")
    FOLDER.mkdir(exist_ok=True)
    write("names.txt", names(docs))
    group = typer.main.get_command(cli.app)
    commands = {name: group.get_command(None, name) for name in group.list_commands(None)}
    write("flags.txt", (line for name, each in commands.items() for line in flags(each, name)))
    code = (
        f"### {page.stem}\n{textwrap.dedent(block)}"
        for page in sorted(docs.glob("*.md"))
        for pattern in (FENCED, INDENTED)
        for block in re.findall(pattern, page.read_text(), re.S)
    )
    write("code.txt", code)
