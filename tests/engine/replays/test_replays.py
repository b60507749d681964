import json
from itertools import islice

import pytest

from tests.engine.random_play import shipped_openings
from tests.engine.table import rules_of
from tests.server import sample_pack
from tiltyard_engine import Rejection, run_status
from tiltyard_engine.model.state import OWNER, RUN
from tiltyard_engine.replays import (
    IllegalReplayAction,
    Replay,
    play_replay,
    read_replay,
    record_replay,
    write_replay,
)
from tiltyard_server.packs.revisions import from_json

YARD = from_json(json.loads(json.dumps(sample_pack.pack()))).rules


def typed(encounter, *actions):
    replay = read_replay({"seed": 1, "encounter": encounter, "actions": list(actions)})
    return list(play_replay(replay, YARD, YARD.encounters[encounter].spec.mode_id))


@pytest.mark.parametrize("opening", shipped_openings(), ids=str)
def test_a_recorded_game_is_played_again_to_the_same_state(opening):
    moments = list(islice(opening.play(1), 30))
    run, commands = moments[0].before[RUN], [moment.command for moment in moments]
    replay = record_replay(
        opening.rules, run.mode, run.seed, commands, options=run.options, encounter_id=opening.encounter
    )
    played = list(play_replay(read_replay(json.loads(write_replay(replay))), opening.rules, run.mode))
    assert [one.hashes for one in played] == [
        {k: a[k] for k in ("hash", "stateHash")} for a in replay.actions
    ]
    assert played[-1].position.state == moments[-1].after
    assert not any("payload" in action for action in replay.actions)


def test_a_typed_replay_needs_no_seat_start_or_only_target():
    *_, last = typed("spar", {"t": "END_TURN"}, {"t": "END_TURN"}, {"t": "PLAY_CARD", "cardInstanceId": 2})
    assert run_status(last.position.state).run_outcome["winners"] == ["p1"]


def test_an_illegal_action_is_named_with_what_could_be_done():
    with pytest.raises(IllegalReplayAction, match="p2 can now do: PLAY_CARD, END_TURN") as error:
        typed("spar", {"t": "END_TURN"}, {"t": "PASS_PRIORITY"})
    assert error.value.index == 1


def test_a_refused_command_ends_a_recording_without_hashes():
    commands = [(OWNER, "START_ENCOUNTER", {}), ("p2", "END_TURN", {}), ("p1", "END_TURN", {})]
    replay = record_replay(YARD, "plain", "s", commands, encounter_id="spar")
    assert replay.actions == [{"t": "END_TURN", "seat": "p2"}]


def test_an_option_named_as_a_key_of_the_replay_is_kept_apart():
    replay = Replay(seed="s", mode="m", options={"mode": "hard"}, actions=[])
    assert read_replay(json.loads(write_replay(replay))) == replay


@pytest.mark.parametrize(
    ("document", "message"),
    [
        ([], "Expected `object`"),
        ({"actions": []}, "`seed`"),
        ({"seed": "s", "actions": [{"cards": []}]}, r"`t` - at `\$.actions\[0\]`"),
        ({"seed": "s", "actions": [], "deck": 3}, "the option 'deck' must be text"),
    ],
)
def test_a_malformed_replay_is_refused(document, message):
    with pytest.raises(Rejection, match=message):
        read_replay(document)


def test_a_whole_number_may_be_written_with_a_point():
    assert read_replay({"seed": 7.0, "engine": 1.0, "actions": []}) == read_replay(
        {"seed": 7, "engine": 1, "actions": []}
    )


def test_fields_that_engine_1_ignored_do_not_stop_a_replay():
    replay = read_replay(
        {
            "seed": "s",
            "encounter": "bout",
            "actions": [{"t": "END_TURN", "reason": "clicked"}, {"t": "CONCEDE", "seat": "p1", "why": "bye"}],
        }
    )
    *_, last = play_replay(replay, rules_of(), "tiny")
    assert run_status(last.position.state).run_outcome["winners"] == ["p2"]


def test_an_unknown_field_stops_a_replay_of_a_later_engine():
    actions = [{"t": "END_TURN", "reason": "clicked"}]
    replay = read_replay({"seed": "s", "encounter": "bout", "engine": 2, "actions": actions})
    with pytest.raises(IllegalReplayAction, match="END_TURN has no field 'reason'"):
        list(play_replay(replay, rules_of(), "tiny"))
