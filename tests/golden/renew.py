"""Records a golden replay of each shipped mode: `python -m tests.golden.renew`.

Run it after a change to a pack's rules or to the engine that is meant to change games.
"""

from pathlib import Path

from tests.engine.random_play import PACKS, shipped_openings
from tiltyard_bots import Greedy, Match, arena
from tiltyard_bots.match import Command
from tiltyard_client import complete
from tiltyard_content.revisions import revision_id
from tiltyard_engine.replays import record_replay, write_replay

FOLDER = Path(__file__).parent / "replays"
SEED = "golden"
MOST_COMMANDS = 100


def golden_openings():
    """By mode: its whole run if it has one, or else its first encounter."""
    by_mode = {}
    for opening in sorted(shipped_openings(), key=lambda opening: opening.encounter is not None):
        by_mode.setdefault(opening.mode, opening)
    return by_mode


def record(opening):
    """The greedy bot gets further into a run than chance does."""
    game = arena(opening.encounter or opening.mode, content=PACKS[opening.pack])
    match, bots = Match.create(game, SEED), {}
    for _ in range(MOST_COMMANDS):
        if match.outcome:
            break
        if not (command := match.automatic_command):
            seat = match.awaited[0]
            bot = bots.setdefault(seat, Greedy(game.rules, seat, SEED))
            action = complete(bot.act(match.view(seat), match.legal_actions(seat)))
            command = Command(seat, action["type"], action["payload"])
        match = match.apply(command)
    pinned = {"encounter_id": game.encounter_id, "revision": revision_id(game.revision)}
    return record_replay(game.rules, game.mode_id, SEED, match.commands, **pinned)


if __name__ == "__main__":
    replays = {mode: record(opening) for mode, opening in golden_openings().items()}
    FOLDER.mkdir(exist_ok=True)
    for old in FOLDER.glob("*.json"):
        old.unlink()
    for mode, replay in replays.items():
        (FOLDER / f"{mode}.json").write_text(write_replay(replay), encoding="utf-8")
        print(f"{mode}: {len(replay.actions)} actions")
