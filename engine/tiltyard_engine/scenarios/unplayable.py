"""Finds the cards, abilities and actions that a fault of content keeps from being played."""

from tiltyard_engine.battle.moves import list_action
from tiltyard_engine.kernel.queries import living
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics import zones
from tiltyard_engine.model.budget import LISTING_RESERVE
from tiltyard_engine.model.errors import Rejection
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rules import ABILITIES, Action, Rules
from tiltyard_engine.model.state import State
from tiltyard_engine.scenarios.staging import start_game


def find_unplayable_moves(rules: Rules) -> list[str]:
    """Start each encounter, and list the moves of all that its actors have. Return each fault that is met."""
    found: list[str] = []
    for encounter_id in rules.encounters:
        try:
            state = start_game(rules, encounter_id=encounter_id, on_fault=found.append)
        except Rejection as rejection:
            found += [rejection.detail] if rejection.code == "content_fault" else []
        else:
            found += _faults_in(rules, state)
    return list(dict.fromkeys(found))


def _faults_in(rules: Rules, state: State) -> list[str]:
    found: list[str] = []
    tx = Transaction(rules, state, on_fault=found.append)
    tx.lift_limits()
    for actor in living(tx) if tx.in_battle else ():
        for entity, action in _actions_of(tx, actor):
            list_action(tx, actor, entity, action, LISTING_RESERVE)
    return found


def _actions_of(tx: Transaction, actor: str) -> list[tuple[Key, Action]]:
    """One entity of each definition stands for its copies."""
    actions, cards = tx.rules.actions, tx.mode.spec.cards
    held = [
        entity for zone in (cards.deck, cards.hand, ABILITIES) for entity in zones.contents(tx, actor, zone)
    ]
    by_definition = {tx.rows[entity].definition: entity for entity in held}
    own = {f"action:{type}": actor for phase in tx.mode.spec.phases for type in phase.actions}
    return [(entity, actions[key]) for key, entity in (by_definition | own).items() if key in actions]
