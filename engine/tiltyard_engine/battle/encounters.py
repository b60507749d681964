"""Setting a battle up."""

from collections.abc import Sequence

from msgspec.structs import replace

from tiltyard_content.schema.modes import Participant
from tiltyard_content.schema.resources import PoolValues
from tiltyard_engine.battle import supports, turns
from tiltyard_engine.kernel.events import emit
from tiltyard_engine.kernel.queries import heroes, is_campaign
from tiltyard_engine.kernel.transaction import Game
from tiltyard_engine.mechanics import actors, pools, zones
from tiltyard_engine.model.rules import ENCOUNTER_RULES, Encounter
from tiltyard_engine.model.state import ACTORS, FLOW, RUN, TABLE, Flow, Zone


def party_of(game: Game) -> list[Participant]:
    """The mode's heroes, as the run's options have them."""
    chosen = {o.definition_of: game.rows[RUN].options[o.option_id] for o in game.mode.spec.options}
    return [
        replace(hero, definition_id=chosen.get(hero.instance_id, hero.definition_id))
        for hero in game.mode.spec.party
    ]


def cast_of(game: Game, encounter: Encounter) -> list[Participant]:
    cast = [*party_of(game), *encounter.spec.participants]
    words = game.mode.spec.plan_words
    if encounter.has_random_enemy and words:
        (character,) = game.sample("enemies", words.random_enemies, 1)
        cast.append(Participant(RANDOM_ENEMY, character, words.enemy_side_id))
    return cast


RANDOM_ENEMY = "enemy_1"


def begin(game: Game, encounter: Encounter, cast: Sequence[Participant]) -> None:
    """The set-up raises no events and makes no frames: its first frame shows the finished table."""
    listeners, recording = game.listeners, game.recording
    game.listeners, game.recording = {}, None
    run = game.rows[RUN]
    game.put(FLOW, Flow(encounter.spec.encounter_id, next_phase=turns.NEW_ROUND))
    game.update(RUN, encounters=run.encounters + 1, heroes={hero: game.rows[hero] for hero in heroes(game)})
    for participant in cast:
        if participant.instance_id not in game.rows:
            actors.seat(game, participant)
    joined, benched = supports.muster(game) if is_campaign(game) else ([], [])
    _lay_out_zones(game)
    definition = encounter.definition
    if (
        definition.triggers
        or definition.influences
        or definition.constraints
        or definition.pools
        or definition.attributes
    ):
        zones.create(game, [zones.blank(game, definition.key)], TABLE, ENCOUNTER_RULES)
    for participant in [*cast, *joined]:
        if game.rows[participant.instance_id].actor.alive:
            actors.deal(game, participant)
    game.listeners, game.recording = listeners, recording
    game.outcome_in_doubt = encounter.spec.battle_plan is not None
    game.tell("combat.started", {"encounterId": encounter.spec.encounter_id})
    for support in benched:
        game.tell(
            "support.benched", {"definitionId": game.definition(support).id}, {"entityId": game.rows[support]}
        )
    for actor in game.members(ACTORS):
        pools.check_newcomer(game, actor)
    emit(game, "encounter.started")


def with_initial_values(participant: Participant, values: dict[str, float]) -> Participant:
    own = participant.resources
    changed = {name: replace(own.get(name, PoolValues()), current=value) for name, value in values.items()}
    return replace(participant, resources=own | changed)


def _lay_out_zones(game: Game) -> None:
    """Empty zones too, so that a client can draw the table before the first card moves."""
    cards = game.mode.spec.cards
    for zone in game.mode.spec.zones:
        if zone.cards:
            zones.create(game, zones.blank_cards(game, zone.cards), TABLE, zone.zone_id)
            zones.shuffle(game, TABLE, zone.zone_id)
    for actor in game.members(ACTORS):
        for zone_id in dict.fromkeys([cards.deck, cards.hand, cards.discard]):
            key = f"{zones.holder_of(game, actor, zone_id)}/{zone_id}"
            if key not in game.rows:
                game.put(key, Zone(()))
