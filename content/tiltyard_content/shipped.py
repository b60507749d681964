"""The packs that come with Tiltyard."""

from pathlib import Path


def shipped_packs() -> list[Path]:
    return sorted(manifest.parent for manifest in Path(__file__).parent.glob("packs/*/pack.json"))
