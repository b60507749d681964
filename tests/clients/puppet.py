"""Works the Python client for puppets.py: one JSON order a line in, and one JSON answer a line out."""

import asyncio
import json
import sys

import msgspec

from tiltyard_client import Api, Refusal
from tiltyard_protocol.canonical import view_hash

connections = []


async def obey(api, order):
    connection = connections[order["connection"]] if "connection" in order else None
    match order["do"]:
        case "createCombat":
            return await api.create_combat(order["id"], seed=order["seed"], options=order["options"])
        case "createRun":
            return await api.create_run(order["id"], seed=order["seed"], options=order["options"])
        case "claim":
            return await api.claim(order["runId"], order["invite"])
        case "exportSave":
            return await api.export_save(order["runId"], order["token"], order["sequence"])
        case "importSave":
            return await api.import_save(order["save"])
        case "connect":
            connections.append(await api.connect(order["runId"], order["token"]).__aenter__())
            return len(connections) - 1
        case "close":
            return await connection.__aexit__()
        case "send":
            return (await connection.send(order["type"], order["payload"])).sequence
        case "look":
            await connection.until(lambda: connection.head.sequence >= order["sequence"])
            head, view = connection.head, connection.view
            standing = {"sequence": head.sequence, "prompt": head.prompt, "runOutcome": head.run_outcome}
            return standing | {"seatId": connection.seat_id, "view": view, "hash": view_hash(view)}


async def main(url, admin_key):
    async with Api(url, admin_key) as api:
        while line := await asyncio.to_thread(sys.stdin.buffer.readline):
            try:
                answer = {"result": msgspec.to_builtins(await obey(api, json.loads(line)))}
            except Refusal as refusal:
                answer = {"error": refusal.code, "message": refusal.message}
            print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
