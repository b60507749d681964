"""What holds for every game of every shipped pack, checked on seeded random play."""

import re
from copy import deepcopy
from functools import cache
from hashlib import sha256
from itertools import chain, islice
from random import Random

import msgspec
import pytest
import rfc8785

from tests.engine.random_play import (
    Command,
    Moment,
    Opening,
    filled,
    play,
    sample_games,
    shipped_openings,
    shipped_rules,
)
from tests.engine.table import decode_frames, decode_state
from tiltyard_engine import (
    Rejection,
    Views,
    awaited_seats,
    compile_pack,
    legal_actions,
    preview,
    prompt,
    run_status,
    seats,
    step,
)
from tiltyard_engine.model.frames import apply_frames, count_steps
from tiltyard_engine.model.references import encode_rows
from tiltyard_engine.model.state import FLOW, OWNER, PENDING_EFFECTS, SPECTATOR, SYSTEM
from tiltyard_engine.replays import state_hash
from tiltyard_protocol.patch import merge

pytestmark = pytest.mark.parametrize("opening", shipped_openings(), ids=str)

LARGEST_FRAME = 12 * 1024
INTERRUPT_EVERY = 20
ACTS = ("card.played", "action.taken")
ODD_VALUES = [None, True, -1, 2.5, "", "nobody", "#1", "$run", "table", [], [None], [[]], ["#1"], {"a": 1}]


def moments(opening, every=1):
    return list(chain.from_iterable(sample_games(opening)))[::every]


def viewers(game):
    return [SPECTATOR, *seats(game[-1].after)]


def holds_null(value):
    if isinstance(value, dict):
        return any(map(holds_null, value.values()))
    return any(map(holds_null, value)) if isinstance(value, list) else value is None


def over_the_wire(value):
    return msgspec.json.decode(msgspec.json.encode(value))


def expect_patches_to_rebuild_views(rules, game):
    views = Views(rules, game[0].before)
    copies = {viewer: over_the_wire(views.view(viewer)) for viewer in viewers(game)}
    for moment in game:
        telling = views.advance(moment.frames)
        for viewer in copies:
            for frame in over_the_wire(telling.frames(viewer)):
                copies[viewer] = merge(copies[viewer], frame.get("patch", {}))
            assert copies[viewer] == views.view(viewer), (viewer, moment.command)
    fresh = Views(rules, game[-1].after)
    assert copies == {viewer: fresh.view(viewer) for viewer in copies}


def test_patches_rebuild_each_view(opening):
    for game in sample_games(opening):
        expect_patches_to_rebuild_views(opening.rules, game)


def interruptions(state, dice):
    """What may come at any moment of a game, though no prompt lists it."""
    seat = dice.choice(awaited_seats(state))
    yield Command(dice.choice([one for one in seats(state) if state[one].actor.alive]), "CONCEDE", {})
    yield Command(SYSTEM, "STALL", {})
    for action in ("Pass", "HandOver", "Forfeit"):
        yield Command(SYSTEM, "EXPIRE", {"seatId": seat, "action": action})


