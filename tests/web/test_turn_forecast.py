"""The badge of End turn, for a forecast that no shipped pack brings about."""

from tests.web import node
from tiltyard_web import FOLDER

PROGRAM = """
    const { forecastBadge } = await import(`${folder}/views/turn-forecast.js`);
    return forecastBadge({ numbers: { endTurn }, seatId: "me", catalogue: { isVital: () => true } });
"""


async def test_a_fall_by_a_resource_that_rises_is_shown():
    forecast = {"changes": {"me": {"poison": 3}}, "defeatedIds": ["me"]}
    assert "💀" in str(await node.evaluate(PROGRAM, folder=(FOLDER / "table").as_uri(), endTurn=forecast))
