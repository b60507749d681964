import asyncio
from collections import Counter

from tests.processes import ServerProcess
from tests.server import sample_pack
from tests.server.games import play_solo
from tests.server.harness import ApiClient
from tiltyard_server.delivery import catch_up
from tiltyard_server.journal.position import Change


async def heard_after(server, game, holder, after, **hello):
    """The resolutions before the snapshot, and the peer."""
    peer, heard = await server.open_socket(game.run_id), []
    await peer.send({"kind": "hello", "token": game.tokens[holder], "after": after} | hello)
    while (message := await peer.receive())["kind"] == "resolution":
        heard.append(message)
    assert message["kind"] == "snapshot", message
    return heard, peer


async def test_a_crowd_larger_than_the_mailbox_misses_nothing_of_a_game_that_goes_on(
    tmp_path, store_settings
):
    ((option, store),) = store_settings.items()
    arguments = f"--{option}", store, "--content", sample_pack.write(tmp_path / "yard"), "--max-mailbox", 4
    with ServerProcess(tmp_path, *arguments) as process:
        async with ApiClient(process.url) as server:
            game, starts = await play_solo(server, turns=66), range(1, 68, 2)
            crowd = asyncio.gather(*(heard_after(server, game, "spectator", after) for after in starts))
            for _ in range(30):
                await game.p1.execute(game.p1.command("END_TURN"))
            for after, (heard, peer) in zip(starts, await crowd, strict=True):
                assert [one["sequence"] for one in heard] == list(range(after + 1, peer.head["sequence"] + 1))
                assert heard[-1]["finalHash"] == peer.head["hash"]
                await peer.receive_until(game.p1.head["sequence"])


async def test_a_resolution_is_made_once_for_each_way_of_seeing_it(server, monkeypatch):
    game, made, resolution = await play_solo(server, turns=70), Counter(), Change.resolution
    last = game.p1.head["sequence"]

    def counted(change, holder, **options):
        made[holder.removeprefix("$"), options["details"]] += 1
        return resolution(change, holder, **options)

    monkeypatch.setattr(Change, "resolution", counted)
    monkeypatch.setattr(catch_up, "KEPT_SECONDS", 60)
    viewers = [("p1", False), *[("spectator", False), ("spectator", True)] * 10]
    found = await asyncio.gather(*(heard_after(server, game, who, 0, details=more) for who, more in viewers))
    assert made == dict.fromkeys(viewers, last - 1)
    seat, plain, detailed = (heard for heard, _ in found[:3])
    assert seat != plain != detailed
    assert [heard for heard, _ in found[1:]] == [plain, detailed] * 10
