"""The server's log: one line an event, as text or JSON, with the ids of the run and the command."""

import json
import logging
from datetime import UTC, datetime
from typing import Literal

log = logging.getLogger("tiltyard")

LogFormat = Literal["text", "json"]
# The keys of a record's `extra` that are written out.
EXTRA_FIELDS = ("runId", "revision", "commandId", "holder", "type", "sequence", "code", "worker")


def _extra_fields(record: logging.LogRecord) -> dict[str, object]:
    return {name: value for name in EXTRA_FIELDS if (value := getattr(record, name, None)) is not None}


class TextFormatter(logging.Formatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        # Values are quoted, since a client chooses its command's id and type.
        fields = [f"{name}={json.dumps(value)}" for name, value in _extra_fields(record).items()]
        return " ".join([self.formatTime(record), record.levelname, record.message, *fields])


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        line = {"time": time, "level": record.levelname.lower(), "message": record.getMessage()}
        failure = {"exception": self.formatException(record.exc_info)} if record.exc_info else {}
        return json.dumps(line | _extra_fields(record) | failure)


def configure_log(format: LogFormat, level: str) -> None:
    """`level` is only the server's. Libraries stay at warnings, since their debug lines hold tokens."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter() if format == "json" else TextFormatter())
    logging.basicConfig(handlers=[handler])
    log.setLevel(level.upper())


def name_worker(number: int) -> None:
    """Add it to each of this process's lines, since all the workers write to one log."""

    def add_number(record: logging.LogRecord) -> bool:
        record.worker = number
        return True

    log.addFilter(add_number)
