from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from tiltyard_server.cli.options import AsJson, Content, Report


def simulate(
    name: Annotated[str, Argument(metavar="ENCOUNTER", help="An encounter, or a mode for its whole run.")],
    content: Content = None,
    games: Annotated[int, Option(min=1, max=1_000_000, metavar="N", help="How many games to play.")] = 100,
    seed: Annotated[str, Option(metavar="S", help="The same seed plays the same games.")] = "0",
    bots: Annotated[
        str, Option(metavar="A,B", help="random, greedy, search, search:STEPS or module:Class.")
    ] = "random",
    boost: Annotated[
        list[str] | None,
        Option(metavar="[ACTOR.]RESOURCE=N", help="Start every seat, or one actor, with this. Repeatable."),
    ] = None,
    option: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="One of the mode's options. Repeatable.")
    ] = None,
    loadout: Annotated[
        list[str] | None,
        Option(metavar="SEAT=PRESET|FILE.json", help="What a seat brings to the game. Repeatable."),
    ] = None,
    presets: Annotated[
        str | None, Option(metavar="A,B|all", help="Have these presets meet each other, in each seat.")
    ] = None,
    against: Annotated[
        Path | None, Option(metavar="DIR", help="Play the same seeds on this revision too, and compare.")
    ] = None,
    report: Report = None,
    replays: Annotated[Path, Option(metavar="DIR", help="Where to save the games that err or stall.")] = Path(
        "tiltyard-replays"
    ),
    workers: Annotated[int | None, Option(min=1, metavar="N", help="By default, one for each core.")] = None,
    json: AsJson = False,
) -> None:
    """Play many games between bots, with no server. Exit 1 means that one erred or got stuck."""
    from tiltyard_server.tools.balance.simulation import Simulation
    from tiltyard_server.tools.loadouts import read_loadout_option

    try:
        boosts = {key: float(value) for key, value in _read_pairs(boost, "--boost").items()}
    except ValueError:
        raise BadParameter("the amount must be a number", param_hint="--boost") from None
    names = [bot.strip() for bot in bots.split(",")]
    loadouts = {seat: read_loadout_option(value) for seat, value in _read_pairs(loadout, "--loadout").items()}
    preset_ids = [] if presets is None else [id.strip() for id in presets.split(",")]
    options = _read_pairs(option, "--option")
    simulation = Simulation(name, names, games, seed, boosts, options, loadouts, preset_ids, workers, replays)
    simulation.run(content or [], against, report, json)


def _read_pairs(given: list[str] | None, flag: str) -> dict[str, str]:
    if any("=" not in pair for pair in given or ()):
        raise BadParameter("write it as NAME=VALUE", param_hint=flag)
    return {key.strip(): value.strip() for key, _, value in (pair.partition("=") for pair in given or ())}
