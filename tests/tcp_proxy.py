"""A TCP proxy on loopback that stands for a managed Redis's one address, or for a link that can be cut."""

import socket
from contextlib import contextmanager, suppress
from threading import Thread


def _shut(link):
    with suppress(OSError):
        link.shutdown(socket.SHUT_RDWR)


class TcpProxy:
    def __init__(self, target):
        """`target()` is the port that a new connection goes to."""
        self._target = target
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._links = set()
        # The connections whose bytes are dropped.
        self._dead = set()
        self._is_cut = False
        self.url = f"redis://127.0.0.1:{self._listener.getsockname()[1]}"

    def __enter__(self):
        self._accepting = Thread(target=self._accept, daemon=True)
        self._accepting.start()
        return self

    def __exit__(self, *_):
        _shut(self._listener)
        self._accepting.join()
        self._listener.close()
        self.reset()

    def reset(self):
        """Close every connection at both ends."""
        for client, server in list(self._links):
            _shut(client)
            _shut(server)

    @contextmanager
    def cut(self, is_seen_by_redis):
        """Nothing gets through, and the node's connections stay open until the end."""
        self._is_cut = True
        self._dead = set(self._links)
        for _, server in self._dead if is_seen_by_redis else ():
            _shut(server)
        yield
        self.reset()
        self._is_cut = False

    def _accept(self):
        with suppress(OSError):
            while True:
                Thread(target=self._serve, args=self._listener.accept()[:1], daemon=True).start()

    def _serve(self, client):
        with client, suppress(OSError):
            if self._is_cut:
                return
            with socket.create_connection(("127.0.0.1", self._target())) as server:
                self._links.add(link := (client, server))
                back = Thread(target=self._pump, args=(link, server, client), daemon=True)
                back.start()
                self._pump(link, client, server)
                back.join()
                self._links.remove(link)

    def _pump(self, link, source, sink):
        with suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(65536):
                if link not in self._dead:
                    sink.sendall(data)
        if link not in self._dead:
            _shut(sink)
