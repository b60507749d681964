"""Tiny games for tests: a pack from inline dicts, and a `Table` whose methods read as play.

    game = table(cards={"jab": attack(hit(6))}, p1={"hand": ["jab"]}, p2={"ward": 2})
    game.play("p1", "jab", target="p2")
    assert game.current("p2", "vigor") == 34

A keyword that names a list of a pack (`cards`, `statuses`, `reward_pools` ...) maps ids to their other
fields, laid over the base. `mode` and `encounter` are laid over the mode "tiny" and the encounter "bout".
Any other keyword is an actor, on a side of its own name; `p1` and `p2` are there unless set to None.
"""

import copy
from contextlib import contextmanager

import msgspec
import pytest

from tiltyard_content.schema import Pack
from tiltyard_content.schema.effects import Effect
from tiltyard_content.schema.modes import DEFAULT_ZONES
from tiltyard_engine import (
    Rejection,
    Views,
    awaited_seats,
    check_pack,
    legal_actions,
    new_run,
    run_status,
    seats,
    step,
)
from tiltyard_engine.model.frames import Frame, apply_frames
from tiltyard_engine.model.references import Key, encode_rows, row_decoder
from tiltyard_engine.model.rows import Row
from tiltyard_engine.model.state import OWNER, SPECTATOR, SYSTEM
from tiltyard_engine.scenarios.staging import evaluate, run_effects
from tiltyard_protocol.patch import merge

decode_frames, decode_state = row_decoder(list[Frame]), row_decoder(dict[Key, Row])

ID_FIELDS = {
    "resources": "resourceId",
    "pipelines": "pipelineId",
    "tables": "tableId",
    "formulas": "formulaId",
    "macros": "macroId",
    "traits": "traitId",
    "entities": "entityId",
    "cards": "cardId",
    "abilities": "abilityId",
    "statuses": "statusId",
    "relics": "relicId",
    "actions": "actionId",
    "gambits": "policyId",
    "modes": "modeId",
    "encounters": "encounterId",
    "loadouts": "presetId",
    "rewards": "rewardId",
    "reward_pools": "poolId",
    "maps": "mapId",
}
FALLS_WHEN_EMPTY = {"policyId": "falls", "consequence": "DefeatOwner"}


def hit(amount, **fields):
    return {"type": "DAMAGE", "targetResource": "vigor", "amount": amount, **fields}


def heal(amount, **fields):
    return {"type": "HEAL", "targetResource": "vigor", "amount": amount, **fields}


def gain(resource, amount, **fields):
    """Changes a resource with no pipeline."""
    return {"type": "MODIFY_RESOURCE", "targetResource": resource, "amount": amount, "channel": None} | fields


def note(value, **fields):
    """Appends a formula's value to `Table.notes`, to show what ran, in which order, and what it read."""
    write = {"type": "ALTER", "target": "table", "attributes": {"notes": "table.attributes.notes + [noted]"}}
    return {"type": "GROUP", "children": [{"type": "LET", "name": "noted", "value": value}, write], **fields}


def on(event, *effects, **fields):
    return {"on": event, "effects": effects, **fields}


def skill(*effects, **fields):
    """A card or an ability that takes no target."""
    return {"effects": effects, **fields}


def attack(*effects, **fields):
    """A card or an ability that is aimed at one enemy."""
    return {"targeting": {"from": "enemies"}, "effects": effects, **fields}


BASE = {
    "resources": {
        "vigor": {"defaultMax": 40, "defaultCurrent": 40, "thresholdPolicies": [FALLS_WHEN_EMPTY]},
        "spark": {"defaultMax": 10, "defaultCurrent": 3},
        "ward": {},
    },
    "cards": {"jab": attack(hit(6)), "apple": {}, "bean": {}, "corn": {}},
}
_PARTICIPANT_FIELDS = {"row", "column", "statuses", "relics", "abilities", "takesTurns", "onField"}


