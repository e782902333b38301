"""The REST API's paths, paging and error codes, as in sawtooth-core 1.2."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

from google.protobuf.message import DecodeError
from sawtooth_sdk.protobuf.batch_pb2 import BatchList

from sigmote._core import nesting
from sigmote.sawtooth.nodes import views
from sigmote.sawtooth.nodes.admission import admissible, is_id
from sigmote.sawtooth.nodes.validator import Validator
from sigmote.sawtooth.nodes.views import Json

DEFAULT_PAGE, MAX_PAGE = 100, 1000
MAX_WAIT_S = 285

# The API's own code: the HTTP status, and the title.
_ERRORS = {
    30: (400, "Submitted Batches Invalid"),
    31: (429, "Unable to Accept Batches"),
    34: (400, "No Batches Submitted"),
    35: (400, "Protobuf Not Decodable"),
    42: (400, "Wrong Content Type"),
    43: (400, "Wrong Content Type"),
    46: (400, "Bad Status Request"),
    50: (404, "Head Not Found"),
    53: (400, "Invalid Count Query"),
    54: (400, "Invalid Paging Query"),
    60: (400, "Invalid Resource Id"),
    62: (400, "Invalid State Address"),
    66: (400, "Id Query Invalid or Missing"),
    70: (404, "Block Not Found"),
    71: (404, "Batch Not Found"),
    72: (404, "Transaction Not Found"),
    75: (404, "State Not Found"),
}


class ApiError(Exception):
    def __init__(self, code: int) -> None:
        self.status, title = _ERRORS[code]
        self.body = {"error": {"code": code, "title": title, "message": f"{title}."}}


def _ids(names: Sequence[str]) -> Sequence[str]:
    if not all(map(is_id, names)):
        raise ApiError(60)
    return names


@dataclass(frozen=True)
class Request:
    validator: Validator
    origin: str
    path: str
    query: Mapping[str, str]

    def post(self, content_type: str, body: bytes) -> tuple[int, Json] | None:
        """None if there is no such path."""
        if self.path == "/batches":
            return 202, self._submit(content_type, body)
        if self.path == "/batch_statuses":
            return 200, self._statuses(_posted_ids(content_type, body))
        return None

    def get(self) -> tuple[int, Json] | None:
        with self.validator.lock:
            found = self._get()
        return None if found is None else (200, {"link": self._link()} | found)

    def _get(self) -> Json | None:
        store, processors = self.validator.store, self.validator.processors
        match self.path.split("/")[1:]:
            case ["batch_statuses"]:
                if "id" not in self.query:
                    raise ApiError(66)
                return self._statuses(self.query["id"].split(","))
            case ["state"]:
                return self._list_state()
            case ["state", address]:
                return self._state(address)
            case ["blocks"]:
                return self._list_blocks()
            case ["blocks", name]:
                return {"data": views.block(store.blocks[_fetch(store.numbers, name, 70)])}
            case ["batches"]:
                return self._list(store.batches, views.batch)
            case ["batches", name]:
                return {"data": views.batch(_fetch(store.batches, name, 71)[1])}
            case ["transactions"]:
                return self._list(store.transactions, views.transaction)
            case ["transactions", name]:
                return {"data": views.transaction(_fetch(store.transactions, name, 72)[1])}
            case ["peers"]:
                return {"data": []}
            case ["status"]:  # A real one has only `endpoint` and `peers`.
                own = {"component": processors.endpoint, "families": sorted(processors.families)}
                return {"data": {"endpoint": "sigmote's stand-in", "peers": []} | own}
        return None

    def _submit(self, content_type: str, body: bytes) -> Json:
        if content_type != "application/octet-stream":
            raise ApiError(42)
        if not body:
            raise ApiError(34)
        try:
            batches = BatchList.FromString(body).batches
        except (DecodeError, UnicodeDecodeError):
            raise ApiError(35) from None
        if not batches or not all(map(admissible, batches)):
            raise ApiError(30)
        if not self.validator.submit(batches):
            raise ApiError(31)
        ids = ",".join(batch.header_signature for batch in batches)
        return {"link": f"{self.origin}/batch_statuses?id={ids}"}

    def _statuses(self, names: Sequence[str]) -> Json:
        def statuses() -> list[Json]:
            return [self.validator.status(name) for name in _ids(names)]

        wait = self.query.get("wait", "false").lower()
        seconds = int(wait) if re.fullmatch("[0-9]{1,9}", wait) else MAX_WAIT_S * (wait != "false")
        with self.validator.lock:
            self.validator.lock.wait_for(
                lambda: all(each["status"] != "PENDING" for each in statuses()),
                min(seconds, MAX_WAIT_S),
            )
            return {"data": statuses()}

    def _head(self, unknown: int) -> tuple[int, str]:
        store = self.validator.store
        name = self.query.get("head") or store.blocks[-1].header_signature
        return _fetch(store.numbers, name, unknown), name

    def _state(self, address: str) -> Json:
        number, head = self._head(70)
        if not re.fullmatch("[0-9a-f]{70}", address):
            raise ApiError(62)
        if not (value := self.validator.store.get(address, number)):
            raise ApiError(75)
        return {"data": views.base64(value), "head": head}

    def _list_state(self) -> Json:
        store, (number, head) = self.validator.store, self._head(70)
        if not re.fullmatch("([0-9a-f]{2}){0,35}", prefix := self.query.get("address", "")):
            raise ApiError(62)
        return self._page(
            head,
            store.addresses(prefix, number),
            lambda address: {"address": address, "data": views.base64(store.get(address, number))},
        )

    def _list_blocks(self) -> Json:
        blocks, (number, head) = self.validator.store.blocks, self._head(50)
        places = [f"0x{each:016x}" for each in range(number, -1, -1)]
        return self._page(head, places, lambda place: views.block(blocks[int(place, 16)]))

    def _list(self, known: Mapping[str, tuple[int, Any]], view: Callable[[Any], Json]) -> Json:
        number, head = self._head(50)
        wanted = _ids(self.query["id"].split(",")) if "id" in self.query else list(known)[::-1]
        names = [name for name in wanted if name in known and known[name][0] <= number]
        return self._page(head, names, lambda name: view(known[name][1]))

    def _page(self, head: str, places: list[str], view: Callable[[str], Json]) -> Json:
        start, limit = self.query.get("start"), self.query.get("limit")
        if limit is not None and not re.fullmatch("0*[1-9][0-9]{0,8}", limit):
            raise ApiError(53)
        if self.query.get("reverse", "false").lower() != "false":
            places.reverse()
        if start and start not in places:
            raise ApiError(54)
        first = places.index(start) if start else 0
        end = first + min(int(limit or DEFAULT_PAGE), MAX_PAGE)
        paging: Json = {"limit": limit and int(limit), "start": start}
        if end < len(places):
            paging |= {
                "next_position": places[end],
                "next": self._link(head=head, start=places[end]),
            }
        return {"data": list(map(view, places[first:end])), "head": head, "paging": paging}

    def _link(self, **changes: str) -> str:
        query = urlencode({**self.query, **changes}, safe=",")
        return f"{self.origin}{self.path}{'?' * bool(query)}{query}"


def _fetch(known: Mapping[str, Any], name: str, unknown: int) -> Any:
    if _ids([name])[0] not in known:
        raise ApiError(unknown)
    return known[name]


def _posted_ids(content_type: str, body: bytes) -> list[str]:
    if content_type != "application/json":
        raise ApiError(43)
    try:
        names = nesting.loads(body.decode("utf-8-sig"), 1)
    except ValueError:
        names = None
    if not (names and isinstance(names, list) and all(isinstance(name, str) for name in names)):
        raise ApiError(46)
    return names
