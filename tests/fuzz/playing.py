"""Checks a random pack, mends what the check names, and plays it against all that the engine promises."""

import json
import re
from hashlib import sha256
from random import Random
from time import process_time

import msgspec
import rfc8785

from tests.engine.random_play import Command, filled
from tests.engine.table import decode_frames, decode_state
from tests.fuzz.formulas import CARDS
from tests.fuzz.twins import hidden_units, is_still_committing, twin_of
from tests.fuzz.unit_packs import ACTS_FIRST, random_pack
from tiltyard_content.faults import InvalidPack
from tiltyard_content.schema import Pack
from tiltyard_content.validation import convert
from tiltyard_engine import (
    Rejection,
    Views,
    awaited_seats,
    check_pack,
    evaluate_cards,
    is_unattended,
    legal_actions,
    missing_loadouts,
    new_run,
    run_status,
    sample,
    seat_results,
    step,
    with_previews,
)
from tiltyard_engine import seats as seats_of
from tiltyard_engine.kernel.transaction import Transaction, state_bytes
from tiltyard_engine.live_numbers import live_numbers
from tiltyard_engine.mechanics.stat_values import derive
from tiltyard_engine.model.budget import MAX_STATE_BYTES
from tiltyard_engine.model.frames import apply_frames
from tiltyard_engine.model.references import Ref, encode_rows
from tiltyard_engine.model.rows import Entity
from tiltyard_engine.model.state import (
    ACTORS,
    FLOW,
    OWNER,
    PENDING_EFFECTS,
    SPECTATOR,
    STACK,
    SYSTEM,
    commander_of,
)
from tiltyard_engine.saves import load_save, make_save, read_save
from tiltyard_engine.visibility.knowledge import ViewerTransaction
from tiltyard_protocol.patch import merge
from tiltyard_protocol.reading import parse

VIEWERS = [SPECTATOR, "p1", "p2"]
MOST_COMMANDS = 25
MOST_MENDINGS = 10
# What a designer can take out of a definition and leave it whole.
LISTS = ("effects", "children", "otherwise", "rules", "influences", "constraints", "gambit", "costOptions")
LISTS += ("afterEffects",)
FIELDS = ("targeting", "condition", "cost", "price", "capacity", "regeneration", "turnOrder", "priority")
FIELDS += ("parameters", "stats", "maximumStat", "drawPerTurn", "refillFrom", "play")


def checked(document, counts):
    """The pack's rules once all that the check names is taken out, or None if that does not mend it."""
    for _ in range(MOST_MENDINGS):
        try:
            return check_pack(convert(document, Pack))
        except InvalidPack as error:
            counts["faults named"] += len(error.faults)
            cuts = {removable_part(document, fault) for fault in error.faults} - {None}
        for *way, last in sorted(cuts, reverse=True):
            holder = document
            for key in way:
                holder = holder[key]
            del holder[last]
    return None


def removable_part(document, fault):
    assert fault.message and len(fault.path) > 1, fault
    holder, cut = document, None
    for depth, key in enumerate(fault.path):
        if isinstance(holder, dict) and key not in holder:
            assert depth > 1, f"{fault} is not in a definition"
            break
        holder = holder[key]
        if (key in FIELDS and cut is None) or (depth and fault.path[depth - 1] in LISTS):
            cut = fault.path[: depth + 1]
    return cut


def on_the_wire(value):
    return msgspec.json.decode(msgspec.json.encode(value))