def pack_of(*, mode=None, encounter=None, **keywords):
    lists = {name: keywords.pop(name, {}) for name in ID_FIELDS}
    mode = {**(mode or {}), "attributes": {"notes": [], **(mode or {}).get("attributes", {})}}
    for name, base in BASE.items():
        lists[name] = {id: base.get(id, {}) | lists[name].get(id, {}) for id in base | lists[name]}
    zone_ids = {zone.zone_id for zone in DEFAULT_ZONES} | {zone["zoneId"] for zone in mode.get("zones", ())}
    participants = []
    for actor, fields in ({"p1": {}, "p2": {}} | keywords).items():
        if fields is not None:
            participant, entity = _actor(actor, fields, lists["resources"], zone_ids)
            participants.append(participant)
            lists["entities"] = {participant["definitionId"]: entity} | lists["entities"]
    lists["modes"] = {"tiny": mode} | lists["modes"]
    bout = {"modeId": "tiny", "participants": participants, **(encounter or {})}
    lists["encounters"] = {"bout": bout} | lists["encounters"]
    document = {
        "rewardPools" if name == "reward_pools" else name: [
            {ID_FIELDS[name]: id, **fields} for id, fields in definitions.items()
        ]
        for name, definitions in lists.items()
    }
    return msgspec.convert({"packId": "tiny", **document}, Pack)


def _actor(actor, fields, resource_ids, zone_ids):
    """An actor has every resource but those set to None. A zone's id lists exactly its cards, top first;
    `shuffled` is a deck that is dealt as usual. `ai` is True or a policy id. `participant` is laid over the
    participant, and any other key is a field of the actor's own definition, "<actor>_kind"."""
    participant = {"instanceId": actor, "definitionId": f"{actor}_kind", "sideId": actor}
    entity = {"resources": {id: {} for id in resource_ids}}
    binding = {"kind": "Player"}
    for key, value in fields.items():
        if key in resource_ids and value is None:
            del entity["resources"][key]
        elif key in resource_ids:
            entity["resources"][key] = value if isinstance(value, dict) else {"current": value}
        elif key in zone_ids:
            participant.setdefault("zones", {})[key] = value
        elif key in _PARTICIPANT_FIELDS:
            participant[key] = value
        elif key == "side":
            participant["sideId"] = value
        elif key == "commander":
            participant["commander"], binding = value, {"kind": "AI"}
        elif key == "ai":
            binding = {"kind": "AI", "policyId": "gambit" if value is True else value}
        elif key != "participant":
            entity["deck" if key == "shuffled" else key] = value
    return participant | {"controllerBinding": binding} | fields.get("participant", {}), entity


def rules_of(**keywords):
    return check_pack(pack_of(**keywords))


def set_table(*, seed="seed", options=None, start=True, **keywords):
    """With `start=False` the run waits for START_ENCOUNTER."""
    game = Table(rules_of(**keywords), seed=seed, options=options)
    if start and not run_status(game.state).encounters:
        game.start()
    return game


def cast(*effects, spell=None, **keywords):
    """A table on which p1 has just played "spell", a card with these effects, at p2."""
    p1 = keywords.get("p1", {})
    keywords["p1"] = p1 | {"hand": ["spell", *p1.get("hand", ())]}
    keywords["cards"] = keywords.get("cards", {}) | {"spell": attack(*effects, **spell or {})}
    game = set_table(**keywords)
    game.play("p1", "spell", target="p2")
    return game


@contextmanager
def refused(words, code="illegal"):
    """Expects a `Rejection` with this code whose message holds these words."""
    with pytest.raises(Rejection) as caught:
        yield caught
    assert words in caught.value.message
    assert caught.value.code == code


