"""Talks to sdk/tests/curves/driver.c, which is built for each back end and provider."""

import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Driver:
    path: Path
    cpu: int
    env: dict | None = None
    is_deterministic: bool = True

    def ask(self, curve, operation, cases):
        """For each tuple of arguments, the result's bytes, or the name of a bad status."""
        lines = [" ".join([operation, *(part.hex() or "-" for part in case)]) for case in cases]
        assert lines
        result = subprocess.run(
            [self.path, curve, str(self.cpu)],
            input="\n".join(lines) + "\n",
            capture_output=True,
            text=True,
            env=self.env,
        )
        assert result.returncode == 0, result.stderr
        answers = [line.split(" ") for line in result.stdout.splitlines()]
        assert len(answers) == len(lines)
        return [bytes.fromhex(data) if status == "ok" else status for status, data in answers]

    def expect(self, curve, operation, cases):
        """Each case is its arguments, then the answer."""
        cases = list(cases)
        answers = self.ask(curve, operation, [case[:-1] for case in cases])
        for case, answer in zip(cases, answers, strict=True):
            assert answer == case[-1], [part.hex() for part in case[:-1]]
