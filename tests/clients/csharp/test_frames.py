import re
import subprocess
from itertools import pairwise

from tests.clients.csharp.typed_reading import assert_typed_properties_read_everything
from tests.clients.processes import compile_csharp
from tests.processes import ROOT
from tiltyard_protocol.patch import merge


def test_frames_come_only_by_a_poll_on_the_callers_thread_each_with_its_view(client):
    made = client("createCombat", id="bout", seat="p1")
    p1, spectator = [
        client("connect", runId=made["runId"], token=made[name]) for name in ("token", "spectatorToken")
    ]
    types = [frame["type"] for _ in range(2) for frame in client("playFirst", connection=p1)["frames"]]
    assert client("updates", connection=spectator) == ["snapshot 2"]
    client("read", connection=spectator, sequence=4)
    assert client("updates", connection=spectator) == ["snapshot 2", "resolution 3", "resolution 4"]
    assert not client("sawAnotherThread", connection=spectator)
    frames = client("frames", connection=spectator)
    assert [frame["type"] for frame, _ in frames] == ["snapshot", *types]
    for (_, before), (frame, after) in pairwise(frames):
        assert after == merge(before, frame.get("patch", {}))


def test_traces_and_live_numbers_have_typed_properties(client):
    made = client("createCombat", id="goblins", seat="player", seed="1")
    player = client("connect", runId=made["runId"], token=made["token"], details=True, numbers=True)
    for _ in range(5):
        client("playFirst", connection=player)
    *frames, _, _, numbers = assert_typed_properties_read_everything(client, player)
    assert any("calculations" in frame for frame in frames) and "endTurn" in numbers


def test_the_example_plays_goblins_to_its_end(node, tmp_path):
    example = compile_csharp([ROOT / "clients/csharp/examples/Goblins.cs"], tmp_path)
    printed = subprocess.check_output([*example, node.url], text=True, timeout=120)
    assert re.fullmatch(r'(\w+: \d+ -> \d+\n)+winners: \[".+"\]\n', printed)
