"""Prometheus metrics. Those of the store count all its writers, so only the server is scraped."""

import time
from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Histogram, Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kgguard.errors import StoreError
from kgguard.guard.guard import Guard


class StoreCollector(Collector):
    def __init__(self, guard: Guard) -> None:
        self._guard = guard

    def collect(self) -> Iterator[Metric]:
        try:
            status = self._guard.status()
        except StoreError:
            status = None
        yield GaugeMetricFamily("kgguard_store_up", "Whether the store answers.", bool(status))
        if status is None:
            return
        yield GaugeMetricFamily("kgguard_waiting_events", "Not yet decided.", status["waiting"])
        yield GaugeMetricFamily("kgguard_lag_seconds", "The oldest event's age.", status["lag"])
        yield CounterMetricFamily("kgguard_claims", "New claims.", status["claims"])
        yield CounterMetricFamily("kgguard_runs", "Runs that wrote.", status["runs"])
        facts = GaugeMetricFamily("kgguard_facts", "By present status.", labels=["status"])
        decisions = CounterMetricFamily("kgguard_decisions", "By status.", labels=["status"])
        for name, count in status["facts"].items():
            facts.add_metric([name], count)
            decisions.add_metric([name], status["decisions"].get(name, 0))
        yield from (facts, decisions)
        for name, count in status["judge"].items():
            yield CounterMetricFamily(f"kgguard_judge_{name}", f"The judges' {name}.", count)


class Timing:
    """Times this server's answers, by route and status."""

    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        self._seconds = Histogram(
            "kgguard_http_request_seconds", "To answer.", ["route", "code"], registry=registry
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = time.perf_counter()

        async def noting(message: Message) -> None:
            if message["type"] == "http.response.start":
                route = getattr(scope.get("route"), "path", "other")
                self._seconds.labels(route, message["status"]).observe(
                    time.perf_counter() - started
                )
            await send(message)

        await self._app(scope, receive, noting)
