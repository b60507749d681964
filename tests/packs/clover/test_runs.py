import os
from random import Random

from tests.engine.random_play import Opening, filled
from tests.packs.clover.dealing import SEAT, after_effects, handles, rules, setting, tagged
from tiltyard_engine import legal_actions, new_run, run_status, step
from tiltyard_engine.kernel.transaction import Transaction

# The full check is CLOVER_RUNS=1000.
RUNS = int(os.environ.get("CLOVER_RUNS", "40"))
MOST_COMMANDS = 3000


def ids_of(tag):
    return sorted(definition.id for definition in tagged(tag))


def held_ids(state, zone):
    game = Transaction(rules(), state)
    return [game.definition(entity).id for entity in game.members(f"{SEAT}/{zone}")]


def boosted_start(number):
    """Runs take the jokers and the bosses in turn. Money, levels and charms let random play go far."""
    jokers, bosses = ids_of("joker"), ids_of("boss")
    own = [jokers[(4 * number + offset) % len(jokers)] for offset in range(4)]
    state = after_effects(
        Opening("clover", "clover").begin(number),
        {"type": "CREATE", "oneOf": "definitions('card', 'charm')", "count": 2, "zone": "consumables"},
        {"type": "CALL", "target": "whole_deck()", "macroId": "finish_card"},
        {"type": "DESTROY", "target": "source.zones.next_boss + source.zones.skip_reward"},
        {"type": "CREATE", "id": bosses[number % len(bosses)], "zone": "next_boss"},
        setting("money", 60),
        setting("level", [4, 10, 25, 70][number % 4], "source.zones.levels"),
        setting("blind", 2),
        {"type": "CALL", "macroId": "offer_blind"},
    )
    state, _ = step(rules(), state, SEAT, "select_blind", {"which": "boss"})
    return after_effects(state, *[{"type": "CREATE", "id": joker, "zone": "jokers"} for joker in own])


def random_action(offered, dice):
    """Sales are rare, or no joker would last a round."""
    weights = [0.02 if action["type"] == "sell_joker" else 1 for action in offered]
    return dice.choices(offered, weights)[0]


def test_random_runs_end_and_meet_every_joker_boss_and_action():
    met, actions, endings = set(), set(), set()
    for number in range(RUNS):
        state, dice = boosted_start(number), Random(number)
        for turn in range(MOST_COMMANDS):
            offered = legal_actions(rules(), state, SEAT)
            # A hand comes first, so that no joker is sold before it has scored.
            action = random_action(offered, dice) if turn else offered[0]
            actions.add(action["type"])
            if action["type"] == "play":
                met.update(held_ids(state, "jokers"), held_ids(state, "boss"))
            state, _ = step(rules(), state, SEAT, action["type"], filled(action, dice))
            if outcome := run_status(state).run_outcome:
                break
        assert outcome, f"run {number} does not end"
        endings.add((outcome["reason"], bool(outcome["winners"])))
    assert met == {*ids_of("joker"), *ids_of("boss")}
    assert actions == {action.action_id for action in rules().pack.actions}
    assert endings == {("rule", True), ("rule", False)}


def resource(state, name):
    return state[SEAT].resources[name].current


def promising_plays(state):
    """The cards of each suit, the groups of one rank, and each five that lie side by side."""
    cards = dict(zip(handles(state, "hand"), held_ids(state, "hand"), strict=True))
    ranks = [id[0] for id in cards.values()]
    by_suit = [[card for card, id in cards.items() if id[1] == suit] for suit in "SHCD"]
    singles = list({id[0]: card for card, id in cards.items()}.values())
    grouped = sorted(cards, key=lambda card: -ranks.count(cards[card][0]))
    rows = [singles[start : start + 5] for start in range(len(singles) - 4)]
    return [(play + [card for card in cards if card not in play])[:5] for play in [*by_suit, grouped, *rows]]


def greedy_move(state):
    """Buy jokers, and play the best hand if it keeps pace with the target; or else draw to a flush."""
    offered = {action["type"]: action["payload"] for action in legal_actions(rules(), state, SEAT)}
    if "play" not in offered:
        type = next(type for type in ("select_blind", "buy", "next_ante") if type in offered)
        return type, offered[type]

    def gain(cards):
        return resource(step(rules(), state, SEAT, "play", {"cards": cards}, record=False)[0], "score")

    best = max(promising_plays(state), key=gain)
    scored, needed = gain(best) - resource(state, "score"), resource(state, "goal") - resource(state, "score")
    suits = dict(zip(handles(state, "hand"), [id[1] for id in held_ids(state, "hand")], strict=True))
    longest = max("SHCD", key=list(suits.values()).count)
    spare = [card for card, suit in suits.items() if suit != longest][-5:]
    if "discard" in offered and spare and scored * resource(state, "hands") < needed:
        return "discard", {"cards": spare}
    return "play", {"cards": best}


def greedy_gets_past_ante_two(seed):
    state, _ = new_run(rules(), "clover", seed)
    while not run_status(state).run_outcome and resource(state, "ante") <= 2:
        state, _ = step(rules(), state, SEAT, *greedy_move(state))
    return resource(state, "ante") > 2


def test_a_greedy_player_gets_past_ante_two_on_some_seeds():
    results = [greedy_gets_past_ante_two(f"CLOVER-{number:04}") for number in range(1, 11)]
    assert sum(results) >= 2


def test_a_reroll_never_changes_a_shuffle():
    state, _ = new_run(rules(), "clover", "CLOVER-0001")
    shop = after_effects(state, setting("money", 50), {"type": "CALL", "macroId": "open_shop"})

    def after(*commands):
        state = shop
        for type in commands:
            state, _ = step(rules(), state, SEAT, type, {"which": "small"} if type == "select_blind" else {})
        return state

    assert held_ids(after("reroll"), "shop") != held_ids(shop, "shop")
    plain, rerolled = (
        after("next_ante", "select_blind"),
        after("reroll", "reroll", "next_ante", "select_blind"),
    )
    for zone in ("hand", "deck"):
        assert held_ids(rerolled, zone) == held_ids(plain, zone)
