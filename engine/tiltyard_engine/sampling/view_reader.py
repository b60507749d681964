"""The inverse of the projection."""

from typing import Any

from tiltyard_engine.battle.commits import with_places
from tiltyard_engine.battle.stack import FALLEN_TARGETS
from tiltyard_engine.kernel.queries import heroes, living
from tiltyard_engine.kernel.transaction import Transaction, engine_block
from tiltyard_engine.mechanics import choices
from tiltyard_engine.model.references import Key, Ref
from tiltyard_engine.model.rows import (
    Actor,
    Choice,
    Commits,
    DeckItem,
    Entity,
    Flow,
    Intent,
    Loadout,
    Outcome,
    PendingAction,
    PendingEffects,
    Pool,
    Run,
    Scope,
    Task,
    TeamMember,
    Zone,
    ZoneKey,
    replace,
)
from tiltyard_engine.model.rules import Definition, Rules, definition_key
from tiltyard_engine.model.state import (
    CARD_STATUSES,
    ENTITY_COUNTER,
    EVERYONE,
    FLOW,
    NOBODY,
    NOWHERE,
    PENDING_EFFECTS,
    RUN,
    TABLE,
    WINDOW_REOPENS,
    CounterKey,
    State,
    commander_of,
    commits_key,
    handle_counter,
    loadout_key,
)
from tiltyard_engine.visibility.audiences import zone_audience
from tiltyard_protocol import views
from tiltyard_protocol.commands import END_TURN, EXECUTE_ACTION, PLAY_CARD
from tiltyard_protocol.patch import Json

_KINDS_BY_COMMAND = {PLAY_CARD: "card", EXECUTE_ACTION: "ability"}


