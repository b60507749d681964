"""A server for the table's tests, its pages in Chromium, and ways to play on them."""

import re
import shutil

import httpx
from playwright.sync_api import expect

from tests.processes import ServerProcess

TIMEOUT_MS = 60_000
# Any host but localhost is an insecure context over http, where `crypto.subtle` and its like are missing.
INSECURE_HOST = "table.test"
CHROMIUM_ARGUMENTS = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--no-proxy-server",
    f"--host-resolver-rules=MAP {INSECURE_HOST} 127.0.0.1",
]
PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True, "is_mobile": True}
ADMIN_KEY = "an-admin-key-for-the-tests-of-the-table"

expect.set_options(timeout=TIMEOUT_MS)


def launch_chromium(browser_type, **options):
    """The headless shell opens a page in half the time that the whole browser takes."""
    program = shutil.which("chromium-headless-shell")
    return browser_type.launch(executable_path=program, args=CHROMIUM_ARGUMENTS, **options)


class TableServer(ServerProcess):
    def __init__(self, folder, *arguments):
        super().__init__(folder, "--admin-key", ADMIN_KEY, *arguments)

    def call(self, method, path, body=None, token=ADMIN_KEY):
        with httpx.Client(trust_env=False, verify=False, timeout=60) as http:
            headers = {"authorization": f"Bearer {token}"}
            return (
                http.request(method, f"{self.url}/api/v1{path}", json=body, headers=headers)
                .raise_for_status()
                .json()
            )

    def link(self, run, **fields):
        return f"{self.url}/#run={run}" + "".join(f"&{name}={value}" for name, value in fields.items())


class PageOpener:
    def __init__(self, browser):
        self._browser = browser
        self._contexts = []
        self.errors = []
        self.requests = []

    def __call__(self, url, **options):
        defaults = {"viewport": {"width": 1000, "height": 640}, "reduced_motion": "reduce"}
        self._contexts.append(self._browser.new_context(**defaults | options))
        page = self._contexts[-1].new_page()
        page.set_default_timeout(TIMEOUT_MS)
        page.on("console", lambda line: line.type in ("error", "warning") and self.errors.append(line.text))
        page.on("pageerror", lambda error: self.errors.append(error.stack))
        page.on("request", lambda request: self.requests.append(request.url))
        page.goto(url)
        return page

    def ignore_errors(self, reason):
        """Drop the lines that Chromium itself writes about requests that were meant to fail."""
        self.errors = [error for error in self.errors if reason not in error]

    def close(self):
        for context in self._contexts:
            context.close()


def shipped_pack(site, pack_id):
    [pack] = [pack for pack in site.call("GET", "/content")["packs"] if pack["packId"] == pack_id]
    return site.call("GET", f"/content/revisions/{pack['revision']}")


def start_encounter(page, encounter):
    page.click(f"[data-encounter={encounter}]")
    page.wait_for_selector("[data-legal]")
    return page


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def concede(page):
    for label in "Menu", "Concede", "Concede":
        button(page, label).click()


def legal(page, name):
    return page.locator("[data-legal]").and_(page.get_by_role("button", name=name)).first


def titled(page, name):
    """The cards and chips of that name. Their buttons' names go on with costs, counts and statuses."""
    return page.locator(".card, .chip").and_(page.get_by_role("button", name=re.compile(f"^{name}")))


def table_text(page):
    """The actors' numbers and the hand, as text."""
    page.wait_for_selector("[data-legal]")
    return page.locator(
        ".actor-button .amount, .hand .title, .hand .corner, .turn-order b"
    ).all_text_contents()


def end_turn(page):
    heading = page.locator(".turn-order b").text_content()
    legal(page, "End turn").click()
    expect(page.locator(".turn-order b")).not_to_have_text(heading)


def press_at_random(page, presses):
    """Return how many presses there were before the game ended. They are made in the page, for speed."""
    script = """async (limit) => {
        let random = 7;
        for (let count = 0; count < limit; count++) {
            const deadline = Date.now() + 60000;
            while (!document.querySelector("[data-legal], [data-outcome]")) {
                if (Date.now() > deadline) throw new Error(`nothing to press: ${document.body.innerText}`);
                await new Promise((resolve) => setTimeout(resolve, 5));
            }
            if (document.querySelector("[data-outcome]")) return count;
            const legal = document.querySelectorAll("[data-legal]");
            random = (random * 48271) % 2147483647;
            legal[random % legal.length].click();
            if (document.querySelector(".notice.error")) throw new Error(document.body.innerText);
        }
        return limit;
    }"""
    return page.evaluate(script, presses)
