"""Reads the pages of the docs."""

import re

from tests.processes import ROOT

DOCS = ROOT / "docs"


def read_page(name):
    return (DOCS / f"{name}.md").read_text("utf-8")


def code_blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def anchor_of(heading):
    """As GitHub makes it."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