class Referee:
    """Follows one game as each viewer's client would."""

    def __init__(self, rules, state, counts):
        self.rules, self.state, self.counts = rules, state, counts
        self.views = Views(rules, state)
        self.copies = {viewer: on_the_wire(self.views.view(viewer)) for viewer in VIEWERS}
        self.slowest = 0

    def timed(self, work, *arguments):
        began = process_time()
        try:
            return work(self.rules, *arguments)
        finally:
            self.slowest = max(self.slowest, process_time() - began)

    def send(self, command):
        """Return the rejection, if there is one."""
        before = self.state
        try:
            after, frames = self.timed(step, before, *command)
        except Rejection as rejection:
            assert command.seat == "p2" or "secret_" not in rejection.message
            return rejection
        # The order of the rows is no part of a state.
        assert step(self.rules, dict(reversed(before.items())), *command, record=False)[0] == after
        assert (
            decode_state(encode_rows(after))
            == after
            == apply_frames(before, decode_frames(encode_rows(frames)))
        )
        assert state_bytes(self.rules, after) < 2 * MAX_STATE_BYTES
        self.state = after
        self.follow(before, command, frames)
        if PENDING_EFFECTS not in after and (
            run_status(after).outcome or not (STACK in after and after[STACK].members)
        ):
            assert not any(row.zone.endswith("/play") for row in after.values() if isinstance(row, Entity))
        self.expect_sound_units()
        self.counts["commands"] += 1
        self.counts["commands beside a hidden unit"] += bool(hidden_units(after))
        self.counts["interrupted choices"] += bool(
            PENDING_EFFECTS in after and after[PENDING_EFFECTS].interruptions
        )
        self.counts.update({"acted first" for frame in frames if frame.facts.get("name") == ACTS_FIRST})
        self.counts.update({frame.type for frame in frames})
        return None

    def expect_sound_units(self):
        state = self.state
        is_settled = not (PENDING_EFFECTS in state or run_status(state).run_outcome)
        is_stacked = STACK in state and state[STACK].members
        for key in state[ACTORS].members:
            actor = state[key].actor
            assert not (actor.alive and actor.commander) or state[actor.commander].actor.alive
            assert (
                sum(state[unit].actor.alive for unit in actor.units)
                <= self.rules.modes["mode"].spec.max_units
            )
            assert not (is_settled and actor.falling_to)
            assert not (is_settled and actor.is_temporary and not actor.alive) or is_stacked

    def expect_commits_to_look_alike(self, commands):
        """Two commits of one actor."""
        told = []
        for command in commands:
            try:
                after, frames = step(self.rules, self.state, *command)
            except Rejection:
                return
            if not is_still_committing(self.state, after):
                return
            told.append(on_the_wire(Views(self.rules, self.state).advance(frames).frames("p1", details=True)))
        assert told[0] == told[1]
        self.counts["commits compared"] += 1

    def follow(self, before, command, frames):
        telling, fresh = self.views.advance(frames), Views(self.rules, self.state)
        twin = twin_of(before, self.state, frames)
        twin_telling = Views(self.rules, twin).advance(step(self.rules, twin, *command)[1])
        for viewer in VIEWERS:
            told = on_the_wire(telling.frames(viewer, details=True))
            for frame in told:
                self.copies[viewer] = merge(self.copies[viewer], frame.get("patch", {}))
            view = self.copies[viewer]
            assert view == fresh.view(viewer) == self.views.view(viewer), viewer
            assert self.views.hash(viewer) == sha256(rfc8785.dumps(view)).hexdigest()[:16], viewer
            self.expect_no_secret(viewer, [told, view])
            if viewer != "p2":
                assert told == on_the_wire(twin_telling.frames(viewer, details=True))

    def expect_no_secret(self, viewer, received):
        text = msgspec.json.encode(received).decode()
        assert viewer == "p2" or "secret_" not in text, viewer
        assert set(re.findall(r'"(p\d|imp_\d+)@\d', text)) <= {viewer}
        if PENDING_EFFECTS not in self.state:
            for entity in self.copies[viewer]["entities"].values():
                holder, _, zone = entity["zone"].partition("/")
                assert "isHidden" not in entity or entity["commanderId"] == viewer
                spec = self.rules.modes["mode"].zones.get(zone)
                assert (
                    not spec
                    or (spec.owner if commander_of(self.state, holder) == viewer else spec.others) != "Count"
                ), (
                    viewer,
                    entity,
                )

    def expect_numbers_and_previews_to_keep_secrets(self):
        twin = twin_of(self.state)
        for viewer in "p1", SPECTATOR:
            numbers = on_the_wire(self.timed(live_numbers, self.state, viewer))
            assert numbers == on_the_wire(live_numbers(self.rules, twin, viewer))
            self.counts.update(numbers.keys())
        prompts = [
            on_the_wire(with_previews(self.rules, state, "p1", legal_actions(self.rules, state, "p1")[:3]))
            for state in (self.state, twin)
        ]
        assert prompts[0] == prompts[1]

    def prompt(self, seat):
        actions = on_the_wire(self.timed(legal_actions, self.state, seat))
        assert actions, "the game waits for a seat that can do nothing"
        previewed = self.timed(with_previews, self.state, seat, actions[:6])
        self.expect_no_secret(seat, [previewed, self.timed(evaluate_cards, self.state, seat)])
        return actions

    def expect_only_the_listed_to_be_accepted(self, seat, actions, dice):
        """Each card of the hand at one target, which may be any entity that the seat sees."""
        view = self.copies[seat]
        hand = [id for id, entity in view["entities"].items() if entity["zone"] == f"{seat}/hand"]
        listed = [action for action in actions if action["type"] == "PLAY_CARD"]
        for card in hand[:5]:
            own = [action for action in listed if action["payload"]["cardInstanceId"] == card]
            for targets in [[], [dice.choice(sorted(view["entities"]))], ["p1"], ["p2"]]:
                if not any(
                    "choose" in action or action["payload"].get("targetIds", []) == targets for action in own
                ):
                    try:
                        step(
                            self.rules,
                            self.state,
                            seat,
                            "PLAY_CARD",
                            {"cardInstanceId": card, "targetIds": targets},
                        )
                    except Rejection:
                        continue
                    raise AssertionError(f"{card} at {targets} is accepted, and is not listed")

    def expect_to_be_saved_and_sampled(self, seat):
        if sum(type(key) is Ref for key in self.state) < 500:
            document = parse(msgspec.json.encode(make_save(self.rules, "0" * 64, self.state)))
            assert load_save(self.rules, read_save(document)) == self.state
        drawn = sample(self.rules, self.copies[seat])
        if self.rules.stats and not run_status(self.state).run_outcome:
            for tx in Transaction(self.rules, self.state), ViewerTransaction(self.rules, self.state, seat):
                derive(tx)
                assert tx.fresh_stats == {key: self.state[key].stats for key in tx.fresh_stats}
        for action in legal_actions(self.rules, drawn, seat)[:2]:
            try:
                step(self.rules, drawn, seat, action["type"], filled(action, Random(0)))
            except Rejection as rejection:
                assert rejection.code == "content_fault", rejection


