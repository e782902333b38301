"""A device's requests and the relay's replies. See docs/reference/formats/relay.md."""

from dataclasses import dataclass

from sigmote import batch, merkle
from sigmote._core.forms import to_address
from sigmote._core.native import lib
from sigmote.errors import InputError
from sigmote.ethereum import native
from sigmote.hashes import keccak256

VERSION: int = lib.SIGMOTE_RELAY_VERSION

_TAG, _AT_BODY = slice(2, 6), 6
SIGNATURE_SIZE = 65
_OBSERVE = {lib.SIGMOTE_RELAY_OBSERVE: False, lib.SIGMOTE_RELAY_OBSERVE_FINAL: True}
_BATCH_TYPE = keccak256(b"Batch(bytes batch)").digest()


class Refusal(Exception):
    """What a device is told in place of an answer."""

    def __init__(self, status: int, words: str = "") -> None:
        super().__init__(words)
        self.status = status

    def encode(self) -> bytes:
        reply = bytes([VERSION, self.status]) + str(self).encode("ascii", "replace")
        return reply[: lib.SIGMOTE_RELAY_REPLY_MAX]


@dataclass(frozen=True)
class Signed:
    signer: bytes
    """An address."""
    header: batch.Header
    batch: bytes
    signature: bytes
    rows: bytes | None
    """What travelled behind a root."""


class TooLarge(Exception):
    """The node takes no transaction with this batch. HTTP 413 has the device split it."""


@dataclass(frozen=True)
class Question:
    key: bytes
    """An address."""
    stream: bytes


@dataclass(frozen=True)
class Observation:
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


def parse(request: bytes, own_domain: bytes) -> Signed | Observation | SealedQuestion:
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
        return signed(body[:SIGNATURE_SIZE], body[SIGNATURE_SIZE:], own_domain)
    except InputError as error:
        raise Refusal(lib.SIGMOTE_ERR_REFUSED, str(error)) from None


def signed(signature: bytes, data: bytes, own_domain: bytes) -> Signed:
    header, rows = batch.read_header(data), None
    if header.kind == merkle.KIND:
        data, rows = data[: merkle.SIZE], data[merkle.SIZE :]
    if signature[-1] not in (27, 28):
        raise InputError("a signature ends in 27 or 28")
    message = keccak256(_BATCH_TYPE + keccak256(data).digest()).digest()
    signer = native.recover(native.typed_digest(own_domain, message), signature)
    return Signed(signer, header, data, signature, rows)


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
