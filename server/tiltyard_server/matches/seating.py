"""Checks what a request says of a seat's player: the id, the profile and the loadout."""

from dataclasses import dataclass

import msgspec
from msgspec.structs import replace

from tiltyard_content.schema.loadouts import DeckItem, Loadout
from tiltyard_engine import Rules, loadout_faults
from tiltyard_engine.model.state import RUN, State
from tiltyard_engine.play.before_deal import describe_faults
from tiltyard_engine.play.payloads import SetLoadout
from tiltyard_protocol.bodies import SeatRequest
from tiltyard_protocol.patch import Json
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.auth.credentials import Credentials
from tiltyard_server.directory.aliases import alias_for
from tiltyard_server.directory.players import Player
from tiltyard_server.environment import Environment
from tiltyard_server.fields import require_small
from tiltyard_server.settings import Limits
from tiltyard_server.stores.base import Store


def read_loadout(given: Json) -> Loadout:
    """Raises a `malformed` rejection. Items of no copies are dropped, so that they are not stored."""
    loadout = SetLoadout.read("loadout", {"loadout": given}).loadout or Loadout()
    if loadout.deck is None:
        return loadout
    return replace(
        loadout, deck=tuple(item for item in loadout.deck if type(item) is not DeckItem or item.count)
    )


def check_loadouts(rules: Rules, state: State, by_seat: dict[str, Json | None]) -> dict[str, Json | None]:
    """Return each as `Player.loadout`. The refusal has every broken rule of every seat."""
    run, checked, faults = state[RUN], dict.fromkeys(by_seat), []
    for seat, given in by_seat.items():
        if given or rules.modes[run.mode].loadout:
            loadout = read_loadout(given or {})
            checked[seat] = msgspec.json.decode(msgspec.json.encode(loadout))
            if broken := loadout_faults(rules, run.mode, loadout, run.options):
                faults.append(
                    f"{seat}: {describe_faults(broken)}" if len(by_seat) > 1 else describe_faults(broken)
                )
    if faults:
        raise Refusal("illegal", "\n".join(faults))
    return checked


@dataclass(frozen=True)
class Seating:
    store: Store
    limits: Limits
    environment: Environment

    async def read_players(
        self, requests: dict[str, SeatRequest], rules: Rules, state: State, credentials: Credentials
    ) -> dict[str, Player]:
        """By holder. Nothing is stored unless every request is in order."""
        for request in requests.values():
            self._check_id_and_profile(request, credentials)
        loadouts = check_loadouts(rules, state, {holder: one.loadout for holder, one in requests.items()})
        return {
            holder: Player(await self._alias(request.player_id), request.profile, loadouts[holder])
            for holder, request in requests.items()
        }

    def _check_id_and_profile(self, request: SeatRequest, credentials: Credentials) -> None:
        if request.player_id is not None:
            credentials.require_key("`playerId`")
            if not request.player_id.isprintable():
                raise Refusal("malformed", "`playerId` may hold only printable characters")
        if request.profile is not None:
            require_small("profile", request.profile, self.limits.profile_bytes)
            if not isinstance(request.profile.get("name", ""), str):
                raise Refusal("malformed", "a profile's `name` must be a text")

    async def _alias(self, player_id: str | None) -> str | None:
        return player_id and await alias_for(self.store, player_id, self.environment.new_id())
