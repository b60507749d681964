"""The payloads that clients are told of are those that the engine reads."""

from typing import get_type_hints

import pytest

from tiltyard_engine.model.rules import ENTITY_FIELDS
from tiltyard_engine.play import payloads
from tiltyard_engine.play.commands import COMMANDS, Sender
from tiltyard_protocol.commands import START_ENCOUNTER
from tiltyard_protocol.payloads import OPEN_PAYLOADS, PAYLOADS


def test_every_command_that_a_client_may_send_has_a_payload():
    assert PAYLOADS.keys() == {type for type, spec in COMMANDS.items() if spec.sender is not Sender.SERVER}


@pytest.mark.parametrize("type", PAYLOADS)
def test_a_payload_has_the_fields_that_the_engine_reads(type):
    if PAYLOADS[type] in OPEN_PAYLOADS:
        assert PAYLOADS[type].__required_keys__ == {ENTITY_FIELDS[type]}
        return
    is_start = type == START_ENCOUNTER
    readers = [payloads.StartEncounter, payloads.EnterNode] if is_start else [COMMANDS[type].payload]
    read = {field for reader in readers for field in reader.__struct_encode_fields__}
    assert get_type_hints(PAYLOADS[type]).keys() == read
