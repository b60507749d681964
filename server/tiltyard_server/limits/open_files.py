"""Each connection is an open file, and a process starts with few."""

import sys

# Files that are not connections: the store, packs, and those being refused.
SPARE = 128


def allow_connections(wanted: int) -> int:
    """Raise this process's limit as far as the system lets it, and return how many of them fit."""
    if sys.platform == "win32":
        return wanted
    import resource

    now, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    granted = wanted + SPARE if most == resource.RLIM_INFINITY else min(wanted + SPARE, most)
    if 0 <= now < granted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (granted, most))
    return max(granted - SPARE, 1)
