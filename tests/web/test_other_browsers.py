"""A whole game in Firefox and in WebKit, from the lobby to its end, by real clicks and with animations."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.common.actions.action_builder import ActionBuilder

from tests.web.node import run

MAX_CLICKS = 300
# Gives the point to click next, or else how the game ended. A card is played if one can be.
NEXT_CLICK = """(async () => {
    if (!window.errors) {
        window.errors = [];
        addEventListener("error", (event) => errors.push(event.message));
        addEventListener("unhandledrejection", (event) => errors.push(String(event.reason)));
        (await import(`${location.origin}/web/table/storage.js`)).storedSettings.put("speed", 1000);
    }
    const find = (selector) => document.querySelector(selector);
    for (const deadline = Date.now() + 25000; Date.now() < deadline && !errors.length; ) {
        await new Promise((resolve) => setTimeout(resolve, 20));
        if (find(".notice.error")) errors.push(find(".notice.error").textContent);
        if (find("[data-outcome]")) break;
        const control =
            find("[aria-busy=false] .first-game button") ??
            find("[data-legal]:not(.button)") ??
            find("[data-legal]");
        const box = control?.getBoundingClientRect();
        // Two clicks on one point would be a double click.
        window.shift = 8 - (window.shift ?? 0);
        const point = box && [box.x + box.width / 2 - shift, box.y + box.height / 2].map(Math.round);
        if (point && control.contains(document.elementFromPoint(...point))) return { point };
    }
    return { outcome: find("[data-outcome]")?.dataset.outcome ?? document.body.innerText, errors };
})()"""
ENDINGS = [{"outcome": outcome, "errors": []} for outcome in ("won", "lost")]


async def test_goblins_is_played_to_its_end_in_firefox(site):
    variables = {
        "executablePath": shutil.which("firefox-esr"),
        "url": site.url,
        "script": NEXT_CLICK,
        "maxClicks": MAX_CLICKS,
    }
    assert json.loads(await run(Path(__file__).with_name("firefox.cjs"), variables=variables)) in ENDINGS


@pytest.fixture
def webkit(tmp_path):
    """WebKitGTK has no headless mode, so it gets a virtual screen."""
    command = "Xvfb", "-displayfd", "1", "-screen", "0", "1100x800x24", "-nolisten", "tcp"
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as screen:
        try:
            environment = os.environ | {
                "DISPLAY": f":{screen.stdout.readline().strip()}",
                "HOME": str(tmp_path),
                "WEBKIT_DISABLE_COMPOSITING_MODE": "1",
            }
            service = webdriver.WebKitGTKService(shutil.which("WebKitWebDriver"), env=environment)
            with webdriver.WebKitGTK(service=service) as driver:
                yield driver
        finally:
            screen.terminate()


# Selenium's own driver for WebKitGTK causes this warning.
@pytest.mark.filterwarnings("ignore:setting remote_server_addr:DeprecationWarning")
def test_goblins_is_played_to_its_end_in_webkit(site, webkit):
    webkit.get(site.url)
    for _ in range(MAX_CLICKS):
        if "point" not in (next := webkit.execute_script(f"return {NEXT_CLICK}")):
            break
        actions = ActionBuilder(webkit, duration=0)
        actions.pointer_action.move_to_location(*next["point"]).click()
        actions.perform()
    assert next in ENDINGS