def test_a_game_goes_on_or_ends_after_any_interruption(opening):
    rules, dice = opening.rules, Random(0)
    states = [moment.before for moment in moments(opening) if awaited_seats(moment.before)]
    choosing = [state for state in states if PENDING_EFFECTS in state]
    for state in states[::INTERRUPT_EVERY] + choosing[:: INTERRUPT_EVERY // 5]:
        for command in interruptions(state, dice):
            first = Moment(state, command, *step(rules, state, *command))
            game = [first, *islice(play(rules, first.after, 0), 3)]
            expect_patches_to_rebuild_views(rules, game)
            if command.type == "STALL":
                assert run_status(first.after).run_outcome
            elif command.payload.get("action") != "Pass":
                assert command.payload.get("seatId", command.seat) not in awaited_seats(first.after), command


def test_views_that_followed_the_game_equal_fresh_ones_and_hash_by_rfc_8785(opening):
    for game in sample_games(opening):
        views, dice = Views(opening.rules, game[0].before), Random(0)
        for moment in game:
            views.advance(moment.frames)
            viewer = dice.choice(viewers(game))
            fresh = over_the_wire(Views(opening.rules, moment.after).view(viewer))
            assert views.view(viewer) == fresh, (viewer, moment.command)
            assert views.hash(viewer) == sha256(rfc8785.dumps(fresh)).hexdigest()[:16]
            assert not holds_null(fresh)


def test_frames_are_small_and_steps_count_a_spectators(opening):
    for game in sample_games(opening):
        views = Views(opening.rules, game[0].before)
        for moment in game:
            telling = views.advance(moment.frames)
            assert count_steps(moment.frames) == len(telling.frames(SPECTATOR)) > 0
            for viewer in viewers(game):
                for frame in telling.frames(viewer, details=True):
                    assert len(msgspec.json.encode(frame)) < LARGEST_FRAME, frame["type"]


def test_every_listed_action_is_accepted(opening):
    dice = Random(0)
    for moment in moments(opening, every=2):
        for seat in awaited_seats(moment.before):
            for action in over_the_wire(legal_actions(opening.rules, moment.before, seat)):
                assert all(f["min"] <= f["max"] <= len(f["options"]) for f in action.get("choose", ()))
                _, frames = step(opening.rules, moment.before, seat, action["type"], filled(action, dice))
                assert frames


def test_exactly_the_awaited_seats_are_prompted(opening):
    for moment in moments(opening, every=2):
        everyone = [SPECTATOR, OWNER, *seats(moment.after)]
        prompted = {viewer for viewer in everyone if prompt(opening.rules, moment.after, viewer)}
        assert prompted == set(awaited_seats(moment.after))


def wrong_senders(moment):
    """Commands that no rules could accept."""
    seat, type, payload = moment.command
    yield Command(SPECTATOR, type, payload)
    yield Command("nobody", type, payload)
    yield Command(seat, "NO_SUCH_COMMAND", payload)
    if seat in seats(moment.before):
        yield Command(seat, "ADVANCE", {})
        yield Command(seat, type, payload | {"actorId": "nobody"})
        for other in seats(moment.before):
            if other != seat:
                yield Command(other, type, payload)
            if other not in awaited_seats(moment.before):
                yield Command(other, type, payload | {"actorId": other})


def mutations(command, dice):
    """Commands with one field missing, odd, doubled or added. A few of them are legal."""
    seat, type, payload = command
    for field in [*payload, "costOptionId", "targetIds"]:
        yield Command(seat, type, {name: value for name, value in payload.items() if name != field})
        for value in dice.sample(ODD_VALUES, 3):
            yield Command(seat, type, payload | {field: value})
        if isinstance(payload.get(field), list):
            yield Command(seat, type, payload | {field: payload[field] * 2})


def test_a_rejection_changes_nothing(opening):
    rules, dice = opening.rules, Random(0)
    for moment in moments(opening, every=3):
        state = moment.before
        saved = encode_rows(state)
        for command in wrong_senders(moment):
            with pytest.raises(Rejection) as refusal:
                step(rules, state, *command)
            assert refusal.value.code in ("forbidden", "illegal", "malformed"), command
        for command in mutations(moment.command, dice):
            sent = deepcopy(command.payload)
            try:
                step(rules, state, *command)
            except Rejection as rejection:
                assert rejection.code != "content_fault" and not rejection.stalls, command
            assert command.payload == sent
        assert encode_rows(state) == saved
        assert step(rules, state, *moment.command) == (moment.after, moment.frames)


def with_keys(order, value):
    """A copy of rows or frames with each mapping's keys in an order, as a save or a store may give them."""
    if isinstance(value, msgspec.Struct):
        return type(value)(*[with_keys(order, field) for field in msgspec.structs.astuple(value)])
    if isinstance(value, dict):
        return {key: with_keys(order, value[key]) for key in order(value)}
    return type(value)(with_keys(order, item) for item in value) if type(value) in (list, tuple) else value


def by_name(keys):
    return sorted(keys, key=str)


@pytest.mark.parametrize("order", [list, by_name])
def test_saving_and_restoring_after_each_command_changes_nothing(opening, order):
    for game in sample_games(opening):
        state = game[0].before
        for moment in game:
            before = decode_state(encode_rows(state if order is list else with_keys(order, state)))
            state, frames = step(opening.rules, before, *moment.command)
            assert (state, frames) == (moment.after, moment.frames), moment.command
            assert state_hash(state) == state_hash(moment.after), moment.command
            assert apply_frames(before, decode_frames(encode_rows(frames))) == state


def test_play_without_recording_gives_the_same_states(opening):
    for moment in moments(opening):
        assert step(opening.rules, moment.before, *moment.command, record=False) == (moment.after, [])


def unanswered(rules, moment):
    """The frames that a command's sender gets if every seat then passes, until the stack is empty."""
    state, frames = moment.after, list(moment.frames)
    while PENDING_EFFECTS not in state and FLOW in state and state[FLOW].window and awaited_seats(state):
        state, more = step(rules, state, awaited_seats(state)[0], "PASS_PRIORITY", {})
        frames += more
    told = Views(rules, moment.before).advance(frames).frames(moment.command.seat, details=True)
    return [{k: v for k, v in f.items() if k != "patch"} for f in told if f["type"] != "state.changed"]


def test_a_preview_is_what_happens_when_nobody_responds(opening):
    for moment in moments(opening):
        seat = moment.command.seat
        if seat not in seats(moment.before):
            continue
        shown = preview(opening.rules, moment.before, *moment.command)
        assert shown.get("stoppedAt") not in ("fault", "rejected"), moment.command
        foreseen, actual = shown["frames"], unanswered(opening.rules, moment)
        # The AI cannot be told to pass, so the two agree only until it acts.
        ends = [i for i, f in enumerate(actual) if f["type"] in ACTS and f["actorId"] != seat]
        if FLOW in moment.before and moment.before[FLOW].committing:
            # Nor can the others' secret commits be taken back, so the two agree only until the round begins.
            ends.append(1)
        end = min(ends + ([] if shown["complete"] else [len(foreseen)]), default=None)
        assert foreseen[:end] == actual[:end], moment.command


SUFFIX = "0renamed"


def renamed(value, pattern):
    """A definition with the pattern's words renamed wherever a designer wrote them."""
    if isinstance(value, msgspec.Struct):
        own = [name for name in value.__struct_fields__ if name not in ("field", "kind")]
        return msgspec.structs.replace(
            value, **{name: renamed(getattr(value, name), pattern) for name in own}
        )
    if isinstance(value, dict):
        return {renamed(key, pattern): renamed(item, pattern) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(renamed(item, pattern) for item in value)
    return pattern.sub(rf"\g<0>{SUFFIX}", value) if isinstance(value, str) else value


@cache
def with_renamed_resources(pack):
    original = msgspec.structs.replace(shipped_rules(pack).pack, scenarios=())
    ids = "|".join(re.escape(resource.resource_id) for resource in original.resources)
    pattern = re.compile(rf"(?<![\w-])({ids})(?![\w-])")
    return compile_pack(renamed(original, pattern)), pattern


def test_renaming_every_resource_changes_only_names(opening):
    rules, pattern = with_renamed_resources(opening.pack)
    assert rules.resources.keys().isdisjoint(opening.rules.resources)
    twin = Opening(opening.pack, renamed(opening.mode, pattern), renamed(opening.encounter, pattern))
    for moment, same in zip(sample_games(opening)[0], play(rules, twin.begin(1, rules), 1), strict=False):
        text = repr(with_keys(by_name, same.frames)).replace(SUFFIX, "")
        assert text == repr(with_keys(by_name, moment.frames)), moment.command