def play_random_pack(seed, counts):
    """Return the CPU seconds of the slowest command or prompt. `counts` gathers what happened."""
    dice = Random(seed)
    rules = checked(json.loads(json.dumps(random_pack(seed))), counts)
    counts["packs played" if rules else "packs refused"] += 1
    try:
        referee = rules and Referee(rules, new_run(rules, "mode", "seed")[0], counts)
    except Rejection as rejection:
        assert rejection.code == "content_fault"
        return 0
    for _ in range(MOST_COMMANDS if referee else 0):
        if run_status(referee.state).run_outcome or not play_one_command(referee, dice):
            break
    if referee and run_status(referee.state).run_outcome:
        assert list(on_the_wire(referee.timed(seat_results, referee.state))) == seats_of(referee.state)
    return referee.slowest if referee else 0


def bring_loadout(referee, dice):
    """As the server does, it stalls a game whose deal fails."""
    seat = dice.choice(missing_loadouts(referee.state))
    parts = {"deck": dice.choices(CARDS, k=dice.randrange(8)), "heroId": "imp", "relics": ["urn"]}
    if referee.rules.modes["mode"].loadout.team:
        parts["team"] = ["imp", {"definitionId": "hero", "relics": ["urn"]}]
    for loadout in {name: part for name, part in parts.items() if dice.random() < 0.6}, {}:
        if not (
            rejection := referee.send(Command(SYSTEM, "SET_LOADOUT", {"seatId": seat, "loadout": loadout}))
        ):
            return True
        assert rejection.code in ("illegal", "content_fault"), rejection
    assert referee.send(Command(SYSTEM, "STALL", {})) is None and run_status(referee.state).run_outcome
    return False


def play_one_command(referee, dice):
    """Return whether the game can go on."""
    if missing_loadouts(referee.state):
        return bring_loadout(referee, dice)
    if dice.random() < 0.01:
        assert referee.send(Command(SYSTEM, "END_RUN", {})) is None
        return False
    if seats := awaited_seats(referee.state):
        seat = dice.choice(seats)
        actions = referee.prompt(seat)
        if dice.random() < 0.3:
            referee.expect_only_the_listed_to_be_accepted(seat, actions, dice)
            referee.expect_to_be_saved_and_sampled(seat)
            referee.expect_numbers_and_previews_to_keep_secrets()
        type = dice.choice([action["type"] for action in actions[-3:]] + [dice.choice(actions)["type"]] * 3)
        action = dice.choice([action for action in actions if action["type"] == type])
        command = Command(seat, type, filled(action, dice))
        is_commit = type != "CHOOSE" and FLOW in referee.state and referee.state[FLOW].committing
        last = actions[-1]
        if seat == "p2" and is_commit and last["payload"]["actorId"] == action["payload"]["actorId"]:
            referee.expect_commits_to_look_alike([command, Command(seat, last["type"], filled(last, dice))])
        if dice.random() < 0.04:
            command = Command(
                SYSTEM, "EXPIRE", {"seatId": seat, "action": dice.choice(["Pass", "HandOver", "Forfeit"])}
            )
    else:
        command = (
            Command(SYSTEM, "ADVANCE", {})
            if is_unattended(referee.state)
            else Command(OWNER, "START_ENCOUNTER", {})
        )
    rejection = referee.send(command)
    if rejection and not (
        command.payload.get("action") == "Forfeit" and "out of the game" in rejection.message
    ):
        assert rejection.code == "content_fault", (command, rejection)
        referee.counts["faults in play"] += 1
        if rejection.stalls:
            refused = referee.send(Command(SYSTEM, "STALL", {}))
            assert refused is None, (command, rejection, refused)
    return not (rejection and command.seat == OWNER)
