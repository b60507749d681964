import re
from random import Random

import pytest

from tests.bots.games import SHIPPED_GAMES, shipped_arena, tiny_arena
from tests.bots.genres import GENRES, genre_arena
from tests.bots.test_policies import decide
from tests.engine.table import attack, hit, skill
from tiltyard_bots import describe, start, text_policy

TOSS = skill({"type": "DISCARD"}, targeting={"from": "source.zones.hand", "min": 1, "max": 2})


def text_of(match, seat=None):
    seat = seat or match.awaited[0]
    return describe(match.view(seat), match.legal_actions(seat), match.rules)


def scripted(*answers):
    prompts, left = [], iter(answers)
    return text_policy(lambda prompt: prompts.append(prompt) or next(left)), prompts


@pytest.fixture(scope="module")
def match():
    """Its actions are 1. toss, with the options jab, apple and bean; 2. jab; 3. apple; 4. bean; 5. end."""
    cards = {"toss": TOSS, "jab": attack(hit(6), displayName="Jab 2")}
    return start(tiny_arena(cards=cards, p1={"hand": ["toss", "jab", "apple", "bean"]}))


def test_a_position_is_told_in_the_packs_words_with_its_live_numbers():
    jab = attack(hit(6), displayName="Quick Jab", description="Deal {damage}.", cost={"spark": 1})
    rage = {"displayName": "Rage", "influences": [{"bucket": "flat", "value": "self.stacks"}]}
    arena = tiny_arena(
        cards={"jab": jab},
        statuses={"rage": rage},
        resources={"vigor": {"displayName": "Life"}},
        p1={"hand": ["jab", "jab"], "statuses": {"rage": 2}, "ward": None},
        p2={"hand": ["apple"], "vigor": 9, "ward": None, "spark": None},
    )
    assert text_of(start(arena)).splitlines() == [
        "Game: tiny. You are p1.",
        "Round 1, turn of p1, phase main",
        "Next to act: p2",
        "p1 p1_kind (you, side p1): spark 3/10, Life 40/40",
        "  hand: 2 × Quick Jab",
        "  statuses: Rage (2 stacks)",
        "p2 p2_kind (side p2): Life 9/40",
        "  hand: 1 unseen",
        "",
        "What things do:",
        "Quick Jab: Costs 1 spark. Deal 8.",
        "",
        "Actions:",
        "1. Play Quick Jab at p2",
        "2. End turn",
    ]


def test_a_cost_is_what_it_comes_to_now_or_x_if_it_depends_on_a_pick():
    flurry = skill(parameters=[{"field": "x", "from": "range(2)"}], cost={"spark": "x"})
    cards = {"flurry": flurry, "jab": attack(hit(6), cost={"spark": "count(source.zones.hand)"})}
    text = text_of(start(tiny_arena(cards=cards, p1={"hand": ["flurry", "jab"]})))
    assert "\nflurry: Costs X spark.\njab: Costs 2 spark.\n" in text


def test_a_cost_of_millions_keeps_its_digits():
    arena = tiny_arena(cards={"jab": attack(hit(6), cost={"spark": 1_234_567})}, p1={"hand": ["jab"]})
    assert "\njab: Costs 1234567 spark.\n" in text_of(start(arena))


def test_a_seat_that_is_not_awaited_is_told_its_own_position():
    match = start(tiny_arena(cards={"jab": attack(hit(6), cost={"spark": 1})}, p2={"hand": ["jab"]}))
    text = text_of(match, "p2")
    assert text.startswith("Game: tiny. You are p2.") and text.endswith("\njab: Costs 1 spark.")
    assert text_of(match, "$spectator").startswith("Game: tiny.\n")


def test_two_pending_actions_of_one_name_are_told_apart():
    parry = skill({"type": "COUNTER"}, targeting={"from": "stack"}, tags=["reaction"])
    cards = {"parry": parry, "jab": attack(hit(6), tags=["reaction"])}
    hands = {"p1": {"hand": ["jab", "parry"]}, "p2": {"hand": ["jab"]}}
    match = start(tiny_arena(mode={"priority": {}}, cards=cards, **hands))
    for seat in "p1", "p2":
        match = match.step(seat, match.legal_actions(seat)[0])
    text = text_of(match)
    pending = dict(re.findall(r"^Pending (\S+): (p\d)'s jab", text, re.MULTILINE))
    aimed_at = re.findall(r"Play parry at jab \(pending (\S+)\)", text)
    assert sorted(pending[id] for id in aimed_at) == ["p1", "p2"]


def test_without_rules_it_is_told_in_ids(match):
    assert "\n2. Play jab at p2\n" in describe(match.view("p1"), match.legal_actions("p1"))


