"""When a request may be sent again, and how long to wait before that."""

import asyncio
import random

import httpx

from tiltyard_protocol.refusal import RETRYABLE_CODES, Refusal

MIN_RETRY_DELAY, MAX_RETRY_DELAY = 0.05, 2.0


def is_transient(error: Exception) -> bool:
    match error:
        case Refusal():
            return error.code in RETRYABLE_CODES
        case httpx.HTTPStatusError():
            # A proxy answers with a page of its own while the server is down.
            return error.response.is_server_error
    return isinstance(error, httpx.NetworkError | httpx.TimeoutException | httpx.RemoteProtocolError)


async def back_off(delay: float) -> float:
    """Sleep with jitter, so that clients do not all return at once. Return the next delay."""
    await asyncio.sleep(delay * random.uniform(0.5, 1))
    return min(delay * 2, MAX_RETRY_DELAY)
