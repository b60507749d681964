"""Setting a battle up."""

from collections.abc import Sequence

from tiltyard_content.schema.modes import Participant
from tiltyard_content.schema.resources import PoolValues
from tiltyard_engine.battle import supports
from tiltyard_engine.kernel.events import emit
from tiltyard_engine.kernel.queries import heroes, is_campaign
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import actors, defeats, zones
from tiltyard_engine.mechanics.loadouts import with_loadouts
from tiltyard_engine.model.rows import Flow, Zone, replace
from tiltyard_engine.model.rules import ENCOUNTER_RULES, Encounter
from tiltyard_engine.model.state import FLOW, NEW_ROUND, TABLE, zone_key


def party_of(tx: Transaction) -> list[Participant]:
    """The mode's heroes, as the run's options and their loadouts have them."""
    chosen = {o.definition_of: tx.run.options[o.option_id] for o in tx.mode.spec.options}
    party = tx.mode.spec.party
    return with_loadouts(
        tx, [replace(hero, definition_id=chosen.get(hero.instance_id, hero.definition_id)) for hero in party]
    )


def participants_of(tx: Transaction, encounter: Encounter) -> list[Participant]:
    party, others = party_of(tx), with_loadouts(tx, encounter.spec.participants)
    if is_campaign(tx):
        # A hero that was dismissed does not come back, and one that has fallen gets no units.
        lost = {hero.instance_id for hero in party}.difference(heroes(tx))
        party = [hero for hero in party if hero.instance_id in tx.rows]
        others = [one for one in others if one.commander not in lost]
    participants = [*party, *others]
    words = tx.mode.spec.plan_words
    if encounter.has_random_enemy and words:
        (character,) = tx.sample("enemies", words.random_enemies, 1)
        participants.append(Participant(RANDOM_ENEMY, character, words.enemy_side_id))
    return participants


RANDOM_ENEMY = "enemy_1"


def begin(tx: Transaction, encounter: Encounter, participants: Sequence[Participant]) -> None:
    """Set a battle up. That raises no events, and makes one frame, which shows the result."""
    listeners, recording = tx.listeners, tx.recording
    tx.listeners, tx.recording = {}, None
    run = tx.run
    tx.put(FLOW, Flow(encounter.spec.encounter_id, next_phase=NEW_ROUND))
    tx.run = replace(
        tx.run, encounters=run.encounters + 1, heroes={hero: tx.rows[hero] for hero in heroes(tx)}
    )
    for participant in actors.in_order_of_arrival(participants):
        if participant.instance_id not in tx.rows:
            actors.add_actor(tx, participant)
    joined, benched = supports.add_to_battle(tx) if is_campaign(tx) else ([], [])
    _lay_out_zones(tx)
    definition = encounter.definition
    if (
        definition.triggers
        or definition.influences
        or definition.constraints
        or definition.pools
        or definition.attributes
        or definition.bears_on_stats
    ):
        zones.create(tx, [zones.new_entity(tx, definition.key)], TABLE, ENCOUNTER_RULES)
    for participant in [*participants, *joined]:
        if tx.rows[participant.instance_id].actor.alive:
            actors.deal(tx, participant)
    tx.update_stats()
    tx.listeners, tx.recording = listeners, recording
    tx.must_check_outcome = encounter.spec.battle_plan is not None
    tx.add_frame({"type": "combat.started", "encounterId": encounter.spec.encounter_id})
    for support in benched:
        tx.add_frame(
            {"type": "support.benched", "definitionId": tx.definition(support).id},
            {"entityId": tx.rows[support]},
        )
    for actor in tx.actors:
        defeats.check_new_actor(tx, actor)
    emit(tx, "encounter.started")


def with_initial_values(participant: Participant, values: dict[str, float]) -> Participant:
    own = participant.resources
    changed = {name: replace(own.get(name, PoolValues()), current=value) for name, value in values.items()}
    return replace(participant, resources=own | changed)


def _lay_out_zones(tx: Transaction) -> None:
    """Create the shared cards, and the empty zones, which a client draws before any card is in them."""
    cards = tx.mode.spec.cards
    for zone in tx.mode.spec.zones:
        if zone.cards:
            zones.create(tx, zones.new_cards(tx, zone.cards), TABLE, zone.zone_id)
            zones.shuffle(tx, TABLE, zone.zone_id)
    for actor in [actor for actor in tx.actors if not tx.rows[actor].actor.commander]:
        for zone_id in dict.fromkeys([cards.deck, cards.hand, cards.discard]):
            key = zone_key(zones.holder_of(tx, actor, zone_id), zone_id)
            if key not in tx.rows:
                tx.put(key, Zone(()))
