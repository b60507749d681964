"""Tiltyard's Python client."""

from tiltyard_client.api import Api
from tiltyard_client.connection import Connection, Disconnected
from tiltyard_client.playing import Bot, complete, play, random_bot
from tiltyard_protocol.bodies import SeatRequest
from tiltyard_protocol.refusal import Refusal

__all__ = [
    "Api",
    "Bot",
    "Connection",
    "Disconnected",
    "Refusal",
    "SeatRequest",
    "complete",
    "play",
    "random_bot",
]
