"""A text is never an entity, however much it looks like one."""

import msgspec
import pytest

from tests.engine.table import cast, hit, note, on, refused
from tiltyard_engine.model.references import Ref
from tiltyard_engine.saves import load_save, make_save, read_save
from tiltyard_protocol.reading import parse

LOOKALIKES = ["#1", "#2", "$run", "$ids", "p1/hand", "@1", "p2@1"]


def holding_texts(*effects, **keywords):
    p1 = {"attributes": {"texts": LOOKALIKES}, "hand": ["apple"]}
    return cast(*effects, p1=p1, p2={"hand": ["corn"]}, **keywords)


def test_a_text_equals_no_card():
    game = holding_texts()
    cards = "(p1.zones.hand + p1.zones.discard + p2.zones.hand)"
    assert game.read(f"[text for text in p1.attributes.texts if text in {cards} or exists(text)]") == []
    assert game.read(f"count(unique(p1.attributes.texts + {cards}))") == len(LOOKALIKES) + 3


@pytest.mark.parametrize("index", range(len(LOOKALIKES)))
@pytest.mark.parametrize("use", [lambda text: hit(1, target=text), lambda text: note(f"{text}.definitionId")])
def test_a_text_cannot_be_read_or_targeted_as_an_entity(index, use):
    with refused("not there", "content_fault"):
        holding_texts(use(f"source.attributes.texts[{index}]"))


@pytest.mark.parametrize("formula", ["count({})", "{} + {}", "{}[0]", "'#' in {}", "sorted({})", "range({})"])
def test_a_card_is_no_text(formula):
    keep = {"type": "ALTER", "target": "source", "attributes": {"card": "self"}}
    with refused("a value of the wrong type", "content_fault"):
        cast(keep, note(formula.replace("{}", "source.attributes.card")))


def test_an_actor_still_goes_by_its_id():
    game = cast(
        hit(1, target="'p2'"), hit(2, target="source.attributes.foe"), p1={"attributes": {"foe": "p2"}}
    )
    assert (game.current("p2"), game.read("[p1 == 'p1', 'to ' + p2]")) == (37, [True, "to p2"])


def test_an_announced_text_is_shown_and_an_announced_card_only_to_those_who_see_it():
    values = {"text": "'#2'", "texts": "['#1', '#3']", "card": "first(p.zones.hand)", "mixed": "[self, 1]"}
    announce = {
        "type": "EMIT",
        "event": "shout",
        "announce": True,
        "values": values,
        "target": "enemies",
        "as": "p",
    }
    game = holding_texts(announce)
    shown = {"type": "shout", "targetId": "p2", "text": "#2", "texts": ["#1", "#3"]}
    assert (game.frames("shout"), game.frames("shout", "p2")) == ([shown], [shown | {"card": "p2@1"}])


def test_a_text_is_an_option_of_an_action_on_the_stack(table):
    phases = [{"phaseId": "a"}, {"phaseId": "b", "actions": ["name"]}, {"phaseId": "c"}]
    name = {"parameters": [{"field": "word", "from": "['#1', '#2']"}], "effects": [note("word")]}
    game = table(mode={"phases": phases, "priority": {}}, actions={"name": name}, p2={"hand": ["corn"]})
    game.send("p1", "name", word="#1")
    assert [
        entity["pending"]["word"] for entity in game.view()["entities"].values() if "pending" in entity
    ] == [["#1"]]
    assert game.pass_priority("p2").notes == ["#1"]


def test_a_card_that_has_left_the_game_is_passed_over():
    keep = {"type": "ALTER", "target": "source", "attributes": {"card": "self"}}
    rules = [on("turn.ended", {"type": "EXHAUST", "target": "source.attributes.card"}, note("'done'"))]
    game = cast(keep, {"type": "DESTROY", "target": "self"}, p1={"rules": rules})
    assert (game.end_turn().notes, game.zone("p1", "exhaust")) == (["done"], [])


def test_a_save_keeps_references_texts_and_objects_apart():
    rows = {"a": {"$ref": "#1"}, "b": {"$object": {"$ref": "#1"}}}
    kept = {
        "type": "ALTER",
        "target": "source",
        "attributes": {"all": "['#1', self, tables.odd.a, tables.odd.b]"},
    }
    game = cast(kept, {"type": "CHOOSE", "options": "['#1', self]"}, tables={"odd": {"rows": rows}})
    document = parse(msgspec.json.encode(make_save(game.rules, "0" * 64, game.state)))
    assert document["work"]["choices"]["p1"]["options"] == ["#1", {"$ref": "#1"}]
    loaded = load_save(game.rules, read_save(document))
    assert loaded["p1"].attributes["all"] == ["#1", Ref.numbered(1), *rows.values()]
    assert loaded == game.state


def test_a_reference_cannot_be_sent_by_mistake():
    with pytest.raises(TypeError):
        msgspec.json.encode({"id": Ref.numbered(1)})
