"""The lines of the log for frames that are hard to bring about in a browser."""

from tests.engine.random_play import shipped_rules
from tests.engine.table import heal, hit, on, set_table, skill
from tests.web import node
from tiltyard_bots import Match, arena, start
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


GAME = """
    const { Catalogue } = await import(`${folder}/catalogue.js`);
    const { Board } = await import(`${folder}/play/board.js`);
    const { readFrames } = await import(`${folder}/play/frame-reader.js`);
    const { useLimits } = await import(`${folder}/play/use-limits.js`);
    const steps = [...readFrames(frames, new Board(new Catalogue(JSON.parse(pack)), view, "p1"))];
    const { board } = steps.at(-1);
    return {
      lines: steps.flatMap(({ lines }) => lines.map(({ text }) => text)),
      usesLeft: board.ids("p1/hand").flatMap((id) => useLimits(board, id).map(({ left }) => left)),
    };
"""


async def read(rules, view, frames):
    folder, pack = (FOLDER / "table").as_uri(), encode_pack(rules.pack).decode()
    return await node.evaluate(GAME, folder=folder, pack=pack, view=view, frames=frames)


async def test_the_opening_of_tamers_names_who_brings_the_weather_and_who_does_nothing():
    match = Match.create(arena("tamers"), "1", frames=True)
    while not match.view("p1")["run"].get("awaitingLoadouts"):
        match = match.apply(match.automatic_command)
    view, match = match.view("p1"), match.apply_automatic_commands()
    frames = match.frames("p1")
    for seat in "p1", "p2":
        match = match.step(seat, {"type": "END_TURN"})
        frames += match.frames("p1")
    lines = (await read(match.rules, view, frames))["lines"]
    assert sorted(line for line in lines if "Heatwave" in line or "Speed" in line or "nothing" in line) == [
        "Enemy Sootpaw does nothing",
        "Heatwave begins (Enemy Sootpaw: Sunbringer)",
        "Heatwave begins (Sootpaw: Sunbringer)",
        "Sootpaw does nothing",
    ]


async def test_a_seat_is_not_named_by_the_default_hero_before_the_deal():
    match = Match.create(arena("warband"), "1", frames=True)
    while not match.view("p1")["run"].get("awaitingLoadouts"):
        match = match.apply(match.automatic_command)
    log = await read(match.rules, match.view("p1"), match.apply_automatic_commands().frames("p1"))
    assert log["lines"][:2] == ["Player 1 is ready", "Player 2 is ready"]


async def lines_of_plays(game, *cards):
    view, frames = game.view("p1"), []
    for card in cards:
        frames += game.play("p1", card).update.frames("p1")
    return (await read(game.rules, view, frames))["lines"]


async def test_a_unit_keeps_its_name_as_others_come_and_fall_and_an_aura_is_named():
    def summon(id):
        return skill({"type": "SPAWN", "definitionId": id, "commander": "source"})

    levy = {"stats": {"attack": 1}, "resources": {"vigor": {}}}
    flag = levy | {"influences": [{"stat": "attack", "value": 1, "affects": "source.commander.units"}]}
    cards = {
        "call": summon("levy"),
        "raise": summon("flag"),
        "cull": skill(hit(99, target="source.units[0]")),
    }
    plays = ["call", "call", "cull", "call", "raise", "cull"]
    game = set_table(entities={"levy": levy, "flag": flag}, cards=cards, p1={"hand": plays})
    lines = await lines_of_plays(game, *plays)
    assert [line for line in lines if line.startswith("Levy") and "Vigor" not in line] == [
        "Levy joins the battle",
        "Levy 2 joins the battle",
        "Levy falls",
        "Levy 3 joins the battle",
        "Levy 2: Attack rises from 1 to 2 (Flag)",
        "Levy 3: Attack rises from 1 to 2 (Flag)",
        "Levy 2 falls",
    ]


async def test_a_lost_move_names_the_status_and_a_rule_does_not_repeat_its_holder():
    statuses = {"sleep": {"constraints": [{}]}, "might": {}}
    game = set_table(statuses=statuses, p1={"statuses": {"sleep": 1, "might": 1}})
    view = game.view("p1")
    [sleep] = [id for id, entity in view["entities"].items() if entity["definitionId"] == "sleep"]
    lost = {"type": "action.fizzled", "actorId": "p1", "reason": "forbidden"}
    log = await read(game.rules, view, [lost, {"type": "rule.triggered", "entityId": sleep, "name": "Sleep"}])
    assert log["lines"] == ["P1 kind cannot make its move (Sleep)", "Sleep takes effect"]


async def test_the_rule_of_an_upgraded_card_counts_its_uses():
    rule = on("action.played", heal(1), limit={"times": 3}, zones=["hand"])
    cards = {
        "charm": {"rules": [rule], "upgrades": [{}]},
        "hone": skill({"type": "ALTER", "target": "source.zones.hand[0]", "upgrade": 1}),
        "wait": skill(heal(1)),
    }
    game = set_table(cards=cards, p1={"hand": ["charm", "hone", "wait"]})
    view = game.play("p1", "hone").view("p1")
    frames = game.play("p1", "wait").update.frames("p1")
    [uses] = [entity["uses"] for entity in game.view("p1")["entities"].values() if entity.get("upgrade")]
    assert (await read(game.rules, view, frames))["usesLeft"] == [3 - uses["card:charm+1.rules[0]"][1]]
