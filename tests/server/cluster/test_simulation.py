"""Three real nodes and real clients, through lost and late replies, duplicates, crashes and lapsed leases.

TILTYARD_SIMULATION_SEEDS=500 tries more seeds.
"""

import asyncio
import os
import random
from contextlib import asynccontextmanager, suppress

import pytest

from tests.audit import AuditedCombat, ClientWarnings, audit_results
from tests.simulated.loop import in_virtual_time
from tests.simulated.world import ClientSocket, simulated
from tiltyard_client import Connection, connection, retrying
from tiltyard_server.stores.base import StoreUnavailable
from tiltyard_server.stores.contents import SortedSet

SEEDS = range(int(os.environ.get("TILTYARD_SIMULATION_SEEDS", 8)))
ENCOUNTERS = "bout", "bout", "joust", "hurried", "hurried", "puppets", "spar"
FAULTS = 14


async def inject_fault(world, alive):
    chance, network = world.random, world.network
    machine = chance.choice(alive)
    match fault := chance.choice(["crash", "stop", "freeze", "freeze", "outage", "lapse", "hang up"]):
        case "crash" | "stop":
            alive.remove(machine)
            machine.crash() if fault == "crash" else await machine.stop()
            await asyncio.sleep(chance.uniform(0, 3))
            while len(alive) < 3:
                with suppress(StoreUnavailable):
                    alive.append(await world.boot())
        case "freeze":
            machine.freeze()
            await asyncio.sleep(chance.uniform(0.5, 6))
            machine.thaw()
        case "outage":
            network.go_down()
            await asyncio.sleep(chance.uniform(0.1, 5))
            network.is_down = False
        case "lapse":
            network.leases.pop(machine.node.membership.node_id, None)
        case "hang up":
            for link in machine.sockets:
                machine.post(link.cut)


async def simulate(folder, seed, monkeypatch):
    """Return what each run's journal says, once everything has been audited."""
    async with simulated(folder, 3, seed) as (world, *alive):

        @asynccontextmanager
        async def connect(url, **_):
            wire = ClientSocket(world.random.choice(alive), url.split("/")[-2])
            try:
                yield wire
            finally:
                await wire.close()

        async def journal(run_id, last):
            return await alive[0].node.runs.journal(run_id).entries(1, last)

        def join(run_id, token):
            return Connection("http://127.0.0.1", run_id, token, patience=600)

        monkeypatch.setattr(connection, "connect", connect)
        monkeypatch.setattr(retrying, "random", random.Random(seed))
        games = [await world.random.choice(alive).create(name) for name in ENCOUNTERS]
        combats = [AuditedCombat(game.run_id, game.tokens) for game in games]
        untouched = await alive[0].arrive(await alive[0].create("hurried"))
        world.network.loss = 0.02
        with ClientWarnings() as warnings:
            async with asyncio.timeout(900), asyncio.TaskGroup() as tasks:
                for combat in combats:
                    tasks.create_task(combat.play(join, world.random, 1, lambda: not world.network.loss))
                for _ in range(FAULTS):
                    await asyncio.sleep(world.random.uniform(0, 2))
                    await inject_fault(world, alive)
                world.network.loss = 0
        assert warnings == []
        assert sum([await combat.audit(alive[0], journal) for combat in combats]) > 5

        await asyncio.sleep(100)
        assert "finished" in (await world.network.store.head(untouched.run_id)).notes
        assert [machine.node.runs.actors for machine in alive] == [{}] * 3
        inboxes = {machine.node.membership.node_id for machine in alive}
        assert {name for name, listeners in world.network.channels.items() if listeners} == inboxes
        for machine in alive:
            await machine.stop()
        alive[0] = await world.boot()
        await asyncio.sleep(20)
        assert await world.network.store.members(SortedSet.UNATTENDED_RUNS, "", 9) == []
        assert (await audit_results(alive[0], world.network.store))[0] == len(games) + 1
        return [[(e.milliseconds, e.fingerprint) for e in await journal(game.run_id, 999)] for game in games]


@pytest.mark.parametrize("seed", SEEDS)
@in_virtual_time
async def test_no_command_is_lost_or_doubled_and_no_viewer_has_a_gap(tmp_path, seed, monkeypatch):
    await simulate(tmp_path, seed, monkeypatch)


def test_a_seed_gives_the_same_history_again(tmp_path, monkeypatch):
    histories = []

    @in_virtual_time
    async def record(name):
        histories.append(await simulate(tmp_path / name, 0, monkeypatch))

    record("first")
    record("second")
    assert histories[0] == histories[1]
