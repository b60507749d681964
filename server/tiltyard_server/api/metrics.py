"""The meters in Prometheus's format, on a port of their own with the probes."""

import asyncio
import sys
from collections.abc import Iterator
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

from tiltyard_server.api.http.request import STATUSES
from tiltyard_server.api.http.routes import probes
from tiltyard_server.monitoring.meters import SECONDS, CountedLimit, meters
from tiltyard_server.node import Node

LAG_SAMPLE_SECONDS = 0.1
# Each series is there from the start, since `rate` and `increase` miss a counter's first appearance.
LABEL_VALUES = {
    "code": list(STATUSES),
    "status": [str(status) for status in (200, 201, 202, 206, 304, 307, 405, 416, *STATUSES.values())],
    "limit": list(get_args(CountedLimit)),
}


class NodeCollector(Collector):
    def __init__(self, node: Node) -> None:
        self._node = node

    def collect(self) -> Iterator[Metric]:
        for name, text, value in (
            ("commands", "Commands committed, the server's own included", meters.commands),
            ("runs_created", "Runs created", meters.runs_created),
        ):
            yield CounterMetricFamily(f"tiltyard_{name}", text, value)
        for name, text, label, counts in (
            ("rejections", "Messages and requests refused", "code", meters.rejections),
            ("http_responses", "HTTP responses", "status", meters.responses),
            ("limits_exceeded", "Refusals and disconnections by a limit", "limit", meters.limits),
        ):
            counter = CounterMetricFamily(f"tiltyard_{name}", text, labels=[label])
            for key, count in (dict.fromkeys(LABEL_VALUES[label], 0) | dict(counts.items())).items():
                counter.add_metric([key], count)
            yield counter
        for name, text, latencies in (
            ("commit", "From handing a commit to the store until it is durable", meters.commit),
            ("mailbox_wait", "How long a job waits for its run's actor", meters.mailbox),
            ("loop_lag", "How late the event loop wakes a timer", meters.loop_lag),
        ):
            buckets = list(zip((*map(str, SECONDS), "+Inf"), accumulate(latencies.counts), strict=True))
            yield HistogramMetricFamily(f"tiltyard_{name}_seconds", text, buckets, latencies.total)
        for name, text, value in (
            ("actors", "Runs in memory, hosted or relayed", len(self._node.actors)),
            ("sockets", "Open WebSockets", meters.sockets),
            ("tasks", "asyncio tasks", len(asyncio.all_tasks())),
            ("memory_blocks", "Blocks that the interpreter has allocated", sys.getallocatedblocks()),
        ):
            yield GaugeMetricFamily(f"tiltyard_{name}", text, value)


def build_metrics_app(node: Node) -> Starlette:
    registry = CollectorRegistry()
    registry.register(NodeCollector(node))
    ProcessCollector(registry=registry)

    async def metrics(request: Request) -> Response:
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    app = Starlette(routes=[Route("/metrics", metrics), *probes.ROUTES])
    app.state.node = node
    return app


async def measure_loop_lag() -> None:
    while True:
        due = perf_counter() + LAG_SAMPLE_SECONDS
        await asyncio.sleep(LAG_SAMPLE_SECONDS)
        meters.loop_lag.add(max(0, perf_counter() - due))
