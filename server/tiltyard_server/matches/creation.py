"""Creates runs and combats on request, from a mode's own start."""

from dataclasses import dataclass

from msgspec import json
from msgspec.structs import replace

from tiltyard_engine.model.state import OWNER, SPECTATOR
from tiltyard_protocol.bodies import CreatedCombat, CreatedRun, NewCombat, NewGame, NewRun, SeatRequest
from tiltyard_protocol.patch import Json
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.auth.credentials import Credentials
from tiltyard_server.auth.keys import Keys, RunKeys
from tiltyard_server.directory.match_info import MatchInfo
from tiltyard_server.directory.time_limits import (
    NO_LIMITS,
    TimeLimits,
    choose_limits,
    defaults_for_strangers,
    has_known_opponents,
    require_fair_absence,
)
from tiltyard_server.environment import Environment
from tiltyard_server.fields import require_small
from tiltyard_server.journal.position import RunPosition
from tiltyard_server.matches.drafts import Draft, draft_game, find_encounter, find_mode
from tiltyard_server.matches.lobby import Lobby, LobbyEntry
from tiltyard_server.matches.options import merge_options, read_request
from tiltyard_server.matches.seating import Seating
from tiltyard_server.packs.library import Library
from tiltyard_server.runs.commands import RunStart
from tiltyard_server.runs.registry import RunRegistry


@dataclass(frozen=True)
class RunCreator:
    runs: RunRegistry
    library: Library
    keys: Keys
    lobby: Lobby
    seating: Seating
    environment: Environment

    async def create_run(self, body: Json, credentials: Credentials) -> CreatedRun:
        """`body` is a `NewRun`, perhaps with options of the mode among its fields."""
        request, top_level = read_request(body, NewRun)
        position, _ = await self._create(request, top_level, credentials)
        created, keys = describe_new_run(position), position.keys
        created.invites = _without_given_seats(request, position.invites()) or None
        created.token, created.tokens = _tokens(request, keys)
        return created

    async def create_combat(self, body: Json, credentials: Credentials) -> CreatedCombat:
        """`body` is a `NewCombat`, perhaps with options of the mode among its fields."""
        request, top_level = read_request(body, NewCombat)
        position, info = await self._create(request, top_level, credentials)
        keys, combat_id = position.keys, position.combat_id or ""
        invites = _without_given_seats(request, {seat: keys.invite(seat) for seat in position.seats})
        if request.public:
            entry = LobbyEntry(combat_id, request.encounter_id, position.seats, list(invites))
            await self.lobby.add(keys.run_id, info.created_at, entry)
        return CreatedCombat(keys.run_id, combat_id, invites, keys.token(SPECTATOR), *_tokens(request, keys))

    async def _create(
        self, request: NewRun | NewCombat, top_level: Json, credentials: Credentials
    ) -> tuple[RunPosition, MatchInfo]:
        for name, value in (
            ("requestId", request.request_id),
            ("seats", request.seats),
            ("metadata", request.metadata),
        ):
            if value is not None:
                credentials.require_key(f"`{name}`")
        if request.request_id is None:
            start = await self._prepare(request, top_level, credentials)
            return await self.runs.create(start), start.info

        await self.runs.setup.verify()
        run_id = self.keys.derive_id("request", request.request_id)
        digest = self.keys.derive_id("body", json.encode((request, top_level), order="sorted").decode())
        if not await self.runs.read_notes(run_id):
            start = await self._prepare(request, top_level, credentials)
            await self.runs.create(start._replace(info=replace(start.info, request_digest=digest)), run_id)
        # They are read again, since another request with this id may have been first.
        notes = await self.runs.read_notes(run_id)
        if not notes or notes.info.request_digest != digest:
            raise Refusal("conflict", "this requestId was used for another request")
        return await self.runs.load(run_id), notes.info

    async def _prepare(
        self, request: NewRun | NewCombat, top_level: Json, credentials: Credentials
    ) -> RunStart:
        require_small("metadata", request.metadata, self.seating.limits.metadata_bytes)
        draft = await self._draft(request, top_level, credentials)
        is_public = isinstance(request, NewCombat) and request.public
        requests = _seat_requests(request, draft)
        if is_public and set(draft.seats) - requests.keys():
            draft.require_no_shared_secrets()
            if request.seed is not None:
                raise Refusal(
                    "forbidden", "whoever chose a seed knows every draw, so its game is by invite only"
                )
        players = await self.seating.read_players(requests, draft.rules, draft.state, credentials)

        mode = draft.kind.mode
        are_strangers = (is_public and len(draft.seats) > 1) or has_known_opponents(
            draft.rules, draft.started, players
        )
        requested = TimeLimits(request.join_seconds, request.absence_seconds, request.abandon_seconds)
        defaults = defaults_for_strangers(mode, is_public=is_public) if are_strangers else NO_LIMITS
        if is_public and not credentials.has_key:
            require_fair_absence(mode, requested)
        info = replace(
            draft.new_info(self.environment.now()),
            metadata=request.metadata,
            limits=choose_limits(mode, requested, defaults),
            is_public=is_public,
            allows_rematch=allows_rematch(request.allow_rematch, credentials),
            by_backend=credentials.has_key,
        )
        return draft.to_start(info, players)

    async def _draft(self, request: NewRun | NewCombat, top_level: Json, credentials: Credentials) -> Draft:
        if isinstance(request, NewCombat):
            kind = await find_encounter(self.library, request.encounter_id)
        else:
            kind = await find_mode(self.library, request.mode_id)
        options = merge_options(request, top_level, kind.mode)
        if request.seed is not None and not (kind.mode.solo or kind.mode.sandbox or credentials.is_admin):
            raise Refusal("forbidden", "a chosen seed needs a solo or sandbox mode, or the admin key")
        seed = self.environment.new_seed() if request.seed is None else str(request.seed)
        needs_seats = bool(request.seat or request.seats) or _own_seat_request(request) != SeatRequest()
        return draft_game(kind, options, seed, needs_seats=needs_seats)