class Table:
    """Every command also checks that a stored state is the same state, and that patches rebuild views."""

    def __init__(self, rules, mode_id="tiny", seed="seed", options=None, encounter_id=None):
        self.rules = rules
        self.state, _ = new_run(rules, mode_id, seed, options, encounter_id)
        self._watch()

    def _watch(self):
        self.views, self.update = Views(self.rules, self.state), None

    def send(self, seat, type, rules=None, **payload):
        """`rules` is the revision that a CHANGE_REVISION moves to."""
        viewers = [SPECTATOR, *seats(self.state)]
        replicas = {viewer: copy.deepcopy(self.view(viewer)) for viewer in viewers}
        stored = encode_rows(self.state)
        try:
            state, frames = step(rules or self.rules, self.state, seat, type, payload)
        finally:
            assert encode_rows(self.state) == stored, "a step changed the state that it was given"
        assert decode_frames(encode_rows(frames)) == frames
        assert decode_state(encode_rows(state)) == state
        assert apply_frames(self.state, frames) == state
        self.rules, self.state = rules or self.rules, state
        self.update = self.views.advance(frames, rules)
        fresh = Views(self.rules, state)
        for viewer, replica in replicas.items():
            for frame in self.update.frames(viewer):
                replica = merge(replica, copy.deepcopy(frame.get("patch", {})))
            assert replica == self.view(viewer) == fresh.view(viewer)
        return self

    def start(self, **payload):
        return self.send(OWNER, "START_ENCOUNTER", **payload)

    def play(self, seat, card, target=None, cost=None):
        """`target` is one id or a list of them."""
        return self.send(seat, "PLAY_CARD", **self.playing(seat, card, target, cost))

    def playing(self, seat, card, target=None, cost=None):
        """The payload of `play`."""
        return {"cardInstanceId": self.handle(seat, card), **_aim(target, cost)}

    def use(self, seat, ability, target=None, cost=None):
        return self.send(seat, "EXECUTE_ACTION", actionId=ability, **_aim(target, cost))

    def end_turn(self, times=1):
        for _ in range(times):
            self.send(*self.awaited, "END_TURN")
        return self

    def pass_priority(self, *holders):
        for seat in holders:
            self.send(seat, "PASS_PRIORITY")
        return self

    def choose(self, seat, *picks):
        """A pick is a plain option, or the definition id of an entity among the options."""
        left, entities = list(self.view(seat)["choice"]["options"]), self.view(seat)["entities"]
        chosen = []
        for pick in picks:
            named = [option for option in left if entities.get(option, {}).get("definitionId") == pick]
            chosen.append(left.pop(left.index(named[0])) if named else pick)
        return self.send(seat, "CHOOSE", chosen=chosen)

    def system(self, type, **payload):
        return self.send(SYSTEM, type, **payload)

    def arrange(self, *effects):
        """Run effects outside any command. Each actor's id is a variable."""
        self.rules, self.state = run_effects(
            self.rules, self.state, msgspec.convert(effects, tuple[Effect, ...])
        )
        self._watch()
        return self

    def read(self, formula):
        """A formula's value, secrets and all. Each actor's id is a variable."""
        return evaluate(self.rules, self.state, formula)

    def view(self, viewer=SPECTATOR):
        return self.views.view(viewer)

    def frames(self, type=None, viewer=SPECTATOR, details=False):
        """The last command's frames, without their patches."""
        told = self.update.frames(viewer, details)
        return [{k: v for k, v in f.items() if k != "patch"} for f in told if type in (None, f["type"])]

    def legal(self, seat):
        return legal_actions(self.rules, self.state, seat)

    def handle(self, seat, card, zone="hand"):
        """The id by which a seat knows the first such card in a zone of its own."""
        return next(self.state[key].handle for key in self._members(seat, zone) if self._id(key) == card)

    def zone(self, holder, zone):
        """Definition ids, top first."""
        return [self._id(key) for key in self._members(holder, zone)]

    def _members(self, holder, zone):
        row = self.state.get(f"{holder}/{zone}")
        return row.members if row else ()

    def _id(self, key):
        return self.rules.definitions[self.state[key].definition].id

    def resources(self, actor):
        return {id: pool.current for id, pool in self.state[actor].resources.items()}

    def current(self, actor, resource="vigor"):
        return self.state[actor].resources[resource].current

    def pool(self, actor, resource):
        """Current, minimum and maximum."""
        return msgspec.structs.astuple(self.state[actor].resources[resource])

    def statuses(self, actor):
        """Each status as its id, stacks and duration."""
        rows = [(key, self.state[key]) for key in self._members(actor, "statuses")]
        return [(self._id(key), row.stacks, row.duration) for key, row in rows]

    def is_alive(self, actor):
        return self.state[actor].actor.alive

    @property
    def notes(self):
        return self.state["table"].attributes.get("notes", [])

    @property
    def awaited(self):
        return awaited_seats(self.state)

    @property
    def flow(self):
        return self.view()["flow"]

    @property
    def outcome(self):
        return run_status(self.state).outcome


def _aim(target, cost):
    fields = {"targetIds": [target] if isinstance(target, str) else target, "costOptionId": cost}
    return {name: value for name, value in fields.items() if value is not None}