class ViewReader:
    """The rows that a view fixes. Each hidden entity gets a slot: a row that has only its place."""

    def __init__(self, rules: Rules, view: views.View) -> None:
        self._rules = rules
        self.rows = State({RUN: _run(view["run"])})
        self.hidden_slots: list[Key] = []
        self.unordered: list[ZoneKey] = []
        self._mode = rules.modes[view["run"]["modeId"]]
        self._keys: dict[str, Key] = {handle: handle for handle in view["entities"] if "@" not in handle}
        self._placed: dict[str, list[Key]] = {}
        entities = sorted(view["entities"].items())
        self.viewer = viewer_of(view)
        self._fallen = [handle for handle, shown in entities if shown.get("alive") is False]
        for handle, shown in entities:
            if "@" in handle:
                self._keys[handle] = self._new_key(handle)
            self._placed.setdefault(shown["zone"], []).append(self._keys[handle])
        for handle, shown in entities:
            self.rows[self._keys[handle]] = self._entity(handle, shown)
        if "flow" in view:
            self.rows[FLOW] = _flow(view["flow"])
        card_statuses: list[Key] = []
        for key, zone in sorted(view["zones"].items()):
            members = self._members(ZoneKey(key), zone)
            if "@" in key:
                card_statuses += members
            else:
                self.rows[key] = Zone(tuple(members))
        if card_statuses:
            self.rows[CARD_STATUSES] = Zone(tuple(card_statuses))
        for status in card_statuses:
            bearer = self._keys[self.rows[status].zone.partition("/")[0]]
            self.rows[status] = replace(
                self.rows[status], zone=CARD_STATUSES, owner=self.rows[bearer].owner, bearer=bearer
            )
        if "loadout" in view:
            self.rows[loadout_key(view["loadout"]["actorId"])] = _loadout(view["loadout"])
        if "choosers" in view:
            self.rows[PENDING_EFFECTS] = self._pending_effects(view["choosers"], view.get("choice"))
        tx = Transaction(rules, self.rows)
        if "commits" in view:
            self._read_commits(tx, view["commits"])
        if "choosers" in view and tx.in_battle and self._mode.spec.defeats == "AfterAction":
            # A view does not say who waits to be judged, so everyone is.
            for key in living(tx):
                self.rows[key] = replace(self.rows[key], actor=replace(self.rows[key].actor, falling_to=key))
        if tx.in_battle:
            heroes_before_battle = {hero: _as_before_battle(tx, hero) for hero in heroes(tx)}
            self.rows[RUN] = replace(self.rows[RUN], heroes=heroes_before_battle)

    def _read_commits(self, tx: Transaction, shown_by_actor: dict[str, Json]) -> None:
        by_actor = {}
        for actor, shown in shown_by_actor.items():
            if shown["type"] == END_TURN:
                by_actor[actor] = PendingAction(END_TURN, "", {}, "", shown)
                continue
            entity = self._keys.get(shown.get("entityId", ""))
            is_held = type(entity) is Ref and self.rows[entity].zone
            kind = _KINDS_BY_COMMAND.get(shown["type"], "action")
            key = (
                self.rows[entity].definition
                if entity and is_held
                else definition_key(kind, shown["definitionId"])
            )
            one = self._pending(key, shown)
            by_actor[actor] = replace(one, scope=with_places(tx, self._rules.actions[key], one.scope))
        commander = next((commander_of(self.rows, actor) for actor in by_actor if actor in self.rows), None)
        if commander:
            self.rows[commits_key(commander)] = Commits(commander, by_actor)

    def _count(self, counter: CounterKey) -> int:
        number = self.rows.get(counter, 0) + 1
        self.rows[counter] = number
        return number

    def _new_key(self, handle: str = "") -> Key:
        if handle:
            counter = handle_counter(_seen_by(handle))
            self.rows[counter] = max(self.rows.get(counter, 0), int(handle.partition("@")[2]))
        return Ref.numbered(self._count(ENTITY_COUNTER))

    def _placeholder(self, handle: str = "", definition: str = "") -> Key:
        """Stands for an entity that the view names but does not hold."""
        key, seen_by = self._new_key(handle), _seen_by(handle) if handle else NOBODY
        self.rows[key] = Entity(
            definition or definition_key("mode", self._mode.spec.mode_id), NOWHERE, TABLE, seen_by, handle
        )
        return key

    def _named(self, value: object, definition: str = "") -> object:
        """The key of the entity that a value names, or else the value."""
        if type(value) is not str:
            return value
        if value not in self._keys and "@" in value and value.partition("@")[2].isdecimal():
            self._keys[value] = self._placeholder(value, definition)
        return self._keys.get(value, value)

    def _entity(self, handle: str, shown: views.EntityView) -> Entity:
        kind, pending = shown["kind"], shown.get("pending")
        if pending:
            kind = _KINDS_BY_COMMAND.get(pending["type"], "action")
        key = definition_key(kind, shown["definitionId"], shown.get("upgrade", 0))
        pools = {
            name: Pool(pool["current"], pool["minimum"], pool["maximum"])
            for name, pool in sorted(shown.get("resources", {}).items())
        }
        stacks, duration = (
            (pools.pop("stacks"), pools.pop("duration", None)) if kind == "status" else (None, None)
        )
        holder = pending["actorId"] if pending else shown["zone"].partition("/")[0]
        return Entity(
            key,
            ZoneKey(shown["zone"]),
            holder if "@" in handle else handle,
            shown["commanderId"] if "isHidden" in shown else _seen_by(handle),
            handle,
            shown.get("lifetime") == "Run",
            pools,
            self._attributes(self._rules.definitions[key], shown.get("attributes")),
            _actor(shown) if "sideId" in shown else None,
            tuple(shown["tags"]) if "tags" in shown else None,
            {name: (period, times) for name, (period, times) in shown.get("uses", {}).items()},
            int(stacks.current) if stacks else 0,
            int(duration.current) if duration else None,
            self._pending(key, pending) if pending else None,
            applied_by=shown.get("appliedBy", ""),
            stats=shown.get("stats", {}),
        )

    def _attributes(self, definition: Definition, shown: Json | None) -> Json:
        """An attribute that the view leaves out names an entity."""
        if shown is None:
            return {}
        usual = definition.attributes
        own = {
            name: v for name, v in sorted(shown.items()) if name not in usual or repr(v) != repr(usual[name])
        }
        withheld = [name for name in usual if name not in shown] if shown or usual else ["$withheld"]
        return own | {
            name: [self._placeholder()] if type(usual.get(name)) is list else self._placeholder()
            for name in withheld
        }

    def _pending(self, key: str, shown: Json) -> PendingAction:
        actor = shown["actorId"]
        entity = self._named(shown["entityId"], key) if "entityId" in shown else self._placeholder("", key)
        scope: Scope = {"self": entity, "source": actor, "target": actor}
        for parameter in self._rules.actions[key].parameters:
            picks = [self._named(value) for value in shown[parameter.field]]
            if parameter.is_target:
                scope |= {"targets": picks, "target": picks[0] if picks else actor}
                if parameter.admits_fallen:
                    # A view does not say when they fell.
                    scope[FALLEN_TARGETS] = [pick for pick in picks if pick in self._fallen]
            else:
                scope[parameter.field] = (
                    picks if parameter.bounds else picks[0] if picks else self._placeholder()
                )
        if "paid" in shown:
            scope["paid"] = shown["paid"]
        return PendingAction(shown["type"], key, scope, shown["costOptionId"], shown)

    def _members(self, key: ZoneKey, shown: views.ZoneView) -> list[Key]:
        if "ids" in shown:
            return [self._keys[handle] for handle in shown["ids"]]
        # What a choice has revealed of a pile is most likely its top.
        members = list(self._placed.get(key, ()))
        if "unorderedIds" in shown:
            self.unordered.append(key)
        holder, _, zone = key.partition("/")
        seen_by = zone_audience(self._mode, self.rows, holder, zone)
        while len(members) < shown["count"]:
            handle = f"{seen_by}@{self._count(handle_counter(seen_by))}" if seen_by else ""
            slot = self._new_key()
            self.rows[slot] = Entity("", key, holder, seen_by, handle, zone == self._mode.spec.cards.library)
            self.hidden_slots.append(slot)
            members.append(slot)
        return members

    def _pending_effects(
        self, choosers: dict[str, views.ChooserView], shown: views.ChoiceView | None
    ) -> PendingEffects:
        own, chooser, agenda = Choice("", (), 0, 0), "", []
        if shown:
            chooser = shown["actorId"]
            options = tuple([self._keys.get(option, option) for option in shown["options"]])
            own = Choice(shown["text"], options, shown["min"], shown["max"])
            agenda = [self._task(task, chooser, sorted(choosers)) for task in shown["then"]]
        if not agenda or not agenda[-1][0].endswith(".answers"):
            agenda.append((_CLOSE_CHOICES, 0, {"self": self._placeholder()}))
        open_choices = {}
        for actor, status in sorted(choosers.items()):
            choice = own if actor == chooser else self._guess_choice(own, chooser, actor)
            open_choices[actor] = (
                replace(choice, answer=choice.options[: choice.minimum]) if status["answered"] else choice
            )
        return PendingEffects(tuple(agenda), open_choices, (), (), True)

    def _guess_choice(self, choice: Choice, chooser: str, other: str) -> Choice:
        """Another actor's choice, taken to be the viewer's with that actor's own zones."""
        options = [option for option in choice.options if type(option) is not Ref]
        for zone in dict.fromkeys(self.rows[option].zone for option in choice.options if type(option) is Ref):
            if (
                theirs := self.rows.get(ZoneKey(zone.replace(f"{chooser}/", f"{other}/", 1)))
            ) and theirs is not self.rows[zone]:
                options += [member for member in theirs.members if self.rows[member].seen_by != NOBODY]
        return Choice(
            choice.text, tuple(options), min(choice.minimum, len(options)), min(choice.maximum, len(options))
        )

    def _task(self, shown: list[Any], chooser: str, choosers: list[str]) -> Task:
        block, index, known = shown
        if block.startswith("$"):
            return block, index, dict(known)
        definition = max(
            (key for key in self._rules.definitions if block.startswith(key)), key=len, default=""
        )
        scope: Scope = {
            name: self._named(handle, definition if name == "self" else "") for name, handle in known.items()
        }
        source, holder = scope.get("source", chooser), self.rows[scope.get("self", TABLE)]
        event = {"name": "", "actor": source, "entity": source, "source": source}
        scope = {"self": TABLE, "source": source, "target": source} | scope
        return block, index, scope | {"$by": choosers, "$zone": holder.zone, "event": event, "paid": {}}


