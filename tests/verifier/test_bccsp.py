import os
import platform
import subprocess
import sys
from pathlib import Path

import pytest

import accelerated_peer
import builds
from fabric_traffic import Traffic
from sigmote._core import toolchain
from sigmote._core.native import lib
from sigmote.fabric.nodes import tools
from sigmote.fabric.verify import sources
from support import fabric, ledger_cases, state_cases
from support.ledger_cases import POLICY


@pytest.mark.system
@pytest.mark.parametrize("cgo", [True, False])
def test_the_go_package_answers_as_fabric_does(root, cgo):
    builds.release("sigmote_verify", "verify/libsigmote_verify.a")
    native = (
        cgo and platform.machine() == "x86_64" and lib.sigmote_cpu_detect() & lib.SIGMOTE_CPU_AVX2
    )
    env = {"EXPECT_NATIVE": "true" if native else "false"}
    for module in ("verify/bccsp", "verify/bccsp/conformance"):
        command = ["go", "test", "-count=1", f"-tags={'' if cgo else 'purego'}"]
        assert "PASS" in toolchain.run(command, root / module, env)


@pytest.mark.long
def test_a_real_peer_reaches_the_same_verdicts_with_it():
    """With FABRIC_PROGRAMS, FABRIC_PEER names that Fabric's peer as built with the package."""
    if fabric.PROGRAMS and "FABRIC_PEER" not in os.environ:
        pytest.skip("FABRIC_PROGRAMS is set without FABRIC_PEER")
    ours = Path(os.environ["FABRIC_PEER"]) if fabric.PROGRAMS else accelerated_peer.program()
    assert b"sigmote_verify_batch" in ours.read_bytes()
    with fabric.start(consensus="raft") as chain:
        with Traffic(chain) as network:
            network.set_block_size(500, "1s")
            expected = state_cases.run(network)[0] + ledger_cases.run(network)[0]
            blocks = list(sources.blocks(network.block_file))[1:]
        channel = accelerated_peer.Channel(chain, blocks)
        stock = channel.replay(tools.programs(fabric.PROGRAMS).folder / "peer", None)
        fast = channel.replay(ours.absolute(), None)
    assert fast.commit_hash == stock.commit_hash
    assert fast.refused == stock.refused >= [flag for _, flag in expected].count(POLICY) > 0


def test_a_source_that_does_not_fit_is_left_as_it_is(root, tmp_path):
    def refusal():
        command = [sys.executable, root / "verify/bccsp/install.py", tmp_path]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 2
        return done.stderr

    assert "name the top folder" in refusal()
    fits, other = tmp_path / "msp/identities.go", tmp_path / "core/committer/txvalidator/v20"
    for folder in (fits.parent, other):
        folder.mkdir(parents=True)
    fits.write_text(text := "package msp\nvar _ = id.msp.bccsp.Verify()\n")
    (other / "validator.go").write_text("package txvalidator\n")
    assert "validator.go is not as in Fabric" in refusal()
    assert fits.read_text() == text and not (tmp_path / "internal").exists()
