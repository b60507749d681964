"""An HTTP proxy on loopback that passes requests on to a test's server, and can lose their answers."""

import socket
from contextlib import suppress
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Thread

# A gateway's own error is a page, or JSON that is no refusal of the server's.
BAD_GATEWAY_BODIES = [
    (b"application/json", b'{"message": "down"}'),
    (b"text/html", b"down"),
    (b"application/json", b'{"code": 502, "message": "down"}'),
]


def bad_gateway(number):
    content_type, body = BAD_GATEWAY_BODIES[number % len(BAD_GATEWAY_BODIES)]
    head = b"HTTP/1.1 502 Bad Gateway\r\ncontent-type: %b\r\ncontent-length: %d\r\nconnection: close\r\n\r\n"
    return head % (content_type, len(body)) + body


class LossyProxy(ThreadingTCPServer):
    """Of every three answers, the first is dropped and the second becomes a 502. `lost` counts those."""

    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), _Link)
        self.upstream_port, self.answers, self.lost = port, 0, 0
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Link(BaseRequestHandler):
    def handle(self):
        with socket.create_connection(("127.0.0.1", self.server.upstream_port)) as upstream:
            forwarding = Thread(target=self._forward_requests, args=[upstream], daemon=True)
            forwarding.start()
            with suppress(OSError):
                self._forward_answers(upstream)
                self.request.shutdown(socket.SHUT_RDWR)
            forwarding.join()

    def _forward_requests(self, upstream):
        with suppress(OSError):
            while data := self.request.recv(65536):
                upstream.sendall(data)
            upstream.shutdown(socket.SHUT_RDWR)

    def _forward_answers(self, upstream):
        proxy = self.server
        while data := upstream.recv(65536):
            if data.startswith(b"HTTP/1.1 "):
                proxy.answers += 1
                if proxy.answers % 3:
                    proxy.lost += 1
                    self.request.sendall(bad_gateway(proxy.answers // 3) if proxy.answers % 3 == 2 else b"")
                    return
            self.request.sendall(data)
