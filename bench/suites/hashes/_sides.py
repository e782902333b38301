"""Each side of a comparison is a program of its own, since the libraries' symbols collide."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE, Popen

import peers
from harness import Row, interleave, one_core
from sigmote.errors import SigmoteError

PROGRAMS = Path(__file__).parent / "programs"
_TURNS = 1000


def build(name: str, libraries: Sequence[peers.Library], label: str = "") -> Path:
    """Join programs/NAME.c, which lists its operations, to the timer."""
    sources = [PROGRAMS / "timer.c", PROGRAMS / f"{name}.c"]
    return peers.program(f"hashes_{label or name}", sources, libraries)


def message(size: int) -> bytes:
    """What the timer passes to every operation."""
    return bytes(i % 251 for i in range(size))


@dataclass(frozen=True)
class Side:
    program: Path
    operation: str
    expected: bytes
    """How the operation's output must start."""

    @contextmanager
    def running(self, size: int) -> Iterator[Callable[[], float]]:
        """Yields a function that times one turn, in nanoseconds a message."""
        command = [str(self.program), self.operation, str(size)]
        with Popen(command, stdin=PIPE, stdout=PIPE, text=True, bufsize=1) as process:
            requests, answers = process.stdin, process.stdout
            assert requests and answers
            if not bytes.fromhex(answers.readline()).startswith(self.expected):
                raise SigmoteError(f"{self.operation} of {self.program.name} gave a wrong result")

            def turn() -> float:
                requests.write("\n")
                return float(answers.readline())

            yield turn


def compare(name: str, size: int, ours: Side, others: Mapping[str, Side]) -> Row:
    """Ours beside the fastest of the others. Turns last under a millisecond, so that a quiet moment
    on a shared core reaches every side."""
    sides = {"sigmote": ours, **others}
    with one_core(), ExitStack() as stack:
        turns = {who: stack.enter_context(side.running(size)) for who, side in sides.items()}
        best = interleave(turns, _TURNS)
    fastest = min(others, key=best.__getitem__)
    details = {"bytes": size, "all": best}
    return Row(name, "ns", best["sigmote"], best[fastest], fastest, details=details)
