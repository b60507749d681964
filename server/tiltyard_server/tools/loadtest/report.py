"""Runs a load with a progress bar, and reports on it."""

import asyncio
import gc
import json
import sys
from math import ceil

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from uvicorn.loops.auto import auto_loop_factory

from tiltyard_protocol.patch import Json
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.limits.open_files import allow_connections
from tiltyard_server.tools.loadtest.load import UNREACHABLE, Plan, Tally, open_load

PERCENTILES = {"p50": 0.5, "p90": 0.9, "p99": 0.99, "p99.9": 0.999, "max": 1}
# Enough for any encounter's seats.
MOST_SEATS = 256


def run_and_report(plan: Plan, *, as_json: bool) -> None:
    allow_connections(plan.combats * (MOST_SEATS + plan.spectators))
    try:
        with asyncio.Runner(loop_factory=auto_loop_factory()) as runner:
            report = summarise(plan, runner.run(_run(plan)))
    except* Refusal as refused:
        reason = f"the server refused: {refused.exceptions[0]}"
    except* UNREACHABLE as failed:
        reason = f"cannot reach {plan.url}: {failed.exceptions[0]!r}"
    else:
        print(json.dumps(report) if as_json else _in_words(report))
        sys.exit(1 if report["failures"] else 0)
    # Outside `except*`, where Python 3.11.2 would wrap it in a group and print a traceback.
    sys.exit(f"tiltyard: {reason}")


def summarise(plan: Plan, tally: Tally) -> Json:
    ranked = sorted(tally.latencies)
    return {
        "combats": plan.combats,
        "sockets": tally.sockets,
        "commands": len(ranked),
        "commandsPerSecond": round(len(ranked) / tally.seconds, 1),
        "finished": tally.finished,
        "milliseconds": {
            name: round(ranked[ceil(share * len(ranked)) - 1] * 1000, 1)
            for name, share in PERCENTILES.items()
            if ranked
        },
        "failures": dict(tally.failures),
    }


async def _run(plan: Plan) -> Tally:
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    console = Console(stderr=True)
    with Progress(*columns, console=console, refresh_per_second=2, disable=not console.is_terminal) as bar:
        async with open_load(plan) as load:
            opening = bar.add_task("Opening combats", total=plan.combats)
            await load.fill(lambda: bar.advance(opening))
            # The collector's pauses here would count against the server.
            gc.freeze()
            playing = bar.add_task("Sending commands", total=plan.commands)
            await load.play(lambda: bar.advance(playing))
            return load.tally


def _in_words(report: Json) -> str:
    latency = "  ".join(f"{name} {value}" for name, value in report["milliseconds"].items())
    failures = ", ".join(f"{count} {name}" for name, count in report["failures"].items())
    return (
        f"Combats       {report['combats']} live on {report['sockets']} sockets; "
        f"{report['finished']} finished and were replaced\n"
        f"Commands      {report['commands']}, at {report['commandsPerSecond']} a second\n"
        f"Latency (ms)  {latency}\n"
        f"Failures      {failures or 'none'}"
    )
