from tests.engine.table import attack, cast, hit, note, on

IMP = {"resources": {"vigor": {"max": 5}}, "abilities": ["bite"], "gambit": [{"action": "bite"}]}


def spawn(**fields):
    return {"type": "SPAWN", "definitionId": "imp", **fields}


def summoning(*effects, imp=None, **keywords):
    abilities = {"bite": attack(hit(3), limit={}), "hum": {}}
    return cast(*effects, entities={"imp": IMP | (imp or {})}, abilities=abilities, **keywords)


def test_a_summon_is_an_ai_on_its_summoners_side_with_an_id_of_its_own():
    game = summoning(spawn(repeat=2, children=[note("result")]))
    assert (game.notes, game.read("allies"), game.read("players")) == (
        ["imp_1", "imp_2"],
        ["p1", "imp_1", "imp_2"],
        ["p1", "p2"],
    )


def test_a_summon_first_acts_in_the_next_round():
    game = summoning(spawn())
    assert game.end_turn(2).current("p2") == 40
    assert game.end_turn(2).current("p2") == 37


def test_a_summon_can_act_at_the_end_of_this_round():
    assert summoning(spawn(actsThisRound=True)).end_turn(2).current("p2") == 37


def test_a_summon_takes_what_the_effect_gives_it():
    fields = {"instanceId": "pip", "sideId": "wild", "row": 2, "resources": {"vigor": {"current": 2}}}
    game = summoning(spawn(**fields, abilities=["hum"], hand=1), imp={"deck": ["apple"] * 2})
    assert game.read("[pip.side, pip.row, pip.resources.vigor.current, count(pip.zones.hand)]") == [
        "wild",
        2,
        2,
        1,
    ]
    assert game.zone("pip", "abilities") == ["bite", "hum"]


def test_a_named_summon_comes_once():
    assert summoning(spawn(instanceId="pip", repeat=2, children=[note("result")])).notes == ["pip"]


def test_a_summon_needs_a_free_seat_and_the_fallen_keep_theirs():
    game = summoning(spawn(children=[hit(5, target="result")]), spawn(), mode={"maxSeats": 3})
    assert game.read("[actors, fallen]") == [["p1", "p2"], ["imp_1"]]


def test_a_summon_that_starts_past_a_threshold_falls_at_once():
    assert not summoning(spawn(resources={"vigor": {"current": 0}})).is_alive("imp_1")


def test_a_fallen_actors_last_rule_summons_on_its_side():
    game = summoning(hit(40), p2={"rules": [on("actor.defeated", spawn())]})
    assert (game.outcome, game.read("enemies")) == (None, ["imp_1"])


def test_a_summon_joins_an_order_that_is_fixed_for_the_encounter():
    order = {"kind": "Formula", "formula": "-source.resources.vigor.maximum", "recompute": "Encounter"}
    game = summoning(spawn(), mode={"turnOrder": order}).end_turn(2)
    assert (game.current("p2"), game.awaited) == (37, ("p1",))
