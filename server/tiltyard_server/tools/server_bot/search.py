"""The opponent that the table's lobby seats: `search`, thinking in a process of its own."""

from typing import TYPE_CHECKING

from anyio import Lock, to_thread

from tiltyard_protocol.in_process import IN_PROCESS_URL, InProcessServer

if TYPE_CHECKING:
    from tiltyard_bots.seating import Stable
    from tiltyard_server.tools.server_bot.party import PartyApi


class SearchBot:
    """The bots' code is imported at the first game, so a server that seats no bot does not load it."""

    def __init__(self, server: InProcessServer) -> None:
        self._server = server
        self._loading = Lock()
        self._loaded: tuple[PartyApi, Stable] | None = None

    async def play(self, run_id: str, token: str) -> None:
        async with self._loading:
            self._loaded = self._loaded or await to_thread.run_sync(self._load)
        await self._loaded[1].play(run_id, token, "search")

    def is_alone(self, run_id: str) -> bool:
        return self._loaded is not None and self._loaded[0].is_alone(run_id)

    async def aclose(self) -> None:
        if self._loaded:
            await self._loaded[0].__aexit__()

    def _load(self) -> "tuple[PartyApi, Stable]":
        from tiltyard_bots.seating import Stable
        from tiltyard_server.tools.server_bot.party import PartyApi

        api = PartyApi(IN_PROCESS_URL, self._server)
        return api, Stable(api, workers=1)
