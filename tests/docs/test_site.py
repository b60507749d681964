"""The site of `make docs`, built from a copy of the docs and read in a browser from the file system."""

import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

from tests.docs.pages import DOCS
from tests.processes import ROOT
from tests.web.pages import launch_chromium


def build(folder, added_to_terms):
    shutil.copytree(DOCS, folder / "docs")
    shutil.copytree(ROOT / "site", folder / "site")
    shutil.copy(ROOT / "zensical.toml", folder)
    with (folder / "docs/terms.md").open("a") as page:
        page.write(added_to_terms)
    variables = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    script = ROOT / "scripts/build-docs"
    return subprocess.run([script], cwd=folder, env=variables, capture_output=True, text=True, timeout=120)


def pages_in(entry):
    if isinstance(entry, str):
        return [entry]
    return [
        page for part in (entry.values() if isinstance(entry, dict) else entry) for page in pages_in(part)
    ]


def test_the_navigation_has_every_page():
    navigation = tomllib.loads((ROOT / "zensical.toml").read_text())["project"]["nav"]
    assert sorted(pages_in(navigation)) == sorted(
        page.relative_to(DOCS).as_posix() for page in DOCS.rglob("*.md")
    )


def test_a_broken_link_fails_the_build(tmp_path):
    result = build(tmp_path, "\n[a](gone.md) [b](index.md#nowhere)\n")
    output = result.stdout + result.stderr
    assert result.returncode == 1
    assert "page does not exist" in output and "anchor does not exist" in output, output


def test_the_site_searches_and_draws_diagrams_with_no_network(tmp_path):
    result = build(tmp_path, "\n```mermaid\nflowchart LR\n  command --> frames\n```\n")
    assert result.returncode == 0, result.stdout + result.stderr
    requests = []
    with sync_playwright() as playwright:
        browser = launch_chromium(playwright.chromium)
        page = browser.new_context(offline=True).new_page()
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "dist/docs/terms.html").as_uri())
        # The source is a <pre>, and the drawing that replaces it a <div>.
        expect(page.locator("div.mermaid")).to_be_visible(timeout=60_000)
        page.locator(".md-search__button").click()
        page.get_by_role("combobox").fill("overflowTo")
        expect(page.locator("a[href*='modes.html?h=']").first).to_be_visible(timeout=60_000)
    assert [url for url in requests if not url.startswith(("file:", "data:", "blob:"))] == []
