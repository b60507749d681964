"""Why a scenario stops."""

from collections.abc import Iterator
from contextlib import contextmanager

from tiltyard_content.faults import Fault, InvalidPack
from tiltyard_engine.model.errors import Rejection


def failure(message: str, *path: str | int) -> InvalidPack:
    return InvalidPack([Fault(path, message)])


@contextmanager
def within(*path: str | int) -> Iterator[None]:
    """Prefix the path of any fault that the block raises."""
    try:
        yield
    except InvalidPack as error:
        raise InvalidPack([Fault(path + fault.path, fault.message) for fault in error.faults]) from None
    except Rejection as rejection:
        raise failure(rejection.detail, *path) from None
