"""Games that differ only in what a viewer cannot see send that viewer the same bytes."""

import re
from itertools import chain, zip_longest
from random import Random

import msgspec
import pytest
from msgspec.structs import replace

from tests.engine.random_play import Opening, filled, sample_games, shipped_openings
from tiltyard_content.schema.effects import Choose
from tiltyard_content.schema.modes import ControllerBinding, Participant
from tiltyard_engine import (
    Rejection,
    Views,
    awaited_seats,
    evaluate_cards,
    legal_actions,
    prompt,
    seats,
    step,
    with_previews,
)
from tiltyard_engine.battle import stack
from tiltyard_engine.model.references import Ref
from tiltyard_engine.model.row_mapping import RowMapping
from tiltyard_engine.model.rows import Commits, Entity, Zone
from tiltyard_engine.model.state import EVERYONE, FLOW, PENDING_EFFECTS, RUN, SPECTATOR
from tiltyard_engine.play.legality import battle_moves
from tiltyard_engine.scenarios.staging import run_effects, start_game
from tiltyard_engine.visibility import knowledge, projection

every_opening = pytest.mark.parametrize("opening", shipped_openings(), ids=str)
DUEL = Opening("duel", "duel", "duel")
STRETCH = 8
INTERNAL_KEY = re.compile(rb"#\d+")


class Leak(AssertionError):
    pass


class Spy:
    """Reads everything that a server would give one viewer."""

    def __init__(self, rules, state, viewer):
        self.rules, self.viewer, self.views = rules, viewer, Views(rules, state)

    def snapshot(self, state):
        return {"snapshot": msgspec.json.encode(Views(self.rules, state).view(self.viewer))}

    def follow(self, state, frames):
        rules, viewer = self.rules, self.viewer
        got = {
            "frames": self.views.advance(frames).frames(viewer, details=True),
            "view": self.views.view(viewer),
            "hash": self.views.hash(viewer),
            "prompt": prompt(rules, state, viewer),
            "previews": with_previews(rules, state, viewer, legal_actions(rules, state, viewer)[-3:]),
        }
        return {name: msgspec.json.encode(value) for name, value in got.items()}

    def evaluations(self, state):
        cards = evaluate_cards(self.rules, state, self.viewer)
        previews = [with_previews(self.rules, state, self.viewer, card["actions"]) for card in cards]
        return {"evaluations": msgspec.json.encode([cards, previews])}


def entities(rows):
    return {key: row for key, row in rows.items() if isinstance(row, Entity) and type(key) is Ref}


def seen(viewer, *all_rows):
    return {
        key for rows in all_rows for key, row in entities(rows).items() if row.seen_by in (EVERYONE, viewer)
    }


def shown_by(viewer, frames):
    return seen(viewer, *(frame.rows for frame in frames))


def with_seed(state, seed):
    return state | {RUN: replace(state[RUN], seed=seed)}


def draws_randomness(moment):
    return any(str(key).startswith("$random:") for frame in moment.frames for key in frame.rows)


