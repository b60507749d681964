"""Runs a load with a progress bar, and reports on it."""

import gc
import json
import sys
from math import ceil

from tiltyard_protocol.patch import Json
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.limits.open_files import allow_connections
from tiltyard_server.tools.loadtest.load import CONNECTION_ERRORS, Plan, Results, open_load
from tiltyard_server.tools.running import run_on_loop
from tiltyard_server.tools.terminal import progress_bar

PERCENTILES = {"p50": 0.5, "p90": 0.9, "p99": 0.99, "p99.9": 0.999, "max": 1}
# Enough for any encounter's seats.
MAX_SEATS = 256


def run_and_report(plan: Plan, *, as_json: bool) -> None:
    allow_connections(plan.combats * (MAX_SEATS + plan.spectators))
    try:
        report = summarise(plan, run_on_loop(_run(plan)))
    except* Refusal as refused:
        reason = f"the server refused: {refused.exceptions[0]}"
    except* CONNECTION_ERRORS as failed:
        reason = f"cannot reach {plan.url}: {failed.exceptions[0]!r}"
    else:
        print(json.dumps(report) if as_json else _as_text(report))
        sys.exit(1 if report["failures"] else 0)
    # This is outside `except*`, where Python 3.11.2 would wrap it in a group and print a traceback.
    sys.exit(f"tiltyard: {reason}")


def summarise(plan: Plan, results: Results) -> Json:
    ranked = sorted(results.latencies)
    return {
        "combats": plan.combats,
        "sockets": results.sockets,
        "commands": len(ranked),
        "commandsPerSecond": round(len(ranked) / results.seconds, 1),
        "finished": results.finished,
        "milliseconds": {
            name: round(ranked[ceil(share * len(ranked)) - 1] * 1000, 1)
            for name, share in PERCENTILES.items()
            if ranked
        },
        "failures": dict(results.failures),
    }


async def _run(plan: Plan) -> Results:
    with progress_bar() as bar:
        async with open_load(plan) as load:
            opening = bar.add_task("Opening combats", total=plan.combats)
            await load.open_combats(lambda: bar.advance(opening))
            # This process's garbage collection would otherwise count as the server's latency.
            gc.freeze()
            playing = bar.add_task("Sending commands", total=plan.commands)
            await load.play(lambda: bar.advance(playing))
            return load.results


def _as_text(report: Json) -> str:
    latency = "  ".join(f"{name} {value}" for name, value in report["milliseconds"].items())
    failures = ", ".join(f"{count} {name}" for name, count in report["failures"].items())
    return (
        f"Combats       {report['combats']} live on {report['sockets']} sockets; "
        f"{report['finished']} finished and were replaced\n"
        f"Commands      {report['commands']}, at {report['commandsPerSecond']} a second\n"
        f"Latency (ms)  {latency}\n"
        f"Failures      {failures or 'none'}"
    )
