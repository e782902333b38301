"""IPFS: the address of a file, storing it on a node, and getting it back proven."""

import hashlib
import io
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import BinaryIO, Self

from sigmote import transport
from sigmote._core.native import CData, check, collect, ffi, lib, status_text, text
from sigmote.errors import InputError, SigmoteError
from sigmote.transport import web
from sigmote.transport.patience import Patience

Content = bytes | Path | BinaryIO
Progress = Callable[[int], None]

MAX_SIZE = 1 << 30
MAX_BLOCK_SIZE = 2 << 20
MAX_BLOCKS = 100_000
MAX_DEPTH = 32
_REDIRECTS = (301, 302, 303, 307, 308)
_MAX_REPLY = 2 * MAX_BLOCK_SIZE
_PIECE = 1 << 18


class Unavailable(SigmoteError):
    """The node cannot supply the content, which proves nothing against it."""


class Mismatch(SigmoteError):
    """The node's answer contradicts the address."""


@dataclass(frozen=True)
class Cid:
    """`str` gives the usual text; `binary` is what a row's attachment holds."""

    binary: bytes

    def __post_init__(self) -> None:
        self.native()

    @classmethod
    def parse(cls, cid_text: str) -> Self:
        """Also takes ipfs://CID and /ipfs/CID."""
        bare = cid_text.strip().removeprefix("ipfs://").removeprefix("/ipfs/")
        raw, native = bare.encode(errors="replace"), ffi.new("sigmote_cid *")
        check(lib.sigmote_cid_parse(native, raw, len(raw)), f"{bare[:80]!r} is not a file's CID")
        return cls.from_native(native)

    @classmethod
    def from_native(cls, native: CData) -> Self:
        return cls(bytes(ffi.buffer(native.bytes, native.size)))

    def native(self) -> CData:
        native = ffi.new("sigmote_cid *")
        status = lib.sigmote_cid_from_bytes(native, self.binary, len(self.binary))
        check(status, f"0x{self.binary[:64].hex()} is not a file's CID")
        return native

    def __str__(self) -> str:
        native = self.native()
        return collect(lambda sink: lib.sigmote_cid_write(sink, native), "bad CID").decode()


@dataclass(frozen=True)
class Layout:
    """How a file is cut up, which decides its address. The defaults are kubo's for that version."""

    version: int = 0
    raw_leaves: bool | None = None
    chunk_size: int | None = None
    max_links: int | None = None

    def native(self) -> CData:
        for name, value, low, high in (
            ("CID version", self.version, 0, 1),
            ("chunk size", self.chunk_size, 1, lib.SIGMOTE_CID_CHUNK_MAX),
            ("number of links", self.max_links, 2, 65535),
        ):
            if value is not None and not low <= value <= high:
                raise InputError(f"the {name} is {value}; give one from {low} to {high}")
        options = ffi.new("sigmote_cid_options *", lib.sigmote_cid_defaults(self.version))
        for name in ("raw_leaves", "chunk_size", "max_links"):
            if getattr(self, name) is not None:
                setattr(options, name, getattr(self, name))
        return options


def cid(content: Content, layout: Layout | None = None, progress: Progress | None = None) -> Cid:
    """The address that `ipfs add` gives the content. `progress` is told the bytes read so far."""
    with _opened(content) as (file, size):
        return _compute(file, size, (layout or Layout()).native(), progress)


