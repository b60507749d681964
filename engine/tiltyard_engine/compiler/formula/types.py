"""What `check` knows of a formula's value: the kinds that it may be of.

A formula is refused only if none of those kinds will do. What is not known, such as an attribute, may be
anything, and is checked when the formula runs.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

# The kinds, as bits. They are plain numbers because an enum's operators would double a compilation's time.
IS_NUMBER, IS_TEXT, IS_EMPTY, IS_ACTOR, IS_REFERENCE, IS_LIST, IS_OBJECT = (1 << bit for bit in range(7))
# These two go with IS_TEXT: the text may be an actor's id, or a whole number's digits.
MAY_BE_ACTOR_ID, MAY_BE_DIGITS = 1 << 7, 1 << 8

# What will do where an operator or a field needs a value of each sort.
FOR_COUNT = IS_NUMBER | MAY_BE_DIGITS
FOR_ACTOR = IS_ACTOR | MAY_BE_ACTOR_ID
FOR_ENTITY = FOR_ACTOR | IS_REFERENCE
# An actor stands for its id in a text, as in `tables.lines[source]`.
FOR_TEXT = IS_TEXT | IS_EMPTY | IS_ACTOR
FOR_SEQUENCE = IS_LIST | IS_TEXT | IS_EMPTY
FOR_COLLECTION = FOR_SEQUENCE | IS_OBJECT
FOR_OPTION = IS_NUMBER | FOR_TEXT | IS_REFERENCE
FOR_ANYTHING = (1 << 9) - 1

_NOUNS = {
    IS_NUMBER: "a number",
    IS_TEXT: "a text",
    IS_ACTOR | IS_REFERENCE: "an entity",
    IS_LIST: "a list",
    IS_OBJECT: "an object",
}
_WANTED_NOUNS = {
    IS_NUMBER: "a number",
    FOR_COUNT: "a number",
    FOR_ACTOR: "an actor",
    FOR_ENTITY: "an entity",
    IS_REFERENCE: "an entity that is not an actor",
    IS_TEXT: "a text",
    FOR_TEXT: "a text",
    IS_LIST: "a list",
    FOR_SEQUENCE: "a list",
    FOR_COLLECTION: "a list",
    IS_OBJECT: "an object of a table",
    FOR_OPTION: "an entity, a number or a text",
}


@dataclass(frozen=True, slots=True)
class Type:
    kinds: int
    # Of a list's items and an object's values. None if they may be anything.
    inner: "Type | None" = None
    # Of an object's values by key, where the keys are known.
    fields: Mapping[str, "Type"] | None = None

    @property
    def item(self) -> "Type":
        """What indexing or looping gives."""
        inner = (self.inner or ANY) if self.kinds & (IS_LIST | IS_OBJECT) else NEVER
        return union(inner, ANY_TEXT) if self.kinds & IS_TEXT else inner

    @property
    def selected(self) -> "Type":
        """The items of a selector of this type, which may also be one value or ''."""
        single = Type(self.kinds & ~(IS_LIST | IS_EMPTY), None if self.kinds & IS_OBJECT else NEVER)
        return union(single, self.inner or ANY) if self.kinds & IS_LIST else single

    def fits(self, wanted: int) -> bool:
        return not self.kinds or bool(self.kinds & wanted)

    def is_only(self, kinds: int) -> bool:
        return not self.kinds & ~kinds

    def outline(self, depth: int = 2) -> "Type":
        """Without its details, so that it can be hashed."""
        return Type(self.kinds, self.inner.outline(depth - 1) if self.inner and depth else None)

    def __str__(self) -> str:
        if self.kinds in (IS_ACTOR, IS_REFERENCE):
            return f"an entity ({'an actor' if self.kinds == IS_ACTOR else 'not an actor'})"
        return " or ".join(noun for kinds, noun in _NOUNS.items() if self.kinds & kinds) or "''"


def wanted_noun(wanted: int) -> str:
    return _WANTED_NOUNS[wanted]


def list_of(item: Type) -> Type:
    return Type(IS_LIST, item)


def union(*types: Type) -> Type:
    kinds = 0
    for one in types:
        kinds |= one.kinds
    holders = [one for one in types if one.kinds & (IS_LIST | IS_OBJECT)]
    if len(holders) < 2:
        return Type(kinds, holders[0].inner, holders[0].fields) if holders else Type(kinds)
    inner = [one.inner for one in holders if one.inner]
    objects = [one.fields for one in holders if one.kinds & IS_OBJECT]
    return Type(kinds, union(*inner) if len(inner) == len(holders) else None, _merged(objects))


def _merged(objects: list[Mapping[str, Type] | None]) -> dict[str, Type] | None:
    by_key: dict[str, list[Type]] = {}
    for fields in objects:
        if fields is None:
            return None
        for key, field in fields.items():
            by_key.setdefault(key, []).append(field)
    return {key: union(*types) for key, types in by_key.items()}


def type_of_texts(texts: Iterable[str], is_actor_id: Callable[[str], bool]) -> Type:
    kinds = 0
    for text in texts:
        kinds |= IS_TEXT if text else IS_EMPTY
        kinds |= MAY_BE_ACTOR_ID * is_actor_id(text) | MAY_BE_DIGITS * text.strip(" +-").isdecimal()
    return Type(kinds)


def type_of(value: object, is_actor_id: Callable[[str], bool], depth: int = 4) -> Type:
    """Of a constant or a table's rows, down to `depth`, since each level doubles the work."""
    if isinstance(value, str):
        return type_of_texts([value], is_actor_id)
    if isinstance(value, list | dict) and not depth:
        return Type(IS_LIST if isinstance(value, list) else IS_OBJECT)
    if isinstance(value, list):
        return list_of(union(*[type_of(item, is_actor_id, depth - 1) for item in value]))
    if isinstance(value, dict):
        fields = {key: type_of(item, is_actor_id, depth - 1) for key, item in value.items()}
        return Type(IS_OBJECT, union(*fields.values()), fields)
    return NEVER if value is None else NUMBER


# Of an empty list's items, and of whatever has been reported already. It fits everywhere.
NEVER = Type(0)
ANY = Type(FOR_ANYTHING)
NUMBER = Type(IS_NUMBER)
EMPTY = Type(IS_EMPTY)
# A word of the engine, or the id of a phase, a zone or the like.
WORD = Type(IS_TEXT)
ANY_TEXT = Type(IS_TEXT | MAY_BE_ACTOR_ID | MAY_BE_DIGITS)
ACTOR = Type(IS_ACTOR)
REFERENCE = Type(IS_REFERENCE)
ENTITY = Type(IS_ACTOR | IS_REFERENCE)
