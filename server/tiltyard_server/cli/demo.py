from typing import Annotated

from typer import Argument, Option

from tiltyard_server.cli.options import Content


def demo(
    encounter: Annotated[str, Argument(help="The encounter to fight.")] = "duel",
    content: Content = None,
    pace: Annotated[float, Option(min=0, help="Seconds that a bot takes over a move.")] = 0.15,
) -> None:
    """Serve, and follow a fight between socket bots as a spectator."""
    from tiltyard_server import process
    from tiltyard_server.cli.exhibition import exhibit

    process.run(exhibit(encounter, tuple(content or ()), pace))
