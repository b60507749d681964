"""The browser table and the JavaScript client, as files for a server to hand out."""

from pathlib import Path

FOLDER = Path(__file__).parent
