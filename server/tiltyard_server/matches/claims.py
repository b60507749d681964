"""Trades an invite for its seat's token."""

from dataclasses import dataclass

from tiltyard_engine import chosen_encounter
from tiltyard_engine.model.state import RUN
from tiltyard_protocol.bodies import Claim, ClaimedSeat, Invitation
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.auth.credentials import Credentials
from tiltyard_server.cluster.messages import TakeSeat
from tiltyard_server.directory.players import NOBODY, read_players
from tiltyard_server.matches.seating import Seating
from tiltyard_server.refusals import no_such_run
from tiltyard_server.runs.player_status import profiles_by_seat
from tiltyard_server.runs.registry import RunRegistry
from tiltyard_server.stores.base import Store
from tiltyard_server.stores.contents import CLAIM_NOTE, LOBBY_NOTE

MIN_SECRET_LENGTH = 20


def is_guessable(secret: str) -> bool:
    """The nil UUID, which is how an id that was never set prints, has only two different characters."""
    return len(secret) < MIN_SECRET_LENGTH or len(set(secret)) <= 2


def require_unguessable(field: str, secret: str) -> None:
    """For an id that the client chooses, and that gets a token to whoever repeats it."""
    if is_guessable(secret):
        advice = f"send a new random UUID, or at least {MIN_SECRET_LENGTH} random characters"
        raise Refusal(
            "malformed", f"`{field}` could be guessed, and whoever sends it gets the token; {advice}"
        )


@dataclass(frozen=True)
class Claims:
    store: Store
    runs: RunRegistry
    seating: Seating

    async def describe_invite(self, run_id: str, invite: str) -> Invitation:
        """It neither uses the invite nor counts as an arrival, and it tells nothing of the play."""
        journal = self.runs.journal(run_id)
        seat = journal.keys.read_invite(invite)
        position = await self.runs.load(run_id)
        if not (head := await self.store.head(run_id)):
            raise no_such_run()
        with journal.refusing_damage():
            players = read_players(head.notes)
        return Invitation(
            seat_id=seat,
            mode_id=position.mode.mode_id,
            options=dict(position.state[RUN].options),
            revision=position.entry.revision,
            profiles=profiles_by_seat(position, players),
            taken=CLAIM_NOTE + seat in head.notes,
            encounter_id=chosen_encounter(position.rules, position.state),
        )

    async def claim_seat(self, run_id: str, claim: Claim, credentials: Credentials) -> ClaimedSeat:
        """A claim that is refused leaves the invite unused. One that is repeated changes nothing."""
        keys = self.runs.journal(run_id).keys
        seat, claim_id = keys.read_invite(claim.invite), claim.claim_id.encode()
        # The lobby shows its invites to everyone, so there the id is the claim's only secret.
        if (
            is_guessable(claim.claim_id)
            and (head := await self.store.head(run_id))
            and LOBBY_NOTE in head.notes
        ):
            require_unguessable("claimId", claim.claim_id)
        position = await self.runs.load(run_id)
        players = await self.seating.read_players({seat: claim}, position.rules, position.state, credentials)
        first_claim_id = await self.store.put_note(run_id, CLAIM_NOTE + seat, claim_id, replace=False)
        if first_claim_id is None:
            raise no_such_run()
        if first_claim_id != claim_id:
            raise Refusal("conflict", "this invite has been used")
        if players[seat] != NOBODY:
            await self.runs.actor(run_id).perform(TakeSeat(seat, players[seat]))
        return ClaimedSeat(seat, keys.token(seat))
