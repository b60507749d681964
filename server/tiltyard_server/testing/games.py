"""A game in a test, and the clients at its seats. Nothing here needs `await`."""

from typing import Any

from tiltyard_client import Api, Refusal, complete
from tiltyard_engine.model.state import OWNER, SPECTATOR
from tiltyard_protocol.commands import PLAY_CARD
from tiltyard_protocol.messages import Resolution
from tiltyard_protocol.patch import Json
from tiltyard_protocol.prompts import LegalAction
from tiltyard_server.testing.driver import DrivenConnection, Driver


class Seat:
    """It also has every member of the Python client's `Connection`, such as `view`, with no `await`."""

    def __init__(self, driver: Driver, run_id: str, holder: str, token: str) -> None:
        self.token = token
        self._driver = driver
        self._run_id = run_id
        self._holder = holder
        self._connection: DrivenConnection | None = None
        # Such as `on_signal`. Each new connection gets them.
        self._callbacks: dict[str, object] = {}

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._driver.blocking(getattr(self._require_connection(), name))

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("on_"):
            super().__setattr__(name, value)
            return
        self._callbacks[name] = value
        if self._connection:
            setattr(self._connection, name, value)

    def connect(self) -> None:
        self.disconnect()
        connection = DrivenConnection(self._driver, self._run_id, self.token)
        vars(connection).update(self._callbacks)
        self._driver.run(self._driver.connect, connection, self._run_id, self._holder)
        self._connection = connection

    def disconnect(self) -> None:
        if connection := self._connection:
            self._connection = None
            self._driver.run(self._driver.disconnect, connection)

    def send(self, type: str, payload: Json | None = None) -> Resolution:
        """Raises `Refusal` if the server refuses."""
        return self._driver.run(self._require_connection().send, type, payload)

    def play(self, card_id: str, *targets: str) -> Resolution:
        """Play a card of this definition: at the targets, or else as its first legal action does."""
        connection = self._require_connection()
        plays: dict[str, list[LegalAction]] = {}
        for action in connection.legal_actions:
            if action["type"] == PLAY_CARD:
                card = connection.view["entities"][action["payload"]["cardInstanceId"]]
                plays.setdefault(card["definitionId"], []).append(action)
        if card_id not in plays:
            raise LookupError(f"{self._holder} cannot play {card_id!r} now; it can play {sorted(plays)}")
        aimed = [action for action in plays[card_id] if action["payload"].get("targetIds") == list(targets)]
        payload = complete((aimed or plays[card_id])[0])["payload"]
        try:
            return self.send(PLAY_CARD, payload | {"targetIds": list(targets)} if targets else payload)
        except Refusal as refusal:
            options = _target_options(plays[card_id])
            if wrong := [target for target in targets if target not in options]:
                hint = f"{card_id!r} cannot target {wrong[0]!r} now; it can target {options or 'nothing'}"
                raise Refusal(refusal.code, f"{refusal.message}: {hint}") from None
            raise

    def _require_connection(self) -> DrivenConnection:
        if not self._connection:
            raise RuntimeError(f"{self._holder} is not connected; call its `connect()`")
        return self._connection


def _target_options(actions: list[LegalAction]) -> list[str]:
    fixed = [action["payload"].get("targetIds", []) for action in actions]
    choices = [choice for action in actions for choice in action.get("choose", ())]
    return sorted(set().union(*fixed, *(one["options"] for one in choices if one["field"] == "targetIds")))


class Game:
    """`game["p1"]` is that seat. One that the game did not start with connects at its first use."""

    def __init__(self, driver: Driver, api: Api, run_id: str, seats: list[str], *, connect: bool) -> None:
        self.run_id = run_id
        self._driver = driver
        self._api = api
        self._connects = connect
        self._seats: dict[str, Seat] = {}
        for seat in seats:
            self._add(seat)

    def __getitem__(self, seat: str) -> Seat:
        return self._seats.get(seat) or self._add(seat)

    @property
    def spectator(self) -> Seat:
        return self[SPECTATOR]

    @property
    def owner(self) -> Seat:
        """In a solo run, it is the player."""
        return self[OWNER]

    def _add(self, holder: str) -> Seat:
        try:
            token = self._driver.run(self._api.token, self.run_id, holder)
        except Refusal:
            if holder in (seats := self._driver.run(self._driver.seats, self.run_id)):
                raise
            raise LookupError(f"the game has no seat {holder!r}; its seats are {seats}") from None
        seat = self._seats[holder] = Seat(self._driver, self.run_id, holder, token)
        if self._connects:
            seat.connect()
        return seat
