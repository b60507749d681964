"""Follows the two pages of the tutorial as a reader does, with one server and one browser."""

import re
import shlex
import subprocess
import sys

import httpx
from playwright.sync_api import expect, sync_playwright
from typer.testing import CliRunner

from tests.docs.pages import read_page
from tests.processes import AnyPortServer
from tests.web.pages import PageOpener, launch_chromium, legal
from tiltyard_server.cli import app
from tiltyard_server.packs.revisions import from_folder

ADDRESS = "http://127.0.0.1:8000"
# Each is a method of `Reader`, which gets the pattern's groups.
INSTRUCTIONS = {
    "write": r"^`(\S+)`:\n\n```\w+\n(.*?)^```",
    "edit": r"^In `(\S+)`, change `(.*?)` to `(.*?)`",
    "serve": r"^```sh\ntiltyard serve (.*?)\n```",
    "run": r"^```console\n(.*?)^```",
    "wait_for_revision": r"^The server publishes",
    "read_in_portuguese": r"set to Portuguese now shows \*(.*?)\*, with \*(.*?)\*",
    "start_playtest": r"Press \*(\w+)\*, and then \*(\w+)\*",
    "type_and_press": r"Under \*([\w ]+)\*, type `(\w+)`, and press \*(\w+)\*",
    "set_resource": r"Under \*([\w ]+)\*, change the current \*(\w+)\* to `(\d+)`",
    "play": r"Play \*(\w+)\* on \*([\w ]+)\*\. Your squire has (\d+) health",
    "move_download": r"^Move the download to `(\S+)`",
}


def instructions_of(page):
    found = [
        (said.start(), name, said.groups())
        for name, pattern in INSTRUCTIONS.items()
        for said in re.finditer(pattern, page, re.DOTALL | re.MULTILINE)
    ]
    return [(name, groups) for _, name, groups in sorted(found)]


class Reader:
    def __init__(self, folder, open_page):
        self.folder, self.open_page = folder, open_page
        self.server = self.page = None
        self.downloads = []

    def write(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text.replace(ADDRESS, self.server.url), "utf-8")

    def edit(self, name, old, new):
        text = (self.folder / name).read_text("utf-8")
        assert text.count(old) == 1
        self.write(name, text.replace(old, new))

    def serve(self, arguments):
        self.server = AnyPortServer(self.folder, *arguments.split()).start()

    def run(self, console):
        for command, shown in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", console, re.MULTILINE):
            program, *arguments = shlex.split(command)
            if program == "python":
                output = subprocess.check_output([sys.executable, *arguments], text=True, timeout=60)
            else:
                assert program == "tiltyard"
                output = CliRunner().invoke(app, arguments, catch_exceptions=False).output
            assert re.fullmatch(".*".join(map(re.escape, shown.split("..."))), output, re.DOTALL), output

    def wait_for_revision(self):
        self.server.wait_for(f"Published my-game as {from_folder(self.folder / 'my-game').id}")

    def read_in_portuguese(self, name, description):
        self.wait_for_revision()
        headers = {"accept-language": "pt-BR"}
        with httpx.Client(
            base_url=f"{self.server.url}/api/v1/content/", headers=headers, trust_env=False
        ) as http:
            card = http.get("cards/charge").json()
            image = http.get(f"images/{card['presentation']['image']}")
        assert (card["displayName"], card["description"]) == (name, description)
        assert image.content == (self.folder / "my-game/art/lance.svg").read_bytes()

    def start_playtest(self, *labels):
        self.wait_for_revision()
        self.page = self.open_page(self.server.url)
        self.page.on("download", lambda download: self.downloads.append(download))
        for label in labels:
            self.page.get_by_role("button").get_by_text(label, exact=True).click()

    def section(self, heading):
        return self.page.locator(".editor > *", has=self.page.get_by_role("heading", name=heading))

    def type_and_press(self, heading, text, label):
        self.section(heading).locator("input").fill(text)
        self.section(heading).get_by_role("button").filter(has_text=label).click()

    def set_resource(self, heading, resource, value):
        field = self.section(heading).get_by_label(f"{resource}, current")
        field.fill(value)
        field.press("Enter")
        expect(self.page.locator(".actor-button").first).to_contain_text(f"{value}/20")

    def play(self, card, target, health):
        legal(self.page, card).click()
        legal(self.page, target).click()
        expect(self.page.get_by_label("Health, current")).to_have_value(health)

    def move_download(self, name):
        download = self.downloads[0] if self.downloads else self.page.wait_for_event("download")
        assert name.endswith(f"/{download.suggested_filename}")
        download.save_as(self.folder / name)


def test_the_tutorial_leads_from_a_new_pack_to_a_playtest(tmp_path, monkeypatch):
    instructions = instructions_of(read_page("guides/design-a-game") + read_page("guides/grow-a-game"))
    assert {name for name, _ in instructions} == set(INSTRUCTIONS)
    monkeypatch.chdir(tmp_path)
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright.chromium)
        reader = Reader(tmp_path, PageOpener(browser))
        try:
            for name, groups in instructions:
                getattr(reader, name)(*groups)
        finally:
            if reader.server:
                reader.server.kill()
    assert reader.open_page.errors == []
