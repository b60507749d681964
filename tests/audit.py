"""Plays combats through the real client, and afterwards checks all that it received against the journals."""

import asyncio
import logging
from contextlib import AsyncExitStack
from dataclasses import dataclass, field

from tests.server.ranked import read_events
from tiltyard_client import Refusal, complete
from tiltyard_protocol.messages import Resolution
from tiltyard_server.stores.base import pages


@dataclass
class AuditedCombat:
    run_id: str
    # By seat, and for "spectator".
    tokens: dict
    # The sequence and id of each command that was acknowledged, by seat.
    acknowledged: dict = field(default_factory=dict)
    # By viewer: where it joined, the sequence and id of each resolution since, and its last hash.
    joined_at: dict = field(default_factory=dict)
    seen: dict = field(default_factory=dict)
    hashes: dict = field(default_factory=dict)

    async def play(self, connect, random, think_seconds, must_end):
        """Play to the end, or concede once `must_end()`."""
        async with AsyncExitStack() as opened, asyncio.TaskGroup() as tasks:
            for name, token in self.tokens.items():
                connection = await opened.enter_async_context(connect(self.run_id, token))
                self.joined_at[name], self.seen[name] = connection.head.sequence, []
                tasks.create_task(self._follow(name, connection, connection.updates()))
                if name != "spectator":
                    tasks.create_task(self._move(name, connection, random, think_seconds, must_end))

    async def _follow(self, name, connection, updates):
        update = connection.head
        while not update.run_outcome:
            update = await anext(updates)
            if isinstance(update, Resolution):
                self.seen[name].append((update.sequence, update.command_id))
        self.hashes[name] = update.final_hash if isinstance(update, Resolution) else update.hash

    async def _move(self, seat, connection, random, think_seconds, must_end):
        self.acknowledged[seat] = []
        while True:
            await connection.until(lambda: connection.legal_actions or connection.head.run_outcome)
            if connection.head.run_outcome:
                return
            await asyncio.sleep(random.uniform(0, 2 * think_seconds))
            if not connection.legal_actions:
                continue
            action = {"type": "CONCEDE"} if must_end() else random.choice(connection.legal_actions)
            try:
                answer = await connection.send(**complete(action, random))
            except Refusal as refusal:
                # A clock may have run out first.
                assert refusal.code == "stale" or action["type"] == "CONCEDE", refusal
            else:
                self.acknowledged[seat].append((answer.sequence, answer.command_id))

    async def audit(self, server, journal):
        """Return the number of acknowledged commands. `server` is an `ApiClient`."""
        token = self.tokens["spectator"]
        verdict = await server.ok("POST", f"runs/{self.run_id}/verify", token=token)
        assert verdict["valid"], verdict
        entries = await journal(self.run_id, verdict["sequence"])
        for seat, acknowledged in self.acknowledged.items():
            stored = [(entry.sequence, entry.command_id) for entry in entries if entry.holder == seat]
            assert stored == acknowledged, f"{self.run_id}: {seat} had a command lost or doubled"
        for name, seen in self.seen.items():
            stored = [(entry.sequence, entry.command_id) for entry in entries[self.joined_at[name] :]]
            assert seen == stored, f"{self.run_id}: {name} has a gap"
            assert self.hashes[name] == entries[-1].hashes["$spectator" if name == "spectator" else name]
        return sum(map(len, self.acknowledged.values()))


async def audit_results(server, store):
    """Every run that has ended has its `run.ended`, with the result that its state holds, and no other has.

    Return how many there are, and how many events came more than once.
    """
    outcomes = {}
    async for run_ids in pages(store.run_ids):
        for run_id in run_ids:
            if (head := await store.head(run_id)) and "finished" in head.notes:
                outcomes[run_id] = (
                    head.sequence,
                    await server.ok("GET", f"runs/{run_id}", token=server.admin_key),
                )
    # A host that died has left some events for another node to move.
    async with asyncio.timeout(120):
        while not outcomes.keys() <= {event["runId"] for event in await read_events(server, "run.ended")}:
            await asyncio.sleep(0.5)
    events = await read_events(server, "run.ended")
    by_run = {event["runId"]: event for event in events}
    assert all(event == by_run[event["runId"]] for event in events), "a run has two different results"
    for run_id in by_run.keys() - outcomes.keys():
        assert "finished" in (await store.head(run_id)).notes, f"{run_id} has a result, and is not over"
    for run_id, (sequence, snapshot) in outcomes.items():
        event, outcome = by_run[run_id], snapshot["runOutcome"]
        assert (event["sequence"], event["reason"]) == (sequence, outcome["reason"]), event
        for id, seat in event["seats"].items():
            side = snapshot["view"]["entities"][id]["sideId"]
            no_winner = "void" if outcome["reason"] in ("no_show", "abandoned", "admin") else "draw"
            expected = (
                "won" if side in outcome["winners"] else "lost" if side in outcome["losers"] else no_winner
            )
            assert seat["result"] == expected, event
            assert outcome["reason"] != "concession" or ("left" in seat) == (expected == "lost"), event
            name = snapshot.get("profiles", {}).get(id, {}).get("name")
            assert seat.get("playerId") == (name and f"u-{name.lower()}"), event
    return len(outcomes), len(events) - len(by_run)


class ClientWarnings(logging.Handler):
    """Collects the client's warnings of gaps and wrong hashes, which it would otherwise repair unnoticed."""

    def __init__(self):
        super().__init__(logging.WARNING)
        self.messages = []

    def emit(self, record):
        self.messages.append(record.getMessage())

    def __enter__(self):
        logging.getLogger("tiltyard.client").addHandler(self)
        return self.messages

    def __exit__(self, *_):
        logging.getLogger("tiltyard.client").removeHandler(self)
