"""The built-in AI: ordered rows of condition, action and target, over the legal moves of a player."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from tiltyard_engine.battle.listing import moves_for_ai
from tiltyard_engine.battle.moves import Move, actions_of_type, bind
from tiltyard_engine.kernel.queries import action_tags, on_field, scope_of, sharing_turn
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.model.budget import SCAN_WORK, STEP_WORK
from tiltyard_engine.model.errors import UnknownToViewer
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import Intent, Scope, replace
from tiltyard_engine.model.rules import Action, Formula, GambitRow
from tiltyard_engine.play.legality import move_types, passing_commands
from tiltyard_engine.visibility.knowledge import ViewerEvaluator
from tiltyard_protocol.commands import END_PHASE, END_TURN, PASS_PRIORITY, PLAY_CARD

OWN_GAMBIT = "gambit"
_STREAM = "gambit"


def decide(tx: Transaction, actor: str) -> Move | str:
    """Return a move, or the type of a command that passes."""
    passes, actors, passing = passing_commands(tx), sharing_turn(tx, actor), None
    for one in actors:
        decision = _own_decision(tx, one, passes)
        if isinstance(decision, Move):
            return decision
        # A commander passes only once its units have nothing to do.
        passing = decision if one == actor else passing
    if passing or passes:
        return passing or default_decision(tx, [], passes)
    return default_decision(
        tx, [move for one in actors for move in moves_for_ai(tx, one, _actions(tx, one))], []
    )


def _actions(tx: Transaction, actor: str) -> list[tuple[Key, Action]]:
    actions = [pair for type in move_types(tx) for pair in actions_of_type(tx, actor, type)]
    tx.charge(2 * SCAN_WORK * len(actions))
    return actions


def _own_decision(tx: Transaction, actor: str, passes: Sequence[str]) -> Move | str | None:
    actions, in_window = _actions(tx, actor), bool(tx.flow.window)

    def moves_of(is_wanted: Callable[[Key, Action], bool]) -> list[Move]:
        return moves_for_ai(tx, actor, [pair for pair in actions if is_wanted(*pair)])

    move: Move | str | None = None
    if tx.definition(actor).actor.publishes_intent and not in_window:
        if intent := tx.rows[actor].actor.intent:
            move = _follow_intent(
                tx, actor, intent, moves_of(lambda _, action: action.id == intent.action_id)
            )
    elif rows := _rows(tx, actor):
        tx.charge(2 * SCAN_WORK * len(rows) * len(actions))
        moves = moves_of(lambda entity, action: any(_fits(tx, row, entity, action) for row in rows))
        move = _first_that_applies(tx, actor, rows, moves, passes)
    elif not in_window:
        cards = moves_of(lambda _, action: action.type == PLAY_CARD)
        moves = cards or moves_of(lambda _, action: _is_used_without_gambit(tx, actor, action))
        move = with_lists_filled(moves[0], []) if moves else None
    return move


def _is_used_without_gambit(tx: Transaction, actor: str, action: Action) -> bool:
    """Beside cards, which run out: what cannot be taken over and over."""
    return bool(tx.flow.committing or (action.limit and tx.rows[actor].actor.commander))


def default_decision(tx: Transaction, moves: list[Move], passes: Sequence[str]) -> Move | str:
    """What happens when nobody decides."""
    if passes or not moves:
        return next((type for type in (PASS_PRIORITY, END_TURN) if type in passes), END_PHASE)
    return with_lists_filled(tx.sample(_STREAM, moves, 1)[0], [])


def choose(tx: Transaction, actor: str, prefer: Formula | None, scope: Scope) -> list[object]:
    """Answer a choice: with the most preferred options, or else with as few of the first as will do."""
    choice = tx.choices[actor]
    if prefer:
        known = ViewerEvaluator(tx, actor)
        tx.charge(len(scope) * len(choice.options))
        with suppress(UnknownToViewer):
            ranked = sorted(choice.options, key=lambda one: -known.evaluate(prefer, {**scope, "option": one}))
            return ranked[: choice.maximum]
    return list(choice.options[: max(choice.minimum, min(1, choice.maximum))])


def publish_intents(tx: Transaction) -> None:
    for actor in on_field(tx):
        if tx.definition(actor).actor.publishes_intent and tx.rows[actor].actor.intent is None:
            known = ViewerEvaluator(tx, actor)
            for row in _rows(tx, actor):
                if (
                    row.spec.action
                    and (targets := _targets_if_row_applies(tx, known, actor, row)) is not None
                ):
                    actors = [target for target in targets if target in tx.actors]
                    tx.charge(len(targets) * len(tx.actors))
                    intent = Intent(row.spec.action, tuple(actors[:1]))
                    tx.put_actor(actor, replace(tx.rows[actor].actor, intent=intent))
                    tx.add_frame({"type": "intent.published", "actorId": actor, "actionId": intent.action_id})
                    break


def _rows(tx: Transaction, actor: str) -> tuple[GambitRow, ...]:
    policy = tx.rows[actor].actor.policy
    rows = tx.definition(actor).gambit if policy == OWN_GAMBIT else tx.rules.gambits[policy]
    tx.charge(STEP_WORK * len(rows))
    return rows


def _fits(tx: Transaction, row: GambitRow, entity: Key, action: Action) -> bool:
    wanted, tag = row.spec.action, row.spec.tag
    return wanted in (None, action.id) and (tag is None or tag in action_tags(tx, action, entity))


def _follow_intent(tx: Transaction, actor: str, intent: Intent, moves: list[Move]) -> Move | None:
    """Use up the intent. The actor takes no other action, since players have planned for this one."""
    tx.put_actor(actor, replace(tx.rows[actor].actor, intent=None))
    return _move_targeting(tx, moves, list(intent.targets)) or _move_targeting(tx, moves, [])


def _first_that_applies(
    tx: Transaction, actor: str, rows: tuple[GambitRow, ...], moves: list[Move], passes: Sequence[str]
) -> Move | str | None:
    if not moves and not any(row.spec.action in passes for row in rows):
        return None
    known = ViewerEvaluator(tx, actor)
    for row in rows:
        tx.charge(2 * SCAN_WORK * len(moves))
        wanted = row.spec.action
        fitting = [move for move in moves if _fits(tx, row, move.scope["self"], move.action)]
        if (fitting or wanted in passes) and (
            targets := _targets_if_row_applies(tx, known, actor, row)
        ) is not None:
            if wanted in passes:
                return wanted
            if move := _move_targeting(tx, fitting, targets):
                return move
    return None


def _targets_if_row_applies(
    tx: Transaction, known: ViewerEvaluator, actor: str, row: GambitRow
) -> list[object] | None:
    """The row's targets if it applies. A row that would read what the actor cannot see does not."""
    scope = scope_of(actor)
    tx.task = f"{tx.rows[actor].definition}.gambit", 0, scope
    try:
        if row.condition and not known.evaluate(row.condition, scope):
            return None
        targets = known.evaluate(row.target, scope) if row.target else []
        chance = known.evaluate(row.chance, scope) if row.chance else 1
    except UnknownToViewer:
        return None
    return targets if (targets or not row.target) and tx.roll_chance(_STREAM, chance) else None


def _move_targeting(tx: Transaction, moves: list[Move], targets: list[object]) -> Move | None:
    """The first move that can aim at the earliest of `targets`, or else one that takes no target."""
    for target in targets:
        for move in moves:
            tx.charge(STEP_WORK + sum([len(unfilled.options) for unfilled in move.unfilled_lists]))
            aims = [move.scope["target"], *[move.scope.get(p.field) for p in move.action.parameters]]
            if target in aims or any(target in unfilled.options for unfilled in move.unfilled_lists):
                return with_lists_filled(move, targets)
    return next(
        (with_lists_filled(move, []) for move in moves if not targets or not move.action.parameters), None
    )


def with_lists_filled(move: Move, preferred: list[object]) -> Move:
    """Fill the move's lists: with all that are preferred or, with no preference, as full as they may be."""
    scope = dict(move.scope)
    for parameter, options, minimum, maximum in move.unfilled_lists:
        offered = {option: option for option in options}
        wanted = [offered.pop(option) for option in preferred if option in offered]
        count = max(minimum, min(len(wanted), maximum)) if wanted else maximum
        bind(scope, parameter, [*wanted, *offered][:count])
    return Move(move.action, scope, move.price)
