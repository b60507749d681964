"""A real server process is killed in the middle of a fight."""

import asyncio
import signal

import pytest

from tests.processes import CrashingServer
from tests.server import sample_pack
from tests.server.harness import ApiClient, card_payload, store_options, vigour
from tiltyard_client import Connection


@pytest.fixture
def process(tmp_path, store_settings):
    with CrashingServer(
        tmp_path, *store_options(store_settings), "--content", sample_pack.write(tmp_path / "yard")
    ) as process:
        yield process


@pytest.mark.parametrize("moment", ["before", "after"])
async def test_retry_applies_once_and_nobody_saw_an_uncommitted_frame(process, moment):
    async with ApiClient(process.url) as server:
        game = await server.create_and_join("spar")
        command, start = game.p1.card("jab", "p2"), game.p1.head["sequence"]
        (process.folder / f"die-{moment}").touch()
        await game.p1.send(command)
        for peer in game.p1, game.p2, game.spectator:
            assert await peer.close_code() is None
            assert peer.head["sequence"] == start
        assert process.child.wait() == -signal.SIGKILL

        process.start()
        p1 = await server.join(game.run_id, game.tokens["p1"])
        assert p1.vigour("p2") == {"before": 20, "after": 19}[moment]
        assert (await p1.execute(command))["sequence"] == start + 1
        spectator = await server.join(game.run_id, game.tokens["spectator"], after=start)
        assert (len(spectator.traffic), spectator.vigour("p2")) == (2, 19)


async def test_clients_play_on_through_a_kill_with_the_stack_three_deep(process):
    async with ApiClient(process.url) as server:
        game = await server.create("joust")
    p1, p2 = (Connection(process.url, game.run_id, game.tokens[seat]) for seat in ("p1", "p2"))
    async with asyncio.timeout(120), p1, p2:
        for seat, card, target in (p1, "jab", "p2"), (p2, "riposte", "p1"), (p1, "riposte", "p2"):
            await seat.until(lambda seat=seat: seat.legal_actions)
            await seat.send("PLAY_CARD", card_payload(seat.view, card, target))
        await p2.until(lambda: p2.legal_actions)
        assert p2.view["zones"]["table/stack"]["count"] == 3

        (process.folder / "die-after").touch()
        passing = asyncio.create_task(p2.send("PASS_PRIORITY"))
        assert await asyncio.to_thread(process.child.wait) == -signal.SIGKILL
        await asyncio.to_thread(process.start)
        resolved = await passing
        await p1.until(lambda: p1.head.sequence == resolved.sequence)
        assert (p1.view["zones"]["table/stack"]["count"], vigour(p1.view, "p2")) == (2, 18)

        for seat in p1, p2:
            await seat.set_passing(until_end_of_turn=True)
        await p1.until(lambda: p1.view["zones"]["table/stack"]["count"] == 0)
        assert (vigour(p1.view, "p1"), vigour(p1.view, "p2")) == (18, 17)
