from tiltyard_engine.model.state import SPECTATOR


def entities_by_frame(game, viewer):
    return [len(frame.get("patch", {}).get("entities", {})) for frame in game.update.frames(viewer)]


def test_many_cards_of_ones_own_come_in_short_frames_that_no_other_viewer_gets(table):
    game = table(
        cards={"feast": {"effects": [{"type": "DRAW", "amount": 40}]}},
        p1={"hand": ["feast"], "deck": ["apple"] * 40},
    )
    game.play("p1", "feast")
    own = entities_by_frame(game, "p1")
    assert [count for count in own if count > 2] == [16, 16, 8]
    assert len(entities_by_frame(game, "p2")) == len(entities_by_frame(game, SPECTATOR)) == len(own) - 3
    assert entities_by_frame(game, "p1") == own
