"""The commands on large files, against anvil: CPU time and peak memory of each whole process.

The peer is a Python process that only reads the same file with pyarrow, and has nothing else
installed. For a quick run: bench/run scale --rows 100000 --large 0 --rounds 1 plain text
"""

import argparse
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

import peers
import usage
from deployment import deploy, relay
from harness import Result, Row
from sigmote import chains, keystore
from sigmote.keystore import Key
from sigmote.readings import sample
from suites.scale import day, files
from suites.scale.files import Form

CASES = ("plain", "sealed", "merkle", *files.FORMS, "large", "day")


@dataclass
class _Bench:
    chain: chains.Chain
    folder: Path
    rounds: int
    numbers: Iterator[int] = field(default_factory=count)

    def key(self, key: Key) -> Path:
        path = self.folder / f"{next(self.numbers)}.json"
        keystore.save(path, key, "")
        return path

    def once(self, case: str, file: Path, form: Form) -> Iterator[tuple[str, usage.Usage]]:
        """Each command, on a fresh registry."""
        site, name = deploy(self.chain), next(self.numbers)
        both = ["--rpc", self.chain.url, "--contract", site.settings.contract]
        both += ["--chain-id", str(self.chain.chain_id)]
        sending = ["--key", self.key(site.key), "--outbox", self.folder / f"{name}.outbox"]
        opening = []
        with ExitStack() as stack:
            if case == "sealed":
                reader = Key.generate("p256")
                sending += ["--encrypt-to", reader.public_key.hex()]
                opening += ["--decrypt-with", self.key(reader)]
            elif case == "merkle":
                assert self.chain.admin is not None
                running = relay(site.settings, self.chain.admin, self.folder / f"{name}.db")
                both += ["--relay", stack.enter_context(running)]
                sending += ["--merkle"]
            audit = ["audit", file, *form.flags, *both, *opening]
            commands = {
                "readings": ["readings", file, *form.flags],
                "send": ["send", file, *form.flags, *both, *sending],
                "audit": audit,
                "read": ["read", *both, *opening],
                "csv": ["read", *both, *opening, "--csv", self.folder / "export.csv"],
                "html": [*audit, "--html", self.folder / "report.html"],
            }
            if case not in ("plain", "text", "wide", "large"):
                del commands["read"], commands["csv"], commands["html"]
            for command, words in commands.items():
                with tempfile.TemporaryDirectory() as cache:  # Each starts without an archive.
                    env = os.environ | {"SIGMOTE_PASSWORD": "", "SIGMOTE_ARCHIVE_CACHE": cache}
                    used = usage.of_command(*words, env=env, heard=False)
                yield command, used.checked(command)

    def rows(self, case: str, file: Path, form: Form) -> Iterator[Row]:
        """The best of some rounds, in which the sides take turns."""
        program = [peers.pyarrow(), "-c", f"import sys; file = sys.argv[1]; {form.peer}", file]
        ours: dict[str, list[usage.Usage]] = {}
        theirs = []
        for _ in range(1 if case == "large" else self.rounds):
            theirs.append(usage.of_process(*program).checked("pyarrow").cpu_seconds)
            for command, used in self.once(case, file, form):
                ours.setdefault(command, []).append(used)
        for command, runs in ours.items():
            seconds = min(used.cpu_seconds for used in runs)
            details = {
                "times_peer": seconds / min(theirs),
                "peak_mib": max(used.peak_mib for used in runs),
                "bytes": file.stat().st_size,
            }
            name = command if case == "plain" else f"{command}_{case}"
            yield Row(name, "CPU s", seconds, min(theirs), peers.PYARROW, details=details)


def _arguments(arguments: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/run scale", description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"some of: {' '.join(CASES)}")
    parser.add_argument("--rows", type=int, default=1_000_000, help="of the plain file")
    parser.add_argument("--large", type=int, default=10_000_000, help="rows of the large; 0: none")
    parser.add_argument("--rounds", type=int, default=3)
    chosen = parser.parse_args(arguments)
    if set(chosen.cases) - set(CASES) or min(chosen.rows, chosen.rounds) < 1:
        parser.error(f"give sizes of at least 1, and cases among {' '.join(CASES)}")
    return chosen


def run(arguments: list[str]) -> Result:
    chosen, rows = _arguments(arguments), list[Row]()
    with chains.start(node="anvil") as chain, tempfile.TemporaryDirectory() as name:
        bench = _Bench(chain, folder := Path(name), chosen.rounds)
        plain = sample.write(folder / "plain.csv", chosen.rows)
        for case in chosen.cases or CASES:
            form, file = files.FORMS.get(case, files.PLAIN), plain
            if case in files.FORMS:
                file = files.write(form, plain, folder / f"other{form.suffix}")
            elif case in ("large", "day") and not chosen.large:
                continue
            elif case == "day":
                site = deploy(chain)
                rows += day.rows(site, bench.key(site.key), folder, chosen.large, chosen.rounds)
                continue
            elif case == "large":
                file = sample.write(folder / "large.csv", chosen.large)
            rows += bench.rows(case, file, form)
    return Result(rows, {"plain_rows": chosen.rows, "large_rows": chosen.large})
