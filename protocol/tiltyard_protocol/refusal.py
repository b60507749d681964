"""The one way in which the server says no, on a socket and over HTTP."""

# These mean "send the same command again".
TRANSIENT = frozenset({"busy", "unavailable"})


class Refusal(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(f"{code}: {message}")
        self.code = code
        self.message = message
