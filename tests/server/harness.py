"""A server in the test's own event loop, and clients that show every byte and status of its answers."""

import asyncio
import json
import uuid
from contextlib import AsyncExitStack, asynccontextmanager
from types import SimpleNamespace

import httpx
import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from tests.server import sample_pack
from tiltyard_protocol.canonical import view_hash
from tiltyard_protocol.parts import PartJoiner
from tiltyard_protocol.patch import merge
from tiltyard_server.api.listener import listen
from tiltyard_server.node import open_node
from tiltyard_server.settings import Settings
from tiltyard_server.stores import open_store

TIMEOUT_SECONDS = 30


async def eventually(holds):
    async with asyncio.timeout(TIMEOUT_SECONDS):
        while not holds():
            await asyncio.sleep(0.01)


def store_options(store_settings):
    """The command-line options that name the store of the `store_settings` fixture."""
    ((name, value),) = store_settings.items()
    return f"--{name}", value


def claim_id(player):
    """A UUID, the same for the same player."""
    return str(uuid.uuid5(uuid.NAMESPACE_OID, player))


class SocketClient:
    """A socket of a run. It keeps the view, and checks every sequence and hash on the way."""

    def __init__(self, socket):
        self.socket = socket
        self.traffic = []
        # `head` is the last snapshot or resolution.
        self.view = self.head = None
        # The last `presence` message. `receive` skips these by default, since they come at any moment.
        self.presence = None

    async def send(self, message):
        await self.socket.send(message if isinstance(message, str | bytes) else json.dumps(message))

    async def receive(self, presence=False):
        joiner, message = PartJoiner(), None
        while not message:
            self.traffic.append(await asyncio.wait_for(self.socket.recv(), TIMEOUT_SECONDS))
            message = joiner.add(json.loads(self.traffic[-1]))
            if message and message["kind"] == "presence":
                self.presence = json.loads(self.traffic.pop())
                message = message if presence else None
        if message["kind"] == "snapshot":
            self.view, self.head = message["view"], message
            assert view_hash(self.view) == message["hash"]
        elif message["kind"] == "resolution" and self.head and message["sequence"] > self.head["sequence"]:
            assert message["sequence"] == self.head["sequence"] + 1
            assert message["initialHash"] == view_hash(self.view)
            for frame in message["frames"]:
                self.view = merge(self.view, frame.get("patch", {}))
            assert message["finalHash"] == view_hash(self.view)
            self.head = message
        return message

    async def receive_until(self, sequence):
        while self.head["sequence"] < sequence:
            await self.receive()
        return self.head

    async def close_code(self):
        with pytest.raises(ConnectionClosed) as closed:
            while True:
                await self.receive()
        return closed.value.rcvd and closed.value.rcvd.code

    def command(self, type, payload=None, **fields):
        expected = {"expectedSequence": self.head["sequence"], "expectedStep": self.head["step"]}
        intent = {"type": type, "payload": payload or {}}
        return {"kind": "command", "commandId": str(uuid.uuid4())} | expected | intent | fields

    def card(self, definition, target=None):
        """The command that plays a card of this definition from the hand."""
        return self.command("PLAY_CARD", card_payload(self.view, definition, target))

    async def attempt(self, command):
        """Send a command, and return its resolution or its rejection."""
        await self.send(command)
        while (answer := await self.receive()).get("commandId") != command["commandId"]:
            pass
        return answer

    async def execute(self, command):
        """Send a command that must be accepted, and return its resolution."""
        answer = await self.attempt(command)
        assert answer["kind"] == "resolution", answer
        return answer

    def vigour(self, actor):
        return vigour(self.view, actor)


def card_payload(view, definition, target=None):
    hand = {id: row for id, row in view["entities"].items() if row["zone"].endswith("/hand")}
    card = next(id for id, row in sorted(hand.items()) if row["definitionId"] == definition)
    actor = hand[card]["zone"].partition("/")[0]
    return {"actorId": actor, "cardInstanceId": card, "targetIds": [target] if target else []}


def vigour(view, actor):
    return view["entities"][actor]["resources"]["vigour"]["current"]


