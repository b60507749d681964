"""Supports: units that a reward sends into the run's next battles."""

from tiltyard_content.schema.modes import Participant
from tiltyard_content.schema.plans import Support
from tiltyard_engine.battle.recruits import participant_of
from tiltyard_engine.kernel.transaction import Game
from tiltyard_engine.mechanics import actors, zones
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rules import SUPPORTS, definition_key
from tiltyard_engine.model.state import TABLE

PERMANENT = -1
_ZONE = f"{TABLE}/{SUPPORTS}"


def grant(game: Game, reward_id: str) -> None:
    """One reward is one unit however often it is won: its battles add up."""
    key = definition_key("support", reward_id)
    spec: Support = game.rules.definitions[key].spec.support
    held = [support for support in game.members(_ZONE) if game.rows[support].definition == key]
    (support,) = held or zones.create(game, [zones.blank(game, key, lasts_the_run=True)], TABLE, SUPPORTS)
    battles = game.rows[support].attributes.get("battles", 0)
    battles = PERMANENT if PERMANENT in (battles, spec.battles) else battles + spec.battles
    game.update(support, attributes={"battles": battles})
    _tell(game, "support.gained", support)


def muster(game: Game) -> tuple[list[Participant], list[Key]]:
    """Seat the supports that find room, oldest first. Return their units, and the supports that do not."""
    joined, benched = [], []
    for support in game.members(_ZONE):
        actor = actors.free_id(game, "support")
        if actors.has_room_for(game, actor):
            joined.append(
                participant_of(game.rules, game.mode.spec, actor, game.definition(support).spec.support.unit)
            )
            actors.seat(game, joined[-1])
            status = {"actorId": actor}
        else:
            benched.append(support)
            status = {"benched": "no free seat"}
        game.update(support, attributes=game.rows[support].attributes | status)
    return joined, benched


def spend_charges(game: Game) -> None:
    for support in game.members(_ZONE):
        attributes = game.rows[support].attributes
        battles = attributes["battles"]
        is_spent = "actorId" in attributes and battles != PERMANENT
        battles -= is_spent
        game.update(support, attributes={"battles": battles})
        if is_spent:
            _tell(game, "support.spent", support)
        if battles == 0:
            zones.destroy(game, support)


def _tell(game: Game, frame_type: str, support: Key) -> None:
    row = game.rows[support]
    facts = {"definitionId": game.definition(support).id, "battles": row.attributes["battles"]}
    game.tell(frame_type, facts, {"entityId": row})
