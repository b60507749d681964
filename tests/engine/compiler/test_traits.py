from tests.engine.table import cast, hit, note, on, refused, skill


def test_a_trait_gives_all_that_it_has():
    giant = {
        "tags": ["big"],
        "attributes": {"size": 3},
        "resources": {"ward": {"current": 7}},
        "influences": [{"bucket": "flat", "value": 2}],
        "rules": [on("action.resolved", note("[self.tags, self.attributes.size, resources.ward.current]"))],
    }
    game = cast(hit(1), traits={"giant": giant}, p1={"traits": ["giant"], "ward": None})
    assert (game.current("p2"), game.notes) == (37, [[["big"], 3, 7]])


def test_a_trait_can_make_a_card_unplayable():
    with refused("Unplayable"):
        cast(spell={"traits": ["dud"]}, traits={"dud": {"constraints": [{"reason": "Unplayable"}]}})


def test_a_definition_overrides_its_traits_and_a_later_trait_an_earlier(table):
    traits = {"a": {"attributes": {"x": 1, "y": 1, "z": 1}}, "b": {"attributes": {"y": 2, "z": 2}}}
    game = table(traits=traits, p1={"traits": ["a", "b"], "attributes": {"z": 3}})
    assert game.view()["entities"]["p1"]["attributes"] == {"x": 1, "y": 2, "z": 3}


def test_a_traits_rule_reads_its_own_values_and_through_self_the_holders(table):
    trait = {"values": {"n": 1}, "rules": [on("turn.started", note("[values.n, self.values.n]"))]}
    assert table(traits={"t": trait}, p1={"traits": ["t"], "values": {"n": 2}}).notes == [[1, 2]]


def test_a_traits_gambit_rows_come_after_the_actors_own(table):
    abilities = {id: skill(note(repr(id)), limit={}) for id in ("hum", "howl")}
    beast = {"ai": True, "abilities": list(abilities), "traits": ["tame"], "gambit": [{"action": "howl"}]}
    game = table(abilities=abilities, traits={"tame": {"gambit": [{"action": "hum"}]}}, p2=beast)
    assert game.end_turn().notes == ["howl", "hum"]
