"""Raises the limit on open files. Each connection takes one, and the default limit is low."""

import sys

# For the store, the packs, and connections that are being refused.
SPARE_FILES = 128


def allow_connections(wanted: int) -> int:
    """Raise this process's limit as far as the system lets it, and return how many connections fit."""
    if sys.platform == "win32":
        return wanted
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    granted = wanted + SPARE_FILES if hard == resource.RLIM_INFINITY else min(wanted + SPARE_FILES, hard)
    if 0 <= soft < granted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (granted, hard))
    return max(granted - SPARE_FILES, 1)
