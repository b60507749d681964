import sys
from io import TextIOWrapper

from tiltyard_server.cli import app


def main() -> None:
    # A pack's names may be in any script, and on Windows a pipe or a file has a code page such as cp1252.
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    app(prog_name="tiltyard")


# A worker process imports this file again.
if __name__ == "__main__":
    main()
