"""A server, a bot on a socket for each seat, and the terminal as their spectator."""

import asyncio
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import cast

from rich.console import Console

from tiltyard_client import Api, Connection, complete, play
from tiltyard_protocol.commands import END_TURN, PASS_PRIORITY
from tiltyard_protocol.frames import EngineFrame
from tiltyard_protocol.messages import Resolution
from tiltyard_protocol.patch import merge
from tiltyard_protocol.prompts import LegalAction
from tiltyard_protocol.views import View
from tiltyard_server.process import serving
from tiltyard_server.settings import Settings
from tiltyard_server.tools.demo.commentary import Commentary
from tiltyard_server.tools.server_bot.search import SearchBot


async def run_demo(
    encounter_id: str, content: tuple[Path, ...], pace: float, port: int, keep_serving: bool
) -> None:
    console = Console(highlight=False, soft_wrap=True)
    with TemporaryDirectory() as data:
        settings = Settings(
            port=port, data=Path(data), content=content, pace_seconds=pace, server_bot=SearchBot
        )
        async with serving(settings) as url, Api(url) as api:
            combat = await api.create_combat(encounter_id)
            console.print(
                f"Play in your browser: [bold underline]{url}/[/]" if keep_serving else f"Serving at {url}."
            )
            console.print("Each seat below is a bot on its own socket; this terminal is a spectator.")
            seats = [await api.claim(combat.run_id, invite) for invite in combat.invites.values()]
            async with api.connect(combat.run_id, combat.spectator_token) as spectator:
                pack = await api.request("GET", f"/content/revisions/{spectator.revision}")
                async with asyncio.TaskGroup() as tasks:
                    tasks.create_task(_print_commentary(spectator, Commentary(pack), console))
                    for seat in seats:
                        tasks.create_task(_play_seat(api.connect(combat.run_id, seat.token), pace))
            if keep_serving:
                console.print(f"\nYour turn: open [bold underline]{url}/[/] and pick a game.")
                console.print("Ctrl-C ends the demo and forgets its games; `tiltyard serve` keeps them.")
                await asyncio.Event().wait()


async def _play_seat(seat: Connection, pace: float) -> None:
    random = Random()

    async def choose(view: View, actions: list[LegalAction]) -> LegalAction:
        """Picks a random move, and ends the turn or passes only if there is none."""
        moves = [action for action in actions if action["type"] not in (END_TURN, PASS_PRIORITY)]
        if moves:
            await asyncio.sleep(pace)
        return complete(random.choice(moves or actions), random)

    async with seat:
        await play(seat, choose)


async def _print_commentary(spectator: Connection, commentary: Commentary, console: Console) -> None:
    view, updates = spectator.view, spectator.updates()
    for line in commentary.describe_start(view):
        console.print(line)
    outcome = spectator.head.outcome
    while not outcome:
        update = await anext(updates)
        if isinstance(update, Resolution):
            for frame in update.frames:
                view = merge(view, frame.get("patch", {}))
                if description := commentary.describe_frame(cast(EngineFrame, frame), view):
                    console.print(description)
        else:
            view = update.view
        outcome = update.outcome
    console.print(commentary.describe_outcome(outcome))
