"""Finds the encounters that a fault of content keeps from starting, and the moves that one keeps from being
offered."""

from collections import Counter
from typing import NamedTuple

from tiltyard_engine.battle.listing import report_faults
from tiltyard_engine.kernel.queries import living
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import zones
from tiltyard_engine.model.errors import ContentFault, Rejection
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rules import ABILITIES, Rules
from tiltyard_engine.model.state import State
from tiltyard_engine.scenarios.staging import start_game
from tiltyard_protocol.commands import EXECUTE_ACTION, PLAY_CARD


class UnplayableContent(NamedTuple):
    # The fault that each of these encounters meets at its start, by its id.
    encounters: dict[str, str]
    # The faults that were met in listing moves.
    moves: list[str]


def find_unplayable(rules: Rules) -> UnplayableContent:
    """Start each encounter, and list the moves of all that its actors have, and of the pack's other cards."""
    encounters: dict[str, str] = {}
    found: list[str] = []
    untried = {key for key, action in rules.actions.items() if action.type in (PLAY_CARD, EXECUTE_ACTION)}
    by_mode: dict[str, State] = {}
    for encounter_id, encounter in rules.encounters.items():
        try:
            state = start_game(rules, encounter_id=encounter_id, on_fault=found.append)
        except Rejection as rejection:
            if rejection.code == "content_fault":
                encounters[encounter_id] = rejection.detail
            continue
        tx = _unlimited(rules, state, found)
        if tx.in_battle:
            by_mode.setdefault(encounter.spec.mode_id, state)
            for actor in living(tx):
                for key, entity in _held_actions(tx, actor).items():
                    report_faults(tx, actor, entity, rules.actions[key])
                    untried.discard(key)
    for key in sorted(untried):
        # The card may be meant for one mode, so only a fault that it meets in all of them counts.
        faults = Counter(
            fault for state in by_mode.values() for fault in set(_faults_if_held(rules, state, key))
        )
        found += sorted(fault for fault, modes in faults.items() if modes == len(by_mode))
    return UnplayableContent(encounters, list(dict.fromkeys(found)))


def _unlimited(rules: Rules, state: State, found: list[str]) -> Transaction:
    tx = Transaction(rules, state, on_fault=found.append)
    tx.lift_limits()
    return tx


def _held_actions(tx: Transaction, actor: str) -> dict[str, Key]:
    """By action key. One entity of each definition stands for its copies."""
    cards = tx.mode.spec.cards
    held = [
        entity for zone in (cards.deck, cards.hand, ABILITIES) for entity in zones.contents(tx, actor, zone)
    ]
    by_definition = {tx.rows[entity].definition: entity for entity in held}
    own = {f"action:{type}": actor for phase in tx.mode.spec.phases for type in phase.actions}
    return {key: entity for key, entity in (by_definition | own).items() if key in tx.rules.actions}


def _faults_if_held(rules: Rules, state: State, key: str) -> list[str]:
    found: list[str] = []
    tx, action = _unlimited(rules, state, found), rules.actions[key]
    actor = living(tx)[0]
    try:
        made = zones.give(tx, [zones.new_entity(tx, key)], actor)
    except ContentFault:
        return []
    for entity in made:
        report_faults(tx, actor, entity, action)
    return found
