"""The live numbers in Clover's descriptions are what the cards then do."""

import pytest

from tests.packs.clover.dealing import (
    SEAT,
    after_effects,
    handles,
    play_first,
    round_with,
    rules,
    setting,
    tagged,
)
from tiltyard_engine import step
from tiltyard_engine.live_numbers import live_numbers

# These grow between the start of a hand and their turn to score.
GROW_FIRST = {"long_path", "green_shoot"}


def shown(state, handle, name):
    (row,) = [row for row in state.values() if getattr(row, "handle", None) == handle]
    base = {"value": rules().definitions[row.definition].numbers[name].base}
    return live_numbers(rules(), state, SEAT)["entities"].get(handle, {}).get(name, base)["value"]


def tally_changes(frames, handle):
    facts = [frame.facts for frame in frames if frame.type == "resource.changed"]
    return [one for one in facts if one.get("causeId") == handle and one["targetId"] == "table"]


@pytest.mark.parametrize(
    "joker", sorted({joker.id for joker in tagged("joker") if "now" in joker.numbers} - GROW_FIRST)
)
def test_a_joker_adds_what_it_says_now(joker):
    counters = {"chips": 35, "mult_add": 7, "mult_mul": 1.5}
    jokers = [{"id": joker, "counters": counters}, {"id": "rake", "edition": "foil"}]
    state = round_with([{"card": "AS"}, {"card": "9H", "seal": "red"}], jokers, level=2)
    state = after_effects(
        state,
        setting("discards", 2),
        {"type": "CREATE", "id": "5C", "count": 3, "zone": "deck", "attributes": {"enhancement": "'stone'"}},
        {"type": "CREATE", "id": "6C", "zone": "discard"},
        {"type": "CREATE", "id": "mulch", "zone": "consumables"},
        {"type": "CREATE", "kind": "Relic", "id": "apron", "zone": "vouchers"},
        {"type": "ALTER", "attributes": {"blinds_skipped": 2, "round_hands": "['pair']"}},
        {"type": "EMIT", "event": "round.begins"} if joker == "cairn" else setting("money", 6),
    )
    handle = handles(state, "jokers")[0]
    (change,) = tally_changes(play_first(state, 1), handle)
    before, after = change["before"], change["after"]
    amount = after / before if "times" in change.get("tags", ()) else after - before
    assert shown(state, handle, "now") == pytest.approx(amount)


@pytest.mark.parametrize(
    "card",
    [
        {"card": "AS"},
        {"card": "KS", "enhancement": "bonus", "bonus_chips": 3},
        {"card": "2S", "enhancement": "stone", "edition": "foil"},
    ],
)
def test_a_card_adds_the_chips_that_it_says(card):
    state = round_with([card])
    (handle,) = handles(state, "hand")
    added = sum(one["after"] - one["before"] for one in tally_changes(play_first(state, 1), handle))
    assert shown(state, handle, "card_chips") == added


def test_a_muted_card_says_no_chips():
    state = after_effects(
        round_with([{"card": "TH"}, {"card": "TS"}]), {"type": "CREATE", "id": "frost", "zone": "boss"}
    )
    assert [shown(state, handle, "card_chips") for handle in handles(state, "hand")] == [0, 10]


def test_a_poker_hand_says_the_chips_and_mult_of_its_level():
    state = round_with([{"card": "AS"}], level=3)
    high_card = handles(state, "levels")[-1]
    started = [one["after"] for one in tally_changes(play_first(state, 1), high_card)]
    assert [shown(state, high_card, name) for name in ("chips", "mult")] == started == [25, 3]


@pytest.mark.parametrize("boss", ["thorn", "drought", "frost"])
def test_the_gardener_says_the_hands_and_discards_of_the_next_round(boss):
    cards = {"type": "CREATE", "id": "5C", "count": 9, "zone": "deck"}
    blind = {"type": "GOTO_PHASE", "phaseId": "blind"}
    state = after_effects(
        round_with([{"card": "AS"}]), cards, {"type": "CREATE", "id": boss, "zone": "boss"}, blind
    )
    pools = step(rules(), state, SEAT, "select_blind", {"which": "small"})[0][SEAT].resources
    names = "hands", "discards"
    assert [shown(state, SEAT, name) for name in names] == [pools[name].current for name in names]
