import re
import shlex
import subprocess
import sys
import time
from contextlib import ExitStack

import httpx

from tests.docs.pages import read_page
from tests.processes import TILTYARD, ServerProcess

INSTRUCTION = re.compile(
    r"^`(?P<file>\S+)`:\n\n```\w+\n(?P<text>.*?)^```"
    r"|^In `(?P<edited>\S+)`, change `(?P<old>.*?)` to `(?P<new>.*?)`"
    r"|^```sh\ntiltyard serve (?P<serve>.*?)\n```"
    r"|^```console\n(?P<console>.*?)^```"
    r"|^(?P<published>The server publishes)",
    re.DOTALL | re.MULTILINE,
)
PROGRAMS = {"tiltyard": TILTYARD, "python": (sys.executable,)}


def run_and_compare(console, folder):
    for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", console, re.MULTILINE):
        program, *arguments = shlex.split(command)
        argv = [*PROGRAMS[program], *arguments]
        result = subprocess.run(argv, cwd=folder, capture_output=True, text=True, timeout=120)
        pattern = ".*".join(map(re.escape, shown.split("...")))
        assert re.fullmatch(pattern, result.stdout, re.DOTALL), result.stdout + result.stderr


def wait_for_the_new_deck(server):
    deadline = time.monotonic() + 60
    while "shield_bash" not in httpx.get(f"{server.url}/api/v1/content/entities", trust_env=False).text:
        assert time.monotonic() < deadline, server.output
        time.sleep(0.05)


def test_the_tutorial_leads_from_a_new_pack_to_a_new_card_in_play(tmp_path):
    instructions = list(INSTRUCTION.finditer(read_page("guides/design-a-game")))
    assert "The quintain has 27" in instructions[-1]["console"]
    with ExitStack() as running:
        for said in instructions:
            if said["serve"]:
                server = running.enter_context(ServerProcess(tmp_path, *said["serve"].split()))
            elif said["file"]:
                (tmp_path / said["file"]).write_text(
                    said["text"].replace("http://127.0.0.1:8000", server.url)
                )
            elif said["edited"]:
                file = tmp_path / said["edited"]
                file.write_text(file.read_text().replace(said["old"], said["new"]))
            elif said["published"]:
                wait_for_the_new_deck(server)
            else:
                run_and_compare(said["console"], tmp_path)