def _close_choices(tx: Transaction, scope: Scope) -> None:
    """Takes the place of what follows a choice when the view does not show that."""
    choices.close_choices(tx)


_CLOSE_CHOICES = engine_block("$close_choices", _close_choices)


def viewer_of(view: views.View) -> str | None:
    """The actor whose view it is, if it holds anything that tells."""
    if "loadout" in view:
        return view["loadout"]["actorId"]
    for handle, shown in view["entities"].items():
        if "isHidden" in shown or _seen_by(handle) != EVERYONE:
            return shown.get("commanderId") or _seen_by(handle)
    return None


def _seen_by(handle: str) -> str:
    return (handle.partition("@")[0] if "@" in handle else "") or EVERYONE


def _outcome(shown: views.Outcome | None) -> Outcome | None:
    return Outcome(tuple(shown["winners"]), tuple(shown["losers"]), shown["reason"]) if shown else None


def _run(shown: views.RunView) -> Run:
    return Run(
        shown["modeId"],
        "",
        shown.get("options", {}),
        only_encounter=shown.get("onlyEncounterId", ""),
        encounters=shown.get("encounters", 0),
        stage=shown.get("stage", ""),
        path=tuple(shown.get("path", ())),
        choice=shown.get("choiceId", ""),
        lingering=tuple(shown.get("lingering", ())),
        statistics=shown.get("statistics", {}),
        outcome=_outcome(shown.get("outcome")),
        awaiting_loadouts=tuple(shown.get("awaitingLoadouts", ())),
    )


