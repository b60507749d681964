"""Finds what a player cannot see or read on a page."""

from pathlib import Path

SIZES = [(360, 640), (390, 844), (768, 1024), (1024, 768), (1280, 720), (1536, 864), (1920, 1080)]
_SCRIPT = Path(__file__).with_suffix(".js").read_text()


def resize(page, width, height):
    page.set_viewport_size({"width": width, "height": height})


def faults(page, *selectors):
    """Each text that is too small, and each match of `selectors` that is not wholly in view."""
    return page.evaluate(_SCRIPT, selectors)


def faults_at_every_size(page, *selectors, sizes=SIZES):
    found = []
    for width, height in sizes:
        resize(page, width, height)
        found += [f"{width}×{height}: {fault}" for fault in faults(page, *selectors)]
    return found