class ApiClient:
    """Calls the server at `url`. Its sockets close with it."""

    def __init__(self, url):
        self.url = url
        self._opened = AsyncExitStack()

    async def __aenter__(self):
        # Loading the certificates would be most of a test's time, and loopback needs none.
        client = httpx.AsyncClient(timeout=TIMEOUT_SECONDS, trust_env=False, verify=False)
        self._http = await self._opened.enter_async_context(client)
        return self

    async def __aexit__(self, *_):
        await self._opened.aclose()

    async def request(self, method, path, body=None, token=None, key=None):
        """Return the status and the JSON. A path without a leading slash is below /api/v1."""
        url = self.url + (path if path.startswith("/") else f"/api/v1/{path}")
        content = body if body is None or isinstance(body, bytes) else json.dumps(body)
        headers = {"authorization": f"Bearer {token}"} if token else {}
        headers |= {"tiltyard-key": key} if key else {}
        response = await self._http.request(method, url, content=content, headers=headers)
        return response.status_code, response.json()

    async def ok(self, *request, **options):
        status, answer = await self.request(*request, **options)
        assert status in (200, 201), answer
        return answer

    async def refusal(self, *request, **options):
        status, answer = await self.request(*request, **options)
        assert answer.keys() == {"code", "message"}
        return status, answer["code"]

    async def open_socket(self, run_id, **options):
        url = f"{self.url.replace('http', 'ws', 1)}/api/v1/runs/{run_id}/ws"
        options = {"proxy": None, "max_queue": None, "close_timeout": 0.1} | options
        return SocketClient(await self._opened.enter_async_context(connect(url, **options)))

    async def join(self, run_id, token, **hello):
        peer = await self.open_socket(run_id)
        await peer.send({"kind": "hello", "token": token} | hello)
        while (message := await peer.receive())["kind"] != "snapshot":
            assert message["kind"] != "rejected", message
        return peer

    async def create(self, encounter):
        """A combat with `tokens` for each seat and for "spectator"."""
        created = await self.ok("POST", "combats", {"encounterId": encounter})
        game = SimpleNamespace(run_id=created["runId"], combat_id=created["combatId"])
        game.tokens = {"spectator": created["spectatorToken"]}
        for seat, invite in created["invites"].items():
            claimed = await self.ok("POST", f"runs/{game.run_id}/seats", {"invite": invite, "claimId": seat})
            game.tokens[seat] = claimed["token"]
        return game

    async def create_and_watch(self, encounter):
        """A spectator's socket keeps it on this node, wherever the players join."""
        game = await self.create(encounter)
        game.spectator = await self.join(game.run_id, game.tokens["spectator"])
        return game

    async def arrive(self, game):
        """Use each token once, which starts the clocks."""
        for token in game.tokens.values():
            await self.ok("GET", f"runs/{game.run_id}", token=token)
        return game

    async def create_and_join(self, encounter):
        """A combat with a joined socket for each token, as the attribute of that name."""
        game = await self.create(encounter)
        for name, token in game.tokens.items():
            setattr(game, name, await self.join(game.run_id, token))
        return game


@asynccontextmanager
async def serving(folder, environment=None, listen=listen, **settings):
    """Serve the sample pack from `folder`. Serving the same folder again is a restart."""
    if "content" not in settings and not (folder / "yard").exists():
        sample_pack.write(folder / "yard")
    settings = Settings(**{"port": 0, "data": folder / "data", "content": (folder / "yard",)} | settings)
    async with (
        open_store(settings) as store,
        open_node(settings, store, environment) as node,
        listen(node) as url,
        ApiClient(url) as client,
    ):
        client.node, client.admin_key = node, node.keys.admin_key
        yield client


@asynccontextmanager
async def in_own_task(context):
    """A fixture's halves run in different tasks, which a task group does not allow."""
    entered, leave = asyncio.get_running_loop().create_future(), asyncio.Event()

    async def hold():
        async with context as value:
            entered.set_result(value)
            await leave.wait()

    holder = asyncio.create_task(hold())
    await asyncio.wait([entered, holder], return_when=asyncio.FIRST_COMPLETED)
    try:
        yield (entered if entered.done() else holder).result()
    finally:
        leave.set()
        await holder