def _loadout(shown: views.LoadoutView) -> Loadout:
    items = [
        DeckItem(item["cardId"], item["count"], item.get("upgrade", 0)) for item in shown.get("deck", ())
    ]
    deck = tuple(items) if "deck" in shown else None
    members = [
        TeamMember(one["definitionId"], tuple(one["abilities"]), tuple(one["relics"]))
        for one in shown.get("team", ())
    ]
    team = tuple(members) if "team" in shown else None
    return Loadout(shown["actorId"], deck, shown.get("heroId"), tuple(shown.get("relics", ())), team)


def _flow(shown: views.FlowView) -> Flow:
    return Flow(
        shown["encounterId"],
        round=shown["round"],
        turn=shown["turn"],
        activation=shown.get("activation") or shown["turn"],
        active=shown.get("activeId", ""),
        phase=shown.get("phase", ""),
        queue=tuple(shown["queue"]),
        actions_taken=shown.get("actionsTaken", 0),
        window=WINDOW_REOPENS if "windowReopens" in shown else tuple(shown.get("window", ())),
        scores=shown.get("scores", {}),
        gauges=shown.get("gauges", {}),
        ties=tuple(shown.get("ties", ())),
        extra_turns=tuple(shown.get("extraTurns", ())),
        is_extra_turn=shown.get("isExtraTurn", False),
        next_phase=shown.get("nextPhase", ""),
        outcome=_outcome(shown.get("outcome")),
        committing=tuple(shown.get("committing", ())),
        committed=tuple(shown.get("committed", ())),
    )


def _actor(shown: views.EntityView) -> Actor:
    automatic, intent = shown["controller"] == "AI", shown.get("intent")
    commander = shown.get("commanderId", "")
    return Actor(
        shown["sideId"],
        seat=shown.get("seat", not automatic and not commander),
        automatic=automatic,
        policy=shown.get("policyId", "gambit"),
        row=shown["row"],
        column=shown["column"],
        alive=shown["alive"],
        intent=Intent(intent["actionId"], tuple(intent["targetIds"])) if intent else None,
        last_action=shown.get("lastAction", ""),
        takes_turns=shown.get("takesTurns", not commander),
        on_field=shown.get("onField", True),
        units=tuple(shown.get("unitIds", ())),
        commander=commander,
        card=shown.get("cardId", ""),
        arrived_turn=shown.get("arrivedTurn", 0),
        is_temporary=shown.get("isTemporary", False),
        former_side=shown.get("formerSideId"),
    )


def _as_before_battle(tx: Transaction, hero: str) -> Entity:
    row: Entity = tx.rows[hero]
    pools = tx.definition(hero).pools
    return replace(row, resources={name: pools.get(name, pool) for name, pool in row.resources.items()})
