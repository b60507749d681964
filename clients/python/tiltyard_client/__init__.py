"""Tiltyard's Python client."""

from tiltyard_client.api import Api
from tiltyard_client.connection import Connection, Disconnected
from tiltyard_client.descriptions import DescriptionPart, describe
from tiltyard_client.playing import Bot, complete, play, random_bot
from tiltyard_protocol.bodies import SeatRequest
from tiltyard_protocol.refusal import Refusal

__all__ = [
    "Api",
    "Bot",
    "Connection",
    "DescriptionPart",
    "Disconnected",
    "Refusal",
    "SeatRequest",
    "complete",
    "describe",
    "play",
    "random_bot",
]
