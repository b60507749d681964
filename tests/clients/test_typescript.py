import json

from tests.clients.csharp.typed_reading import FRAME_CLASSES
from tests.codegen.typescript import FILE
from tests.web.node import check_typescript

MOVES = 12


def test_real_messages_have_the_generated_types(clients, tmp_path):
    client, messages = clients["javascript"], []
    for create, fields in [
        ("createCombat", {"id": "goblins", "seat": "player"}),
        ("createCombat", {"id": "postal", "seat": "p1"}),
        ("createRun", {"id": "crypt"}),
    ]:
        made = client(create, seed="1", **fields)
        token = made.get("token") or made["ownerToken"]
        game = client("connect", runId=made["runId"], token=token, details=True, numbers=True)
        client("setPassing", connection=game)
        client("signal", connection=game, name="unknown")
        for _ in range(MOVES):
            if "prompt" not in client("playFirst", connection=game):
                break
        messages += client("messages", connection=game)
    for message in messages:
        if "frames" in message:
            message["frames"] = [frame for frame in message["frames"] if frame["type"] in FRAME_CLASSES]
    assert {"snapshot", "resolution", "rejected", "command", "signal"} <= {one["kind"] for one in messages}

    (tmp_path / FILE.name).write_bytes(FILE.read_bytes())
    lines = [f"check({json.dumps(message)});" for message in messages]
    (tmp_path / "messages.ts").write_text(
        'import type { ClientMessage, ServerMessage } from "./protocol.js";\n'
        "declare function check(message: ClientMessage | ServerMessage): void;\n" + "\n".join(lines)
    )
    check_typescript(tmp_path / "messages.ts")
