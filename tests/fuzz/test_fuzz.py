import json
import re
from collections import Counter
from typing import get_args

import pytest

from tests.fuzz.parsing import try_formula
from tests.fuzz.playing import play_random_pack
from tests.fuzz.saves import FORGERIES_OF_A_SAVE, try_save
from tests.fuzz.unit_packs import random_pack
from tiltyard_content.schema.effects import Effect
from tiltyard_engine.battle import commits
from tiltyard_engine.model.state import EVERYONE


def test_a_random_pack_is_refused_at_a_place_or_plays_soundly():
    counts = Counter()
    for seed in range(40):
        play_random_pack(seed, counts)
    usual = "faults named", "faults in play", "card.played", "choice.made"
    of_units = "acted first", "actor.revived", "actor.commander_changed", "commands beside a hidden unit"
    assert all(counts[name] for name in (*usual, *of_units, "commits compared"))


def test_random_packs_use_every_verb():
    text = json.dumps([random_pack(seed) for seed in range(20)])
    assert {verb.__struct_config__.tag for verb in get_args(Effect)} == set(
        re.findall(r'"type": "(\w+)"', text)
    )


def test_a_defeated_enemy_leaves_no_library_behind():
    counts = Counter()
    play_random_pack(1563, counts)
    assert counts["combat.settled"] == 2


def test_a_random_pack_finds_a_hidden_card_in_a_view(monkeypatch):
    monkeypatch.setattr("tiltyard_engine.mechanics.zones.zone_audience", lambda *place: EVERYONE)
    with pytest.raises(AssertionError):
        for seed in range(5):
            play_random_pack(seed, Counter())


def test_a_twin_finds_a_commit_that_others_can_see(monkeypatch):
    keep = commits.keep

    def keep_and_tell(tx, actor, move):
        keep(tx, actor, move)
        tx.add_frame({"type": "state.changed", "hasPassed": move is None})

    monkeypatch.setattr(commits, "keep", keep_and_tell)
    with pytest.raises(AssertionError):
        for seed in range(0, 100, 5):
            play_random_pack(seed, Counter())


# Python warns of `1if`, and then reads it.
@pytest.mark.filterwarnings("ignore::SyntaxWarning", "ignore::DeprecationWarning")
def test_a_damaged_formula_is_refused_or_runs():
    counts = Counter()
    for seed in range(1500):
        try_formula(seed, counts)
    assert 150 < counts["formulas with a value"] < 1000


def test_a_forged_save_is_refused_or_plays_on():
    counts = Counter()
    for seed in range(0, 6 * FORGERIES_OF_A_SAVE, 3):
        try_save(seed, counts)
    assert min(counts["saves refused"], counts["saves loaded"]) > 20


def test_a_forged_target_that_is_the_key_of_a_zone_is_refused():
    counts = Counter()
    try_save(83759, counts)
    assert counts["saves refused"] == 1
