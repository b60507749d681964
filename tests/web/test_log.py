"""The lines of the log for frames that are hard to bring about in a browser."""

from tests.engine.random_play import shipped_rules
from tests.web import node
from tiltyard_bots import arena, start
from tiltyard_content.revisions import encode_pack
from tiltyard_web import FOLDER

PROGRAM = """
    const { Catalogue } = await import(`${folder}/catalogue.js`);
    const { Board } = await import(`${folder}/play/board.js`);
    const { readFrames } = await import(`${folder}/play/frame-reader.js`);
    const board = new Board(new Catalogue(JSON.parse(pack)), view, "player");
    return [...readFrames(frames, board)].flatMap(({ lines }) => lines.map(({ text }) => text));
"""


async def lines_of(*frames, **entities):
    view = start(arena("forest-ambush"), "1").view("player")
    return await node.evaluate(
        PROGRAM,
        folder=(FOLDER / "table").as_uri(),
        pack=encode_pack(shipped_rules("warlords").pack).decode(),
        view=view | {"entities": view["entities"] | entities},
        frames=frames,
    )


async def test_a_frame_of_an_unknown_type_gets_no_line_and_the_log_goes_on():
    odd = {"ids": 7, "to": None, "tags": 3, "applications": "x", "causeId": [], "reason": "cost"}
    unknown = [odd | {"type": type} for type in ("comet.seen", "constructor", "__proto__")]
    assert await lines_of(*unknown, {"type": "actor.defeated", "actorId": "player"}) == ["Zhao Yun falls"]


async def test_a_player_who_stays_away_is_not_said_to_be_out_of_time_or_to_concede():
    expired = {"type": "seat.expired", "actorId": "player", "action": "Forfeit"}
    conceded = {"type": "seat.conceded", "actorId": "player"}
    assert await lines_of(
        expired | {"reason": "timed_out"}, expired | {"reason": "disconnected"}, conceded
    ) == [
        "Zhao Yun is out of time",
        "Zhao Yun has stayed away too long",
        "Zhao Yun forfeits",
    ]


async def test_a_battle_of_a_map_is_named_by_its_rule_or_its_node():
    battle = {"kind": "encounter", "definitionId": "warlords:ford:storm", "zone": "table/encounter"}
    healed = {"type": "resource.changed", "targetId": "player", "causeId": "ford", "resourceId": "hp"}
    healed |= {"reason": "heal", "before": 3, "after": 4}
    rule = {"type": "rule.triggered", "entityId": "ford", "name": "Cao Ren yields"}
    assert await lines_of(healed, rule, healed, ford=battle) == [
        "Zhao Yun: +1 Health from Chained Ford, now 4",
        "Cao Ren yields",
        "Zhao Yun: +1 Health from Cao Ren yields, now 4",
    ]


async def test_a_status_of_the_table_begins_and_ends_and_a_lost_move_says_why():
    fog = {"targetId": "table", "statusId": "fog", "before": 1, "after": 1}
    lost = {"type": "action.fizzled", "actorId": "player"}
    frames = fog | {"type": "status.applied"}, fog | {"type": "status.removed"}
    assert await lines_of(*frames, lost | {"reason": "no_target"}, lost | {"reason": "forbidden"}) == [
        "Fog begins",
        "Fog ends",
        "Zhao Yun has no target left, and loses its move",
        "Zhao Yun cannot make its move",
    ]
