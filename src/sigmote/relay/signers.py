"""Who signed each of many batches."""

from collections import OrderedDict
from collections.abc import Sequence
from contextlib import suppress

from sigmote import ecdsa
from sigmote.errors import InputError
from sigmote.ethereum import native
from sigmote.relay import wire
from sigmote.relay.wire import Offer, Signed

_MAX_STREAMS = 200_000
_TABLE_BYTES = 32 << 20

PublicKey = tuple[bytes, bytes]
"""The point, and its address."""


class Signers:
    """A request does not name its key. So the key is recovered from a stream's first batch, and
    the later ones go to the batch verifier."""

    def __init__(self, domain: bytes) -> None:
        self._domain = domain
        self._verifier = ecdsa.new_verifier("secp256k1", threads=1, cache_bytes=_TABLE_BYTES)
        self._keys: OrderedDict[bytes, PublicKey] = OrderedDict()
        self.verified = self.recovered = 0

    def key_of(self, stream: bytes) -> PublicKey | None:
        return self._keys.get(stream)

    def remember(self, signed: Signed) -> None:
        """Only for a registered key, so that strangers displace none."""
        self._keys[signed.header.stream] = signed.public_key, signed.signer
        if len(self._keys) > _MAX_STREAMS:
            self._keys.popitem(last=False)

    def verify(self, claims: Sequence[tuple[Offer, PublicKey]]) -> list[Signed | None]:
        """None where the registry would not find that key."""
        items = [
            (key[0], wire.digest(offer.batch, self._domain), offer.recoverable)
            for offer, key in claims
        ]
        self.verified += len(items)
        verdicts = ecdsa.recovers(self._verifier, items)
        return [
            Signed(*offer, *key) if sound else None
            for (offer, key), sound in zip(claims, verdicts, strict=True)
        ]

    def recover(self, offer: Offer) -> Signed | None:
        self.recovered += 1
        with suppress(InputError):
            return recover(offer, self._domain)
        return None


def recover(offer: Offer, domain: bytes) -> Signed:
    key = ecdsa.recover("secp256k1", wire.digest(offer.batch, domain), offer.recoverable)
    return Signed(*offer, key, native.address(key))
