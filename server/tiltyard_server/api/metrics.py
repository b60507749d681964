"""The meters in Prometheus's format, on a port of their own with the probes."""

import asyncio
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from itertools import accumulate
from time import perf_counter
from typing import get_args

from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from tiltyard_server.api.http.responses import STATUSES
from tiltyard_server.api.http.routes import probes
from tiltyard_server.monitoring.meters import BUCKET_SECONDS, CountedLimit, meters
from tiltyard_server.node import Node
from tiltyard_server.runs.registry import RunRegistry

LAG_SAMPLE_SECONDS = 0.1
# Each series is there from the start, since `rate` and `increase` miss a counter's first appearance.
LABEL_VALUES: dict[str, list[str]] = {
    "code": list(STATUSES),
    "status": [str(status) for status in (200, 201, 202, 206, 304, 307, 405, 416, *STATUSES.values())],
    "limit": list(get_args(CountedLimit)),
}


class NodeCollector(Collector):
    def __init__(self, runs: RunRegistry) -> None:
        self._runs = runs

    def collect(self) -> Iterator[Metric]:
        for name, description, value in (
            ("commands", "Commands committed, the server's own included", meters.commands),
            ("runs_created", "Runs created", meters.runs_created),
            ("runs_packed", "Runs packed", meters.runs_packed),
            (
                "archive_failures",
                "Failed checks, writes and deletions in the archive",
                meters.archive_failures,
            ),
        ):
            yield CounterMetricFamily(f"tiltyard_{name}", description, value)
        for name, description, label, counts in (
            ("rejections", "Messages and requests refused", "code", meters.rejections),
            ("http_responses", "HTTP responses", "status", meters.responses),
            ("limits_exceeded", "Refusals and disconnections by a limit", "limit", meters.limits),
        ):
            counter = CounterMetricFamily(f"tiltyard_{name}", description, labels=[label])
            for key, count in (dict.fromkeys(LABEL_VALUES[label], 0) | dict(counts.items())).items():
                counter.add_metric([key], count)
            yield counter
        for name, description, histogram in (
            ("commit", "From handing a commit to the store until it is durable", meters.commit),
            ("mailbox_wait", "How long a job waits for its run's actor", meters.mailbox),
            ("loop_lag", "How late the event loop wakes a timer", meters.loop_lag),
        ):
            buckets = list(
                zip((*map(str, BUCKET_SECONDS), "+Inf"), accumulate(histogram.counts), strict=True)
            )
            yield HistogramMetricFamily(f"tiltyard_{name}_seconds", description, buckets, histogram.total)
        for name, description, value in (
            ("actors", "Runs in memory, hosted or relayed", len(self._runs.actors)),
            ("sockets", "Open WebSockets", meters.sockets),
            ("tasks", "asyncio tasks", len(asyncio.all_tasks())),
            ("memory_blocks", "Blocks that the interpreter has allocated", sys.getallocatedblocks()),
        ):
            yield GaugeMetricFamily(f"tiltyard_{name}", description, value)


def build_metrics_app(node: Node) -> Starlette:
    registry = CollectorRegistry()
    registry.register(NodeCollector(node.runs))
    ProcessCollector(registry=registry)

    async def metrics(request: Request) -> Response:
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    app = Starlette(routes=[Route("/metrics", metrics), *probes.routes])
    app.state.node = node
    return app


@asynccontextmanager
async def measuring_loop_lag() -> AsyncIterator[None]:
    measuring = asyncio.create_task(_keep_measuring_loop_lag())
    try:
        yield
    finally:
        measuring.cancel()


async def _keep_measuring_loop_lag() -> None:
    while True:
        due = perf_counter() + LAG_SAMPLE_SECONDS
        await asyncio.sleep(LAG_SAMPLE_SECONDS)
        meters.loop_lag.add(max(0, perf_counter() - due))
