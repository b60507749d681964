import asyncio
from collections import Counter

from tests.processes import ServerProcess
from tests.server import sample_pack
from tests.server.games import play_solo
from tests.server.harness import ApiClient, store_options
from tiltyard_server.delivery import catch_up


async def resume_after(server, game, holder, after, **hello):
    """The resolutions before the snapshot, and the peer."""
    peer, received = await server.open_socket(game.run_id), []
    await peer.send({"kind": "hello", "token": game.tokens[holder], "after": after} | hello)
    while (message := await peer.receive())["kind"] == "resolution":
        received.append(message)
    assert message["kind"] == "snapshot", message
    return received, peer


async def test_a_crowd_larger_than_the_mailbox_misses_nothing_of_a_game_that_goes_on(
    tmp_path, store_settings
):
    arguments = (
        *store_options(store_settings),
        "--content",
        sample_pack.write(tmp_path / "yard"),
        "--max-mailbox",
        4,
    )
    with ServerProcess(tmp_path, *arguments) as process:
        async with ApiClient(process.url) as server:
            game, starts = await play_solo(server, turns=66), range(1, 68, 2)
            crowd = asyncio.gather(*(resume_after(server, game, "spectator", after) for after in starts))
            for _ in range(30):
                await game.p1.execute(game.p1.command("END_TURN"))
            for after, (received, peer) in zip(starts, await crowd, strict=True):
                assert [one["sequence"] for one in received] == list(
                    range(after + 1, peer.head["sequence"] + 1)
                )
                assert received[-1]["finalHash"] == peer.head["hash"]
                await peer.receive_until(game.p1.head["sequence"])


async def test_a_resolution_is_made_once_for_each_way_of_seeing_it(server, monkeypatch):
    game, made, resolution = await play_solo(server, turns=70), Counter(), catch_up.build_resolution
    last = game.p1.head["sequence"]

    def counted(change, holder, **options):
        made[holder.removeprefix("$"), options["details"]] += 1
        return resolution(change, holder, **options)

    monkeypatch.setattr(catch_up, "build_resolution", counted)
    monkeypatch.setattr(catch_up, "CACHE_SECONDS", 60)
    viewers = [("p1", False), *[("spectator", False), ("spectator", True)] * 10]
    found = await asyncio.gather(*(resume_after(server, game, who, 0, details=more) for who, more in viewers))
    assert made == dict.fromkeys(viewers, last - 1)
    seat, plain, detailed = (received for received, _ in found[:3])
    assert seat != plain != detailed
    assert [received for received, _ in found[1:]] == [plain, detailed] * 10
