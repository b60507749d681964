"""`tiltyard bot`: plays one or more seats on a server, and prints how each game ends."""

import asyncio
import sys
import traceback
from collections.abc import Awaitable
from dataclasses import dataclass
from pathlib import Path

import httpx
from typer import Exit, echo

from tiltyard_bots.balance.series import count_cores
from tiltyard_bots.registry import SHIPPED_POLICIES, find_policy
from tiltyard_bots.seating import Stable
from tiltyard_client import Api, Disconnected, Refusal
from tiltyard_protocol.patch import Json


@dataclass
class BotTeam:
    url: str
    bot: str
    seed: str | None
    loadouts: list[Json]

    def run(self, run_id: str, invites: list[str], match: str | None, seats: int, games: int) -> None:
        # The current folder is searched, as with `python -m`, so that a user's module:Class is found.
        sys.path.append(str(Path.cwd()))
        try:
            find_policy(self.bot)
        except ValueError as error:
            echo(str(error), err=True)
            raise Exit(2) from None
        if not all(asyncio.run(self._play_all(run_id, invites, match, seats, games))):
            raise Exit(1)

    async def _play_all(
        self, run_id: str, invites: list[str], match: str | None, seats: int, games: int
    ) -> list[bool]:
        is_cpu_bound = self.bot.partition(":")[0] in SHIPPED_POLICIES.keys() - {"random"}
        async with Api(self.url) as api:
            # The requests for seats are repeated for a minute, which would hide a wrong address.
            if not await self._succeeds(api.request("GET", "/content")):
                return [False]
            stable = Stable(api, count_cores() if is_cpu_bound else 0)

            async def by_invite(invite: str, number: int) -> None:
                claimed = await api.claim(run_id, invite, loadout=self._loadout(number))
                await self._play(stable, run_id, claimed.token, claimed.seat_id)

            async def by_match(encounter_id: str, number: int) -> None:
                for game in range(games):
                    found = await api.quick_match(encounter_id, loadout=self._loadout(number))
                    await self._play(stable, found.run_id, found.token, f"{number}/{game}")

            if match:
                plays = [by_match(match, number) for number in range(seats)]
            else:
                plays = [by_invite(invite, number) for number, invite in enumerate(invites)]
            return await asyncio.gather(*map(self._succeeds, plays))

    def _loadout(self, number: int) -> Json | None:
        return self.loadouts[number % len(self.loadouts)] if self.loadouts else None

    async def _play(self, stable: Stable, run_id: str, token: str, salt: str) -> None:
        echo(f"{self.bot} is seated in run {run_id}.")
        result = await stable.play(run_id, token, self.bot, self.seed and f"{self.seed}/{salt}")
        ending = "won" if result["won"] else "lost" if result["losers"] else "drew"
        echo(f"{self.bot} {ending} run {run_id} as {result['seatId']} ({result['reason']}).")

    async def _succeeds(self, play: Awaitable[None]) -> bool:
        """Print a seat's failure and return False, so that the other seats play on."""
        try:
            await play
        except (Refusal, Disconnected) as error:
            echo(f"{self.bot}: {error}", err=True)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            echo(f"cannot use the server at {self.url}: {error}", err=True)
        except Exception:
            echo(traceback.format_exc(), err=True)
        else:
            return True
        return False
