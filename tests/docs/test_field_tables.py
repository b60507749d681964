from pathlib import Path

import pytest
from msgspec.inspect import LiteralType

from tests.docs.field_tables import STRUCTS, UNIONS, Reference, read_reference
from tiltyard_content.folders import KINDS
from tiltyard_content.schema import Pack
from tiltyard_content.schema.descriptions import describe_fields, describe_struct

# The lists of a Pack are folders, not fields that anybody writes.
FIELDS = [
    (struct, field)
    for struct, info in STRUCTS.items()
    for field in info.fields
    if not (struct is Pack and field.encode_name in KINDS)
]


def description_of(struct, field):
    return describe_fields(struct)[field.encode_name]


@pytest.fixture(scope="module")
def reference():
    return Reference(read_reference())


def test_every_struct_and_field_has_a_description():
    missing = [struct.__name__ for struct in STRUCTS if not describe_struct(struct)]
    missing += [
        f"{struct.__name__}.{field.name}" for struct, field in FIELDS if not description_of(struct, field)
    ]
    assert missing == [], "write a string under each"


def test_a_description_names_every_fixed_word_of_its_field():
    missing = [
        f"{struct.__name__}.{field.name}: {word}"
        for struct, field in FIELDS
        if isinstance(field.type, LiteralType)
        for word in field.type.values
        if f"`{word}`" not in description_of(struct, field)
    ]
    assert missing == []


def test_the_tables_are_current(reference):
    stale = [page.name for page, text in reference.renewed().items() if text != reference.texts[page]]
    assert stale == [], "run: python -m tests.docs.renew"


def test_every_field_has_a_row(reference):
    reference.renewed()
    missing = [
        f"{struct.__name__}.{field.name}"
        for struct, field in FIELDS
        if not any((base, field.encode_name) in reference.listed for base in struct.__mro__)
    ]
    assert missing == [], "add a marker, such as <!-- fields: Card -->, to a page"


def test_a_verb_that_no_marker_names_still_gets_one_section():
    page = Path("page.md")
    text = "# A\n\n<!-- fields: Verb -->\n\n<!-- verbs: Draw -->\n\nOld.\n\n## B\n\n<!-- verbs: Effect -->\n"
    named, others = Reference({page: text}).renewed()[page].split("\n## B\n")
    assert "| `amount` | Formula: how many cards. Default: `1`. |" in named
    assert ("Old." in named, "### `DRAW`" in others) == (False, False)
    assert others.count("\n### ") == len(UNIONS["Effect"]) - 1
