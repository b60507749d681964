"""Where a node's CPU time goes in the benchmark `load`, as Linux's `perf` samples it.

Usage: python bench/profile_load.py [--functions N]
It needs `perf`, and Tiltyard installed on Python 3.12 or later, whose functions `perf` can name.
"""

import argparse
import os
import re
import subprocess
import sys
from collections import Counter
from itertools import dropwhile
from pathlib import Path
from tempfile import TemporaryDirectory

# A sample belongs to the first of these that has a frame in its stack.
PARTS = {
    "`step`, with frames": r"py::step:",
    "Projecting changed rows, and their patches": r"py::Views\.advance:",
    "View hashes": r"py::Views\.hash:",
    "Legal actions": r"py::prompt:",
    "Each viewer's frames": r"py::ViewUpdate\.frames:",
    "Deflating and writing to sockets": r"py::_Group\._write:|uv__write|uv__try_write",
    "Building and encoding messages": r"py::Subscribers\.publish:",
    "Making and encoding the journal entry": r"py::_next_entry:|py::with_checksums:",
    "The Redis client": r"py::Batcher\._send_all:|py::Connection\.data_received:",
    "Reading and parsing sockets": r"py::WebSocketConnection\.data_received:|uv__read",
    "The actor, and freeing memory": r"py::Mailbox\._work:",
    "The event loop": "",
}
# Connecting is not part of `load`.
CONNECTING = re.compile(
    r"uvicorn|starlette|py::Session\._join|py::RunSockets\.join|py::RoleFinder\.|_answer_handshake"
)


def sampled_stacks() -> list[list[str]]:
    """Those of the server while it serves, each with its innermost frame first."""
    environment = os.environ | {"PYTHONPERFSUPPORT": "1"}
    environment["PATH"] = f"{Path(sys.executable).parent}:{environment['PATH']}"
    with TemporaryDirectory() as folder:
        data, benchmark = f"{folder}/perf.data", Path(__file__).with_name("run.mjs")
        load = ["node", str(benchmark), "--only", "load", "--runs", "1", "tiltyard-always"]
        subprocess.run(["perf", "record", "-qgF", "2000", "-o", data, *load], env=environment, check=True)
        script = ["perf", "script", "-i", data, "--comms", "tiltyard", "-F", "ip,sym"]
        text = subprocess.run(script, capture_output=True, text=True, check=True).stdout
    # The server compiles its packs on the event loop too, before its first request.
    serving = dropwhile(lambda one: "data_received" not in one or "uvicorn" not in one, text.split("\n\n"))
    samples = [one for one in serving if "uv_run" in one and not CONNECTING.search(one)]
    return [[line.split(maxsplit=1)[-1] for line in sample.strip().splitlines()] for sample in samples]


def part_of(stack: list[str]) -> str:
    text = "\n".join(stack)
    return next(name for name, pattern in PARTS.items() if re.search(pattern, text))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--functions", type=int, default=0, help="also list this many Python functions")
    functions, stacks = parser.parse_args().functions, sampled_stacks()
    for part, count in Counter(map(part_of, stacks)).most_common():
        print(f"| {part} | {count / len(stacks):.0%} |")
    innermost = [next((frame for frame in stack if frame.startswith("py::")), "") for stack in stacks]
    for frame, count in Counter(innermost).most_common(functions):
        print(f"{count / len(stacks):6.1%} {frame.split(':')[2] if frame else 'no Python'}")


if __name__ == "__main__":
    main()
