"""Checks the effects that a save has left to run, and the variables that the engine itself will read."""

from collections.abc import Callable, Iterator

from tiltyard_engine.model.references import Ref
from tiltyard_engine.model.rows import Entity, Scope
from tiltyard_engine.model.rules import Rules
from tiltyard_engine.model.state import ACTORS, FLOW, PENDING_EFFECTS, RUN, TABLE, State

# The variables that each of the engine's own blocks needs. Those of a pack need `_PACK_BLOCK_VARIABLES`.
_PACK_BLOCK_VARIABLES = ("self", "source", "target")
_ENGINE_BLOCK_VARIABLES = {
    "$fall": ("self", "source"),
    "$declare": ("side", "result"),
    "$turn.started": ("source",),
    "$turn.ended": ("source",),
    "$follow_choice": ("choice", "takers"),
}
_IN_A_BATTLE = ("$declare", "$turn.started", "$turn.ended")
_AFTER_A_BATTLE = ("$run.ended", "$settlement")
_AT_A_NODE = ("$arrive", "$follow_choice", "$settlement")


def task_errors(rules: Rules, state: State) -> Iterator[str]:
    pending, flow = state[PENDING_EFFECTS], state.get(FLOW)
    guarded = {
        one.block for each in rules.definitions.values() for ones in each.triggers.values() for one in ones
    }
    for place, (block, index, scope) in enumerate(pending.agenda, 1):
        if block not in rules.blocks or index > len(rules.blocks[block]):
            yield f"the revision lacks step {index} of the effects {block!r}"
        needed = _ENGINE_BLOCK_VARIABLES.get(block, ()) if block.startswith("$") else _PACK_BLOCK_VARIABLES
        needed += ("event", "$zone") * (block in guarded) + ("$by",) * block.endswith(".answers")
        yield from (
            f"the effects {block!r} lack the variable {name!r}" for name in needed if name not in scope
        )
        yield from (f"the task {block!r} {error}" for error in scope_errors(rules, state, scope))
        if block.endswith(".answers") != (place == len(pending.agenda)) or (
            block.endswith(".answers") and (index or not pending.choices.keys() <= set(scope["$by"]))
        ):
            yield "work.agenda does not end with what takes the answers to its choices"
        if (
            (block in _IN_A_BATTLE and not (flow and not flow.outcome))
            or (block in _AFTER_A_BATTLE and not (flow and flow.outcome))
            or (block in _AT_A_NODE and not state[RUN].path)
            or (block == "$move_on" and not state[RUN].stage)
        ):
            yield f"the effects {block!r} cannot be waiting at this point of the run"
    if not pending.agenda:
        yield "work.agenda is empty"


def scope_errors(rules: Rules, state: State, scope: Scope, may_be_gone: bool = False) -> Iterator[str]:
    """With `may_be_gone`, `self` may have left the game, as the card of a pending action can."""
    actors = (TABLE, *state[ACTORS].members)

    def is_entity(value: object) -> bool:
        return value in actors or (
            type(value) is Ref and (may_be_gone or isinstance(state.get(value), Entity))
        )

    def are_actors(value: object) -> bool:
        return type(value) is list and all(item in actors for item in value)

    def is_option(value: object) -> bool:
        """A text that is the key of a zone, or the like, would be taken for an entity."""
        return type(value) not in (list, dict) and (value not in state or is_entity(value))

    def are_amounts(value: object) -> bool:
        return type(value) is dict and all(type(amount) in (int, float) for amount in value.values())

    checks: dict[str, Callable[[object], bool]] = {
        "self": is_entity,
        "source": lambda value: value in actors,
        "targets": lambda value: type(value) is list and all(map(is_option, value)),
        "paid": are_amounts,
        "event": lambda value: type(value) is dict and value.keys() >= {"name", "actor"},
        "$by": are_actors,
        "$fallen": are_actors,
    }
    if "self" not in scope:
        checks |= {
            "side": lambda value: type(value) is str,
            "result": lambda value: value in ("Win", "Lose", "Draw"),
            "choice": lambda value: (
                type(value) is str and value.startswith("choice:") and value in rules.definitions
            ),
            "takers": are_actors,
        }
    for name, is_valid in checks.items():
        if name in scope and not is_valid(scope[name]):
            yield f"has a wrong value for {name!r}"