class Node:
    """kubo's HTTP API, such as http://127.0.0.1:5001. For fetching, a gateway serves as well."""

    def __init__(
        self, url: str, options: transport.Options | None = None, timeout: float = 30
    ) -> None:
        self._connection = transport.Connection(url, options)
        self._url, self._options = url.strip(), options or transport.Options()
        self._timeout = timeout
        self._web = web.Node(self._url, self._options, "ipfs", timeout)
        self._is_gateway = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()
        self._web.close()

    def add(
        self, content: Content, layout: Layout | None = None, progress: Progress | None = None
    ) -> Cid:
        """Store and pin the content. Raises Mismatch if the node gives it another address."""
        options = (layout or Layout()).native()
        with _opened(content) as (file, size):
            ours = _compute(file, size, options, None)
            source = _Source(file, size, progress)
            # The time-out grows with the file, for a link as slow as 50 kB/s.
            http = transport.Http(self._connection, self._timeout + size / 50_000, _PIECE)
            upload = ffi.new("sigmote_ipfs_upload *")
            status = lib.sigmote_ipfs_add_start(
                upload, http.native, ours.native(), options, source.native
            )
            check(status, "cannot start the upload")
            try:
                while (status := lib.sigmote_ipfs_add_poll(upload)) == lib.SIGMOTE_PENDING:
                    transport.wait([self._connection], http.native.deadline_ms)
            finally:
                lib.sigmote_http_close(http.native)
        if source.error:
            raise source.error
        if status != lib.SIGMOTE_OK:
            raise self._upload_error(status, upload, http.native.reply.code, ours)
        return ours

    def _upload_error(self, status: int, upload: CData, code: int, ours: Cid) -> SigmoteError:
        name = self._connection.name
        if status == lib.SIGMOTE_ERR_CHECKSUM:
            theirs = Cid.from_native(upload.answered) if upload.answered.size else "something else"
            return Mismatch(
                f"{name} calls the file {theirs}, but it is {ours}; if the file did not change "
                "meanwhile, use another node"
            )
        if code == 0 or status not in (lib.SIGMOTE_ERR_HTTP, lib.SIGMOTE_ERR_MALFORMED):
            said = f" ({text(upload.message)})" if upload.message[0] != b"\0" else ""
            return SigmoteError(
                f"cannot store the file on {self._connection.explain(status)}{said}"
            )
        said = text(upload.message) or status_text(status)
        return SigmoteError(
            f"{name} did not store the file (HTTP {code}: {said}); is it kubo's API, on port 5001?"
        )

    def fetch(self, address: Cid, max_size: int = MAX_SIZE) -> Iterator[bytes]:
        """The content, in pieces. Each block is checked against its address before it is used, so
        this holds for any chunker and layout, and the node need not be trusted."""
        size = blocks = 0
        levels = [iter([address])]
        while levels:
            if (block := next(levels[-1], None)) is None:
                levels.pop()
                continue
            data, children = self._unpack(block)
            size, blocks = size + len(data), blocks + 1
            if size > max_size:
                raise Unavailable(f"{address} is over {max_size} bytes; raise the limit to get it")
            if blocks + len(children) > MAX_BLOCKS or len(levels) > MAX_DEPTH:
                raise Unavailable(f"{address} has too many blocks or levels; fetch it with kubo")
            levels.append(iter(children))
            yield data

    def check(self, address: Cid, max_size: int = MAX_SIZE) -> int:
        """Prove that the node holds all of the content, and return its size."""
        return sum(map(len, self.fetch(address, max_size)))

    def _unpack(self, address: Cid) -> tuple[bytes, list[Cid]]:
        block = self._block(address)
        if len(block) > MAX_BLOCK_SIZE or hashlib.sha256(block).digest() != address.binary[-32:]:
            raise Mismatch(f"{self._connection.name} sent other bytes for {address}; try another")
        if lib.sigmote_cid_is_raw(address.native()):
            return block, []
        # Not at the top, so that a send does not wait for protobuf.
        from sigmote._core.messages import parse
        from sigmote.unixfs_pb2 import Data, PBNode

        try:
            node = parse(PBNode, block)
            unixfs = parse(Data, node.Data)
            if node.Data and unixfs.Type in (Data.Raw, Data.File):
                return unixfs.Data, [Cid(link.Hash) for link in node.Links]
        except InputError:
            pass
        raise Unavailable(f"{address} is not a plain file with SHA-256; fetch it with kubo")

    def _block(self, address: Cid) -> bytes:
        try:
            code, body = self._get(address)
        except SigmoteError as error:
            raise Unavailable(f"cannot fetch {address}: {error}") from None
        if code in _REDIRECTS:
            raise Unavailable(
                f"{self._web.name} sends requests for {address} elsewhere (HTTP {code}), which is "
                "not followed; give kubo's API, or a path gateway"
            )
        if code != 200:
            said = body[:200].decode(errors="replace").strip()
            raise Unavailable(
                f"{self._web.name} does not have {address} (HTTP {code}: {said}); "
                "ask the node that stored it"
            )
        return body

    def _get(self, address: Cid) -> tuple[int, bytes]:
        if not self._is_gateway:
            reply = _request(self._web, f"/api/v0/block/get?arg={address}", b"")
            self._is_gateway = reply[0] in (404, 405, *_REDIRECTS)
            if not self._is_gateway:
                return reply
        path = f"/ipfs/{address}?format=raw"
        reply = _request(self._web, path)
        if reply[0] in _REDIRECTS and self._connection.host.lower() == "localhost":
            # kubo sends `localhost` on to a subdomain for each file, but serves its address.
            options = replace(self._options, server_name=self._options.server_name or "localhost")
            for host in "127.0.0.1", "[::1]":
                url = re.sub(r"(?i)^((\w+://)?([^/?#]*@)?)localhost", rf"\g<1>{host}", self._url)
                node = web.Node(url, options, "ipfs", self._timeout)
                with suppress(SigmoteError):
                    reply = _request(node, path)
                    self._web.close()
                    self._web = node
                    break
        return reply


