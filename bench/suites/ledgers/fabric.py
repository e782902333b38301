"""A signed Fabric proposal that carries a batch, from nothing to the bytes of its gRPC request."""

import random
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256

import peers
from harness import Row, interleave, one_core
from sigmote.errors import SigmoteError
from sigmote.fabric.authority import Authority, certificate_pem, new_key, write_secret
from sigmote.fabric.nodes.tools import go_program
from sigmote.protobuf import Message

HERE = Path(__file__).parent
BATCH_BYTES = 256
PROPOSALS_A_ROUND = 500


class _Side:
    def __init__(self, program: Path, folder: Path, stack: ExitStack) -> None:
        pipe = subprocess.PIPE
        self._child = subprocess.Popen([program], cwd=folder, stdin=pipe, stdout=pipe, text=True)
        stack.enter_context(self._child)
        self.request = b""

    def __call__(self) -> float:
        assert self._child.stdin and self._child.stdout
        print(PROPOSALS_A_ROUND, file=self._child.stdin, flush=True)
        nanoseconds, request = self._child.stdout.readline().split()
        self.request = bytes.fromhex(request)
        return int(nanoseconds) / PROPOSALS_A_ROUND / 1000

    def lasting_parts(self, key: ec.EllipticCurvePublicKey) -> tuple[bytes, bytes]:
        """The last request's identity and invocation, once its signature has been checked."""
        signed = Message(self.request).message(3)
        key.verify(signed.blob(2), signed.blob(1), ec.ECDSA(SHA256()))
        proposal = signed.packed(1)
        return proposal.packed(1).packed(2).blob(1), proposal.blob(2)


def _write_inputs(folder: Path) -> ec.EllipticCurvePublicKey:
    key, chance = new_key(), random.Random(1)
    certificate = Authority.create("bench").issue(key.public_key(), "device", "client")
    write_secret(folder / "key.pem", key)
    (folder / "secret").write_bytes(key.private_numbers().private_value.to_bytes(32))
    (folder / "certificate.pem").write_bytes(certificate_pem(certificate))
    (folder / "registry").write_text(chance.randbytes(20).hex())
    (folder / "batch").write_bytes(chance.randbytes(BATCH_BYTES))
    return key.public_key()


def rows() -> list[Row]:
    programs = (
        peers.program("fabric_proposal", [HERE / "fabric_ours.c"], [peers.sdk()]),
        go_program("fabric-bench-peer", HERE / "fabric_peer"),
    )
    with ExitStack() as stack, one_core():
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        key = _write_inputs(folder)
        ours, peer = (_Side(program, folder, stack) for program in programs)
        best = interleave({"ours": ours, "peer": peer}, rounds=60)
    if ours.lasting_parts(key) != peer.lasting_parts(key):
        raise SigmoteError("the two sides made different proposals, so their times do not compare")
    details = {"batch_bytes": BATCH_BYTES, "request_bytes": len(ours.request)}
    name = "fabric-gateway v1.7.1 (Go)"
    return [Row("fabric_proposal", "us", best["ours"], best["peer"], name, details=details)]
