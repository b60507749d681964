import copy
import json
from contextlib import suppress
from itertools import islice
from random import Random

import msgspec
import pytest

from tests.engine.random_play import Opening, play, shipped_openings
from tests.engine.table import cast
from tests.fuzz.saves import places, put
from tests.server import sample_pack
from tiltyard_engine import Rejection, Views, missing_loadouts, new_run, seats, step
from tiltyard_engine.model.references import Ref
from tiltyard_engine.model.state import OWNER, PENDING_EFFECTS, SPECTATOR, STACK
from tiltyard_engine.saves import checksum, load_save, make_save, read_save, schema
from tiltyard_protocol.reading import parse
from tiltyard_server.packs.revisions import from_json

YARD = from_json(json.loads(json.dumps(sample_pack.pack()))).rules


def document_of(rules, rows):
    """With its keys sorted, as a client may write it."""
    return parse(msgspec.json.encode(make_save(rules, "0" * 64, rows), order="sorted"))


def after_playing(encounter, card):
    rows, _ = new_run(YARD, YARD.encounters[encounter].spec.mode_id, "seed", None, encounter)
    rows, _ = step(YARD, rows, OWNER, "START_ENCOUNTER", {})
    targets = ["p2"] if card == "p1@1" else []
    return step(YARD, rows, "p1", "PLAY_CARD", {"cardInstanceId": card, "targetIds": targets})[0]


CHOOSING, STACKED = after_playing("spar", "p1@5"), after_playing("joust", "p1@1")


@pytest.mark.parametrize("opening", shipped_openings(), ids=str)
def test_a_game_goes_on_from_its_save_as_it_would_have(opening):
    moments = list(islice(opening.play(1), 60))
    moments = [one for one in moments if not (missing_loadouts(one.before) or missing_loadouts(one.after))]
    choosing = [moment for moment in moments if PENDING_EFFECTS in moment.before]
    for moment in [*moments[::12], *choosing[:2]]:
        loaded = load_save(opening.rules, read_save(document_of(opening.rules, moment.before)))
        after, _ = step(opening.rules, loaded, *moment.command)
        assert document_of(opening.rules, after) == document_of(opening.rules, moment.after)
    ending = moments[-1].after
    assert load_save(opening.rules, read_save(document_of(opening.rules, ending))) == ending


def test_a_state_that_no_server_would_import_is_not_saved():
    crowded = CHOOSING | {Ref.numbered(n + 1): CHOOSING[Ref.numbered(1)] for n in range(schema.MAX_ENTITIES)}
    with pytest.raises(Rejection, match="past a save's limits"):
        document_of(YARD, crowded)


VIGOUR = ("entities", "p1", "resources", "vigour")


@pytest.mark.parametrize(
    ("rows", "path", "value", "cause"),
    [
        (CHOOSING, ("format",), 3, "has format 3"),
        (CHOOSING, ("engine",), 99, "engine version 99"),
        (CHOOSING, ("pack",), "other", "of the pack 'other'"),
        (CHOOSING, ("run",), ..., "missing required field `run`"),
        (CHOOSING, ("run", "mode"), "nope", "lacks the mode 'nope'"),
        (CHOOSING, ("run", "options"), {"a": "b"}, "no option a"),
        (CHOOSING, ("run", "stage"), "map", "run.stage does not fit"),
        (CHOOSING, ("run", "seed"), "other", "its contents have the checksum"),
        (CHOOSING, (*VIGOUR, "current"), 21, "vigour outside its bounds"),
        (CHOOSING, (*VIGOUR, "current"), 1e-9, "too small or too large"),
        (CHOOSING, ("entities", "p1", "attributes"), {"a": [None]}, r"attributes.a\[0\] is null"),
        (CHOOSING, ("entities", "p1", "actor"), ..., "an actor only in part"),
        (CHOOSING, ("entities", "#1", "definition"), "card:nope", "lacks 'card:nope'"),
        (CHOOSING, ("entities", "#1", "seenBy"), "p2", "cannot be seen by 'p2'"),
        (CHOOSING, ("entities", "#1", "handle"), "p1@2", "cannot have the handle"),
        (CHOOSING, ("entities", "#1"), ..., "lists #1"),
        (CHOOSING, ("zones", "p1/hand"), [], "is in no zone"),
        (CHOOSING, ("zones", "p3/hand"), [], "no such holder"),
        (CHOOSING, ("zones", "$run"), [], "cannot name a zone"),
        (CHOOSING, ("counters", "$ids"), 0, "past the counter"),
        (CHOOSING, ("flow", "active"), "p3", "'p3', which is no actor"),
        (CHOOSING, ("work", "agenda", 0, 0), "nope", "the effects 'nope'"),
        (CHOOSING, ("work", "choices", "p1", "minimum"), 3, "does not fit its options"),
        (CHOOSING, ("work", "agenda", 0, 2, "source"), "#1", "wrong value for 'source'"),
        (CHOOSING, ("work", "agenda", 0, 2, "self"), "#1", "wrong value for 'self'"),
        (CHOOSING, ("work", "agenda", -1, 2, "$by"), ..., "lack the variable"),
        (CHOOSING, ("entities", "#1", "bearer"), "#2", "is on a card only in part"),
        (STACKED, ("flow", "window"), [], "does not fit the stack"),
        (
            STACKED,
            ("entities", str(STACKED[STACK].members[0]), "pending", "costOption"),
            "x",
            "no way to pay",
        ),
    ],
)
def test_a_damaged_save_is_refused_with_the_cause(rows, path, value, cause):
    document = document_of(YARD, rows)
    put(document, path, value)
    with pytest.raises(Rejection, match=cause):
        load_save(YARD, read_save(document))


def hold_against_forgeries(rules, rows, count, seed=0):
    """Change one value and mend the checksum. Return how many of those were refused."""
    original, dice, refused = document_of(rules, rows), Random(seed), 0
    found = list(places(original))
    for _ in range(count):
        document, (path, old) = copy.deepcopy(original), dice.choice(found)
        alike = [value for _, value in found if type(value) is type(old)]
        put(document, path, copy.deepcopy(dice.choice([..., None, -1, "", [], *dice.choices(alike, k=8)])))
        try:
            save = read_save(document)
            loaded = load_save(rules, msgspec.structs.replace(save, checksum=checksum(save)))
        except Rejection:
            refused += 1
            continue
        views = Views(rules, loaded)
        with suppress(Rejection):
            for moment in islice(play(rules, loaded, 0), 4):
                views.advance(moment.frames)
                for viewer in (SPECTATOR, *seats(moment.after)):
                    assert views.view(viewer) == Views(rules, moment.after).view(viewer), path
                    assert all(value is not None for _, value in places(views.view(viewer))), path
    return refused


@pytest.mark.parametrize("rows", [CHOOSING, STACKED], ids=["choosing", "stacked"])
def test_a_forged_save_is_refused_or_plays_on_with_sound_views(rows):
    assert 100 < hold_against_forgeries(YARD, rows, 250) < 250


def test_a_forged_campaign_is_refused_or_plays_on_with_sound_views():
    opening = Opening("warlords", "warlords")
    assert 30 < hold_against_forgeries(opening.rules, list(islice(opening.play(1), 6))[-1].after, 80) < 80


def test_actor_that_the_table_has_spawned_can_be_saved():
    game = cast({"type": "SPAWN", "definitionId": "p2_kind", "target": "table"})
    document = msgspec.json.decode(msgspec.json.encode(make_save(game.rules, "0" * 64, game.state)))
    assert load_save(game.rules, read_save(document))["p2_kind_1"].actor.side == ""
