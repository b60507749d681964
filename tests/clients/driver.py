"""Calls the Python client for processes.py. Each line in is a JSON request, and each line out its answer."""

import asyncio
import json
import sys
from functools import partial

import msgspec

from tiltyard_client import Api, Connection, Refusal, describe
from tiltyard_protocol.canonical import view_hash

connections = []


def as_json(part):
    fields = {"text": part.text, "name": part.name, "base": part.base, "min": part.min, "max": part.max}
    flags = {"isChanged": part.is_changed, "isEstimate": part.is_estimate} if part.name else {}
    return {name: value for name, value in fields.items() if value is not None} | flags


async def handle(api, request):
    connection = connections[request["connection"]] if "connection" in request else None
    asked = {"numbers": request["numbers"]} if "numbers" in request else {}
    match request["do"]:
        case "createCombat":
            fields = {name: request.get(name) for name in ("seed", "options", "seat", "loadout")}
            return await api.create_combat(request["id"], **fields)
        case "createRun":
            return await api.create_run(request["id"], seed=request["seed"], options=request["options"])
        case "claim":
            return await api.claim(request["runId"], request["invite"], loadout=request.get("loadout"))
        case "exportSave":
            return await api.export_save(request["runId"], request["token"], request["sequence"])
        case "importSave":
            return await api.import_save(request["save"])
        case "definitions":
            return await api.definitions(request["kind"], request.get("revision"))
        case "readNumbers":
            return await api.read_numbers(request["runId"], request["token"])
        case "readState":
            return await api.read_state(request["runId"], request["token"], request["sequence"], **asked)
        case "describe":
            options = {"upgrade": request.get("upgrade", 0), "target_id": request.get("targetId")}
            return [as_json(part) for part in describe(request["definition"], **asked, **options)]
        case "numbers":
            await connection.until(lambda: connection.legal_actions)
            return connection.numbers
        case "connect":
            connect = partial(Connection, request["url"]) if "url" in request else api.connect
            connections.append(await connect(request["runId"], request["token"], **asked).__aenter__())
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
