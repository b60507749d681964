"""Runs the ladder beside a Tiltyard server: python -m examples.ladder.serve"""

import asyncio
import logging
import socket
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer
import uvicorn

from tiltyard_client import Api, Refusal

from .database import Database
from .routes import Ladder

log = logging.getLogger("ladder")


async def apply_results(api: Api, database: Database) -> None:
    """It goes on through any outage of the server, and never returns."""
    after = database.cursor()
    while True:
        try:
            async for page in api.follow_events(after):
                database.apply(page)
        except Refusal as refusal:
            if refusal.code != "stale":
                raise
            # Reading old events again is safe, since the database knows those that it has rated.
            log.warning("Some results may have been missed: %s", refusal.message)
            after = None


async def serve(listener: socket.socket, database: Database, url: str, key: str) -> None:
    """If results cannot be applied, the ladder stops too, so that the failure is noticed."""
    async with Api(url, creator_key=key) as api, asyncio.TaskGroup() as tasks:
        applying = tasks.create_task(apply_results(api, database))
        config = uvicorn.Config(
            Ladder(database, api).app(), lifespan="off", log_level="warning", timeout_graceful_shutdown=1
        )
        await uvicorn.Server(config).serve([listener])
        applying.cancel()


def main(
    key: Annotated[str, typer.Option(envvar="TILTYARD_CREATOR_KEY", help="The server's creator key.")],
    url: Annotated[str, typer.Option(envvar="TILTYARD_URL", help="The server.")] = "http://127.0.0.1:8000",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8100,
    database: Annotated[Path, typer.Option(help="The SQLite file.")] = Path("ladder.sqlite"),
) -> None:
    if not url.startswith(("http://", "https://")):
        raise typer.BadParameter("it must start with http:// or https://", param_hint="--url")
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        sys.exit(f"The ladder cannot listen: {error.strerror}")
    with listener, closing(Database(database)) as opened:
        print(f"The ladder is at http://127.0.0.1:{listener.getsockname()[1]}", flush=True)
        try:
            asyncio.run(serve(listener, opened, url, key))
        except* Refusal as refused:
            reason = refused.exceptions[0]
        else:
            return
    sys.exit(f"The server refused the ladder: {reason}")


if __name__ == "__main__":
    typer.run(main)
