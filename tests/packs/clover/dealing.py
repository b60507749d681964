"""Rounds laid out by hand, in the words of the cases file."""

import msgspec

from tests.engine.random_play import shipped_rules
from tiltyard_content.schema.effects import Effect
from tiltyard_content.schema.modes import Participant
from tiltyard_engine import step
from tiltyard_engine.scenarios.staging import run_effects, start_game

SEAT = "player"


def rules():
    return shipped_rules("clover")


def tagged(tag):
    return [d for d in rules().definitions.values() if d.kind != "trait" and tag in d.tags]


def after_effects(state, *effects):
    return run_effects(rules(), state, msgspec.convert(effects, list[Effect]))[1]


def setting(resource, amount, target="source"):
    change = {"target": target, "targetResource": resource, "amount": amount}
    return {"type": "MODIFY_RESOURCE", "operation": "Set", "channel": None, **change}


def _copies(entry):
    attributes = dict(entry)
    card_id = attributes.pop("card" if "card" in entry else "id")
    counters = {name: {"current": value} for name, value in attributes.pop("counters", {}).items()}
    return {"cardId": card_id, "attributes": attributes, "resources": counters}


def round_with(hand, jokers=(), level=1):
    """A round with one hand left to play, and nothing to draw."""
    player = {
        "instanceId": SEAT,
        "definitionId": "gardener",
        "sideId": SEAT,
        "controllerBinding": {"kind": "Player"},
        "resources": {"hands": {"current": 1}},
        "zones": {"hand": list(map(_copies, hand)), "jokers": list(map(_copies, jokers))},
    }
    state = start_game(rules(), "clover", participants=[msgspec.convert(player, Participant)])
    levels = setting("level", level, "source.zones.levels")
    return after_effects(state, levels, {"type": "GOTO_PHASE", "phaseId": "play"})


def handles(state, zone):
    return [state[entity].handle for entity in state[f"{SEAT}/{zone}"].members]


def play_first(state, count):
    """The frames of playing the leftmost cards."""
    return step(rules(), state, SEAT, "play", {"cards": handles(state, "hand")[:count]})[1]


def scored(frames):
    (facts,) = [frame.facts for frame in frames if frame.type == "hand.scored"]
    return {name: facts[name] for name in ("hand", "chips", "score")}


def score_case(case):
    state = round_with(case["played"] + case["held"], case["jokers"], case["level"])
    return scored(play_first(state, len(case["played"])))
