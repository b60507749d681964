"""Runs each client library in a process of its own, through the driver that is written in its language."""

import json
import subprocess
import sys
import threading
from pathlib import Path

from tests.processes import ROOT
from tests.web.node import node_command

HERE = Path(__file__).parent
ADMIN_KEY = "the-key-of-a-test-server-on-loopback"


class ClientError(Exception):
    """Its text is a refusal's code or an exception's name, and then the message."""


class ClientProcess:
    def __init__(self, launcher, url, key=ADMIN_KEY):
        argv = [*launcher, url, key]
        self.child = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def __call__(self, do, **fields):
        self.send(do, **fields)
        return self.answer()

    def send(self, do, **fields):
        self.child.stdin.write(json.dumps({"do": do, **fields}).encode() + b"\n")
        self.child.stdin.flush()

    def answer(self):
        watchdog = threading.Timer(90, self.child.kill)
        watchdog.start()
        line = self.child.stdout.readline()
        watchdog.cancel()
        assert line, f"{self.child.args} hung or ended"
        answer = json.loads(line)
        if "error" in answer:
            raise ClientError(f"{answer['error']}: {answer['message']}")
        return answer.get("result")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.child.kill()
        self.child.communicate()


def compile_csharp(source, folder):
    """Build a program with the library's source files, and return the command that runs it."""
    program = folder / f"{source.stem}.exe"
    library = sorted((ROOT / "clients/csharp/Tiltyard").glob("*.cs"))
    options = ["-warnaserror", "-r:System.Net.Http", "-r:System.Numerics", f"-out:{program}"]
    subprocess.run(["mcs", *options, *library, source], check=True, timeout=120)
    return ["mono", program]


def launchers(folder):
    return {
        "python": [sys.executable, HERE / "driver.py"],
        "javascript": [*node_command(), HERE / "driver.mjs"],
        "csharp": compile_csharp(HERE / "Driver.cs", folder),
    }
