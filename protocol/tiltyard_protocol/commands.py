"""The types of the engine's own commands. A pack's actions add theirs."""

from typing import Final

# From a seat.
PLAY_CARD: Final = "PLAY_CARD"
EXECUTE_ACTION: Final = "EXECUTE_ACTION"
END_TURN: Final = "END_TURN"
END_PHASE: Final = "END_PHASE"
PASS_PRIORITY: Final = "PASS_PRIORITY"
CHOOSE: Final = "CHOOSE"
TAKE_OFFER: Final = "TAKE_OFFER"
ENTER_NODE: Final = "ENTER_NODE"
LEAVE_NODE: Final = "LEAVE_NODE"
CONCEDE: Final = "CONCEDE"
RESUME_CONTROL: Final = "RESUME_CONTROL"
CLAIM_VICTORY: Final = "CLAIM_VICTORY"
REPLACE_WITH_AI: Final = "REPLACE_WITH_AI"

# From a seat of a sandbox mode.
SANDBOX_ADD_CARD: Final = "SANDBOX_ADD_CARD"
SANDBOX_SET_RESOURCE: Final = "SANDBOX_SET_RESOURCE"

# From a seat, the run's owner or the server.
START_ENCOUNTER: Final = "START_ENCOUNTER"
CHANGE_REVISION: Final = "CHANGE_REVISION"

# From the server alone.
ADVANCE: Final = "ADVANCE"
EXPIRE: Final = "EXPIRE"
SET_CONTROLLER: Final = "SET_CONTROLLER"
SET_LOADOUT: Final = "SET_LOADOUT"
END_RUN: Final = "END_RUN"
STALL: Final = "STALL"
CHANGE_ENGINE: Final = "CHANGE_ENGINE"

# No command. A run's history has it in place of the type of another seat's commit.
COMMIT: Final = "COMMIT"
