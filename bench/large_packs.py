"""What a designer waits for in a large pack: `python -m bench.large_packs`.

It needs Linux, and starts its own server. It exits 1 if checking 5,000 cards takes over 12 times as
long as 500, or if a saved change to the 500 takes over 1 s to be played.
"""

import json
import os
import sys
import time
from pathlib import Path
from statistics import median
from subprocess import check_output
from tempfile import TemporaryDirectory
from typing import NamedTuple

import httpx

from tests.processes import ROOT, AnyPortServer
from tests.server.harness import card_payload
from tiltyard_content.sheets.spellings import Spellings
from tiltyard_content.sheets.writing import write_sheet
from tiltyard_content.templates import STARTER, copy_pack

SMALL, LARGE = 500, 5000
MAX_RATIO, MAX_SECONDS = 12, 1
CHECKS, SAVES = 3, 5
CHAIN_LENGTH = 10
DUMMY_HEALTH = 40
IMAGE_BYTES = 20_000
# In a new process, as the command is, but without the start that all sizes share.
TIMED_CHECK = """
import sys, time, pathlib
from tiltyard_server.tools.pack_check import check_folder
start = time.process_time()
check_folder(pathlib.Path(sys.argv[1]), "")
print(time.process_time() - start)
"""


class Form(NamedTuple):
    title: str
    suffix: str
    has_art: bool


FORMS = Form("JSON", "json", False), Form("A sheet, with art", "csv", True)


def card(number, damage, has_art):
    """No two have the same formula. Each extends the one before, in chains."""
    amount = f"values.damage + {number} * target.statuses.dazed"
    own = {
        "cardId": f"card{number}",
        "extends": f"card{number - 1}" if number % CHAIN_LENGTH else "aimed",
        "displayName": f"Card {number}",
        "description": "Deal {damage} damage, and gain {guard} guard.",
        "values": {"damage": damage + number % 7, "guard": number % 4},
        "cost": {"energy": number % 3},
        "effects": [
            {"type": "DAMAGE", "targetResource": "health", "amount": amount},
            {
                "type": "MODIFY_RESOURCE",
                "target": "source",
                "targetResource": "guard",
                "amount": "values.guard",
            },
        ],
    }
    if has_art:
        own["presentation"] = {"image": f"art/{number}.png"}
    rule = {"on": "turn.started", "condition": f"round > {number}", "effects": [{"type": "DRAW"}]}
    return own | {"rules": [rule]} if number % CHAIN_LENGTH == CHAIN_LENGTH // 2 else own


def cards_file(count, form, damage=1):
    cards = [card(number, damage, form.has_art) for number in range(count)]
    return (
        write_sheet("cards", cards, Spellings([]), ",")
        if form.suffix == "csv"
        else json.dumps(cards).encode()
    )


def write_pack(folder, count, form):
    """The starter pack with that many more cards, of which the hero holds the first. Gives their file."""
    copy_pack(STARTER, folder)
    hero = folder / "entities/squire.json"
    hero.write_text(hero.read_text().replace('"feint"', '"feint", "card0"'))
    (folder / "art").mkdir()
    for number in range(count if form.has_art else 0):
        # The loader reads only an image's signature and end, and hashes the rest.
        (folder / f"art/{number}.png").write_bytes(
            b"\x89PNG\r\n\x1a\n%bIEND\xaeB`\x82" % os.urandom(IMAGE_BYTES)
        )
    (file := folder / f"cards/many.{form.suffix}").write_bytes(cards_file(count, form))
    return file


def check_seconds(folder):
    runs = [check_output([sys.executable, "-c", TIMED_CHECK, folder], cwd=ROOT) for _ in range(CHECKS)]
    return median(float(output.split()[-1]) for output in runs)


def cpu_seconds(server):
    fields = Path(f"/proc/{server.child.pid}/stat").read_text().rpartition(")")[2].split()
    user, system = fields[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def play_first_card(http):
    """In a new game. Gives the damage that it deals."""
    game = http.post("combats", json={"encounterId": "sparring", "seat": "hero"}).raise_for_status().json()
    path, headers = f"combats/{game['combatId']}", {"authorization": f"Bearer {game['token']}"}
    snapshot = http.get(path, headers=headers).raise_for_status().json()
    command = {
        "commandId": "play",
        "expectedSequence": snapshot["sequence"],
        "expectedStep": snapshot["step"],
        "type": "PLAY_CARD",
        "payload": card_payload(snapshot["view"], "card0", "dummy"),
    }
    http.post(f"{path}/commands", json=command, headers=headers).raise_for_status()
    view = http.get(path, headers=headers).json()["view"]
    return DUMMY_HEALTH - view["entities"]["dummy"]["resources"]["health"]["current"]


def time_save(http, server, file, form, damage):
    """The seconds from a save until its card has been played, and the server's CPU seconds meanwhile."""
    data = cards_file(SMALL, form, damage)
    logged, cpu, start = len(server.output), cpu_seconds(server), time.monotonic()
    file.write_bytes(data)
    server.wait_for("Published", logged)
    if (dealt := play_first_card(http)) != damage:
        sys.exit(f"The card dealt {dealt}, not {damage}.")
    return time.monotonic() - start, cpu_seconds(server) - cpu


def time_saves(folder, file, form):
    with (
        AnyPortServer(folder, "--content", file.parents[1], "--watch") as server,
        httpx.Client(base_url=f"{server.url}/api/v1/", trust_env=False) as http,
    ):
        times = []
        for damage in range(2, 2 + SAVES):
            # The server is idle when a designer saves.
            time.sleep(1.5)
            times.append(time_save(http, server, file, form, damage))
    return max(seconds for seconds, _ in times), median(cpu for _, cpu in times)


def print_row(*cells):
    print(f"| {' | '.join(cells)} |")


def main():
    print_row("Cards in", f"Check {SMALL}", f"Check {LARGE:,}", "Ratio", "Save to play", "Its CPU")
    print("|---" * 6 + "|")
    is_met = True
    for form in FORMS:
        with TemporaryDirectory() as scratch:
            small, large = (
                write_pack(Path(scratch, f"cards{count}"), count, form) for count in (SMALL, LARGE)
            )
            short, long = check_seconds(small.parents[1]), check_seconds(large.parents[1])
            seconds, cpu = time_saves(Path(scratch, "server"), small, form)
        checks = f"{short:.2f} s", f"{long:.2f} s", f"{long / short:.1f}"
        print_row(form.title, *checks, f"{seconds:.2f} s", f"{cpu:.2f} s")
        is_met &= long / short <= MAX_RATIO and seconds <= MAX_SECONDS
    return 0 if is_met else 1


if __name__ == "__main__":
    sys.exit(main())
