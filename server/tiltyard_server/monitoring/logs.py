"""The log: one line an event, as text or JSON, with the ids of the run and command that it concerns."""

import json
import logging
from datetime import UTC, datetime
from typing import Literal

from tiltyard_server.refusals import log

# What `extra` may add to a record.
FIELDS = ("runId", "commandId", "holder", "type", "sequence", "code")


def _fields(record: logging.LogRecord) -> dict[str, object]:
    return {name: value for name in FIELDS if (value := getattr(record, name, None)) is not None}


class TextLines(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        # Quoted, since a client chooses its command's id and type.
        fields = [f"{name}={json.dumps(value)}" for name, value in _fields(record).items()]
        return " ".join([self.formatTime(record), record.levelname, record.message, *fields])


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        line = {"time": time, "level": record.levelname.lower(), "message": record.getMessage()}
        failure = {"exception": self.formatException(record.exc_info)} if record.exc_info else {}
        return json.dumps(line | _fields(record) | failure)


def start_log(format: Literal["text", "json"], level: str) -> None:
    """Libraries stay at warnings whatever the level: below that they log messages, and so tokens."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonLines() if format == "json" else TextLines())
    logging.basicConfig(handlers=[handler])
    log.setLevel(level.upper())
