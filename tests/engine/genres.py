"""Games of the pack `genres`, whose scenarios have the values of each mechanic."""

from functools import cache
from pathlib import Path

import msgspec

from tests.engine.table import Table
from tiltyard_content.loader import load_pack
from tiltyard_content.schema.scenarios import Scenario
from tiltyard_engine import Views, check_pack
from tiltyard_engine.scenarios.setups import set_up

FOLDER = Path(__file__).parents[1] / "content/small_packs/genres"


@cache
def genre_rules():
    return check_pack(load_pack(FOLDER).pack)


def genre(encounter, **actors):
    """The encounter, with each actor changed as a scenario would change it."""
    scenario = msgspec.convert({"scenarioId": "test", "encounterId": encounter, "actors": actors}, Scenario)
    game = Table(genre_rules(), encounter)
    game.rules, game.state = set_up(genre_rules(), scenario, {}, print)
    game.views = Views(game.rules, game.state)
    return game


def received(game, viewer):
    """All that the last command has told a viewer, as bytes."""
    frames = game.update.frames(viewer, details=True) if game.update else []
    return msgspec.json.encode([frames, game.view(viewer), game.views.hash(viewer)])
