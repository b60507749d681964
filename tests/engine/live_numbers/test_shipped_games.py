"""In random games of every shipped pack, each live number is what then happens."""

from collections import Counter
from itertools import islice

import pytest

from tests.engine.random_play import sample_games, shipped_openings
from tiltyard_engine import Views, awaited_seats, legal_actions, run_status, sample, seats, step
from tiltyard_engine.compiler.descriptions import unknown_placeholders
from tiltyard_engine.live_numbers import live_numbers
from tiltyard_engine.model.state import FLOW, PENDING_EFFECTS, RUN, SPECTATOR, STACK
from tiltyard_engine.visibility.projection import project_frame

PASSES = "PASS_PRIORITY", "END_TURN"
DRAWS = "card.drawn", "zone.shuffled"


def states(opening):
    moments = islice((moment for game in sample_games(opening) for moment in game), 60)
    return [one.before for one in moments if awaited_seats(one.before) and PENDING_EFFECTS not in one.before]


def frames_after(rules, state, seat, type, payload, passes):
    """What follows a command while the players only send `passes`, up to this seat's next turn."""
    state, frames = step(rules, state, seat, type, payload)
    while (waiting := awaited_seats(state)) and FLOW in state and not run_status(state).outcome:
        offered = [one["type"] for one in legal_actions(rules, state, waiting[0]) if one["type"] in passes]
        if not offered or (waiting[0], offered[0]) == (seat, "END_TURN"):
            break
        state, more = step(rules, state, waiting[0], offered[0], {})
        frames += more
    return frames


def dealt(frames):
    """Each change by an effect: its frame, the effect's place, and its amount with what was absorbed."""
    absorbed = 0
    for frame in frames:
        if frame.trace:
            shown, mutation = project_frame(frame, SPECTATOR), frame.trace.applied.mutation
            if shown["reason"] == "settlement":
                absorbed += shown["before"] - shown["after"]
            else:
                yield shown, mutation.mutation_id, mutation.value + absorbed
                absorbed = 0


def check_cards(rules, state, seat, counts):
    numbers = live_numbers(rules, state, seat).get("entities", {})
    cards = {
        row.handle: rules.definitions[row.definition] for row in state.values() if hasattr(row, "handle")
    }
    for action in legal_actions(rules, state, seat):
        card = action["payload"].get("cardInstanceId")
        if not card or "choose" in action or "costOptionId" in action["payload"]:
            continue
        frames = frames_after(rules, state, seat, action["type"], action["payload"], PASSES[:1])
        if sum(frame.type == "card.played" for frame in frames) > 1:
            # The AI has responded.
            continue
        for name, number in cards[card].numbers.items():
            live = numbers.get(card, {}).get(name, {"value": number.base})
            hits = [hit for hit in dealt(frames) if number.amount and hit[1] == number.amount.label]
            if hits and live and "isEstimate" not in live:
                frame, _, amount = hits[0]
                assert live.get("byTarget", {}).get(frame["targetId"], live.get("value")) == amount, (
                    action,
                    live,
                )
                counts["cards"] += 1
                counts["changed"] += amount != number.base


def check_forecast(rules, state, seat, counts):
    numbers = live_numbers(rules, state, seat)
    if "endTurn" not in numbers:
        return
    frames = frames_after(rules, state, seat, "END_TURN", {}, PASSES)
    starts = [at for at, frame in enumerate(frames) if frame.type == "turn.started"]
    for actor, intent in numbers.get("intents", {}).items():
        start = next((at for at in starts if frames[at].facts["actorId"] == actor), None)
        if start is not None and "isEstimate" not in intent:
            turn = frames[start : next((at for at in starts if at > start), None)]
            key = f"ability:{state[actor].actor.intent.action_id}."
            hits = [
                (one["targetId"], amount)
                for one, label, amount in dealt(turn)
                if label.startswith(key) and one["reason"] == "damage"
            ]
            assert [(hit["targetId"], hit["amount"]) for hit in intent.get("hits", ())] == hits, (
                actor,
                intent,
            )
            assert ("isSkipped" in intent) == all(frame.type != "action.taken" for frame in turn)
            counts["intents"] += bool(hits)
    if "isEstimate" not in numbers["endTurn"] and not any(frame.type == "combat.ended" for frame in frames):
        own_start = next(at for at in starts if frames[at].facts["actorId"] == seat)
        until_draw = next((at for at in range(own_start, len(frames)) if frames[at].type in DRAWS), None)
        changes = Counter()
        for frame in frames[:until_draw]:
            if (
                frame.trace
                and frame.facts["reason"] not in ("regeneration", "cost")
                and "field" not in frame.facts
            ):
                changes[frame.facts.get("targetId"), frame.facts["resourceId"]] += (
                    frame.facts["after"] - frame.facts["before"]
                )
        told = {
            (actor, name): change
            for actor, own in numbers["endTurn"]["changes"].items()
            for name, change in own.items()
        }
        assert told == {key: change for key, change in changes.items() if change and key[0] in state}
        counts["turns"] += 1


@pytest.mark.parametrize(
    ("pack", "least"),
    [
        ("goblins", {"cards": 50, "changed": 5, "intents": 10, "turns": 20}),
        ("crypt", {"cards": 500, "changed": 50, "intents": 100, "turns": 100}),
        ("duel", {"cards": 50, "changed": 1}),
        ("warband", {"cards": 5}),
        ("warlords", {"cards": 5}),
        ("bench-duel", {"cards": 50}),
    ],
)
def test_each_number_that_is_not_an_estimate_is_what_then_happens(pack, least):
    counts = Counter()
    for opening in [opening for opening in shipped_openings() if opening.pack == pack]:
        assert list(unknown_placeholders(opening.rules)) == []
        for state in states(opening)[::2]:
            if not (STACK in state and state[STACK].members):
                check_cards(opening.rules, state, awaited_seats(state)[0], counts)
            check_forecast(opening.rules, state, awaited_seats(state)[0], counts)
    assert {name: counts[name] for name in least if counts[name] < least[name]} == {}, counts


@pytest.mark.parametrize("opening", shipped_openings(), ids=str)
def test_numbers_do_not_depend_on_what_the_viewer_cannot_see(opening):
    for state in states(opening)[::10]:
        for viewer in SPECTATOR, *seats(state)[:2]:
            view = Views(opening.rules, state).view(viewer)
            twins = [sample(opening.rules, view, seed) for seed in (1, 2)]
            assert twins[0][RUN].seed != twins[1][RUN].seed
            assert live_numbers(opening.rules, twins[0], viewer) == live_numbers(
                opening.rules, twins[1], viewer
            )
