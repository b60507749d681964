"""JSON merge patches (RFC 7386)."""

from collections.abc import Iterator, Mapping
from typing import Any

from tiltyard_protocol.canonical import encode_sorted

Json = dict[str, Any]


def merge(target: Any, patch: Any) -> Any:
    """Return `target` with `patch` applied. Neither is changed."""
    if not isinstance(patch, dict):
        return patch
    merged = dict(target) if isinstance(target, dict) else {}
    for key, value in patch.items():
        if value is None:
            merged.pop(key, None)
        else:
            merged[key] = merge(merged.get(key), value)
    return merged


def diff(before: Mapping[str, object], after: Mapping[str, object]) -> Json:
    """Return the patch that turns `before` into `after`. Neither may hold a null."""
    patch: Json = {}
    added = 0
    for key, value in after.items():
        old = before.get(key)
        if old is value:
            continue
        if old is None:
            patch[key] = value
            added += 1
        elif type(value) is dict and type(old) is dict:
            if changes := diff(old, value):
                patch[key] = changes
        # Python holds True equal to 1, also inside a list, and JSON does not.
        elif old != value or (type(value) is not str and encode_sorted(old) != encode_sorted(value)):
            patch[key] = value
    if len(before) + added > len(after):
        patch |= {key: None for key in before if key not in after}
    return patch


def differences(a: Any, b: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[list[str], Any, Any]]:
    """Each path at which two values differ, with what each has there, or None."""
    if type(a) is dict and type(b) is dict:
        for key in sorted(diff(a, b)):
            yield from differences(a.get(key), b.get(key), (*path, key))
    else:
        yield list(path), a, b
