import json

from tests.bots.genres import minion_game, team_game, unit
from tests.engine.table import set_table
from tiltyard_content.revisions import encode_pack
from tiltyard_protocol.patch import merge
from tiltyard_server.tools.demo.commentary import Commentary


def commentary_of(game):
    return Commentary(json.loads(encode_pack(game.rules.pack)))


def told(game, seat, type, **payload):
    """The lines for one command."""
    view, lines = json.loads(json.dumps(game.view())), []
    game.send(seat, type, **payload)
    for frame in game.update.frames("$spectator"):
        view = merge(view, frame.get("patch", {}))
        lines.append(commentary_of(game).describe_frame(frame, view))
    return [line.plain.strip() for line in lines if line]


def dealt(**keywords):
    game = set_table(**keywords)
    for seat in ("p1", "p2"):
        game.system("SET_LOADOUT", seatId=seat, loadout={})
    return game


def test_minions_go_by_their_kind_and_a_face_down_card_by_no_name():
    hand = {"hand": ["snare", "alpha"], "spark": 9}
    game = dealt(**minion_game(p1=hand, mode={"rules": []}, a=unit("imp", "p1")))
    assert told(game, "p1", "PLAY_CARD", **game.playing("p1", "snare"))[0] == "p1 plays a card face down"
    lines = told(game, "p1", "PLAY_CARD", **game.playing("p1", "alpha"), place=0)
    assert lines[2:] == ["p1's alpha joins the fight", "p1's imp's attack: 2 -> 3"]


def test_simultaneous_turns_are_told_by_the_round():
    game = dealt(**team_game())
    start = [line.plain.strip() for line in commentary_of(game).describe_start(game.view())]
    assert (start[0], start[-1]) == ("p1 is p1_kind: 3 unseen on the bench", "Round 1")
    assert told(game, "p1", "EXECUTE_ACTION", actionId="tackle", targetIds=["p2_1"]) == [
        "p1's newt has chosen"
    ]
    assert told(game, "p2", "EXECUTE_ACTION", actionId="switch", targetIds=["p2_3"])[1:] == [
        "p2's newt uses switch",
        "p2's newt leaves the field",
        "p2's carp takes the field",
        "p1's newt uses tackle at p2's carp",
        "p2's carp's vigor: 30 -> 22",
        "Round 2",
    ]
