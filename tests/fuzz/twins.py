"""A game's twin differs from it only in what the second seat alone knows."""

from msgspec.structs import replace

from tests.fuzz.packs import SECRETS, VAULT
from tiltyard_engine.model.references import Ref
from tiltyard_engine.model.rows import Entity, PendingAction, Zone
from tiltyard_engine.model.state import ACTORS, FLOW, commits_key

_COMMITS = commits_key("p2")
# Far past the numbers and ids that a game gives out.
_UNUSED_NUMBER = 10**9


def twin_of(state, after=None, frames=()):
    """With a command's `after` and `frames`, it differs only in what that command has kept secret."""
    twin, after = dict(state), after or state
    for card in state[f"p2/{VAULT}"].members if f"p2/{VAULT}" in state else ():
        twin[card] = replace(state[card], definition=f"card:{SECRETS[1]}")
    if not any(frame.type == "card.revealed" for frame in frames):
        for number, unit in enumerate(hidden_units(state), _UNUSED_NUMBER):
            if unit in hidden_units(after):
                twin |= _with_secrets(state[unit], number)
    if _COMMITS in state and is_still_committing(state, after):
        passes = {
            actor: PendingAction("END_TURN", "", {}, "", {"type": "END_TURN", "actorId": actor})
            for actor in state[_COMMITS].by_actor
        }
        twin[_COMMITS] = replace(state[_COMMITS], by_actor=passes)
    return twin


def hidden_units(state):
    return [actor for actor in state[ACTORS].members if state[actor].seen_by == "p2"]


def is_still_committing(before, after):
    flow = after.get(FLOW)
    return FLOW in before and flow.committing and flow.activation == before[FLOW].activation


def _with_secrets(unit, number):
    """An attribute and a card that no formula names."""
    card, vault = Ref.numbered(number), f"{unit.handle}/{VAULT}"
    return {
        unit.handle: replace(unit, attributes=unit.attributes | {"secret": SECRETS[1]}),
        vault: Zone((card,)),
        card: Entity(f"card:{SECRETS[1]}", vault, unit.handle, "p2", f"p2@{number}"),
    }
