"""A fault of content and a bug of the engine, as a client and the operator see them."""

import pytest

from tests.server import sample_pack
from tests.server.harness import serving
from tiltyard_engine.battle import turns
from tiltyard_engine.kernel import queries
from tiltyard_engine.mechanics import pools


@pytest.mark.parametrize("error", [AttributeError, TypeError, KeyError])
@pytest.mark.parametrize(
    ("module", "function", "command"),
    [
        (turns, "end_turn", lambda seat: seat.command("END_TURN")),
        (pools, "change_pools", lambda seat: seat.card("jab", "p2")),
        (queries, "_relations", lambda seat: seat.card("jab", "p2")),
    ],
)
async def test_a_bug_of_the_engine_is_internal_and_ends_no_game(
    server, monkeypatch, caplog, error, module, function, command
):
    def bug(*arguments):
        raise error("a bug")

    game = await server.create_and_join("spar")
    with monkeypatch.context() as patched:
        patched.setattr(module, function, bug)
        assert (await game.p1.attempt(command(game.p1)))["code"] == "internal"
    assert [type(record.exc_info[1]) for record in caplog.records if record.exc_info][:1] == [error]
    answer = await game.p1.execute(command(game.p1))
    assert (answer["sequence"], "outcome" in answer) == (3, False)


async def test_the_log_names_a_card_that_a_fault_makes_unplayable_once(tmp_path, caplog):
    pack = sample_pack.pack()
    pack["cards"][0]["condition"] = "1 / count(fallen)"
    sample_pack.write(tmp_path / "yard", pack)
    async with serving(tmp_path) as server:
        game = await server.create_and_join("spar")
        await game.p1.execute(game.p1.command("END_TURN"))
        assert [line for line in caplog.messages if "card:jab" in line] == [
            "A move is not offered, since card:jab.condition caused a division by zero"
        ]


async def test_the_log_names_a_hidden_card_that_the_answer_does_not(tmp_path, caplog):
    pack = sample_pack.pack()
    pack["cards"][0]["rules"] = [
        {"on": "turn.started", "zones": ["hand"], "condition": "1 / (2 - turn)", "effects": []}
    ]
    sample_pack.write(tmp_path / "yard", pack)
    async with serving(tmp_path) as server:
        game = await server.create_and_join("spar")
        answer = await game.p1.attempt(game.p1.command("END_TURN"))
    assert answer["message"] == "a hidden card caused a division by zero"
    assert "card:jab.rules[0].condition caused a division by zero" in caplog.text


async def test_the_log_names_the_run_of_a_fault_in_its_opening_turn(tmp_path, caplog):
    pack = sample_pack.pack()
    pack["cards"][0]["condition"] = "2 / count(fallen)"
    cast = sample_pack.seat("foe", ["jab"], "AI"), sample_pack.seat("p1")
    pack["encounters"].append(sample_pack.encounter("surprise", pack["encounters"][0]["modeId"], *cast))
    sample_pack.write(tmp_path / "yard", pack)
    async with serving(tmp_path) as server:
        created = await server.ok("POST", "combats", {"encounterId": "surprise"})
    assert [record.runId for record in caplog.records if "card:jab" in record.message] == [created["runId"]]
