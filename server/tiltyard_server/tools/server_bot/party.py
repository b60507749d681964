"""Connections for a bot that shares a campaign with people, and leaves the party's decisions to them."""

from weakref import WeakSet

from tiltyard_client import Api, Connection
from tiltyard_protocol.commands import TAKE_OFFER
from tiltyard_protocol.in_process import InProcessServer
from tiltyard_protocol.prompts import LegalAction


class PartyConnection(Connection):
    # The connections of all this server's bots.
    party: WeakSet["PartyConnection"]
    run_id: str

    async def __aexit__(self, *exception: object) -> None:
        self.party.discard(self)
        await super().__aexit__(*exception)

    @property
    def legal_actions(self) -> list[LegalAction]:
        """Empty while a person can choose the next node or a story's answer for the whole party."""
        actions, run = super().legal_actions, self.view.get("run", {})
        if run.get("stage") == "map":
            deciders = self.view["zones"]["table/actors"]["ids"]
        elif {action["type"] for action in actions} == {TAKE_OFFER}:
            deciders = run["lingering"]
        else:
            return actions
        bots = {other.seat_id for other in self.party if other.run_id == self.run_id}
        people = [self.view["entities"][seat] for seat in deciders if seat not in bots]
        is_left_to_people = any(person["alive"] and person["controller"] == "Player" for person in people)
        return [] if is_left_to_people else actions


class PartyApi(Api):
    def __init__(self, url: str, in_process: InProcessServer | None = None) -> None:
        super().__init__(url, in_process=in_process)
        self._party: WeakSet[PartyConnection] = WeakSet()

    def connect(self, run_id: str, token: str, *, details: bool = False, numbers: bool = False) -> Connection:
        connection = PartyConnection(
            self.url, run_id, token, details=details, numbers=numbers, in_process=self._in_process
        )
        connection.party, connection.run_id = self._party, run_id
        self._party.add(connection)
        return connection

    def is_alone(self, run_id: str) -> bool:
        """Whether the bots are the only seats of the run that have a socket."""
        connections = [one for one in self._party if one.run_id == run_id]
        present = {seat for one in connections for seat in one.present}
        return bool(present) and present <= {one.seat_id for one in connections}
