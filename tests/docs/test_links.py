"""Every relative link of the manual leads to a file, and to a heading of it."""

from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from tests.docs.pages import DOCS, anchor_of
from tests.processes import ROOT

PAGES = [*sorted(ROOT.glob("*.md")), ROOT / "tests/README.md", *sorted(DOCS.rglob("*.md"))]


def blocks(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def links(page):
    spans = [span for block in blocks(page) for span in block.children or ()]
    return [target for span in spans if (target := span.attrGet("href") or span.attrGet("src"))]


def anchors(page):
    found, parsed = [], blocks(page)
    for index, block in enumerate(parsed):
        if block.type == "heading_open":
            title = "".join(span.content for span in parsed[index + 1].children)
            found.append(anchor_of(title))
    return {f"{name}-{repeat}" if repeat else name for name in found for repeat in range(found.count(name))}


def broken_links(page):
    def resolves(link):
        target = page.parent / unquote(link.path) if link.path else page
        return target.exists() and (not link.fragment or unquote(link.fragment) in anchors(target))

    return [link for link in links(page) if not urlsplit(link).scheme and not resolves(urlsplit(link))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_relative_link_and_anchor_resolves(page):
    assert broken_links(page) == []


def test_a_missing_file_image_or_heading_is_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# A card's `cost`\n\n[a](#a-cards-cost) [b](page.md#price) [c](gone.md) ![d](gone.png)")
    assert broken_links(page) == ["page.md#price", "gone.md", "gone.png"]
