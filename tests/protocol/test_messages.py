import pytest

from tiltyard_protocol.messages import Command, Hello, read_client_message
from tiltyard_protocol.reading import parse
from tiltyard_protocol.refusal import Refusal


def read(text):
    return read_client_message(parse(text))


def test_whole_floats_are_integers_everywhere():
    command = read(
        b'{"kind":"command","commandId":"c","expectedSequence":3.0,"expectedStep":4e0,'
        b'"type":"T","payload":{"list":[2.0,2.5]}}'
    )
    assert repr(command) == repr(Command("c", 3, 4, "T", {"list": [2, 2.5]}))


def test_unknown_fields_are_ignored():
    assert read(b'{"kind":"hello","token":"t","client":"godot"}') == Hello("t")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"{", "truncated"),
        (b'"\xff"', "UTF-8"),
        (b'"\\ud800"', "surrogate"),
        (b"[]", "`kind` is one of"),
        (b'{"kind":[]}', "`kind` is one of"),
        (b'{"kind":"hello"}', "missing required field `token`"),
        (b'{"kind":"hello","token":"t","after":"3"}', "got `str`"),
        (b'{"kind":"hello","token":"t","after":3.5}', "got `float`"),
        (b'{"n":123456789012345678901234567890}', "larger than"),
        (b'{"n":1e999}', "out of range"),
        (b"[" * 65 + b"]" * 65, "nested more than 64 deep"),
        (b"[" * 30_000, "nested more than 64 deep"),
    ],
    ids=lambda value: value[:20] if isinstance(value, bytes) else "",
)
def test_malformed_message_is_refused_with_its_cause(text, cause):
    with pytest.raises(Refusal, match=f"^malformed: .*({cause})"):
        read(text)
