"""The parts of a node that all its runs share."""

from dataclasses import dataclass

from tiltyard_server.cluster.membership import Membership
from tiltyard_server.cluster.unattended import UnattendedRuns
from tiltyard_server.cluster.uptime import NodeUptime
from tiltyard_server.environment import Environment
from tiltyard_server.events.outbox import Outbox
from tiltyard_server.settings import Settings


@dataclass(frozen=True, slots=True)
class RunContext:
    settings: Settings
    environment: Environment
    membership: Membership
    unattended: UnattendedRuns
    uptime: NodeUptime
    outbox: Outbox
