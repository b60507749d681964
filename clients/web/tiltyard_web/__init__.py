"""The browser table and the JavaScript client, as files for the server to serve."""

from pathlib import Path

FOLDER = Path(__file__).parent
