"""What an inspection of a store has found."""

from dataclasses import dataclass, field

from tiltyard_server.auth.keys import KEY_NAMES


@dataclass
class Report:
    # How many runs were read to their end, damaged or not.
    runs: int = 0
    # The first fault of each, by id.
    damaged_runs: dict[str, str] = field(default_factory=dict)
    damaged_revisions: dict[str, str] = field(default_factory=dict)
    # By key of `Map.SERVER`.
    damaged_keys: dict[str, str] = field(default_factory=dict)
    # By a name such as "file": the parts of the store that cannot be read whole.
    damaged_parts: dict[str, str] = field(default_factory=dict)
    # Those of the damaged runs of which nothing can be read.
    unreadable: set[str] = field(default_factory=set)
    # The runs that were deleted while they were being read.
    deleted: set[str] = field(default_factory=set)

    def lines(self) -> list[str]:
        """One for each fault."""
        faults = [
            *((f"store's {part}", fault) for part, fault in self.damaged_parts.items()),
            *((f"store's {KEY_NAMES[key]}", fault) for key, fault in self.damaged_keys.items()),
            *((f"revision {id}", fault) for id, fault in sorted(self.damaged_revisions.items())),
            *((f"run {id}", fault) for id, fault in sorted(self.damaged_runs.items())),
        ]
        return [f"The {subject} is damaged: {fault}." for subject, fault in faults]
