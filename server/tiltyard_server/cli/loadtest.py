from typing import Annotated

from typer import Argument, Option


def loadtest(
    encounter: Annotated[str, Argument(metavar="ENCOUNTER", help="What each combat plays.")] = "bench-duel",
    url: Annotated[str, Option(envvar="TILTYARD_URL", help="The server.")] = "http://127.0.0.1:8000",
    combats: Annotated[int, Option(min=1, metavar="N", help="Live at once, with a socket a seat.")] = 100,
    spectators: Annotated[int, Option(min=0, metavar="N", help="Further sockets for each combat.")] = 0,
    rate: Annotated[float, Option(min=0.1, metavar="N", help="Commands a second, in all.")] = 200,
    seconds: Annotated[float, Option(min=0.1, metavar="S", help="How long to keep that up.")] = 10,
    key: Annotated[
        str | None, Option(envvar="TILTYARD_CREATOR_KEY", help="The creator key or the admin key.")
    ] = None,
    json: Annotated[bool, Option("--json", help="Print the report as JSON.")] = False,
) -> None:
    """Play random moves on a server at a steady rate, and report their latency. Exit 1 if any fails."""
    from tiltyard_server.tools.loadtest.load import Plan
    from tiltyard_server.tools.loadtest.report import run_and_report

    run_and_report(Plan(url, encounter, combats, spectators, rate, seconds, key), as_json=json)
