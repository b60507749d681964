"""The allow-list: everything of a state or a frame that a viewer may know is written out here."""

from collections.abc import Mapping
from functools import lru_cache

from tiltyard_engine.kernel.attempts import RESUME_BLOCK
from tiltyard_engine.model.frames import Frame, Trace
from tiltyard_engine.model.references import Key, Ref, holds_reference
from tiltyard_engine.model.resources import field_of
from tiltyard_engine.model.rows import (
    ACTION,
    Actor,
    Calculation,
    Choice,
    Commits,
    Entity,
    Flow,
    Loadout,
    Outcome,
    PendingEffects,
    Pool,
    Row,
    Run,
    Task,
    Zone,
)
from tiltyard_engine.model.rules import STATUSES, Mode, Rules
from tiltyard_engine.model.state import (
    ACTORS,
    CARD_STATUSES,
    EVERYONE,
    NOBODY,
    RUN,
    TABLE,
    WINDOW_REOPENS,
    State,
    commander_of,
)
from tiltyard_engine.visibility.audiences import can_see, is_concealed
from tiltyard_protocol import views
from tiltyard_protocol.frames import CalculationTrace, MutationTrace
from tiltyard_protocol.frames import Frame as WireFrame

SECTIONS = "entities", "zones"
Place = tuple[str, str, str]
"""An audience, one of the view's `SECTIONS` or "" for its top level, and a name in it."""
Entries = dict[Place, Mapping[str, object]]


def project(rules: Rules, rows: State, key: Key, row: Row | None) -> Entries:
    """What a row shows to whom. An actor's entry takes the place of everyone's of the same name."""
    if type(row) is Entity:
        if row.seen_by == NOBODY or not row.zone:
            return {}
        return {(row.seen_by, "entities", row.handle): project_entity(rules, rows, row)}
    if type(row) is Zone:
        if key == CARD_STATUSES:
            return _card_statuses(rows, row)
        return _zone(rules.modes[rows[RUN].mode], rows, str(key), row)
    if type(row) is Flow:
        return {(EVERYONE, "", "flow"): _flow(row)}
    if type(row) is Run:
        return {(EVERYONE, "", "run"): _run(row)}
    if type(row) is PendingEffects:
        return _choices(rules, rows, row)
    if type(row) is Loadout:
        return {(row.seat, "", "loadout"): _loadout(row)}
    if type(row) is Commits:
        return {(row.commander, "", "commits"): {actor: one.shown for actor, one in row.by_actor.items()}}
    return {}


def project_entity(rules: Rules, rows: State, row: Entity) -> views.EntityView:
    definition = rules.definitions[row.definition]
    shown: views.EntityView = {
        "kind": "pending" if row.pending else definition.kind,
        "definitionId": definition.id,
        "zone": f"{rows[row.bearer].handle}/{STATUSES}" if row.bearer else row.zone,
    }
    if row.resources:
        shown["resources"] = {name: _pool(pool) for name, pool in row.resources.items()}
    if row.attributes or definition.attributes:
        attributes = definition.attributes | row.attributes
        shown["attributes"] = {
            name: value for name, value in attributes.items() if not holds_reference(value)
        }
    if row.stats:
        shown["stats"] = row.stats
    if actor := row.actor:
        shown["sideId"] = actor.side
        shown["controller"] = "AI" if actor.automatic else "Player"
        shown["alive"] = actor.alive
        shown["row"] = actor.row
        shown["column"] = actor.column
        if actor.automatic:
            shown["policyId"] = actor.policy
            if actor.seat:
                shown["seat"] = True
            if actor.last_action:
                shown["lastAction"] = actor.last_action
        if actor.intent:
            shown["intent"] = {"actionId": actor.intent.action_id, "targetIds": list(actor.intent.targets)}
        if actor.commander or actor.units or not (actor.on_field and actor.takes_turns):
            _add_command_facts(shown, row.seen_by, actor)
    elif definition.kind == "status":
        resources = shown.setdefault("resources", {})
        resources["stacks"] = {"current": row.stacks, "minimum": 0, "maximum": definition.status.max_stacks}
        if row.duration is not None:
            longest = max(row.duration, definition.status.duration or 0)
            resources["duration"] = {"current": row.duration, "minimum": 0, "maximum": longest}
        if row.applied_by and "appliedBy" in rules.words:
            shown["appliedBy"] = row.applied_by
    if definition.upgrade:
        shown["upgrade"] = definition.upgrade
    if row.tags is not None:
        shown["tags"] = list(row.tags)
    if row.lasts_the_run:
        shown["lifetime"] = "Run"
    if row.uses:
        shown["uses"] = {key: list(used) for key, used in row.uses.items()}
    if row.pending:
        shown["pending"] = row.pending.shown
    return shown


