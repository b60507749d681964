"""A proxy for a test's sockets. It records what the client sends, and can change what it gets."""

import json
import logging
import threading
from contextlib import suppress

from websockets.exceptions import WebSocketException
from websockets.sync.client import connect
from websockets.sync.server import serve

SILENT_LOG = logging.Logger("proxy", logging.CRITICAL)


def cut_link(message):
    raise OSError


class SocketProxy:
    def __init__(self, url):
        self.upstream = url.replace("http", "ws", 1)
        self.sent = []
        # Gives the messages that the client gets in place of one from the server. `OSError` cuts the link.
        self.rewrite = lambda message: [message]
        # The next commands are rejected with these codes. At a None, the link is cut instead.
        self.refusals = []
        self.server = serve(self.forward_to_server, "127.0.0.1", 0, logger=SILENT_LOG, close_timeout=0.1)
        self.url = f"http://127.0.0.1:{self.server.socket.getsockname()[1]}"

    def of_kind(self, kind):
        return [message for message in self.sent if message["kind"] == kind]

    def rewrite_next(self, kind, rewrite):
        def rewrite_once(message):
            if message["kind"] != kind:
                return [message]
            self.rewrite = lambda message: [message]
            return rewrite(message)

        self.rewrite = rewrite_once

    def forward_to_server(self, client):
        with (
            suppress(OSError, WebSocketException),
            connect(self.upstream + client.request.path, proxy=None) as server,
        ):
            threading.Thread(target=self.forward_to_client, args=(server, client), daemon=True).start()
            for text in client:
                self.sent.append(message := json.loads(text))
                if message["kind"] == "command" and self.refusals:
                    if not (code := self.refusals.pop()):
                        return
                    refusal = {"code": code, "message": "", "commandId": message["commandId"]}
                    client.send(json.dumps({"kind": "rejected", **refusal}))
                else:
                    server.send(text)

    def forward_to_client(self, server, client):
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
