"""Trading an invite for its seat's token."""

from tiltyard_protocol.bodies import Claim, ClaimedSeat
from tiltyard_protocol.refusal import Refusal
from tiltyard_server.matches.lobby import CLAIM, LOBBY
from tiltyard_server.node import Node

SHORTEST_SECRET = 20


def is_guessable(secret: str) -> bool:
    """Two characters make up the nil UUID, which is what an id that was never set prints as."""
    return len(secret) < SHORTEST_SECRET or len(set(secret)) <= 2


def require_unguessable(field: str, secret: str) -> None:
    """For an id that the client chooses, and that gets a token to whoever repeats it."""
    if is_guessable(secret):
        advice = f"send a new random UUID, or at least {SHORTEST_SECRET} random characters"
        raise Refusal(
            "malformed", f"`{field}` could be guessed, and whoever sends it gets the token; {advice}"
        )


async def claim_seat(node: Node, run_id: str, claim: Claim) -> ClaimedSeat:
    keys = node.keys.of(run_id)
    seat = keys.invited(claim.invite)
    # The lobby shows its invites to everyone, so there the id is the claim's only secret.
    if is_guessable(claim.claim_id) and (head := await node.store.head(run_id)) and LOBBY in head.notes:
        require_unguessable("claimId", claim.claim_id)
    claimant = await node.store.put_note(run_id, CLAIM + seat, claim.claim_id.encode(), replace=False)
    if claimant is None:
        raise Refusal("not_found", "there is no such run")
    if claimant != claim.claim_id.encode():
        raise Refusal("conflict", "this invite has been used")
    return ClaimedSeat(seat, keys.token(seat))
