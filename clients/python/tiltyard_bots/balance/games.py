"""Plays one game between bots."""

import traceback
from time import process_time

from tiltyard_bots.balance.records import GameRecord, Recorder, ScheduledGame
from tiltyard_bots.loading import Arena
from tiltyard_bots.loadouts import preset_of
from tiltyard_bots.match import Command, Match
from tiltyard_bots.moves import is_forced
from tiltyard_bots.policy import NO_VIEW, Policy
from tiltyard_bots.registry import find_policy
from tiltyard_client import complete
from tiltyard_engine import Rejection
from tiltyard_engine.model.state import RUN

MAX_COMMANDS = 100_000
# A turn with more commands is taken to be an endless loop.
MAX_COMMANDS_PER_TURN = 2_000


class _GameStuck(Exception):
    pass


def play_game(arena: Arena, game: ScheduledGame) -> GameRecord:
    """A fault of the pack, the engine or a bot ends this game only."""
    record, commands = GameRecord(game), list[Command]()
    try:
        _play(arena, record, commands)
    except _GameStuck as error:
        record.ending, record.reason = "stuck", str(error)
    except Rejection as error:
        record.ending, record.reason = "error", f"{error.code}: {error}"
    except Exception as error:
        origin = traceback.extract_tb(error.__traceback__)[-1]
        record.ending, record.reason = "error", f"{error!r} at {origin.filename}:{origin.lineno}"
    if record.ending != "finished" or record.has_reached_turn_cap:
        record.commands = commands
    return record


def _play(arena: Arena, record: GameRecord, commands: list[Command]) -> None:
    game = record.game
    if game.presets:
        loadouts = arena.loadouts | {seat: {"presetId": id} for seat, id in game.presets.items()}
        arena = Arena(arena.revision, arena.name, arena.options, loadouts)
    brought = {seat: preset_of(arena.rules, arena.mode_id, arena.loadouts.get(seat)) for seat in game.bots}
    record.presets = {seat: id for seat, id in brought.items() if id}
    match = Match.create(arena, game.seed, frames=True)
    policies = {
        seat: find_policy(bot)(arena.rules, seat, f"{game.seed}/{game.number}/{seat}")
        for seat, bot in game.bots.items()
    }
    recorder, turn_start = Recorder(record), 0
    recorder.observe(match.rules, match.state, match.raw_frames)
    while not (outcome := match.state[RUN].outcome):
        if len(commands) >= MAX_COMMANDS or len(commands) - turn_start >= MAX_COMMANDS_PER_TURN:
            raise _GameStuck(f"no end after {len(commands)} commands")
        turns = record.turns
        commands.append(match.automatic_command or _decide(match, policies[match.awaited[0]], record))
        recorder.observe_command(match.rules, match.state, commands[-1])
        match = match.apply(commands[-1])
        recorder.observe(match.rules, match.state, match.raw_frames)
        if record.turns != turns:
            turn_start = len(commands)
    record.reason, record.rewards = outcome.reason, {seat: match.reward(seat) for seat in policies}


def _decide(match: Match, policy: Policy, record: GameRecord) -> Command:
    seat = policy.seat
    actions, bot = match.legal_actions(seat), record.game.bots[seat]
    if not actions:
        raise _GameStuck(f"the game waits for {seat}, who has no legal action")
    view, start_time = match.view(seat) if policy.reads_view else NO_VIEW, process_time()
    action = complete(policy.act(view, actions))
    record.cpu_seconds[bot] = record.cpu_seconds.get(bot, 0) + process_time() - start_time
    record.decisions[bot] += not is_forced(actions)
    record.actions[action["type"]] += 1
    return Command(seat, action["type"], action["payload"])
