import pytest

from tiltyard_protocol.refusal import Refusal
from tiltyard_protocol.replays import action_for, payload_for

ZONES = {
    "p1/hand": {"ids": ["p1@7", "p1@2"]},
    "p1/deck": {"unorderedIds": ["@10", "@9"]},
    "p2/deck": {"count": 5},
    "table/actors": {"ids": ["p1", "p2"]},
}
LYING = {id: zone for zone, row in ZONES.items() for id in row.get("ids", row.get("unorderedIds", []))}
VIEW = {"zones": ZONES, "entities": {id: {"zone": z} for id, z in (LYING | {"p1@8": "p2/deck"}).items()}}


def choosing(*options):
    form = {"field": "chosen", "options": options, "min": 0, "max": len(options)}
    return {"legalActions": [{"type": "CHOOSE", "payload": {"actorId": "p1"}, "choose": [form]}]}


def playing(*payloads):
    return {"legalActions": [{"type": "PLAY_CARD", "payload": payload} for payload in payloads]}


@pytest.mark.parametrize(
    ("options", "chosen", "written"),
    [
        (["p1@2", "p1@7"], ["p1@2", "p1@7"], [1, 0]),
        (["@10", "@9"], ["@9"], [1]),
        (["p1@7", "@10"], ["@10"], ["p1/deck[0]"]),
        (["p1", "p2"], ["p2"], ["p2"]),
        (["p1@8"], ["p1@8"], ["p1@8"]),
        ([5, 1], [1], [1]),
        ([True, "p1@2"], ["p1@2"], [1]),
    ],
)
def test_an_option_is_written_in_its_plainest_form(options, chosen, written):
    payload, prompt = {"actorId": "p1", "chosen": chosen}, choosing(*options)
    action = action_for("CHOOSE", payload, VIEW, prompt)
    assert action == {"t": "CHOOSE", "chosen": written}
    assert payload_for(action, VIEW, prompt) == payload


def test_a_payload_that_has_no_plain_form_stands_as_it_is():
    assert action_for("CHOOSE", {"chosen": [0]}, VIEW, choosing(0, "p1@7"))["payload"] == {"chosen": [0]}
    action = action_for("swap", {"seat": "p2"}, VIEW, None)
    assert action == {"t": "swap", "payload": {"seat": "p2"}}
    assert payload_for(action, VIEW, None) == {"seat": "p2"}


def test_the_actor_is_named_only_if_another_unit_could_make_the_same_move():
    first, second = ({"actorId": unit, "cardInstanceId": "p1@2"} for unit in ("p1_1", "p1_2"))
    action = {"t": "PLAY_CARD", "cardInstanceId": 1}
    assert action_for("PLAY_CARD", second, VIEW, playing(second)) == action
    assert action_for("PLAY_CARD", second, VIEW, playing(first, second)) == action | {"actorId": "p1_2"}


def test_what_is_left_out_is_filled_in_where_only_one_thing_can_be_meant():
    only = {"cardInstanceId": "p1@2", "targetIds": ["p2"], "costOptionId": "energy"}
    prompt = playing({"cardInstanceId": "p1@7"}, only, only | {"costOptionId": "health"})
    assert payload_for({"t": "PLAY_CARD", "cardInstanceId": 1}, VIEW, prompt) == only
    assert payload_for({"t": "CHOOSE"}, VIEW, choosing(1))["chosen"] == []


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"cardInstanceId": 0}, "say which targetIds is meant"),
        ({"cardInstanceId": 4}, "cardInstanceId cannot be 4; it can be of: 0"),
        ({"cardInstanceId": False}, "cardInstanceId cannot be False"),
        ({"cardInstanceId": 0, "targetIds": [{}]}, "it can be of: p1, p2"),
    ],
)
def test_an_action_that_means_no_one_command_is_refused(fields, message):
    prompt = playing(*({"cardInstanceId": "p1@7", "targetIds": [seat]} for seat in ("p1", "p2")))
    with pytest.raises(Refusal, match=message):
        payload_for({"t": "PLAY_CARD"} | fields, VIEW, prompt)
