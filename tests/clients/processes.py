"""Runs each client library in a process of its own, through the driver that is written in its language.

A request names what to `do`. It may have another `url`, and `keyless`. It names a connection by its number.
"""

import json
import subprocess
import sys
import threading
from pathlib import Path

from tests.processes import ROOT
from tests.web.node import node_command

DRIVERS = Path(__file__).with_name("drivers")
CSHARP_LIBRARY = ROOT / "clients/csharp/Tiltyard"
LANGUAGES = ["python", "javascript", "csharp"]
ADMIN_KEY = "the-key-of-a-test-server-on-loopback"
KEY_FROM_A_FILE = f"{ADMIN_KEY}\n"
# Unity 2021.3 compiles C# 9, and Mono's compiler stops at 7.2.
MCS = "mcs", "-langversion:7.2", "-warnaserror", "-r:System.Net.Http", "-r:System.Numerics"


class ClientError(Exception):
    """Its text is a refusal's code or an exception's name, and then the message."""


class ClientProcess:
    def __init__(self, language, launcher, url):
        self.language, self.argv = language, [*launcher, url, KEY_FROM_A_FILE]

    def __call__(self, do, **fields):
        self.send(do, **fields)
        return self.answer()

    def send(self, do, **fields):
        self.is_busy = True
        self.child.stdin.write(json.dumps({"do": do, **fields}).encode() + b"\n")
        self.child.stdin.flush()

    def answer(self):
        watchdog = threading.Timer(90, self.child.kill)
        watchdog.start()
        try:
            line = self.child.stdout.readline()
        finally:
            watchdog.cancel()
        assert line, f"{self.argv} hung or ended"
        self.is_busy = False
        answer = json.loads(line)
        if "error" in answer:
            raise ClientError(f"{answer['error']}: {answer['message']}")
        return answer.get("result")

    def reset(self):
        """Close its connections. If a failed test has left it busy, start it again."""
        if self.is_busy:
            self.__exit__()
            self.__enter__()
        self("reset")

    def __enter__(self):
        self.child = subprocess.Popen(self.argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.is_busy = False
        return self

    def __exit__(self, *_):
        self.child.kill()
        self.child.communicate()


def compile_csharp(sources, folder):
    """Build a program with the library's source files, and return the command that runs it."""
    program = folder / "program.exe"
    subprocess.run([*MCS, f"-out:{program}", *CSHARP_LIBRARY.glob("*.cs"), *sources], check=True, timeout=120)
    return ["mono", program]


def launchers(folder):
    return {
        "python": [sys.executable, DRIVERS / "driver.py"],
        "javascript": [*node_command(), DRIVERS / "driver.mjs"],
        "csharp": compile_csharp(DRIVERS.glob("*.cs"), folder),
    }
