"""Calls the Python client for processes.py. Each line in is a JSON request, and each line out its answer."""

import asyncio
import json
import sys

import msgspec

from tiltyard_client import Api, Refusal
from tiltyard_protocol.canonical import view_hash

connections = []


async def handle(api, request):
    connection = connections[request["connection"]] if "connection" in request else None
    match request["do"]:
        case "createCombat":
            return await api.create_combat(request["id"], seed=request["seed"], options=request["options"])
        case "createRun":
            return await api.create_run(request["id"], seed=request["seed"], options=request["options"])
        case "claim":
            return await api.claim(request["runId"], request["invite"])
        case "exportSave":
            return await api.export_save(request["runId"], request["token"], request["sequence"])
        case "importSave":
            return await api.import_save(request["save"])
        case "connect":
            connections.append(await api.connect(request["runId"], request["token"]).__aenter__())
            return len(connections) - 1
        case "close":
            return await connection.__aexit__()
        case "send":
            return (await connection.send(request["type"], request["payload"])).sequence
        case "read":
            await connection.until(lambda: connection.head.sequence >= request["sequence"])
            head, view = connection.head, connection.view
            fields = {"sequence": head.sequence, "prompt": head.prompt, "runOutcome": head.run_outcome}
            return fields | {"seatId": connection.seat_id, "view": view, "hash": view_hash(view)}


async def main(url, admin_key):
    async with Api(url, admin_key) as api:
        while line := await asyncio.to_thread(sys.stdin.buffer.readline):
            try:
                answer = {"result": msgspec.to_builtins(await handle(api, json.loads(line)))}
            except Refusal as refusal:
                answer = {"error": refusal.code, "message": refusal.message}
            print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
