"""Saves whose commits, interruptions or units are forged."""

import msgspec
import pytest

from tests.engine.campaigning import march, node
from tests.engine.table import cast, hit, refused, set_table
from tests.fuzz.saves import put
from tiltyard_engine.saves import checksum, load_save, make_save, read_save
from tiltyard_protocol.reading import parse

ASK = {"type": "CHOOSE", "options": "[1, 2]"}
ATTEMPT = ("work", "interruptions", 0, "attempt")
COMMIT = ("commits", 0, "byActor", "p1")


def committed():
    return set_table(mode={"turnOrder": {"kind": "Simultaneous"}}, p1={"hand": ["jab"]}).play(
        "p1", "jab", "p2"
    )


def interrupted(event, *effects, **keywords):
    return cast(*effects, p1={"rules": [{"before": event, "of": "Anyone", "effects": [ASK]}]}, **keywords)


def hitting():
    return interrupted("damage.taken", hit(1))


def resolving():
    return interrupted("action.resolved", hit(1))


def moving():
    return interrupted(
        "entity.moved", {"type": "DISCARD", "target": "target.zones.hand"}, p2={"hand": ["jab"]}
    )


def drawing():
    return interrupted("card.drawn", {"type": "DRAW", "target": "target", "amount": 2}, p2={"deck": ["jab"]})


def falling():
    return cast(
        hit(99), mode={"defeats": "AfterAction"}, p2={"rules": [{"on": "actor.falling", "effects": [ASK]}]}
    )


def fighting():
    return march(node("one")).enter("one")


def load(game, changes):
    document = parse(msgspec.json.encode(make_save(game.rules, "0" * 64, game.state)))
    for path, value in changes.items():
        put(document, path, value)
    save = read_save(document)
    return load_save(game.rules, msgspec.structs.replace(save, checksum=checksum(save)))


@pytest.mark.parametrize(
    ("situation", "changes"),
    [
        (committed, {(*COMMIT, "scope", "source"): "nobody", (*COMMIT, "action"): "card:lost"}),
        (committed, {(*COMMIT, "scope"): {"source": "nobody"}}),
        (committed, {("flow", "committed"): ["p1", "table"]}),
        (hitting, {(*ATTEMPT, "event", "targets"): 5}),
        (resolving, {(*ATTEMPT, "event", "$action"): "card:lost"}),
        (moving, {(*ATTEMPT, "scope", "from"): ""}),
        (drawing, {("work", "interruptions", 0, "queue", 0, "scope", "$count"): "many"}),
        (falling, {("work", "agenda", 0, 2): {"self": "p1", "falling": [[]], "sources": ["p1"]}}),
        (fighting, {("run", "heroes", "player", "actor", "commander"): "table"}),
    ],
)
def test_it_is_refused(situation, changes):
    game = situation()
    assert load(game, {}) == game.state
    with refused("the save is damaged"):
        load(game, changes)
