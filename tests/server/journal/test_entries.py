import redis

from tests.server.harness import serving
from tiltyard_content.shipped import shipped_packs
from tiltyard_server.environment import Environment
from tiltyard_server.journal.entries import CHECKPOINT_EVERY, fingerprint
from tiltyard_server.stores.redis.scripts import run_keys

FIXED_SEED = Environment(new_seed=lambda: "seed")
BENCH_DUEL = tuple(pack for pack in shipped_packs() if pack.name == "bench-duel")


async def test_journal_is_chained_lean_and_rebuilds_every_state(tmp_path, redis_url):
    async with serving(tmp_path, redis=redis_url, content=BENCH_DUEL, environment=FIXED_SEED) as server:
        game = await server.create_and_join("bench-duel")
        mover, states = game.p1, {}
        while "outcome" not in mover.head:
            action = mover.head["prompt"]["legalActions"][0]
            sequence = (await mover.execute(mover.command(action["type"], action["payload"])))["sequence"]
            states[sequence] = await server.node.runs.actor(game.run_id).read(lambda position: position.state)
            heads = [await seat.receive_until(sequence) for seat in (game.p1, game.p2)]
            mover = game.p1 if "prompt" in heads[0] else game.p2
        assert sequence > CHECKPOINT_EVERY
        journal = server.node.runs.journal(game.run_id)
        assert {at: (await journal.position(at)).state for at in states} == states
        entries = await journal.entries(1, sequence)

    previous = [b"", *(entry.fingerprint for entry in entries)]
    assert list(map(fingerprint, previous, entries)) == previous[1:]
    with redis.Redis.from_url(redis_url) as client:
        stored = client.hgetall(run_keys(game.run_id)[0])
    assert sum(len(field + value) for field, value in stored.items()) / len(states) < 2048
