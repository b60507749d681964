"""Playing one game between bots, and noting what happened in it."""

import traceback
from collections import Counter
from dataclasses import dataclass, field
from time import process_time

from tiltyard_bots.arenas import Arena
from tiltyard_bots.match import Command, Match
from tiltyard_bots.moves import is_forced
from tiltyard_bots.naming import find_policy
from tiltyard_bots.policy import NO_VIEW, Policy
from tiltyard_client import complete
from tiltyard_engine import Rejection
from tiltyard_engine.kernel.transaction import Transaction
from tiltyard_engine.mechanics.zones import contents
from tiltyard_engine.model.references import Key
from tiltyard_engine.model.rows import Entity
from tiltyard_engine.model.rules import RELICS
from tiltyard_engine.model.state import FLOW, RUN, zone_key

MOST_COMMANDS = 100_000
# A turn that takes more is going round in circles.
MOST_COMMANDS_IN_A_TURN = 2_000


@dataclass(frozen=True)
class Fixture:
    number: int
    seed: str
    # The bot in each seat.
    bots: dict[str, str]


@dataclass
class Showing:
    """One seat in one battle. The counters are by card or relic id."""

    seat: str
    encounter: str
    # 1 for a win, 0.5 for a draw; None if the battle never ended.
    points: float | None = None
    drawn: Counter[str] = field(default_factory=Counter)
    played: Counter[str] = field(default_factory=Counter)
    relics: set[str] = field(default_factory=set)


@dataclass
class Record:
    fixture: Fixture
    # "finished", "error" or "stuck".
    ending: str = "finished"
    # The outcome's reason, or what went wrong.
    reason: str = ""
    rewards: dict[str, int] = field(default_factory=dict)
    # The seat that had the first turn of any seat.
    first: str | None = None
    turns: int = 0
    has_reached_turn_cap: bool = False
    showings: list[Showing] = field(default_factory=list)
    # Of all actors, the built-in AI too.
    cards_played: Counter[str] = field(default_factory=Counter)
    actions: Counter[str] = field(default_factory=Counter)
    nodes: list[str] = field(default_factory=list)
    # By bot, counting only where it had more than one thing to do.
    decisions: Counter[str] = field(default_factory=Counter)
    seconds: dict[str, float] = field(default_factory=dict)
    # Kept only for a game that is worth a look. After an error, the last is the one that failed.
    commands: list[Command] | None = None


class _Stuck(Exception):
    pass


def play_game(arena: Arena, fixture: Fixture) -> Record:
    """A fault of the pack, the engine or a bot ends this game only."""
    record, commands = Record(fixture), list[Command]()
    try:
        _play(arena, record, commands)
    except _Stuck as error:
        record.ending, record.reason = "stuck", str(error)
    except Rejection as error:
        record.ending, record.reason = "error", f"{error.code}: {error}"
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        record.ending, record.reason = "error", f"{error!r} at {place.filename}:{place.lineno}"
    if record.ending != "finished" or record.has_reached_turn_cap:
        record.commands = commands
    return record


def _play(arena: Arena, record: Record, commands: list[Command]) -> None:
    fixture = record.fixture
    match = Match.opening(arena, fixture.seed, frames=True)
    policies = {
        seat: find_policy(bot)(arena.rules, seat, f"{fixture.seed}/{fixture.number}/{seat}")
        for seat, bot in fixture.bots.items()
    }
    scribe, turn_began = _Scribe(record), 0
    scribe.note(match)
    while not (outcome := match.state[RUN].outcome):
        if len(commands) >= MOST_COMMANDS or len(commands) - turn_began >= MOST_COMMANDS_IN_A_TURN:
            raise _Stuck(f"no end after {len(commands)} commands")
        turns = record.turns
        commands.append(match.due or _decide(match, policies[match.awaited[0]], record))
        scribe.note_command(match, commands[-1])
        match = match.obey(commands[-1])
        scribe.note(match)
        if record.turns != turns:
            turn_began = len(commands)
    record.reason, record.rewards = outcome.reason, {seat: match.reward(seat) for seat in policies}


def _decide(match: Match, policy: Policy, record: Record) -> Command:
    seat = policy.seat
    actions, bot = match.legal_actions(seat), record.fixture.bots[seat]
    if not actions:
        raise _Stuck(f"the game waits for {seat}, who has no legal action")
    view, began = match.view(seat) if policy.reads_view else NO_VIEW, process_time()
    action = complete(policy.act(view, actions))
    record.seconds[bot] = record.seconds.get(bot, 0) + process_time() - began
    record.decisions[bot] += not is_forced(actions)
    record.actions[action["type"]] += 1
    return Command(seat, action["type"], action["payload"])


class _Scribe:
    def __init__(self, record: Record) -> None:
        self._record = record
        self._battles = self._turns_before = 0
        self._showings: dict[str, Showing] = {}
        self._hands: dict[str, tuple[Key, ...]] = {}

    def note_command(self, match: Match, command: Command) -> None:
        """A card that a pack's own action names counts as played."""
        if f"action:{command.type}" in match.rules.actions:
            named = [one for v in command.payload.values() for one in (v if isinstance(v, list) else [v])]
            for row in match.state.values():
                if type(row) is Entity and row.handle in named and row.definition.startswith("card:"):
                    self._note_play(command.seat, match.rules.definitions[row.definition].id)

    def note(self, match: Match) -> None:
        state, record = match.state, self._record
        record.nodes = list(state[RUN].path)
        if FLOW not in state:
            return
        flow, game = state[FLOW], Transaction(match.rules, state)
        if state[RUN].encounters != self._battles:
            self._battles, self._turns_before = state[RUN].encounters, record.turns
            self._showings = {seat: Showing(seat, flow.encounter) for seat in record.fixture.bots}
            self._hands = dict.fromkeys(self._showings, ())
            record.showings += self._showings.values()
            for seat, showing in self._showings.items():
                showing.relics = {game.definition(relic).id for relic in game.members(zone_key(seat, RELICS))}
        record.turns = self._turns_before + flow.activation
        if record.first is None and flow.active in self._showings:
            record.first = flow.active
        for frame in match.recorded:
            if frame.type == "card.played":
                self._note_play(frame.facts["actorId"], frame.facts["definitionId"])
        for seat, showing in self._showings.items():
            hand = contents(game, seat, game.mode.spec.cards.hand)
            showing.drawn.update([game.definition(card).id for card in hand if card not in self._hands[seat]])
            self._hands[seat] = hand
        if flow.outcome:
            record.has_reached_turn_cap |= flow.outcome.reason == "turn_cap"
            for seat, showing in self._showings.items():
                side = state[seat].actor.side
                showing.points = (1 + (side in flow.outcome.winners) - (side in flow.outcome.losers)) / 2
            self._showings = {}

    def _note_play(self, actor: str, card: str) -> None:
        self._record.cards_played[card] += 1
        if actor in self._showings:
            self._showings[actor].played[card] += 1
