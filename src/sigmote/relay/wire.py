"""A device's requests and the relay's replies. See docs/reference/formats/relay.md."""

from dataclasses import dataclass
from typing import NamedTuple

from sigmote import batch, merkle
from sigmote._core.forms import to_address
from sigmote._core.native import ffi, lib
from sigmote.errors import InputError
from sigmote.ethereum import native
from sigmote.hashes import keccak256

VERSION: int = lib.SIGMOTE_RELAY_VERSION

_TAG, _AT_BODY = slice(2, 6), 6
SIGNATURE_SIZE = 65
_OBSERVE = {lib.SIGMOTE_RELAY_OBSERVE: False, lib.SIGMOTE_RELAY_OBSERVE_FINAL: True}
_SUBMIT = bytes([lib.SIGMOTE_RELAY_SUBMIT])
_RECOVERY_IDS = {27: b"\0", 28: b"\1"}
_HIGHEST_S = bytes.fromhex("7fffffffffffffffffffffffffffffff5d576e7357a4501ddfe92f46681b20a0")
_BATCH_TYPE = keccak256(b"Batch(bytes batch)").digest()


class Refusal(Exception):
    """What a device is told in place of an answer."""

    def __init__(self, status: int, words: str = "") -> None:
        super().__init__(words)
        self.status = status

    def encode(self) -> bytes:
        reply = bytes([VERSION, self.status]) + str(self).encode("ascii", "replace")
        return reply[: lib.SIGMOTE_RELAY_REPLY_MAX]


class Offer(NamedTuple):
    """A batch whose signature is well formed, and not yet checked."""

    header: batch.Header
    after: batch.Head
    """The head once it is committed."""
    batch: bytes
    signature: bytes
    rows: bytes | None
    """What travelled behind a root."""

    @property
    def recoverable(self) -> bytes:
        return self.signature[:-1] + _RECOVERY_IDS[self.signature[-1]]


class Signed(NamedTuple):
    """An `Offer`, and the key that signed it."""

    header: batch.Header
    after: batch.Head
    batch: bytes
    signature: bytes
    rows: bytes | None
    public_key: bytes
    signer: bytes
    """Its address."""


class TooLarge(Exception):
    """The node takes no transaction with this batch. HTTP 413 has the device split it."""


class Question(NamedTuple):
    key: bytes
    """An address."""
    stream: bytes


class Observation(NamedTuple):
    question: Question
    with_finality: bool
    """If not, the device frees its rows as soon as they are settled."""


@dataclass(frozen=True)
class SealedQuestion:
    key: bytes
    any_kind: bool = False
    """Whether any batch counts, and not only a sealed one."""


def domain(chain_id: int, contract: str) -> bytes:
    address = to_address(contract, "`contract=`")
    return native.domain_hash(b"sigmote Registry", b"1", chain_id, address)


def parse(request: bytes, own_domain: bytes) -> Offer | Observation | SealedQuestion:
    """Raises `Refusal`, and nothing else."""
    if request[:1] != bytes([VERSION]):
        raise Refusal(lib.SIGMOTE_ERR_VERSION, f"this relay speaks version {VERSION}")
    if not own_domain.startswith(request[_TAG]):
        raise Refusal(lib.SIGMOTE_ERR_CHAIN_ID, "this relay serves another chain or contract")
    body = request[_AT_BODY:]
    if len(body) == 36 and request[1] in _OBSERVE:
        return Observation(Question(body[:20], body[20:]), _OBSERVE[request[1]])
    if len(body) == 20 and request[1] in (lib.SIGMOTE_RELAY_SEALED, lib.SIGMOTE_RELAY_HAS_ROWS):
        return SealedQuestion(body, request[1] == lib.SIGMOTE_RELAY_HAS_ROWS)
    if not body or request[1] != lib.SIGMOTE_RELAY_SUBMIT:
        raise Refusal(lib.SIGMOTE_ERR_REFUSED, "the request is malformed")
    try:
        return offer(body[:SIGNATURE_SIZE], body[SIGNATURE_SIZE:])
    except InputError as error:
        raise Refusal(lib.SIGMOTE_ERR_REFUSED, str(error)) from None


def offer(signature: bytes, data: bytes) -> Offer:
    header, rows = batch.read_header(data), None
    if header.kind == merkle.KIND:
        data, rows = data[: merkle.SIZE], data[merkle.SIZE :]
    if signature[-1] not in _RECOVERY_IDS or signature[32:64] > _HIGHEST_S:
        raise InputError("a signature has a low s, and ends in 27 or 28")
    return Offer(header, batch.head_after(data), data, signature, rows)


def digest(data: bytes, own_domain: bytes) -> bytes:
    """What a device signs for a batch."""
    out = ffi.new("uint8_t[32]")
    whole = ffi.buffer(out)
    lib.sigmote_keccak256(out, data, len(data))
    lib.sigmote_keccak256(out, _BATCH_TYPE + whole[:], 64)
    lib.sigmote_eip712_digest(out, own_domain, whole[:])
    return bytes(whole[:])


def stream_of(request: bytes) -> bytes:
    """The stream that a request names, if it is well formed."""
    at = _AT_BODY + (SIGNATURE_SIZE + 2 if request[1:2] == _SUBMIT else 20)
    return request[at : at + 16]


def may_be_from(request: bytes, key: bytes) -> bool:
    return request[1:2] == _SUBMIT or request.startswith(key, _AT_BODY)


def needs_history(request: bytes) -> bool:
    return len(request) == _AT_BODY + 20


def check_rows(root_batch: bytes, rows: bytes) -> None:
    if merkle.Tree(batch.read_header(root_batch), rows).root != root_batch[batch.HEADER_SIZE :]:
        raise InputError("the rows do not match their root")


def taken() -> bytes:
    return bytes([VERSION, lib.SIGMOTE_OK])


def view(standing: int, height: int, *heads: batch.Head) -> bytes:
    packed = b"".join(head.next.to_bytes(8) + head.hash for head in heads)
    return taken() + bytes([standing]) + height.to_bytes(8) + packed


def sealed(answer: bool | None) -> bytes:
    return taken() + bytes([2 if answer is None else answer])
