"""What the relay serves over HTTP."""

import functools
import ipaddress
import re
import ssl
import time
from collections.abc import Callable, Sequence
from http import HTTPStatus
from pathlib import Path

from sigmote import batch, merkle
from sigmote._core.monitor import Monitor
from sigmote._core.serving import Reply, Request, Respond, Service
from sigmote.errors import InputError, SigmoteError
from sigmote.ethereum.ledger.link import MAX_REQUEST
from sigmote.ledgers import roots
from sigmote.relay import wire
from sigmote.relay.desk import Desk
from sigmote.relay.limits import Network
from sigmote.relay.store import Store
from sigmote.relay.turns import Turns

IDLE_S = 30
_LANES_A_PEER = 16  # Anyone can name known streams, and must not gain a turn with each.
_FORWARDED = {"Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Proto", "X-Real-Ip"}
_NO_FIGURES = Reply(
    HTTPStatus.FORBIDDEN,
    b"the figures are for the relay's operator; name this address in --metrics-from\n",
    "text/plain",
)
_OK, _TOO_LARGE = int(HTTPStatus.OK), Reply(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, close=True)
_BODY = re.compile(r"/body/([0-9a-f]{48})")
_ROWS = re.compile(r"/rows/([0-9a-f]{48})(?:\?from=([0-9]{1,20})(?:&count=([1-9][0-9]{0,8}))?)?")


@functools.lru_cache(maxsize=4)
def _tree(root_batch: bytes, rows: bytes) -> merkle.Tree:
    return merkle.Tree(batch.read_header(root_batch), rows)


_Job = tuple[Request, Respond]


class Routes:
    """Whatever takes long waits in a queue of its own, so that it holds up no batch."""

    def __init__(
        self,
        desk: Desk,
        store: Store,
        monitor: Monitor,
        deadline_s: float,
        complain: Callable[[str], None],
        watchers: Sequence[Network] = (),
    ) -> None:
        self._watchers = watchers
        self._desk, self._store, self._monitor = desk, store, monitor
        self._devices = Turns(self._answer, _shed, complain, deadline_s)
        self._history = Turns(self._answer, _shed, complain, deadline_s)
        self._readers = Turns(self._read, _shed, complain, deadline_s, strangers=1)
        self.turns = (self._devices, self._history, self._readers)
        self.service = Service(monitor.answer, MAX_REQUEST, IDLE_S, deadline_s, self._defer)

    def _defer(self, request: Request, respond: Respond) -> bool:
        job, peer = (request, respond), request.peer
        if request.method == "GET":
            path = request.target.partition("?")[0]
            if path == "/healthz":
                health = self._monitor.health()
                respond(health if self._is_operator(request) else Reply(health.status))
            elif path == "/metrics" and not self._is_operator(request):
                respond(_NO_FIGURES)
            else:
                self._readers.put(peer, job)
        elif "Content-Length" not in request.headers:
            respond(Reply(HTTPStatus.LENGTH_REQUIRED, close=True))
        elif request.target != "/device":
            respond(Reply(HTTPStatus.NOT_FOUND, close=True))
        elif wire.needs_history(request.body):
            self._history.put(peer, job)
        elif self._is_known(request.body, stream := wire.stream_of(request.body)):
            self._devices.put((peer, hash(stream) % _LANES_A_PEER), job, is_known=True)
        else:
            self._devices.put(peer, job)
        return True

    def _is_operator(self, request: Request) -> bool:
        """What a proxy passes on may be from anyone."""
        if not request.address or not _FORWARDED.isdisjoint(request.headers):
            return False
        address = ipaddress.ip_address(request.address)
        if self._watchers:
            return any(address in each for each in self._watchers)
        return address.is_loopback

    def _is_known(self, body: bytes, stream: bytes) -> bool:
        key = self._desk.signers.key_of(stream)
        return key is not None and wire.may_be_from(body, key[1])

    def _answer(self, jobs: list[_Job]) -> None:
        replies = self._desk.answer([request.body for request, _ in jobs])
        for (_, respond), reply in zip(jobs, replies, strict=True):
            respond(_TOO_LARGE if reply is None else Reply(_OK, reply))

    def _read(self, jobs: list[_Job]) -> None:
        began = time.thread_time()
        for request, respond in jobs:
            is_rows = request.target.startswith(("/rows/", "/body/"))
            respond(_get(self._store, request.target) if is_rows else self._monitor.answer(request))
        time.sleep(time.thread_time() - began)  # Readers get half of the interpreter at most.


def _shed(job: _Job) -> None:
    job[1](Reply(HTTPStatus.SERVICE_UNAVAILABLE, close=True))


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
    return roots.write_page(tree, start, int(asked[3] or roots.PAGE_ROWS))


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
