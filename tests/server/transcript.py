"""Records the exchange that docs/reference/protocol.md opens on. Run as a module, it writes it there."""

import asyncio
import itertools
import json
import re
import tempfile
from pathlib import Path

from tests.processes import ROOT
from tests.server.harness import serving
from tiltyard_content.shipped import shipped_packs
from tiltyard_server.environment import Environment

PAGE = ROOT / "docs/reference/protocol.md"
BLOCK = re.compile(r"(?<=```text\n).*?(?=```)", re.DOTALL)
WIDTH = 116


def laid_out(value, indent="  ", lead=0):
    """JSON with as much on each line as fits."""
    flat = json.dumps(value, ensure_ascii=False)
    if len(indent) + lead + len(flat) < WIDTH or not isinstance(value, dict | list):
        return flat
    inner, lines = indent + " ", [""]
    for key, item in value.items() if isinstance(value, dict) else ((None, item) for item in value):
        name = "" if key is None else f'"{key}": '
        text = name + laid_out(item, inner, len(name))
        if lines[-1] and ("\n" in text + lines[-1] or len(inner + lines[-1] + text) + 3 > WIDTH):
            lines.append("")
        lines[-1] += f", {text}" if lines[-1] else text
    return flat[0] + (f"\n{inner}" if lead else "") + f",\n{inner}".join(lines) + flat[-1]


async def record(folder):
    ids = (f"00000000-0000-4000-8000-{number:012}" for number in itertools.count(1))
    environment = Environment(new_id=lambda: next(ids), new_seed=lambda: "transcript")
    content = tuple(pack for pack in shipped_packs() if pack.name == "bench-duel")
    async with serving(folder, environment, content=content) as server:
        server.node.keys.secret = b"secret"
        body = {"encounterId": "bench-duel", "seat": "p1"}
        combat = await server.ok("POST", "combats", body)
        lines = [f"> POST /api/v1/combats {json.dumps(body)}", f"< {laid_out(combat)}", ""]
        peer = await server.open_socket(combat["runId"])
        lines.append(f"> GET /api/v1/runs/{combat['runId']}/ws")

        async def exchange(message):
            await peer.send(message)
            lines.extend([f"> {laid_out(message)}", f"< {laid_out(await peer.receive())}", ""])

        await exchange({"kind": "hello", "token": combat["token"]})
        action = peer.head["prompt"]["legalActions"][0]
        command = peer.command(action["type"], action["payload"], commandId=next(ids))
        await exchange(command)
        await exchange(command | {"commandId": next(ids), "type": "END_TURN", "payload": {}})
    return "\n".join(lines)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        transcript = asyncio.run(record(Path(scratch)))
    PAGE.write_text(BLOCK.sub(lambda _: transcript, PAGE.read_text(), count=1))
