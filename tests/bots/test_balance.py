import json
import re
from html.parser import HTMLParser
from random import Random

import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

from tests.bots.games import shipped_arena, tiny_arena, write_pack
from tests.bots.genres import genre_arena, minion_game
from tests.engine.table import attack, hit, on, skill
from tests.processes import tiltyard
from tiltyard_bots import Arena
from tiltyard_bots.balance.estimates import estimate_rate, estimate_slope
from tiltyard_bots.balance.report import render_report
from tiltyard_bots.balance.series import play_series, schedule_games
from tiltyard_bots.balance.summary import summarise
from tiltyard_content.revisions import encode_pack
from tiltyard_server.cli import app

DECK = ["jab"] * 12 + ["apple", "bean"] * 4
BRAWL = {"mode": {"cards": {"drawPerTurn": 1}}, "p1": {"shuffled": DECK}, "p2": {"shuffled": DECK}}
BOMB = {"type": "LET", "name": "x", "value": "1 / (round - round)"}


def simulate(arena, games, bots=("random",)):
    return summarise(arena, list(play_series(arena, schedule_games(arena, bots, games, seed=0))))


def run(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags |= {tag, *(name for name, _ in attributes)}

    def handle_data(self, data):
        self.texts.append(data)


def test_the_report_ranks_a_planted_card_first():
    pack = shipped_arena("duel").rules.pack
    (bolt,) = [card for card in pack.cards if card.card_id == "firebolt"]
    planted = replace(bolt, card_id="planted", display_name="Planted", effects=bolt.effects * 5)
    duelists = [replace(one, deck=(*one.deck, "planted")) if one.deck else one for one in pack.entities]
    revision = encode_pack(replace(pack, cards=(*pack.cards, planted), entities=tuple(duelists)))
    summary = simulate(Arena(revision, "duel"), 150)
    assert summary.cards[0].id == "planted"
    assert summary.cards[0].effect.low > max(0, summary.cards[1].effect.low)
    assert re.search(r"<h2>Cards</h2>.*?<td><span[^>]*>(\w+)", render_report(summary))[1] == "Planted"


def test_a_card_that_only_winners_play_has_no_effect():
    gloat = skill(condition="all(e.resources.vigor.current < resources.vigor.current for e in enemies)")
    deck = {"shuffled": ["jab"] * 12 + ["apple", "gloat"] * 4}
    summary = simulate(tiny_arena(**BRAWL | {"cards": {"gloat": gloat}, "p1": deck, "p2": deck}), 100)
    effects = {card.id: card.effect for card in summary.cards}
    assert effects["jab"].low > 0 > effects["gloat"].value
    assert summary.never_played == ["bean", "corn"]


def test_different_bots_play_each_seed_from_each_seat():
    games = schedule_games(tiny_arena(), ["greedy", "random"], 4, seed="s")
    assert [(game.seed, game.bots["p1"], game.bots["p2"]) for game in games] == [
        ("s-0", "greedy", "random"),
        ("s-0", "random", "greedy"),
        ("s-1", "greedy", "random"),
        ("s-1", "random", "greedy"),
    ]


def test_wins_are_counted_by_bot_by_seat_and_for_the_first_player():
    arena = tiny_arena(mode={"turnOrder": {"tieBreak": "ReverseSeat"}}, p1={"vigor": 6}, p2={"hand": ["jab"]})
    summary = simulate(arena, 4, ["greedy", "search"])
    assert (summary.finished, summary.wins) == (4, {"greedy": 2, "search": 2})
    assert [rate.value for rate in (*summary.seat_win_rates.values(), summary.first_player_win_rate)] == [
        0,
        1,
        1,
    ]
    assert summary.games_by_turns == {1: 4}


def test_an_interval_is_wilsons_and_widens_for_games_that_repeat_each_other():
    independent = estimate_rate([(game, game < 80) for game in range(100)])
    assert (independent.low, independent.high) == pytest.approx((0.7112, 0.8666), abs=1e-4)
    paired = estimate_rate([(game // 2, game < 80) for game in range(100)])
    assert (paired.low, paired.high) == pytest.approx((0.6696, 0.8876), abs=1e-4)


def test_a_slopes_interval_holds_zero_as_often_as_it_says():
    random = Random(1)
    slopes = [
        estimate_slope([[(n, random.gauss(), random.choice((-0.5, 0.5))) for n in range(60)]])
        for _ in range(400)
    ]
    assert 0.92 < sum(one.low < 0 < one.high for one in slopes) / 400 < 0.98


def test_a_rare_card_that_met_no_loss_is_no_sure_thing():
    effect = estimate_slope([[(n, (n < 10) - 0.1, (n < 90) - 0.9) for n in range(100)]])
    assert effect.low < 0 < effect.value


def test_the_command_gives_the_same_figures_on_any_number_of_cores(tmp_path):
    (tmp_path / "mine.py").write_text("from tiltyard_bots import RandomPolicy as Bot")
    arguments = (
        "simulate",
        "bout",
        "--content",
        write_pack(tmp_path / "pack", **BRAWL),
        "--games",
        12,
        "--json",
    )
    one, two = (
        json.loads(tiltyard(*arguments, "--bots", "mine:Bot,greedy", "--workers", n, cwd=tmp_path).stdout)
        | {"millisecondsPerDecision": None}
        for n in (1, 2)
    )
    assert one == two
    assert (one["games"], one["finished"], one["errors"], list(one["wins"])) == (
        12,
        12,
        0,
        ["mine:Bot", "greedy"],
    )


def test_a_report_compares_revisions_and_keeps_contents_texts_as_text(tmp_path):
    name = '<script>alert(1)</script><img src="x">'
    old = write_pack(tmp_path / "old", **BRAWL)
    new = write_pack(tmp_path / "new", **BRAWL | {"cards": {"jab": attack(hit(20), displayName=name)}})
    report = tmp_path / "report.html"
    result = run(
        "simulate",
        "bout",
        "--content",
        new,
        "--against",
        old,
        "--games",
        20,
        "--workers",
        1,
        "--report",
        report,
        "--json",
    )
    figures, page = json.loads(result.stdout), Page(report.read_text(encoding="utf-8"))
    assert figures["turns"]["high"] < figures["baseline"]["turns"]["low"]
    assert {name, f"baseline {figures['baseline']['revision'][:12]}", "Cards never played"} <= set(page.texts)
    assert page.tags.isdisjoint({"script", "img", "link", "src", "href"})


@pytest.mark.parametrize(
    "mode, kind, status, replayed",
    [
        ({"rules": [on("turn.ended", BOMB)]}, "error", 1, "division by zero"),
        ({"turnCap": 3}, "turn_cap", 0, "3 actions"),
        (
            {
                "phases": [
                    {"phaseId": "a"},
                    {"phaseId": "b", "actions": ["END_PHASE"], "next": [{"to": "b"}]},
                    {"phaseId": "c"},
                ]
            },
            "stuck",
            1,
            "actions",
        ),
    ],
)
def test_a_game_that_errs_or_stalls_is_saved_as_a_replay(tmp_path, mode, kind, status, replayed):
    pack, report = write_pack(tmp_path / "pack", mode=mode), tmp_path / "report.html"
    files = "--replays", tmp_path / "replays", "--report", report
    result = run("simulate", "bout", "--content", pack, "--games", 1, "--boost", "vigor=99", *files, "--json")
    (problem,) = json.loads(result.stdout)["problems"]
    assert (result.exit_code, problem["kind"]) == (status, kind)
    assert problem["replay"] in Page(report.read_text(encoding="utf-8")).texts
    assert replayed in run("replay", problem["replay"]).output


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["--bots", "random,"], "unknown bot ''"),
        (["--boost", "vigor"], "NAME=VALUE"),
        (["--boost", "vigor=lots"], "must be a number"),
        (["--boost", "vigor=nan"], "must be a number"),
        (["--option", "hero=ox"], "unknown option 'hero'"),
        (["--presets", "all"], "takes no loadout"),
        (["--report", "nowhere/report.html"], "cannot write"),
    ],
)
def test_bad_arguments_are_refused_before_any_game(tmp_path, arguments, message):
    result = run("simulate", "bout", "--content", write_pack(tmp_path), *arguments)
    assert (result.exit_code, message in result.output) == (2, True), result.output


def test_presets_meet_each_other_in_each_seat_on_one_seed():
    games = schedule_games(genre_arena("minions"), ["greedy"], 7, "s", ["all"])
    assert [(game.seed, *game.presets.values()) for game in games] == [
        ("s-0", "swarm", "titans"),
        ("s-0", "titans", "swarm"),
        ("s-1", "swarm", "scraps"),
        ("s-1", "scraps", "swarm"),
        ("s-2", "titans", "scraps"),
        ("s-2", "scraps", "titans"),
        ("s-3", "swarm", "titans"),
    ]
    with pytest.raises(ValueError, match="unknown preset 'swam'; did you mean 'swarm'"):
        schedule_games(genre_arena("minions"), ["greedy"], 1, "s", ["swam"])


def test_the_command_gives_each_presets_win_rate_and_counts_face_down_plays(tmp_path):
    pack, report = write_pack(tmp_path / "pack", **minion_game()), tmp_path / "report.html"
    options = "--presets", "swarm, scraps", "--bots", "greedy", "--games", 4, "--workers", 1
    figures = json.loads(
        run("simulate", "bout", "--content", pack, *options, "--report", report, "--json").stdout
    )
    swarm, scraps = figures["presets"]["swarm"], figures["presets"]["scraps"]
    assert (swarm["games"], swarm["winRate"]["value"], scraps["against"]["swarm"]["value"]) == (4, 1, 0)
    assert next(card["playRate"] for card in figures["cards"] if card["id"] == "snare") > 0.5
    assert {"Preset swarm", "Presets", "Abilities", "strike"} <= set(Page(report.read_text("utf-8")).texts)


def test_the_abilities_of_units_count_for_their_seat():
    summary = simulate(genre_arena("teams"), 2)
    abilities = {one.id: one for one in summary.abilities}
    assert (abilities["switch"].held, abilities["switch"].play_rate, abilities["slam"].held) == (4, 1, 4)
    assert 0 < sum(one.plays for one in abilities.values()) <= summary.actions["EXECUTE_ACTION"]
    assert (summary.first_player_win_rate, summary.presets) == (None, {})
