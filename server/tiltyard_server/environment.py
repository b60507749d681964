"""The clock and the sources of randomness. Tests replace them, so that a simulation repeats exactly."""

import secrets
import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Environment:
    # Seconds since the epoch.
    now: Callable[[], float] = time.time
    new_id: Callable[[], str] = lambda: str(uuid.uuid4())
    new_seed: Callable[[], str] = lambda: secrets.token_hex(32)
