import platform

import pytest

import accelerated_peer
import builds
from sigmote import chains
from sigmote._core import toolchain
from sigmote._core.native import lib
from sigmote.fabric.nodes import tools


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
    ours = accelerated_peer.program()
    assert b"sigmote_verify_batch" in ours.read_bytes()
    with chains.start("fabric") as chain:
        channel = accelerated_peer.Channel(chain, 2, 50)
        stock, fast = channel.replay(tools.nodes() / "peer", None), channel.replay(ours, 64)
    assert fast.commit_hash == stock.commit_hash
    assert fast.refused == stock.refused == 1
