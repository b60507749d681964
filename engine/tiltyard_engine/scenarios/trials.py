"""Finds the cards, abilities and actions that a fault of content keeps from being played."""

from tiltyard_engine.battle.moves import list_action
from tiltyard_engine.kernel.queries import living
from tiltyard_engine.kernel.transaction import Game
from tiltyard_engine.mechanics import zones
from tiltyard_engine.model.budget import LISTING_RESERVE
from tiltyard_engine.model.errors import Rejection
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rules import ABILITIES, Action, Rules
from tiltyard_engine.model.state import State
from tiltyard_engine.scenarios.staging import stage


def try_encounters(rules: Rules) -> list[str]:
    """Start each encounter, and list the moves of all that its actors have. Return each fault that is met."""
    found: list[str] = []
    for encounter_id in rules.encounters:
        try:
            state = stage(rules, encounter_id=encounter_id, on_fault=found.append)
        except Rejection as rejection:
            found += [rejection.detail] if rejection.code == "content_fault" else []
        else:
            found += _faults_in(rules, state)
    return list(dict.fromkeys(found))


def _faults_in(rules: Rules, state: State) -> list[str]:
    found: list[str] = []
    game = Game(rules, state, on_fault=found.append)
    game.lift_limits()
    for actor in living(game) if game.in_battle else ():
        for entity, action in _actions_of(game, actor):
            list_action(game, actor, entity, action, LISTING_RESERVE)
    return found


def _actions_of(game: Game, actor: str) -> list[tuple[Key, Action]]:
    """One entity of each definition stands for its copies."""
    actions, cards = game.rules.actions, game.mode.spec.cards
    held = [
        entity for zone in (cards.deck, cards.hand, ABILITIES) for entity in zones.contents(game, actor, zone)
    ]
    by_definition = {game.rows[entity].definition: entity for entity in held}
    own = {f"action:{type}": actor for phase in game.mode.spec.phases for type in phase.actions}
    return [(entity, actions[key]) for key, entity in (by_definition | own).items() if key in actions]
