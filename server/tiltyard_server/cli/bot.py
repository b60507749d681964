from typing import Annotated

from typer import Argument, BadParameter, Option


def bot(
    name: Annotated[
        str, Argument(metavar="BOT", help="random, greedy, search, search:STEPS or module:Class.")
    ] = "search",
    url: Annotated[str, Option(envvar="TILTYARD_URL", help="The server.")] = "http://127.0.0.1:8000",
    run: Annotated[str | None, Option(metavar="ID", help="The run that the invites are for.")] = None,
    invite: Annotated[
        list[str] | None, Option(metavar="CODE", help="Take this seat of the run. Repeatable.")
    ] = None,
    match: Annotated[str | None, Option(metavar="ENCOUNTER", help="Wait for a quick match.")] = None,
    seats: Annotated[int, Option(min=1, max=10_000, metavar="N", help="Quick matches at once.")] = 1,
    games: Annotated[int, Option(min=1, metavar="N", help="Quick matches in a row, for each of those.")] = 1,
    seed: Annotated[str | None, Option(metavar="S", help="For the bot's own luck.")] = None,
    loadout: Annotated[
        list[str] | None,
        Option(metavar="PRESET|FILE.json", help="What the bot brings. Several go to its seats in turn."),
    ] = None,
) -> None:
    """Seat a bot on a server, by invite or by quick match."""
    if bool(match) == bool(invite):
        raise BadParameter("give either --match, or --run and --invite")
    if bool(run) != bool(invite):
        raise BadParameter("--run and --invite go together")
    if invite and (seats, games) != (1, 1):
        raise BadParameter("--seats and --games go with --match")
    if len(loadout or ()) > len(invite or range(seats)):
        raise BadParameter("there are more of them than seats", param_hint="--loadout")
    from tiltyard_server.tools.bot_team import BotTeam
    from tiltyard_server.tools.loadouts import read_loadout_option

    loadouts = [read_loadout_option(value) for value in loadout or ()]
    BotTeam(url, name, seed, loadouts).run(run or "", invite or [], match, seats, games)
