"""Runs a server, the ladder and some bots, and prints the standings: python -m examples.ladder"""

import asyncio
import os
import re
import secrets
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import choice, sample
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import httpx
import typer

from tiltyard_bots.registry import find_policy
from tiltyard_bots.seating import Stable
from tiltyard_client import Api

PRESETS = ("fire", "frost", "wisps")
RESULT_TIMEOUT_SECONDS = 30


@contextmanager
def running(key: str, module: str, *arguments: str) -> Iterator[str]:
    """Start a process on a free port, and yield the address that it prints."""
    # A variable such as TILTYARD_REDIS would send these games to a real store.
    variables = {name: value for name, value in os.environ.items() if not name.startswith("TILTYARD_")}
    with subprocess.Popen(
        [sys.executable, "-m", module, *arguments, "--port", "0"],
        env=variables | {"TILTYARD_CREATOR_KEY": key},
        stdout=subprocess.PIPE,
        text=True,
    ) as child:
        try:
            if not (child.stdout and (address := re.search(r"http://[\d.]+:\d+", child.stdout.readline()))):
                sys.exit(f"{module} did not start")
            yield address[0]
        finally:
            child.terminate()


async def play_rounds(server_url: str, ladder_url: str, bots: list[str], rounds: int) -> None:
    """Each bot does what a player's program would: it asks the ladder for a seat, and plays on the server."""
    http = httpx.AsyncClient(base_url=ladder_url, timeout=None, trust_env=False)
    async with http, Api(server_url) as api:
        stable = Stable(api)

        async def call(method: str, path: str, **options: Any) -> Any:
            return (await http.request(method, path, **options)).raise_for_status().json()

        async def sign_up(number: int, bot: str) -> tuple[str, str]:
            return bot, (await call("POST", "/players", json={"name": f"{bot[:24]} #{number}"}))["secret"]

        async def play_one(bot: str, secret: str) -> None:
            body = {"loadout": {"presetId": choice(PRESETS)}}
            seat = await call("POST", "/queue", json=body, headers={"authorization": f"Bearer {secret}"})
            await stable.play(seat["runId"], seat["token"], bot)

        players = [await sign_up(number, bot) for number, bot in enumerate(bots, 1)]
        for number in range(1, rounds + 1):
            # If each queued as soon as it was free, the same two would meet every time.
            await asyncio.gather(*(play_one(*player) for player in sample(players, len(players))))
            print(f"Round {number} of {rounds} is over.", flush=True)

        async with asyncio.timeout(RESULT_TIMEOUT_SECONDS):
            while not (rows := await call("GET", "/standings")) or any(r["games"] < rounds for r in rows):
                await asyncio.sleep(0.05)
    print(f"\n{'Player':32} Rating  Games  Wins")
    for row in rows:
        print("{name:32} {rating:6} {games:6} {wins:5}".format_map(row))


def main(
    bots: Annotated[
        str, typer.Option(help="The bots' names, with commas between. They play in pairs.")
    ] = "random,random,greedy,search",
    rounds: Annotated[int, typer.Option(min=1, help="How many games each one plays.")] = 8,
) -> None:
    names = [name.strip() for name in bots.split(",")]
    try:
        for name in names:
            find_policy(name)
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--bots") from None
    if len(names) % 2:
        raise typer.BadParameter("one bot would have no opponent", param_hint="--bots")
    key = secrets.token_urlsafe()
    # With so few players, nobody should wait for an opponent of a nearer rating.
    serve = "tiltyard_server.cli", "serve", "--match-range", "10000"
    with TemporaryDirectory() as folder, running(key, *serve, "--data", folder) as server_url:
        database = str(Path(folder, "ladder.sqlite"))
        with running(key, f"{__package__}.serve", "--url", server_url, "--database", database) as ladder_url:
            asyncio.run(play_rounds(server_url, ladder_url, names, rounds))


if __name__ == "__main__":
    typer.run(main)
