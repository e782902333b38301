"""A proof as a file: JSON in gzip, alone or within a page. See docs/reference/formats/proof.md."""

import binascii
import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Final, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    StringConstraints,
    ValidationError,
)

from sigmote.errors import InputError
from sigmote.ledgers.ties import Tie
from sigmote.proof import page

FORMAT: Final = "sigmote proof"
VERSION: Final = 1
START = b"\x1f\x8b\x08\0\0\0\0\0\0\xff"
"""Of the files that we write: gzip without a name, a time or a system."""
MAX_BYTES = 128 << 20
"""Of its JSON. A year of readings a minute apart takes a third of that."""
MAX_VALUES = 2_000_000
"""Members and items in its JSON, which bounds the memory that reading it takes."""

_AGAIN = "ask its maker for it again"

Count = Annotated[int, Field(ge=0, lt=2**53)]
Nanoseconds = Annotated[
    int, Field(strict=False, gt=-(2**63), lt=2**63), PlainSerializer(str, when_used="json")
]


class Part(BaseModel):
    model_config = ConfigDict(
        extra="forbid", strict=True, val_json_bytes="hex", ser_json_bytes="hex", defer_build=True
    )


class Act(Part):
    """A transaction, and where it is."""

    block: Count
    index: Count
    signed: bytes = b""


class Leaves(Part):
    names: bytes
    rows: list[tuple[Count, bytes]]
    hashes: list[bytes]


class Batch(Act):
    start: Count
    size: Count
    secret: bytes | None = None
    leaves: Leaves | None = None

    @property
    def data(self) -> bytes:
        return self.signed[self.start : self.start + self.size]


class Run(Part):
    """Batches that follow one another in a stream."""

    batches: Annotated[list[Batch], Field(min_length=1)]
    names: list[str] | None = None
    """The channels' names before its first batch, in its maker's word."""


class Sending(Part):
    """What a note that is not shown says of the rows from `first` on, in its maker's word."""

    first: Count
    rows: Count | None = None
    how: str = ""
    correction: str = ""
    series: tuple[str, ...] = ()
    unended: str | None = None

    def marks(self) -> dict[str, Any]:
        return self.model_dump(exclude={"first"})


class Stream(Part):
    id: bytes
    parts: list[tuple[Count, Count]]
    """The first sequence number and the count of each unbroken stretch that is shown."""
    runs: Annotated[list[Run], Field(min_length=1)]
    sendings: list[Sending] = Field(default_factory=list)


class Key(Part):
    public_key: bytes
    added: Act | None = None
    retired: Act | None = None


class Header(Part):
    number: Count
    header: bytes
    paths: list[tuple[Count, list[bytes]]]
    signatures: list[bytes] = Field(default_factory=list)
    rules: Count | None = None

    @classmethod
    def of(cls, tie: Tie) -> Self:
        paths = [(index, list(path)) for index, path in sorted(tie.paths.items())]
        return cls(
            number=tie.number,
            header=tie.header,
            paths=paths,
            signatures=list(tie.signatures),
            rules=tie.rules,
        )

    def tie(self) -> Tie:
        return Tie(self.number, self.header, dict(self.paths), self.signatures, self.rules)


class Document(Part):
    format: Literal["sigmote proof"]
    version: Literal[1]
    ledger: Literal["ethereum", "fabric", "sawtooth"]
    chain_id: Count | None = None
    contract: Annotated[str, StringConstraints(pattern=r"^0x([0-9a-f]{2}){8,32}$")]
    device: Annotated[bytes, Field(min_length=16, max_length=16)]
    since_ns: Nanoseconds | None = None
    until_ns: Nanoseconds | None = None
    keys: Annotated[list[Key], Field(min_length=1)]
    streams: Annotated[list[Stream], Field(min_length=1)]
    blocks: list[Header]
    rules: list[tuple[Count, bytes]] = Field(default_factory=list)

    def acts(self) -> Iterator[Act]:
        yield from (each for stream in self.streams for run in stream.runs for each in run.batches)
        yield from (act for key in self.keys for act in (key.added, key.retired) if act)

    def packed(self) -> bytes:
        text = self.model_dump_json(exclude_defaults=True).encode()
        if _is_too_large(text):
            raise InputError("the proof would be too large to check", "choose a shorter period")
        return START + gzip.compress(text, 6, mtime=0)[len(START) :]


def _is_too_large(text: bytes) -> bool:
    return len(text) > MAX_BYTES or sum(map(text.count, b",[{")) > MAX_VALUES


def unpacked(data: bytes, name: str = "this") -> Document:
    """Nothing in it is believed yet."""
    try:
        if not data.startswith(START[:2]) and not (data := page.within(data) or b""):
            raise InputError(
                f"{name} is no proof", "give a file that `Session.export_proof()` wrote"
            )
        inflater = zlib.decompressobj(wbits=31)
        text = inflater.decompress(data, MAX_BYTES + 1)
    except (zlib.error, binascii.Error):
        raise InputError(f"{name} is damaged", _AGAIN) from None
    if _is_too_large(text):
        raise InputError(f"{name} is larger than a proof may be", "ask for a shorter period")
    if not inflater.eof or inflater.unused_data:
        raise InputError(f"{name} is cut short, or has more after its end", _AGAIN)
    try:
        return Document.model_validate_json(text)
    except ValidationError as error:
        faults = error.errors(include_input=False)
        if any(each["loc"] == ("version",) and each["type"] == "literal_error" for each in faults):
            raise InputError(
                f"{name} is a proof of another version", "use a newer sigmote"
            ) from None
        place = ".".join(map(str, faults[0]["loc"]))
        raise InputError(
            f"{name} is no sound proof ({place!a:.100}: {faults[0]['msg']})", _AGAIN
        ) from None


def read(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)


def load(path: Path) -> Document:
    return unpacked(read(path), str(path))
