"""/healthz, and /metrics on prometheus-client, for a service."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager
from http import HTTPStatus
from typing import NamedTuple

from prometheus_client import CollectorRegistry, ProcessCollector, exposition
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.metrics_core import Metric

from sigmote._core import serving
from sigmote._core.serving import Reply, Request

_IDLE_S = 10


class Figure(NamedTuple):
    name: str
    """One that ends in `_total` is a counter, and any other a gauge."""
    help: str
    value: float | Mapping[str, float] | None
    """A mapping has a value for each value of `label`. None is not known, and is left out."""
    label: str = ""


class Monitor:
    """Both functions run at each request, on its thread, so they should not wait for a node."""

    def __init__(
        self, prefix: str, figures: Callable[[], Iterable[Figure]], faults: Callable[[], list[str]]
    ) -> None:
        self._prefix, self._figures, self._faults = prefix, figures, faults
        self._registry = CollectorRegistry()
        self._registry.register(self)
        ProcessCollector(registry=self._registry)

    def collect(self) -> Iterator[Metric]:
        healthy = Figure("healthy", "1 while /healthz answers 200.", not self._faults())
        for name, words, value, label in (healthy, *self._figures()):
            kind = CounterMetricFamily if name.endswith("_total") else GaugeMetricFamily
            family = kind(f"{self._prefix}_{name}", words, labels=[label] if label else [])
            if isinstance(value, Mapping):
                for which, each in value.items():
                    family.add_metric([which], each)
            elif value is not None:
                family.add_metric([], value)
            yield family

    def health(self) -> Reply:
        faults = self._faults()
        body = json.dumps({"healthy": not faults, "faults": faults}).encode() + b"\n"
        status = HTTPStatus.SERVICE_UNAVAILABLE if faults else HTTPStatus.OK
        return Reply(status, body, "application/json")

    def answer(self, request: Request) -> Reply:
        path = request.target.partition("?")[0]
        if path == "/healthz":
            return self.health()
        if path == "/metrics":
            text = exposition.generate_latest(self._registry)
            return Reply(HTTPStatus.OK, text, exposition.CONTENT_TYPE_PLAIN_0_0_4)
        return Reply(HTTPStatus.NOT_FOUND)

    def serve(self, host: str, port: int) -> AbstractContextManager[str]:
        """On a port of its own, until the block ends. Yields the URL."""
        return serving.serve(serving.Service(self.answer, 0, _IDLE_S), host, port)
