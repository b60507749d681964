"""What several commands print alike."""

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress


def count_of(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def progress_bar(*, transient: bool = False) -> Progress:
    """It is drawn on standard error, and only on a terminal."""
    console, columns = Console(stderr=True), (*Progress.get_default_columns(), MofNCompleteColumn())
    return Progress(
        *columns, console=console, refresh_per_second=2, transient=transient, disable=not console.is_terminal
    )
