"""Checks the effects that a save has left to run, and the variables that the engine itself will read."""

from collections.abc import Callable, Iterator
from typing import get_args

from tiltyard_engine.battle.resolution import BOUND
from tiltyard_engine.kernel.attempts import RESUME_BLOCK, waiting_attempts
from tiltyard_engine.mechanics.statuses import BEARER_KINDS
from tiltyard_engine.model.references import Ref
from tiltyard_engine.model.rows import ACTION, Attempt, Entity, Scope
from tiltyard_engine.model.rules import OPEN_ZONE, Rules
from tiltyard_engine.model.state import ACTORS, FLOW, PENDING_EFFECTS, RUN, TABLE, State
from tiltyard_protocol.frames import MoveType
from tiltyard_protocol.patch import Json

# The variables that each of the engine's own blocks needs. Those of a pack need `_PACK_BLOCK_VARIABLES`.
_PACK_BLOCK_VARIABLES = ("self", "source", "target")
_ENGINE_BLOCK_VARIABLES = {
    "$fall": ("self", "source"),
    "$fall.together": ("falling", "sources"),
    "$fall.commander": ("self", "source"),
    "$resolving": (*_PACK_BLOCK_VARIABLES, ACTION),
    "$declare": ("side", "result"),
    "$turn.started": ("source",),
    "$turn.ended": ("source",),
    "$follow_choice": ("choice", "takers"),
}
_ENGINE_ATTEMPT_VARIABLES = {
    "$move": ("self", "source", "from", "zone", "placement", "as"),
    "$put_away": ("self", "source", "from", "zone"),
    "$resolve": (*_PACK_BLOCK_VARIABLES, ACTION),
    "$draw.rest": ("source", "$count"),
    **dict.fromkeys(["$refill", "$shuffle", "$draw"], ("source",)),
}
# Those of an attempt's event that the engine reads.
_EVENT_FIELDS: dict[str, dict[str, tuple[type, ...]]] = {
    "damage.taken": {"amount": (int, float)},
    "healing.received": {"amount": (int, float)},
    "status.applied": {"stacks": (int,), "duration": (int,), "$endless": (bool,)},
    "action.resolved": {"targets": (list,)},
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
        # What it needs is also checked alone, since beside a `self` those names could be the pack's own.
        for part in scope, {name: scope[name] for name in needed}:
            yield from (f"the task {block!r} {error}" for error in scope_errors(rules, state, part))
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
    yield from _interruption_errors(rules, state)


def _interruption_errors(rules: Rules, state: State) -> Iterator[str]:
    pending = state[PENDING_EFFECTS]
    places = [place for place, (block, _, _) in enumerate(pending.agenda) if block == RESUME_BLOCK]
    if len(places) != len(pending.interruptions):
        yield "work.interruptions do not fit work.agenda"
    for below, place, one in zip([-1, *places], places, pending.interruptions, strict=False):
        if not one.acted or not one.attempt.event or one.held >= place - below:
            yield "work.interruptions do not fit work.agenda"
    for attempt in waiting_attempts(pending.interruptions):
        if attempt.handler not in rules.attempt_handlers:
            yield f"the revision lacks the effect {attempt.handler!r}"
        yield from (
            f"the attempt {attempt.handler!r} {error}" for error in _attempt_errors(rules, state, attempt)
        )


def _attempt_errors(rules: Rules, state: State, attempt: Attempt) -> Iterator[str]:
    scope, event, handler = attempt.scope, attempt.event, rules.attempt_handlers[attempt.handler]
    needed = _ENGINE_ATTEMPT_VARIABLES.get(attempt.handler, _PACK_BLOCK_VARIABLES)
    yield from (f"lacks the variable {name!r}" for name in (*needed, *handler.variables) if name not in scope)
    yield from scope_errors(rules, state, scope)
    if not attempt.handler.startswith("$") and not _is_entity(state, scope["target"]):
        yield "has a wrong value for 'target'"
    if "zone" in needed:
        zones = rules.modes[state[RUN].mode].zones.keys() & rules.names[OPEN_ZONE]
        if any(
            type(zone) is not str or zone not in zones
            for zone in (scope["zone"], event.get("zoneId", scope["zone"]))
        ):
            yield "has no such zone"
        if scope.get("as", "") not in ("", *get_args(MoveType)) or not _can_move(rules, state, scope):
            yield "is no move of a card"
    if event:
        if event.get("name") != handler.event or event.get("actor") not in (TABLE, *state[ACTORS].members):
            yield "has the event of another"
        for field, kinds in _EVENT_FIELDS.get(handler.event, {}).items():
            if type(event.get(field)) not in kinds:
                yield f"has a wrong value for event.{field}"
        yield from scope_errors(rules, state, {"event": event, "targets": event.get("targets", [])})
        named = [event.get("entity"), *[key for key, _ in attempt.settlements]]
        if not all(_is_entity(state, key) for key in named):
            yield "names something that is no entity"


def _can_move(rules: Rules, state: State, scope: Scope) -> bool:
    row = state.get(scope["self"]) if type(scope["self"]) is Ref else None
    return bool(
        scope["from"] and row and not row.pending and rules.definitions[row.definition].kind in BEARER_KINDS
    )


def _is_entity(state: State, value: object) -> bool:
    return isinstance(value, str | Ref) and isinstance(state.get(value), Entity)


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

    def is_action(value: object) -> bool:
        return type(value) is str and value in rules.actions

    def is_bound(event: Json) -> bool:
        bound = event.get(BOUND)
        return ACTION not in event or (
            is_action(event[ACTION])
            and type(bound) is dict
            and bound.keys().isdisjoint(_PACK_BLOCK_VARIABLES)
            and not any(scope_errors(rules, state, bound))
        )

    checks: dict[str, Callable[[object], bool]] = {
        "self": is_entity,
        "source": lambda value: value in actors,
        "targets": lambda value: type(value) is list and all(map(is_option, value)),
        "paid": are_amounts,
        "event": lambda value: type(value) is dict and value.keys() >= {"name", "actor"} and is_bound(value),
        ACTION: is_action,
        "$held": lambda value: type(value) is list and all(type(card) is Ref for card in value),
        "$resourceId": lambda value: type(value) is str and value in rules.resources,
        "$statusId": lambda value: type(value) is str and value in rules.names.get("status", ()),
        "$aim": lambda value: type(value) is list and all(map(is_option, value)),
        "$count": lambda value: type(value) is int,
        "$places": lambda value: type(value) is dict,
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
            **dict.fromkeys(["takers", "falling", "sources"], are_actors),
        }
    for name, is_valid in checks.items():
        if name in scope and not is_valid(scope[name]):
            yield f"has a wrong value for {name!r}"
