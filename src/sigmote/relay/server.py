"""What the relay serves over HTTP."""

import functools
import re
import ssl
from http import HTTPStatus
from pathlib import Path

from sigmote import batch, merkle
from sigmote._core.serving import Reply, Request, Service
from sigmote.errors import InputError, SigmoteError
from sigmote.ethereum.ledger.link import MAX_REQUEST
from sigmote.ledgers import proofs
from sigmote.relay.desk import Desk
from sigmote.relay.store import Store
from sigmote.relay.wire import TooLarge

IDLE_S = 30
_BODY = re.compile(r"/body/([0-9a-f]{48})")
_ROWS = re.compile(r"/rows/([0-9a-f]{48})(?:\?from=([0-9]{1,20})(?:&count=([1-9][0-9]{0,8}))?)?")


@functools.lru_cache(maxsize=4)
def _tree(root_batch: bytes, rows: bytes) -> merkle.Tree:
    return merkle.Tree(batch.read_header(root_batch), rows)


def routes(desk: Desk, store: Store) -> Service:
    def answer(request: Request) -> Reply:
        return _post(desk, request) if request.method == "POST" else _get(store, request.target)

    return Service(answer, MAX_REQUEST, IDLE_S)


def _post(desk: Desk, request: Request) -> Reply:
    if "Content-Length" not in request.headers:
        return Reply(HTTPStatus.LENGTH_REQUIRED, close=True)
    if request.target != "/device":
        return Reply(HTTPStatus.NOT_FOUND, close=True)
    try:
        return Reply(HTTPStatus.OK, desk.answer(request.body))
    except TooLarge:
        return Reply(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, close=True)


def _get(store: Store, target: str) -> Reply:
    try:
        whole = _BODY.fullmatch(target)
        page = _body(store, whole[1]) if whole else _page(store, target)
    except InputError:
        return Reply(HTTPStatus.INTERNAL_SERVER_ERROR, close=True)  # The stored rows are damaged.
    except SigmoteError:
        return Reply(HTTPStatus.SERVICE_UNAVAILABLE, close=True)
    kind = "application/octet-stream" if whole else "application/json"
    return Reply(HTTPStatus.OK if page else HTTPStatus.NOT_FOUND, page or b"", kind)


def _body(store: Store, name: str) -> bytes | None:
    kept = store.kept(bytes.fromhex(name))
    return kept[1] if kept else None


def _page(store: Store, target: str) -> bytes | None:
    asked = _ROWS.fullmatch(target)
    if not asked or not (kept := store.kept(bytes.fromhex(asked[1]))):
        return None
    tree = _tree(*kept)
    start = int(asked[2] or tree.header.first)
    if not 0 <= start - tree.header.first < tree.header.count:
        return None
    return proofs.write_page(tree, start, int(asked[3] or proofs.PAGE_ROWS))


def tls_context(certificate: Path, key: Path | None) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(certificate, key, password="")
    except OSError as error:
        raise InputError(
            f"cannot serve with {certificate}: {error}; give `serve_cert=` and `serve_key=` as PEM "
            "files, the key without a password"
        ) from None
    return context
