"""`sigmote hw run signer`: a key's life on each curve, checked against OpenSSL."""

from random import Random

from sigmote.errors import SigmoteError
from sigmote.hw.ecc import cases
from sigmote.hw.ecc.curves import CURVES
from sigmote.hw.ecc.isa import Status as Verdict
from sigmote.hw.signer.host import Host
from sigmote.hw.signer.isa import Job


def measure(design, trace, seed):
    random, cycles = Random(seed), {}
    with Host(design, seed, trace) as host:
        cycles["first_generate"] = host.run(Job.GENERATE).cycles
        if trace:  # The waveforms of a signature would fill a gigabyte.
            return {"cycles": cycles}
        for index, curve in enumerate(CURVES):
            digest = random.getrandbits(256)
            cycles["generate"] = host.run(Job.GENERATE, curve=index).cycles
            sealed, public = host.run(Job.SEAL), host.run(Job.PUBLIC_KEY)
            cycles["seal"] = sealed.cycles
            cycles["erase"] = host.run(Job.ERASE).cycles
            cycles["unseal"] = host.run(Job.UNSEAL, *sealed.numbers, curve=index).cycles
            signed = host.run(Job.SIGN, digest)
            checked = cases.verification(index, public.numbers[:2], digest, *signed.numbers[:2])
            if checked.status != Verdict.OK:
                raise SigmoteError(f"the signer gave a wrong signature with seed {seed}")
            cycles[f"{curve.name}_sign"] = signed.cycles
            cycles[f"{curve.name}_public_key"] = public.cycles
    return {"cycles": cycles}
