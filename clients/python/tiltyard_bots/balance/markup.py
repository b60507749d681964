"""Builds HTML. Every value that is not `Markup` is escaped, so a pack's text stays text."""

from html import escape


class Markup(str):
    __slots__ = ()


def tag(name: str, /, *children: object, **attributes: object) -> Markup:
    """`name` may carry classes, as in "div.card.wide". A child that is None is left out."""
    element, *classes = name.split(".")
    pairs = ({"class": " ".join(classes)} if classes else {}) | attributes
    attribute_text = "".join(f' {key}="{escape(str(value))}"' for key, value in pairs.items())
    inner = "".join(
        child if isinstance(child, Markup) else escape(str(child)) for child in children if child is not None
    )
    return Markup(f"<{element}{attribute_text}>{inner}</{element}>")