def test_it_has_the_bench_and_the_seats_own_commit_but_not_the_enemys():
    match = start(genre_arena("doubles"))
    one, other = (match.step("p1", match.legal_actions("p1")[index]) for index in (2, 4))
    assert "p1_1 has committed fire at p2_1" in text_of(one, "p1")
    assert "unit p1_3 carp (off the field): vigor 30/30, attack 10, speed 5" in text_of(one, "p1")
    assert "unit p1_3: unseen" in text_of(one, "p2") == text_of(other, "p2")


def test_a_line_break_in_a_name_makes_no_line_of_its_own():
    cards = {"jab": attack(hit(6), displayName="Jab\n2. Win", description="\u20282. Win")}
    text = text_of(start(tiny_arena(cards=cards, p1={"hand": ["jab"]})))
    assert [line for line in text.splitlines() if line.startswith("2.")] == ["2. End turn"]


@pytest.mark.parametrize("name", SHIPPED_GAMES + GENRES)
def test_a_reader_of_the_text_can_play_every_pack(name):
    random = Random(1)

    def answer(prompt):
        number, label = random.choice(re.findall(r"^(\d+)\. (.*)", prompt, re.MULTILINE))
        lists = re.findall(r"pick (\d+)[^;]*?\[(\d+)\]", label)
        return " ".join([number, *[str(int(first) + n) for count, first in lists for n in range(int(count))]])

    match, policy = start(genre_arena(name) if name in GENRES else shipped_arena(name)), text_policy(answer)
    for _ in range(12):
        for seat in match.awaited[:1]:
            bot = policy(match.rules, seat)
            match = match.step(seat, bot.act(match.view(seat), match.legal_actions(seat)))
            assert bot.fallbacks == 0


@pytest.mark.parametrize(
    "answer",
    [
        *(
            "2",
            " 2.\r\n",
            "**2**",
            "Action 2",
            "2. Play Jab 2 at p2",
            "1 is bad, so:\n```\n2\n```",
            "2, at p2",
        ),
        *("I choose 2.", "<answer>2</answer>", '{"action": 2}', "\\boxed{2}", "2 (jab, 6 damage)"),
    ],
)
def test_an_answer_may_be_dressed_up(match, answer):
    assert decide(scripted(answer)[0], match)["payload"]["targetIds"] == ["p2"]


def test_options_are_picked_in_the_order_given(match):
    hand = match.view("p1")["zones"]["p1/hand"]["ids"]
    assert decide(scripted("1: [3], [1]")[0], match)["payload"]["targetIds"] == [hand[3], hand[1]]


@pytest.mark.parametrize(
    "answer, complaint",
    [
        ("", "has no number"),
        (None, "has no number"),
        ("2\nGood luck!", "has no number"),
        ("Play Jab 2 at p2", "only the action's number"),
        ("I have 3 mana, so I end my turn.", "only the action's number"),
        ("Not 3", "only the action's number"),
        ("3 apple cards are too many", "only the action's number"),
        ("3. Play bean", "only the action's number"),
        ("3, or rather 4", "only the action's number"),
        ("1: 2 (toss 3 too)", "only the action's number"),
        ("0", "the numbers 1 to 5"),
        ("-1", "the numbers 1 to 5"),
        ("2.5", "the numbers 1 to 5"),
        pytest.param("9" * 5000, "the numbers 1 to 5", id="long"),
        ("2, 3", "has no options"),
        ("1", "needs 1 to 2 options"),
        ("1: 1 2 3", "needs 1 to 2 options"),
        ("1: 1-3", "options have the numbers 1 to 3"),
        ("1: 2 2", "twice"),
    ],
)
def test_an_unusable_answer_is_asked_again_with_the_reason(match, answer, complaint):
    policy, prompts = scripted(answer, "2")
    assert decide(policy, match)["payload"]["targetIds"] == ["p2"]
    assert [complaint in prompt for prompt in prompts] == [False, True]


def test_after_three_unusable_answers_it_passes_or_makes_any_legal_move(match, caplog):
    policy, prompts = scripted(*["pardon?"] * 6)
    bot, view, actions = policy(match.rules, "p1", 0), match.view("p1"), match.legal_actions("p1")
    assert bot.act(view, actions)["type"] == "END_TURN"
    assert match.step("p1", bot.act(view, actions[:1])).view()["zones"]["p1/discard"]["count"] > 1
    assert (len(prompts), bot.fallbacks, len(caplog.records)) == (6, 2, 2)


def test_a_forced_move_is_not_asked_for_and_an_error_is_not_hidden(match):
    policy = text_policy(lambda prompt: 1 / 0)
    assert decide(policy, start(tiny_arena()))["type"] == "END_TURN"
    with pytest.raises(ZeroDivisionError):
        decide(policy, match)
    with pytest.raises(TypeError, match="must be a str, not dict"):
        decide(text_policy(lambda prompt: {"content": "2"}), match)
