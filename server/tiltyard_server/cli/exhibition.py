"""A server, a bot on a socket for each seat, and the terminal as their spectator."""

import asyncio
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from rich.console import Console

from tiltyard_client import Api, Connection, complete, play
from tiltyard_protocol.messages import Resolution
from tiltyard_protocol.patch import Json, merge
from tiltyard_server.cli.commentary import Commentary
from tiltyard_server.process import serving
from tiltyard_server.settings import Settings


async def exhibit(encounter_id: str, content: tuple[Path, ...], pace: float) -> None:
    with TemporaryDirectory() as data:
        settings = Settings(port=0, data=Path(data), content=content, pace_seconds=pace)
        async with serving(settings) as url, Api(url) as api:
            combat = await api.create_combat(encounter_id)
            seats = [await api.claim(combat.run_id, invite) for invite in combat.invites.values()]
            async with api.connect(combat.run_id, combat.spectator_token) as spectator:
                pack = await api.request("GET", f"/content/revisions/{spectator.revision}")
                async with asyncio.TaskGroup() as table:
                    table.create_task(_follow(spectator, Commentary(pack), url))
                    for seat in seats:
                        table.create_task(_fight(api.connect(combat.run_id, seat.token), pace))


async def _fight(seat: Connection, pace: float) -> None:
    chance = Random()

    async def eager(view: Json, actions: list[Json]) -> Json:
        """Does something whenever it can."""
        moves = [action for action in actions if action["type"] not in ("END_TURN", "PASS_PRIORITY")]
        if moves:
            await asyncio.sleep(pace)
        return complete(chance.choice(moves or actions), chance)

    async with seat:
        await play(seat, eager)


async def _follow(spectator: Connection, commentary: Commentary, url: str) -> None:
    console = Console(highlight=False, soft_wrap=True)
    console.print(f"Serving at {url}. Each seat is a bot on its own socket; this terminal is a spectator.")
    view, updates = spectator.view, spectator.updates()
    for line in commentary.introduce(view):
        console.print(line)
    outcome = spectator.head.outcome
    while not outcome:
        update = await anext(updates)
        if isinstance(update, Resolution):
            for frame in update.frames:
                view = merge(view, frame.get("patch", {}))
                if told := commentary.tell(frame, view):
                    console.print(told)
        else:
            view = update.view
        outcome = update.outcome
    console.print(commentary.conclude(outcome))
