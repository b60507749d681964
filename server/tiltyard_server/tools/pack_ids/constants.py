"""Source code that declares ids. With only ASCII in it, a JSON string is a literal of both languages."""

import json
from collections.abc import Iterable, Mapping

from tiltyard_server.tools.pack_ids.identifiers import identifiers_for

IdsByClass = Mapping[str, Iterable[str]]


def typescript_constants(classes: IdsByClass) -> str:
    """Each class is an object of ids, and also the type of those ids."""
    return "\n".join(_typescript_object(name, ids) for name, ids in classes.items()) or "export {};\n"


def csharp_constants(classes: IdsByClass, namespace: str) -> str:
    body = "\n".join(_csharp_class(name, ids) for name, ids in classes.items())
    return f"namespace {namespace}\n{{\n{body}}}\n"


def _typescript_object(class_name: str, ids: Iterable[str]) -> str:
    members = "".join(
        f"  {name}: {json.dumps(id)},\n" for name, id in identifiers_for(ids, class_name).items()
    )
    return (
        f"export const {class_name} = {{\n{members}}} as const;\n"
        f"export type {class_name} = (typeof {class_name})[keyof typeof {class_name}];\n"
    )


def _csharp_class(class_name: str, ids: Iterable[str]) -> str:
    members = "".join(
        f"        public const string {name} = {json.dumps(id)};\n"
        for name, id in identifiers_for(ids, class_name).items()
    )
    return f"    public static class {class_name}\n    {{\n{members}    }}\n"
