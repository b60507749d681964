"""Real redis-server and tiltyard processes on loopback, which a test can kill and start again."""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from random import sample

ROOT = Path(__file__).parent.parent
TILTYARD = (sys.executable, "-m", "tiltyard_server.cli")
# Below those that the system gives out for port 0, and apart for each worker: a child takes a second to
# listen, and another test's server on its port would answer in its place.
_FIRST_PORT = 12_000 + int(os.environ.get("PYTEST_XDIST_WORKER", "gw0")[2:]) % 40 * 500
_ports = cycle(sample(range(_FIRST_PORT, _FIRST_PORT + 500), 500))


def free_port():
    for port in islice(_ports, 500):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise AssertionError("no port is free")


def tiltyard(*arguments, **options):
    """Run a command of the CLI to its end."""
    argv = [*TILTYARD, *map(str, arguments)]
    return subprocess.run(argv, capture_output=True, encoding="utf-8", timeout=120, **options)


class Process:
    """Runs in `folder`, and is ready once it gives `ANSWER` to `QUESTION`."""

    variables = None

    def __init__(self, folder, *arguments):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.arguments = [str(argument) for argument in arguments]
        self.port = free_port()
        self.child = None

    @property
    def output(self):
        return (self.folder / f"{self.port}.log").read_text()

    def start(self):
        with open(self.folder / f"{self.port}.log", "ab") as log:
            self.child = subprocess.Popen(
                self.argv(), cwd=self.folder, env=self.variables, stdout=log, stderr=log
            )
        deadline = time.monotonic() + 60
        while self.child.poll() is None and time.monotonic() < deadline:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port), timeout=5) as link:
                link.sendall(self.QUESTION)
                if link.recv(64).startswith(self.ANSWER):
                    return self
            time.sleep(0.02)
        self.kill()
        raise AssertionError(f"{self.argv()} did not come up:\n{self.output}")

    def kill(self):
        self.child.kill()
        self.child.wait()

    def freeze(self):
        self.child.send_signal(signal.SIGSTOP)

    def thaw(self):
        self.child.send_signal(signal.SIGCONT)

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()


class RedisProcess(Process):
    """Has deploy/redis.conf's settings, unless `arguments` override them."""

    QUESTION, ANSWER = b"PING\r\n", b"+PONG"

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}"

    def argv(self):
        address = ["--bind", "127.0.0.1", "--port", str(self.port)]
        # A copy, since Sentinel has Redis rewrite the file that it was started with.
        configuration = shutil.copy(ROOT / "deploy/redis.conf", self.folder / f"{self.port}.conf")
        return ["redis-server", str(configuration), *address, *self.arguments]


class ServerProcess(Process):
    """`tiltyard serve`. Its embedded store, if it uses one, is in `folder`."""

    QUESTION, ANSWER = b"GET /healthz HTTP/1.1\r\nHost: test\r\n\r\n", b"HTTP/1.1 200"
    launcher = TILTYARD

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def argv(self):
        return [*self.launcher, "serve", "--port", str(self.port), *self.arguments]


class AnyPortServer(ServerProcess):
    """The system picks its port, so it does not keep that when it starts again."""

    @property
    def output(self):
        return (self.folder / "server.log").read_text()

    def start(self):
        self.port = 0
        with open(self.folder / "server.log", "wb") as log:
            self.child = subprocess.Popen(self.argv(), cwd=self.folder, stdout=log, stderr=log)
        try:
            self.port = int(self.wait_for(r"serving at http://[\d.]+:(\d+),")[1])
        except AssertionError:
            self.kill()
            raise
        return self

    def wait_for(self, pattern, start=0):
        """The first match in its output, from that offset."""
        deadline = time.monotonic() + 60
        while not (found := re.search(pattern, self.output[start:])):
            assert self.child.poll() is None and time.monotonic() < deadline, self.output
            time.sleep(0.005)
        return found


class UnhealthyServer(ServerProcess):
    """Counts as started even if it cannot commit."""

    QUESTION = ServerProcess.QUESTION.replace(b"healthz", b"livez")


class HostProcess(Process):
    """An ASGI server whose app mounts Tiltyard at `prefix`. `PORT` in its command becomes the port."""

    ANSWER = ServerProcess.ANSWER

    def __init__(self, folder, prefix, *command, variables=None):
        super().__init__(folder, *command)
        self.QUESTION = ServerProcess.QUESTION.replace(b"/healthz", f"{prefix}/healthz".encode())
        self.url, self.variables = f"http://127.0.0.1:{self.port}{prefix}", variables

    def argv(self):
        return [re.sub(r"\bPORT$", str(self.port), argument) for argument in self.arguments]


class CrashingServer(ServerProcess):
    """Kills itself at a chosen commit; see tests/server/crashing_cli.py."""

    launcher = (sys.executable, "-P", str(ROOT / "tests/server/crashing_cli.py"))
