"""Stands between a client and a test's server, to note what the client sends and to spoil what it gets."""

import json
import logging
import threading
from contextlib import suppress

from websockets.exceptions import WebSocketException
from websockets.sync.client import connect
from websockets.sync.server import serve

QUIET = logging.Logger("relay", logging.CRITICAL)


class Relay:
    def __init__(self, url):
        self.upstream = url.replace("http", "ws", 1)
        self.sent = []
        # Gives the messages that the client gets in place of one from the server.
        self.rewrite = lambda message: [message]
        # Codes with which the next commands are turned away.
        self.refusals = []
        self.server = serve(self.relay, "127.0.0.1", 0, logger=QUIET, close_timeout=0.1)
        self.url = f"http://127.0.0.1:{self.server.socket.getsockname()[1]}"

    def of_kind(self, kind):
        return [message for message in self.sent if message["kind"] == kind]

    def relay(self, client):
        with (
            suppress(OSError, WebSocketException),
            connect(self.upstream + client.request.path, proxy=None) as server,
        ):
            threading.Thread(target=self.downward, args=(server, client), daemon=True).start()
            for text in client:
                self.sent.append(message := json.loads(text))
                if message["kind"] == "command" and self.refusals:
                    refusal = {"code": self.refusals.pop(), "message": "", "commandId": message["commandId"]}
                    client.send(json.dumps({"kind": "rejected", **refusal}))
                else:
                    server.send(text)

    def downward(self, server, client):
        with suppress(OSError, WebSocketException):
            for text in server:
                for message in self.rewrite(json.loads(text)):
                    data = json.dumps(message)
                    client.send([data[:9], data[9:]])
        client.close()

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