def rekeyed(value, keys):
    if isinstance(value, dict):
        return {keys.get(key, key): rekeyed(item, keys) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [rekeyed(item, keys) for item in value]
    return keys.get(value, value) if isinstance(value, str | Ref) else value


def twin_of(state, secrets, dice):
    """The state with the `secrets` dealt anew among their places and every entity under another internal
    key, as if other copies had been drawn; and what became of each key."""
    twin = dict(state)
    for place, card in zip(secrets, dice.sample(secrets, len(secrets)), strict=True):
        at = state[place]
        twin[place] = replace(state[card], zone=at.zone, owner=at.owner, seen_by=at.seen_by, handle=at.handle)
    old = list(entities(state))
    keys = dict(zip(old, dice.sample(old, len(old)), strict=True))
    twin = RowMapping(lambda key: keys.get(key, key), lambda value: rekeyed(value, keys)).state(twin)
    return {key: twin[key] for key in state}, keys


def same_command(moment, twin, keys):
    """The command that names the cards in the same places. Other seats may know them by other ids."""
    seat, type, payload = moment.command
    own = {key: row for key, row in entities(moment.before).items() if row.seen_by == seat}
    return (
        seat,
        type,
        rekeyed(payload, {row.handle: twin[keys.get(key, key)].handle for key, row in own.items()}),
    )


def hidden_card_acted(viewer, frames):
    """A rule such as "lose health when you draw this" gives its card away by design."""
    effects = [f for f in frames if f.trace and f.audience == EVERYONE and f.facts["reason"] != "cost"]
    return any(frame.trace.seen_by not in (EVERYONE, viewer) for frame in effects)


def ai_chose_otherwise(state, twin, keys, secrets):
    """An AI plays by the cards that it sees, so with other cards it may rightly do something else."""
    layout = {key: rekeyed(row.members, keys) for key, row in state.items() if isinstance(row, Zone)}
    if layout == {key: list(row.members) for key, row in twin.items() if isinstance(row, Zone)}:
        return False
    owners = {state[key].owner for key in secrets if key in state}
    return any(state[owner].actor and state[owner].actor.automatic for owner in owners)


def commit_changed_the_order(moment, frames, secrets):
    """Turns go by what was committed, so their order tells of a move even if it fizzles unseen."""

    def order(frames):
        first = next((frame.rows[FLOW] for frame in frames if frame.type == "turn.started"), None)
        return first and (first.active, first.queue)

    rows = chain(moment.before.values(), *(frame.rows.values() for frame in moment.frames))
    commits = [commit for row in rows if isinstance(row, Commits) for commit in row.by_actor.values()]
    return any(commit.scope.get("self") in secrets for commit in commits) and order(moment.frames) != order(
        frames
    )


def dealing_broke_a_commit(state, frames, secrets):
    """A commit from before the deal still names its old action, which no real game's would."""
    commits = [one for row in state.values() if isinstance(row, Commits) for one in row.by_actor.values()]
    actors = {commit.scope["source"] for commit in commits if commit.scope.get("self") in secrets}
    fizzles = [frame.facts for frame in frames if frame.type == "action.fizzled"]
    return any(facts["reason"] == "card_gone" and facts["actorId"] in actors for facts in fizzles)


def expect_same(real, other, *where):
    for name in real:
        if real[name] != other[name]:
            pairs = enumerate(zip_longest(real[name], other[name]))
            start = max(0, next(index for index, (a, b) in pairs if a != b) - 200)
            raise Leak(f"{name} of {where}:\n{real[name][start:][:400]}\n{other[name][start:][:400]}")


def play_twins(rules, stretch, viewer, dice):
    """Replay some commands on a twin whose unseen cards differ, until one comes to light. Its seed differs
    too, but for the commands that draw on it. Return how many commands were compared."""
    state = stretch[0].before
    known = seen(viewer, state) | shown_by(viewer, chain.from_iterable(moment.frames for moment in stretch))
    secrets = [key for key in entities(state) if key not in known]
    have_rules = any(rules.definitions[state[key].definition].triggers for key in secrets)
    twin, keys = twin_of(state, secrets, dice)
    spy, other = Spy(rules, state, viewer), Spy(rules, twin, viewer)
    for compared, moment in enumerate(stretch):
        seed = state[RUN].seed if draws_randomness(moment) else "another"
        try:
            twin, frames = step(rules, with_seed(twin, seed), *same_command(moment, twin, keys))
        except Rejection as rejection:
            if moment.command.seat == viewer:
                raise Leak(f"{moment.command} was refused only in the twin: {rejection}") from None
            return compared
        if not shown_by(viewer, frames).isdisjoint(keys[key] for key in secrets):
            return compared
        if have_rules and hidden_card_acted(viewer, [*moment.frames, *frames]):
            return compared
        if ai_chose_otherwise(moment.after, twin, keys, secrets):
            return compared
        if commit_changed_the_order(moment, frames, secrets) or dealing_broke_a_commit(
            state, frames, secrets
        ):
            return compared
        twin = with_seed(twin, "another")
        expect_same(
            spy.follow(moment.after, moment.frames), other.follow(twin, frames), viewer, moment.command
        )
    expect_same(spy.snapshot(stretch[-1].after), other.snapshot(twin), viewer)
    expect_same(spy.evaluations(stretch[-1].after), other.evaluations(twin), viewer)
    return len(stretch)


def hunt(opening):
    """Play twins for a spectator or a seat, in turn, all through the sample. Return the share compared."""
    dice, compared, offered = Random(0), 0, 0
    for game in sample_games(opening):
        viewers = [*seats(game[-1].after), SPECTATOR]
        starts = [
            index for index in range(0, len(game), STRETCH // 2) if PENDING_EFFECTS not in game[index].before
        ]
        for turn, start in enumerate(starts):
            stretch = game[start : start + STRETCH]
            compared += play_twins(opening.rules, stretch, viewers[turn % len(viewers)], dice)
            offered += len(stretch)
    return compared / offered


@every_opening
def test_games_that_differ_only_in_secrets_send_the_same_bytes(opening):
    assert hunt(opening) > 0.4


def test_the_hunt_finds_hidden_cards_in_a_view(monkeypatch):
    def telling_zone(mode, rows, key, row):
        top = {"top": rows[row.members[0]].definition} if row.members else {}
        return {place: shown | top for place, shown in honest(mode, rows, key, row).items()}

    honest = projection._zone
    monkeypatch.setattr(projection, "_zone", telling_zone)
    with pytest.raises(Leak):
        hunt(DUEL)


def test_the_hunt_finds_a_window_that_skips_a_player_with_no_answer(monkeypatch):
    def skipping(game):
        if honest(game):
            return True
        if battle_moves(game, game.rows[FLOW].window[0]):
            return False
        stack.pass_priority(game)
        return True

    def hunt_each_command():
        for index, moment in enumerate(DUEL.play(1)):
            if PENDING_EFFECTS not in moment.before:
                play_twins(DUEL.rules, [moment], SPECTATOR, Random(index))

    hunt_each_command()
    honest = stack.advance
    monkeypatch.setattr(stack, "advance", skipping)
    with pytest.raises(Leak):
        hunt_each_command()


def test_the_hunt_finds_a_preview_that_rolls(monkeypatch):
    monkeypatch.delattr(knowledge.ViewerTransaction, "draw_below")
    with pytest.raises(Leak):
        hunt(Opening("duel", "duel-teams", "duel-teams"))


@every_opening
def test_no_internal_key_and_no_seed_reaches_a_viewer(opening):
    for game in sample_games(opening):
        seed = game[0].before[RUN].seed.encode()
        for viewer in [*seats(game[-1].after)[:2], SPECTATOR]:
            spy = Spy(opening.rules, game[0].before, viewer)
            for moment in game:
                for name, text in spy.follow(moment.after, moment.frames).items():
                    assert not INTERNAL_KEY.search(text) and seed not in text, (name, moment.command)


@every_opening
def test_only_those_whom_a_zone_allows_see_its_cards(opening):
    zones = opening.rules.modes[opening.mode].zones
    for game in sample_games(opening):
        views = Views(opening.rules, game[0].before)
        for moment in game:
            views.advance(moment.frames)
            for viewer in [*seats(moment.after), SPECTATOR] if PENDING_EFFECTS not in moment.after else ():
                for key in {row["zone"] for row in views.view(viewer)["entities"].values()} - {"table"}:
                    holder, _, zone = key.partition("/")
                    assert (zones[zone].owner if holder == viewer else zones[zone].others) != "Count"


def refusal(rules, state, seat, type, payload):
    with pytest.raises(Rejection) as raised:
        step(rules, state, seat, type, payload)
    return raised.value.args


@every_opening
def test_a_hidden_id_is_refused_like_an_invented_one(opening):
    dice = Random(0)
    for moment in chain.from_iterable(sample_games(opening)):
        state, (seat, type, payload) = moment.before, moment.command
        rows = entities(state)
        guesses = [row.handle for row in rows.values() if row.handle and row.seen_by not in (EVERYONE, seat)]
        guesses = dice.sample(guesses, min(len(guesses), 2)) + dice.sample(
            list(map(str, rows)), min(len(rows), 2)
        )
        for field, value in payload.items():
            if field == "actorId" or not value:
                continue
            shaped = [[id, *value[1:]] if isinstance(value, list) else id for id in ["@0", *guesses]]
            answers = {refusal(opening.rules, state, seat, type, payload | {field: id}) for id in shaped}
            assert len(answers) == 1, (moment.command, field, answers)


def test_an_answer_stays_secret_while_others_still_choose():
    opening, dice, compared = Opening("duel", "duel-melee", "duel-melee"), Random(0), 0
    for moment in chain.from_iterable(opening.play(seed) for seed in range(1, 6)):
        state, seat = moment.before, moment.command.seat
        if PENDING_EFFECTS in state and len(awaited_seats(state)) > 1:
            (action,) = legal_actions(opening.rules, state, seat)
            payload = filled(action, dice)
            other = step(opening.rules, state, seat, "CHOOSE", payload)
            compared += payload != moment.command.payload
            for viewer in {*seats(state), SPECTATOR} - {seat}:
                real = Spy(opening.rules, state, viewer).follow(moment.after, moment.frames)
                expect_same(real, Spy(opening.rules, state, viewer).follow(*other), viewer)
    assert compared


@pytest.mark.parametrize(("hand", "waits_for"), [(["spark"], "p2"), (["toll"], "p2"), ([], "p1")])
def test_a_choice_waits_whether_or_not_a_hidden_hand_has_an_option(hand, waits_for):
    player = ControllerBinding("Player")
    cast = [Participant(seat, "duelist", seat, player, zones={"hand": tuple(hand)}) for seat in ("p1", "p2")]
    choice = Choose(target="p2", options="[c for c in p2.zones.hand if 'attack' in c.tags]", min=0)
    _, state = run_effects(
        DUEL.rules, start_game(DUEL.rules, encounter_id="duel", participants=cast), [choice]
    )
    assert awaited_seats(state) == (waits_for,)
