"""The built-in AI: ordered rows of condition, action and target, over the legal moves of a player."""

from contextlib import suppress
from typing import Any

from tiltyard_engine.battle.moves import Move, bind
from tiltyard_engine.kernel.queries import action_tags, living, scope_of
from tiltyard_engine.kernel.transaction import Game
from tiltyard_engine.model.budget import SCAN, STEP
from tiltyard_engine.model.errors import Unknowable
from tiltyard_engine.model.rules import PLAY_CARD, Formula, GambitRow
from tiltyard_engine.model.state import ACTORS, FLOW, Intent, Scope
from tiltyard_engine.play.legality import END_PHASE, END_TURN, PASS_PRIORITY, battle_moves, ways_to_yield
from tiltyard_engine.visibility.knowledge import Knowledge

OWN_GAMBIT = "gambit"
_STREAM = "gambit"


def decide(game: Game, actor: str) -> Move | str:
    """Return a move, or the type of a command that yields."""
    moves, yields = battle_moves(game, actor), ways_to_yield(game)
    in_window = bool(game.rows[FLOW].window)
    if game.definition(actor).spec.publishes_intent and not in_window:
        move: Move | str | None = _follow_intent(game, actor, moves)
    elif rows := _rows(game, actor):
        move = _first_that_applies(game, actor, rows, moves, yields)
    else:
        move = next((_aimed(m, []) for m in moves if m.action.type == PLAY_CARD and not in_window), None)
    return move or fall_back(game, moves, yields)


def fall_back(game: Game, moves: list[Move], yields: list[str]) -> Move | str:
    """What happens when nobody decides."""
    if yields or not moves:
        return next((type for type in (PASS_PRIORITY, END_TURN) if type in yields), END_PHASE)
    return _aimed(game.sample(_STREAM, moves, 1)[0], [])


def choose(game: Game, actor: str, prefer: Formula | None, scope: Scope) -> list[Any]:
    """Answer a choice: with the most preferred options, or else with as few of the first as will do."""
    choice = game.choices[actor]
    if prefer:
        known = Knowledge(game, actor)
        game.charge(len(scope) * len(choice.options))
        with suppress(Unknowable):
            ranked = sorted(choice.options, key=lambda one: -known.evaluate(prefer, {**scope, "option": one}))
            return ranked[: choice.maximum]
    return list(choice.options[: max(choice.minimum, min(1, choice.maximum))])


def publish_intents(game: Game) -> None:
    for actor in living(game):
        if game.definition(actor).spec.publishes_intent and game.rows[actor].actor.intent is None:
            known = Knowledge(game, actor)
            for row in _rows(game, actor):
                if row.spec.action and (targets := _consult(game, known, actor, row)) is not None:
                    actors = [target for target in targets if target in game.members(ACTORS)]
                    game.charge(len(targets) * len(game.members(ACTORS)))
                    intent = Intent(row.spec.action, tuple(actors[:1]))
                    game.update_actor(actor, intent=intent)
                    game.tell("intent.published", {"actorId": actor, "actionId": intent.action_id})
                    break


def _rows(game: Game, actor: str) -> tuple[GambitRow, ...]:
    policy = game.rows[actor].actor.policy
    rows = game.definition(actor).gambit if policy == OWN_GAMBIT else game.rules.gambits[policy]
    game.charge(STEP * len(rows))
    return rows


def _follow_intent(game: Game, actor: str, moves: list[Move]) -> Move | None:
    """An actor that shows its intent does that and nothing else, or the intent would lie."""
    intent = game.rows[actor].actor.intent
    if intent is None:
        return None
    game.update_actor(actor, intent=None)
    intended = [move for move in moves if move.action.id == intent.action_id]
    return _reaching(game, intended, list(intent.targets)) or _reaching(game, intended, [])


def _first_that_applies(
    game: Game, actor: str, rows: tuple[GambitRow, ...], moves: list[Move], yields: list[str]
) -> Move | str | None:
    if not moves and not any(row.spec.action in yields for row in rows):
        return None
    known = Knowledge(game, actor)
    for row in rows:
        game.charge(2 * SCAN * len(moves))
        wanted, tag = row.spec.action, row.spec.tag
        fitting = [
            move
            for move in moves
            if wanted in (None, move.action.id)
            and (tag is None or tag in action_tags(game, move.action, move.scope["self"]))
        ]
        if (fitting or wanted in yields) and (targets := _consult(game, known, actor, row)) is not None:
            if wanted in yields:
                return wanted
            if move := _reaching(game, fitting, targets):
                return move
    return None


def _consult(game: Game, known: Knowledge, actor: str, row: GambitRow) -> list[Any] | None:
    """The row's targets if it applies. A row that would read what the actor cannot see does not."""
    scope = scope_of(actor)
    game.task = f"{game.rows[actor].definition}.gambit", 0, scope
    try:
        if row.condition and not known.evaluate(row.condition, scope):
            return None
        targets = known.evaluate(row.target, scope) if row.target else []
        chance = known.evaluate(row.chance, scope) if row.chance else 1
    except Unknowable:
        return None
    return targets if (targets or not row.target) and game.happens(_STREAM, chance) else None


def _reaching(game: Game, moves: list[Move], targets: list[Any]) -> Move | None:
    """The first move that reaches the earliest of `targets`. One that takes no target always will do."""
    for target in targets:
        for move in moves:
            game.charge(STEP + sum([len(opening.options) for opening in move.openings]))
            aims = [move.scope["target"], *[move.scope.get(p.field) for p in move.action.parameters]]
            if target in aims or any(target in opening.options for opening in move.openings):
                return _aimed(move, targets)
    return next((_aimed(move, []) for move in moves if not targets or not move.action.parameters), None)


def _aimed(move: Move, preferred: list[Any]) -> Move:
    """Fill the move's lists: with all that are preferred or, with no preference, as full as they may be."""
    scope = dict(move.scope)
    for parameter, options, minimum, maximum in move.openings:
        offered = {option: option for option in options}
        wanted = [offered.pop(option) for option in preferred if option in offered]
        count = max(minimum, min(len(wanted), maximum)) if wanted else maximum
        bind(scope, parameter, [*wanted, *offered][:count])
    return Move(move.action, scope, move.price)
