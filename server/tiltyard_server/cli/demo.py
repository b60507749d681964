import sys
from contextlib import suppress
from typing import Annotated

from typer import Argument, Option

from tiltyard_server.cli.options import Content


def demo(
    encounter: Annotated[str, Argument(help="The encounter to fight.")] = "duel",
    content: Content = None,
    pace: Annotated[float, Option(min=0, help="Seconds that a bot takes over a move.")] = 0.15,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes a free one.")] = 0,
) -> None:
    """Serve, and follow a fight between socket bots. On a terminal, go on serving the browser table."""
    from tiltyard_server.tools.demo.session import run_demo
    from tiltyard_server.tools.running import run_or_exit

    # Ctrl-C is the normal way to end the demo.
    with suppress(KeyboardInterrupt):
        run_or_exit(run_demo(encounter, tuple(content or ()), pace, port, keep_serving=sys.stdout.isatty()))
