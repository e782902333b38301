"""examples/temperature/stages on GoQuorum: Kösemen's three stages, for time and bytes."""

import json
import subprocess
import tempfile
from pathlib import Path

import builds
from harness import ROOT, Row
from sigmote.chains import Chain
from sigmote.contracts import solc
from sigmote.errors import SigmoteError
from sigmote.keystore import Key

_UNITS = {"ms": "ms on loopback", "requests": "requests", "sent": "bytes", "received": "bytes"}


def rows(chain: Chain) -> list[Row]:
    key = Key.generate()

    def run(name: str, *arguments: object) -> str:
        program = builds.release(f"example_{name}", f"examples/temperature/{name}")
        command = [str(word) for word in (program, chain.url, chain.chain_id, *arguments)]
        ended = subprocess.run(command, input=key.secret.hex(), capture_output=True, text=True)
        if ended.returncode != 0:
            raise SigmoteError(f"the example {name} failed: {ended.stderr}")
        return ended.stdout.strip()

    artifact = solc.compile_files(ROOT / "examples/temperature/Temperatures.sol")["Temperatures"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "code").write_text(artifact.bytecode.hex())
        contract = run("deploy", Path(folder, "code"))
    stages = [json.loads(line) for line in run("stages", contract).splitlines()]
    if run("temperature", contract, 0).split()[-2:] != ["33.0", "32.9"]:
        raise SigmoteError("getLastTemperatures does not return what the last stage saved")
    return [
        Row(f"stage_{stage['stage']}_{name}", unit, stage[name])
        for stage in stages
        for name, unit in _UNITS.items()
    ]