def allows_rematch(requested: bool | None, credentials: Credentials) -> bool:
    """A backend rates or rewards its games, so their players cannot add another unless it says so."""
    return not credentials.has_key if requested is None else requested


def describe_new_run(position: RunPosition) -> CreatedRun:
    keys, entry = position.keys, position.entry
    return CreatedRun(
        run_id=keys.run_id,
        owner_token=keys.token(OWNER),
        spectator_token=keys.token(SPECTATOR),
        sequence=entry.sequence,
        step=entry.step,
        combat_id=position.combat_id,
        invites=position.invites() or None,
    )


def _own_seat_request(request: NewGame) -> SeatRequest:
    return SeatRequest(player_id=request.player_id, profile=request.profile, loadout=request.loadout)


def _seat_requests(request: NewGame, draft: Draft) -> dict[str, SeatRequest]:
    """By holder, those who get a token with the answer."""
    requests, own = dict(request.seats or {}), _own_seat_request(request)
    is_described = own != SeatRequest()
    if request.seat in requests and is_described:
        raise Refusal(
            "malformed", f"the seat {request.seat!r} is described both in `seats` and beside `seat`"
        )
    if request.seat is not None:
        requests.setdefault(request.seat, own)
    draft.require_seats(requests)
    if isinstance(request, NewRun) and draft.kind.mode.solo and not requests:
        return {OWNER: own}
    if is_described and request.seat is None:
        raise Refusal("malformed", "`playerId`, `profile` and `loadout` need a `seat`, or belong in `seats`")
    return requests


def _without_given_seats(request: NewGame, invites: dict[str, str]) -> dict[str, str]:
    given = {request.seat, *(request.seats or ())}
    return {seat: invite for seat, invite in invites.items() if seat not in given}


def _tokens(request: NewGame, keys: RunKeys) -> tuple[str | None, dict[str, str] | None]:
    tokens = None if request.seats is None else {seat: keys.token(seat) for seat in request.seats}
    return request.seat and keys.token(request.seat), tokens
