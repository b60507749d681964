"""Whether a state can go on under other rules."""

from collections.abc import Iterator

from tiltyard_engine.model.errors import illegal
from tiltyard_engine.model.rows import Entity, Loadout, Zone
from tiltyard_engine.model.rules import Rules, definition_key
from tiltyard_engine.model.state import CARD_STATUSES, EVERYONE, FLOW, PENDING_EFFECTS, RUN, STACK, State
from tiltyard_engine.model.values import MAX_VALUE_ITEMS
from tiltyard_engine.visibility.audiences import has_due_audience


def require_compatible(rules: Rules, state: State) -> None:
    flow = state.get(FLOW)
    is_committing = flow and (flow.committing or flow.committed)
    if is_committing and (state[FLOW].committed or not _is_simultaneous(rules, state)):
        raise illegal("the revision cannot change while actions are being committed")
    if PENDING_EFFECTS in state or (STACK in state and state[STACK].members):
        raise illegal("the revision cannot change while a choice or an action is pending")
    for lack in missing_from_rules(rules, state):
        raise illegal(f"the revision lacks {lack}")


def _is_simultaneous(rules: Rules, state: State) -> bool:
    return state[RUN].mode in rules.modes and rules.modes[state[RUN].mode].is_simultaneous


def missing_from_rules(rules: Rules, state: State) -> Iterator[str]:
    """What the state needs and the rules do not have. Nothing hidden is named."""
    run, flow = state[RUN], state.get(FLOW)
    mode = rules.modes.get(run.mode)
    if mode is None:
        yield f"the mode {run.mode!r}"
        return
    yield from (f"the node {node!r}" for node in run.path if node not in mode.nodes)
    yield from (
        f"a value for the option {o.option_id!r}" for o in mode.spec.options if o.option_id not in run.options
    )
    if flow and flow.encounter not in rules.battles:
        yield f"the encounter {flow.encounter!r}"
    if flow and flow.phase and flow.phase not in mode.phases:
        yield f"the phase {flow.phase!r}"
    for key, row in sorted(state.items(), key=lambda item: str(item[0])):
        if isinstance(row, Entity):
            if row.definition not in rules.definitions or row.resources.keys() - rules.resources.keys():
                yield f"{row.definition} or its resources" if row.seen_by == EVERYONE else "a hidden card"
            elif row.actor and row.actor.policy not in rules.names["gambit"]:
                yield f"the gambit {row.actor.policy!r}"
        elif isinstance(row, Loadout):
            keys = [definition_key("card", item.card, item.upgrade) for item in row.deck or ()]
            keys += [definition_key("relic", id) for id in row.relics]
            keys += [definition_key("actor", row.hero)] if row.hero else []
            for member in row.team or ():
                keys.append(definition_key("actor", member.definition))
                keys += [definition_key("ability", id) for id in member.abilities]
                keys += [definition_key("relic", id) for id in member.relics]
            if (
                not rules.definitions.keys() >= set(keys)
                or sum(i.count for i in row.deck or ()) > MAX_VALUE_ITEMS
            ):
                yield "a part of a loadout"
        elif isinstance(row, Zone) and key != CARD_STATUSES:
            if (zone_id := str(key).partition("/")[2]) not in mode.zones:
                yield f"the zone {zone_id!r}"
            elif PENDING_EFFECTS not in state and any(
                not has_due_audience(mode, state, state[member]) for member in row.members
            ):
                yield f"the same visibility for the zone {zone_id!r}"
