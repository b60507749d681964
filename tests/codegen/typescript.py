"""The protocol as TypeScript, written by json-schema-to-typescript."""

import json
import subprocess

from tests.codegen.schema import NOTICE, reference
from tests.processes import ROOT

WEB = ROOT / "clients/web"
FILE = WEB / "tiltyard_web/protocol.ts"
OPTIONS = [
    *("--no-additionalProperties", "--no-unknownAny", "--ignoreMinAndMaxItems"),
    *("--bannerComment", f"// {NOTICE}", "--style.printWidth", "110", "--style.bracketSpacing"),
]


def generate(definitions):
    named = json.loads(json.dumps(definitions), object_hook=_name_plain_objects)
    named["Json"] = {"type": "object", "additionalProperties": True}
    # With the open `Frame` here, a test of a frame's `type` would tell TypeScript nothing of its fields.
    for holder in "Resolution", "Preview", "Part":
        named[holder]["properties"]["frames"]["items"] = reference("EngineFrame")
    # The generator needs a root, and writes every type that the root refers to.
    root = {
        "title": "Protocol",
        "description": "Every type of this file, by name.",
        "type": "object",
        "properties": {name: reference(name) for name in named},
        "required": list(named),
        "$defs": named,
    }
    argv = [WEB / "node_modules/.bin/json2ts", *OPTIONS]
    return {FILE: subprocess.check_output(argv, input=json.dumps(root), encoding="utf-8", timeout=120)}


def _name_plain_objects(schema):
    return reference("Json") if schema == {"type": "object"} else schema