def _add_command_facts(shown: views.EntityView, seen_by: str, actor: Actor) -> None:
    """The facts of units and commanders."""
    if not actor.on_field:
        shown["onField"] = False
    if actor.takes_turns == bool(actor.commander):
        shown["takesTurns"] = actor.takes_turns
    if actor.units:
        shown["unitIds"] = list(actor.units)
    if actor.commander:
        shown["commanderId"] = actor.commander
        shown["arrivedTurn"] = actor.arrived_turn
        if actor.card:
            shown["cardId"] = actor.card
        if actor.is_temporary:
            shown["isTemporary"] = True
        if seen_by != EVERYONE:
            shown["isHidden"] = True
        if actor.former_side is not None:
            shown["formerSideId"] = actor.former_side


@lru_cache(maxsize=4096)
def _pool(pool: Pool) -> views.PoolView:
    """Equal pools share one object, which lets a diff skip them by identity."""
    return {"current": pool.current, "minimum": pool.minimum, "maximum": pool.maximum}


def _zone(mode: Mode, rows: State, key: str, row: Zone) -> Entries:
    holder, _, zone = key.partition("/")
    spec = mode.zones[zone]
    if mode.spec.hides_units:
        if key == ACTORS:
            return _actors_as_seen(rows, row)
        if is_concealed(mode, rows, holder, zone):
            return _concealed_zone(rows, key, row, commander_of(rows, holder), spec.owner)
    public = _zone_as_seen(rows, row, spec.others)
    entries: Entries = {(EVERYONE, "zones", key): public}
    if spec.owner != spec.others and holder != TABLE:
        entries[commander_of(rows, holder), "zones", key] = public | _zone_as_seen(rows, row, spec.owner)
    return entries


def _actors_as_seen(rows: State, actors: Zone) -> Entries:
    entries: Entries = {}
    for viewer in dict.fromkeys([EVERYONE, *[rows[actor].seen_by for actor in actors.members]]):
        seen = Zone(tuple([actor for actor in actors.members if can_see(viewer, rows[actor].seen_by)]))
        entries[viewer, "zones", ACTORS] = _zone_as_seen(rows, seen, "Order")
    return entries


def _concealed_zone(rows: State, key: str, zone: Zone, commander: str, visibility: str) -> Entries:
    """Others get only the members that they have seen, in an order that tells nothing of the zone's."""
    entries: Entries = {}
    if ids := sorted([rows[member].handle for member in zone.members if rows[member].seen_by == EVERYONE]):
        entries[EVERYONE, "zones", key] = views.ZoneView(count=len(ids), ids=ids)
    entries[commander, "zones", key] = _zone_as_seen(rows, zone, visibility)
    return entries


def _zone_as_seen(rows: State, zone: Zone, visibility: str) -> views.ZoneView:
    if visibility == "Count":
        return {"count": len(zone.members)}
    ids = [rows[member].handle for member in zone.members]
    return (
        {"count": len(ids), "ids": ids}
        if visibility == "Order"
        else {"count": len(ids), "unorderedIds": sorted(ids)}
    )


def _card_statuses(rows: State, attached: Zone) -> Entries:
    """Each card that has statuses holds a zone of them, for those who see the card."""
    ids: dict[Place, list[str]] = {}
    for status in [rows[member] for member in attached.members]:
        if status.bearer and status.seen_by != NOBODY:
            zone = f"{rows[status.bearer].handle}/{STATUSES}"
            ids.setdefault((status.seen_by, "zones", zone), []).append(status.handle)
    return {place: views.ZoneView(count=len(listed), ids=listed) for place, listed in ids.items()}


def _flow(row: Flow) -> views.FlowView:
    shown: views.FlowView = {
        "encounterId": row.encounter,
        "round": row.round,
        "turn": row.turn,
        "queue": list(row.queue),
    }
    if row.active:
        shown["activeId"] = row.active
    if row.phase:
        shown["phase"] = row.phase
    if row.window == WINDOW_REOPENS:
        shown["windowReopens"] = True
    elif row.window:
        shown["window"] = list(row.window)
    if row.next_phase:
        shown["nextPhase"] = row.next_phase
    if row.actions_taken:
        shown["actionsTaken"] = row.actions_taken
    if row.ties:
        shown["ties"] = list(row.ties)
        if row.scores:
            shown["scores"] = row.scores
        if row.gauges:
            shown["gauges"] = row.gauges
    if row.extra_turns or row.activation != row.turn:
        if row.activation:
            shown["activation"] = row.activation
        if row.extra_turns:
            shown["extraTurns"] = list(row.extra_turns)
        if row.is_extra_turn:
            shown["isExtraTurn"] = True
    if row.committing:
        shown["committing"] = list(row.committing)
    if row.committed:
        shown["committed"] = list(row.committed)
    if row.outcome:
        shown["outcome"] = project_outcome(row.outcome)
    return shown


def _run(row: Run) -> Mapping[str, object]:
    shown: views.RunView = {
        "modeId": row.mode,
        "options": row.options,
        "onlyEncounterId": row.only_encounter,
        "encounters": row.encounters,
        "path": list(row.path),
        "choiceId": row.choice,
        "lingering": list(row.lingering),
        "statistics": row.statistics,
        "awaitingLoadouts": list(row.awaiting_loadouts),
    }
    if row.stage:
        shown["stage"] = row.stage
    if row.outcome:
        shown["outcome"] = project_outcome(row.outcome)
    return {name: value for name, value in shown.items() if value}


