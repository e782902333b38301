"""Short steps on a Cortex-M0+: a signature in slices, and a wake with the public key cached."""

from emulator import CORTEX_M0, Machine, Run, Target, link, sdk
from harness import Row
from sigmote import ecdsa
from sigmote.errors import SigmoteError
from suites.mcu._measure import DIGEST, PROGRAMS, SECRET


class Signer:
    """programs/steps.c, at the least bound that its build takes."""

    def __init__(self, target: Target, profile: str, *flags: str, traced: bool = False) -> None:
        objects = sdk(target, profile, [PROGRAMS / "steps.c"], flags=flags)
        entries = ["wake_cached", "wake_plainly", "start_slicing", "is_pending"]
        self._machine = Machine(link(target, entries, objects), traced)
        self._keys = self._machine.keep(bytes(2048))
        self.bound = 0

    def wake(self, way: str, secret: bytes) -> Run:
        return self._machine.call(f"wake_{way}", self._keys, secret)

    def slices(self, secret: bytes, digest: bytes) -> list[Run]:
        self.wake("plainly", secret)
        self.bound = self._machine.call("start_slicing", self._keys).value
        runs: list[Run] = []
        out = bytearray(65)
        while not runs or runs[-1].value:
            runs.append(self._machine.call("is_pending", self._keys, out, digest))
        if out != ecdsa.sign_recoverable("secp256k1", secret, digest):
            raise SigmoteError("the slices gave a wrong signature")
        return runs


def rows() -> list[Row]:
    signer = Signer(CORTEX_M0, "balanced")
    costs = [run.cost for run in signer.slices(SECRET, DIGEST)]
    figures = {
        "m0_sliced_signature": sum(costs),
        "m0_longest_slice": max(costs),
        "m0_wake": signer.wake("plainly", SECRET).cost,
        "m0_wake_first": signer.wake("cached", SECRET).cost,
        "m0_wake_cached": signer.wake("cached", SECRET).cost,
    }
    return [Row(name, "cycles", cost, None, None, "simulated") for name, cost in figures.items()]
