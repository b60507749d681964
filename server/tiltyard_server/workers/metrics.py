"""The supervisor's metrics port: every worker's metrics with the label `worker`, and probes of them all."""

import asyncio
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

import anyio
import httpx
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.parser import text_string_to_metric_families
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from tiltyard_protocol.bodies import Error
from tiltyard_server.api.http.responses import json_response
from tiltyard_server.workers.child import WorkerProcess
from tiltyard_server.workers.private_client import private_client

# Well within Prometheus's own 10 s, so that a frozen worker does not cost the others their samples.
TIMEOUT_SECONDS = 3


@dataclass
class _Collected:
    families: list[Metric]

    def collect(self) -> Iterable[Metric]:
        return self.families


class CombinedMetrics:
    """Series stay apart by worker: a sum would fall when one restarts, which reads as a reset of them all."""

    def __init__(self, workers: list[WorkerProcess]) -> None:
        probes = [Route(path, self._probe) for path in ("/livez", "/healthz")]
        self.app = Starlette(routes=[Route("/metrics", self._scrape), *probes])
        self._workers = workers
        self._http = private_client(TIMEOUT_SECONDS)

    async def aclose(self) -> None:
        await self._http.aclose()

    async def _scrape(self, request: Request) -> Response:
        up = GaugeMetricFamily("tiltyard_worker_up", "Whether the worker answered", labels=["worker"])
        restarts = CounterMetricFamily("tiltyard_worker_restarts", "Its later starts", labels=["worker"])
        families: dict[str, Metric] = {}
        texts = await asyncio.gather(*(self._get(worker, "/metrics") for worker in self._workers))
        for worker, text in zip(self._workers, texts, strict=True):
            number = str(worker.number)
            up.add_metric([number], bool(text))
            restarts.add_metric([number], worker.restarts)
            for family in text_string_to_metric_families(text):
                combined = families.setdefault(
                    family.name, Metric(family.name, family.documentation, family.type)
                )
                for sample in family.samples:
                    combined.add_sample(sample.name, sample.labels | {"worker": number}, sample.value)
        body = generate_latest(_Collected([up, restarts, *families.values()]))
        return Response(body, media_type=CONTENT_TYPE_PLAIN_0_0_4)

    async def _probe(self, request: Request) -> Response:
        """It passes as soon as one worker does, since that one can serve any client."""
        async with anyio.create_task_group() as asking:

            async def ask(worker: WorkerProcess) -> None:
                if await self._get(worker, request.url.path):
                    asking.cancel_scope.cancel()

            for worker in self._workers:
                asking.start_soon(ask, worker)
        if asking.cancel_scope.cancel_called:
            return json_response({"status": "ok"}, 200)
        return json_response(Error("unavailable", "no worker passes this check"), 503)

    async def _get(self, worker: WorkerProcess, path: str) -> str:
        """An empty text if the worker gives no good answer."""
        with suppress(httpx.HTTPError):
            if worker.is_serving:
                return (await self._http.get(worker.url + path)).raise_for_status().text
        return ""
