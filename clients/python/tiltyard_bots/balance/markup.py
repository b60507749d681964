"""HTML in which all that is not made here is text."""

from html import escape


class Markup(str):
    __slots__ = ()


def tag(name: str, /, *children: object, **attributes: object) -> Markup:
    """`name` may carry classes, as in "div.card.wide". A child that is None is left out."""
    element, *classes = name.split(".")
    pairs = ({"class": " ".join(classes)} if classes else {}) | attributes
    written = "".join(f' {key}="{escape(str(value))}"' for key, value in pairs.items())
    inner = "".join(c if isinstance(c, Markup) else escape(str(c)) for c in children if c is not None)
    return Markup(f"<{element}{written}>{inner}</{element}>")