def _request(node: web.Node, path: str, body: bytes | None = None) -> tuple[int, bytes]:
    patience = Patience()
    while True:
        try:
            return node.request(path, body, limit=_MAX_REPLY)
        except web.Limited as limit:
            if not patience.wait(node.name, limit.wait_s):
                raise


class _Source:
    """A file as the SDK reads it. An exception cannot cross C, so it is kept in `error`."""

    def __init__(self, file: BinaryIO, size: int, progress: Progress | None) -> None:
        self._file, self._progress = file, progress
        self.error: BaseException | None = None
        self._callback = ffi.callback(
            "sigmote_status(sigmote_source *, uint8_t *, size_t, size_t)", self._read
        )
        self.native = ffi.new("sigmote_source *", {"read": self._callback, "size": size})

    def _read(self, _: CData, out: CData, offset: int, size: int) -> int:
        try:
            self._file.seek(offset)
            if len(piece := self._file.read(size)) != size:
                raise _changed()
            ffi.memmove(out, piece, size)
            if self._progress and size:
                self._progress(offset + size)
        except BaseException as error:
            self.error = error
        return int(lib.SIGMOTE_ERR_TRUNCATED if self.error else lib.SIGMOTE_OK)


@contextmanager
def _opened(content: Content) -> Iterator[tuple[BinaryIO, int]]:
    """The content from its start, and its size. A pipe has none, so it goes to disk first."""
    with ExitStack() as stack:
        file: BinaryIO
        if isinstance(content, str | Path):
            file = stack.enter_context(Path(content).open("rb"))
        else:
            file = io.BytesIO(content) if isinstance(content, bytes) else content
        if not file.seekable() or file.tell():
            pipe, file = file, stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(pipe, file)
        size = file.seek(0, io.SEEK_END)
        file.seek(0)
        yield file, size


def _compute(file: BinaryIO, size: int, options: CData, progress: Progress | None) -> Cid:
    context, result = ffi.new("sigmote_cid_context *"), ffi.new("sigmote_cid *")
    if lib.sigmote_cid_init(context, options, size) != lib.SIGMOTE_OK:
        levels = lib.SIGMOTE_CID_MAX_DEPTH
        raise InputError(f"the file needs over {levels} levels; raise the chunk size or the links")
    while piece := file.read(_PIECE):
        if lib.sigmote_cid_update(context, piece, len(piece)) != lib.SIGMOTE_OK:
            raise _changed()
        if progress:
            progress(file.tell())
    if lib.sigmote_cid_final(context, result) != lib.SIGMOTE_OK:
        raise _changed()
    return Cid.from_native(result)


def _changed() -> InputError:
    return InputError("the file changed size while it was read; copy it first")
