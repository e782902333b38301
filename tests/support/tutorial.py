"""Runs a tutorial as its reader would: every `sh` block, in order, in one shell."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path


def follow(root, page, folder):
    """Each line of a `text` block must be printed. Returns all that was."""
    blocks = re.findall(r"^```(\w*)\n(.*?)^```", (root / "docs" / page).read_text(), re.S | re.M)
    script = "".join(body for kind, body in blocks if kind == "sh")
    assert script
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    log = folder.parent / f"{folder.name}.log"
    with log.open("w") as output:
        shell = subprocess.Popen(
            ["bash", "-eo", "pipefail", "-c", script],
            cwd=folder,
            env=os.environ | {"CLONE": str(root), "PATH": path},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            process_group=0,
        )
        try:
            status = shell.wait()
        finally:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGTERM)
    printed = log.read_text()
    assert status == 0, printed[-4000:]
    for line in "".join(body for kind, body in blocks if kind == "text").splitlines():
        assert line in printed, printed[-4000:]
    return printed