def _loadout(row: Loadout) -> views.LoadoutView:
    shown: views.LoadoutView = {"actorId": row.seat}
    if row.deck is not None:
        shown["deck"] = [{"cardId": item.card, "count": item.count} for item in row.deck]
        for item, listed in zip(row.deck, shown["deck"], strict=True):
            if item.upgrade:
                listed["upgrade"] = item.upgrade
    if row.hero:
        shown["heroId"] = row.hero
    if row.relics:
        shown["relics"] = list(row.relics)
    if row.team is not None:
        shown["team"] = [
            {"definitionId": one.definition, "abilities": list(one.abilities), "relics": list(one.relics)}
            for one in row.team
        ]
    return shown


def project_outcome(outcome: Outcome) -> views.Outcome:
    return {"winners": list(outcome.winners), "losers": list(outcome.losers), "reason": outcome.reason}


def choices_in_order(rows: State, row: PendingEffects) -> list[tuple[str, Choice]]:
    return [(actor, row.choices[actor]) for actor in rows[ACTORS].members if actor in row.choices]


def _choices(rules: Rules, rows: State, row: PendingEffects) -> Entries:
    answered = {
        chooser: views.ChooserView(answered=choice.answer is not None)
        for chooser, choice in row.choices.items()
    }
    entries: Entries = {(EVERYONE, "", "choosers"): answered}
    for chooser, choice in choices_in_order(rows, row):
        # A seat answers for its actors one after another.
        viewer = commander_of(rows, chooser)
        if choice.answer is None and (viewer, "", "choice") not in entries:
            options = [rows[option].handle if type(option) is Ref else option for option in choice.options]
            tasks = [known for task in row.agenda if (known := _task(rules, rows, task, viewer))]
            shown: views.ChoiceView = {
                "actorId": chooser,
                "text": choice.text,
                "options": options,
                "min": choice.minimum,
                "max": choice.maximum,
                "then": tasks[-_MAX_TASKS_SHOWN:],
            }
            entries[viewer, "", "choice"] = shown
    return entries


_MAX_TASKS_SHOWN = 16


def _task(rules: Rules, rows: State, task: Task, viewer: str) -> list[object] | None:
    """What follows a choice, so that a bot can search past it. Any variable may have been read from a
    hidden card, so only the entities that a task is for are kept, and a task for a hidden one is dropped."""
    block, index, scope = task
    if block == RESUME_BLOCK:
        # It would tell that a rule has acted, which may be a hidden card's.
        return None
    if block.startswith("$") and ACTION in scope:
        block, index = rules.actions[scope[ACTION]].block, 0
    elif block.startswith("$") and not holds_reference(scope):
        return [block, index, dict(scope)]
    shown = {}
    for name in ("self", "source", "target"):
        entity = rows.get(scope[name]) if isinstance(scope.get(name), str | Ref) else None
        if isinstance(entity, Entity):
            if not can_see(viewer, entity.seen_by):
                return None
            shown[name] = entity.handle
    return [block, index, shown]


def project_frame(frame: Frame, viewer: str, details: bool = False) -> WireFrame:
    """A frame without its patch. The caller has checked that the viewer is in its audience."""
    # Its facts were checked against its type when it was made.
    shown: WireFrame = {"type": frame.type, **frame.facts}  # type: ignore[typeddict-item]
    if viewer in frame.secrets:
        shown |= frame.secrets[viewer]  # type: ignore[typeddict-item]
    if details and (trace := frame.trace):
        mutation = _mutation(trace, viewer)
        shown["effectSteps"] = [mutation["mutationId"]]
        shown["calculations"] = [_calculation(trace.calculation, viewer)] if trace.calculation else []
        shown["applications"] = [mutation]
    return shown


def _mutation(trace: Trace, viewer: str) -> MutationTrace:
    applied, mutation = trace.applied, trace.applied.mutation
    return {
        "mutationId": mutation.mutation_id if can_see(viewer, trace.seen_by) else "hidden",
        "resourceId": mutation.resource,
        "field": mutation.field,
        "operation": mutation.operation,
        "value": mutation.value,
        "before": field_of(applied.before, mutation.field),
        "after": field_of(applied.after, mutation.field),
    }


def _calculation(calculation: Calculation, viewer: str) -> CalculationTrace:
    known = [line for line in calculation.contributions if can_see(viewer, line.seen_by)]
    secret_buckets = {line.bucket for line in calculation.contributions} - {line.bucket for line in known}
    return {
        "pipelineId": calculation.pipeline,
        "base": calculation.base,
        "value": calculation.value,
        "contributions": [
            {
                "bucket": line.bucket,
                "sourceKind": line.source_kind,
                "sourceId": line.source_id,
                "entityId": line.handle,
                "value": line.value,
                "effectiveValue": line.effective,
            }
            for line in known
        ],
        "buckets": [
            {"bucket": bucket, "operation": operation, "value": value}
            for bucket, operation, value in calculation.buckets
            if bucket not in secret_buckets
        ],
    }
