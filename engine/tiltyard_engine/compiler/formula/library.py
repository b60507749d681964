"""What all the formulas of a pack share: its named formulas, its tables and the ids that texts may be."""

import re
from collections.abc import Sequence
from functools import cached_property

from tiltyard_content import schema
from tiltyard_content.revisions import encode_pack
from tiltyard_content.schema import entities
from tiltyard_engine.compiler.formula import types
from tiltyard_engine.compiler.formula.parsing import TOO_DEEP, BadFormula
from tiltyard_engine.compiler.formula.running import to_function
from tiltyard_engine.compiler.formula.translation import Expression, FormulaContext, Translation, Translator
from tiltyard_engine.compiler.formula.types import Type
from tiltyard_engine.compiler.formula.vocabulary import NAMESPACE
from tiltyard_engine.model.rules import Formula
from tiltyard_engine.model.state import TABLE

MAX_CALL_DEPTH = 12
MAX_CALLS = 1000
# Past this many sets of argument types, a named formula's further calls are checked only as they run.
_MAX_SIGNATURES = 32


class NamedFormula:
    def __init__(self, index: int, spec: entities.NamedFormula) -> None:
        self.spec = spec
        self.function_name = f"named_{index}"
        # For arguments that may be anything; None until it is translated.
        self.general: Translation | None = None
        self.by_signature: dict[tuple[Type, ...], Translation] = {}
        self.references: list[tuple[str, str]] = []
        self.fault = ""
        # How deep its calls go, and how many they unfold to.
        self.depth = self.calls = 1


class FormulaLibrary:
    """It lasts as long as its rules, so that the formulas of scenarios can use it too."""

    def __init__(self, pack: schema.Pack) -> None:
        self.named = {spec.formula_id: NamedFormula(index, spec) for index, spec in enumerate(pack.formulas)}
        self.formula_arities = {name: len(named.spec.parameters) for name, named in self.named.items()}
        self._pack = pack
        self._tables = {table.table_id: table.rows for table in pack.tables}
        self._table_types: dict[str, Type] = {}
        self._namespace: dict[str, object] = NAMESPACE | {"tables": self._tables}
        self._functions: dict[str, Formula] = {}
        # The named formulas that are being translated, the innermost last.
        self._callers: list[NamedFormula] = []

    def function(self, python: str) -> Formula:
        if python not in self._functions:
            self._functions[python] = self._compiled("tx, scope", python)
        return self._functions[python]

    def define(self, name: str) -> Translation:
        """Translate a named formula, once. What is wrong with it is left in its `fault`."""
        named = self.named[name]
        if named in self._callers:
            raise BadFormula(f"{name} calls itself, and a formula cannot recurse")
        if named.general is None:
            translator, parameters = Translator(self), named.spec.parameters
            self._callers.append(named)
            try:
                named.general = translator.translate(
                    named.spec.formula, _inside(named, [types.ANY] * len(parameters))
                )
                signature = ", ".join(
                    ["tx", "scope", *[f"v_{one}" for one in dict.fromkeys(parameters) if one.isidentifier()]]
                )
                self._namespace[named.function_name] = self._compiled(
                    signature, named.general.expression.python
                )
            except BadFormula as error:
                named.general, named.fault = (
                    Translation(Expression("0", types.NEVER), [], frozenset()),
                    str(error),
                )
            finally:
                self._callers.pop()
            named.references = translator.references
        return named.general

    def call(self, name: str, arguments: Sequence[Type]) -> Translation:
        named, general = self.named[name], self.define(name)
        if excess := self.exceeded_limit(name):
            raise BadFormula(excess)
        if self._callers and (caller := self._callers[-1]).general is None:
            caller.depth, caller.calls = max(caller.depth, named.depth + 1), caller.calls + named.calls
        specific = self._specialised(named, tuple([argument.outline() for argument in arguments]))
        # A mistake in a branch may be one that these arguments never reach.
        type_errors = [one for one in specific.type_errors if one[1]][:1] if not general.type_errors else []
        expression = Expression(named.function_name, specific.expression.type, general.expression.work)
        return Translation(expression, type_errors, general.reads)

    def exceeded_limit(self, name: str) -> str:
        """Which limit a named formula that is defined goes past, if any."""
        if self.named[name].depth > MAX_CALL_DEPTH:
            return f"formulas may call one another {MAX_CALL_DEPTH} deep"
        if self.named[name].calls > MAX_CALLS:
            return f"{name} unfolds to more than {MAX_CALLS} calls of formulas"
        return ""

    def type_of_table(self, table_id: str) -> Type:
        if table_id not in self._table_types:
            self._table_types[table_id] = types.type_of(self._tables.get(table_id), self._may_be_actor_id)
        return self._table_types[table_id]

    def type_of_text(self, text: str) -> Type:
        return types.type_of_texts([text], self._may_be_actor_id)

    def type_of_property(self, name: str) -> Type | None:
        return self._property_types.get(name)

    def _specialised(self, named: NamedFormula, signature: tuple[Type, ...]) -> Translation:
        assert named.general is not None
        if signature and not named.fault and signature not in named.by_signature:
            if len(named.by_signature) >= _MAX_SIGNATURES:
                return named.general
            self._callers.append(named)
            try:
                named.by_signature[signature] = Translator(self).translate(
                    named.spec.formula, _inside(named, signature)
                )
            finally:
                self._callers.pop()
        return named.by_signature.get(signature, named.general)

    def _compiled(self, parameters: str, python: str) -> Formula:
        try:
            return to_function(parameters, python, self._namespace)
        except (SyntaxError, RecursionError, MemoryError):
            raise BadFormula(TOO_DEEP) from None

    @cached_property
    def _ids(self) -> dict[str, set[str]]:
        """Each id that the pack writes, by its field."""
        found: dict[str, set[str]] = {}
        for field, id in re.findall(r'"(id|\w+Id)":"([^"]+)"', encode_pack(self._pack).decode()):
            found.setdefault(field, set()).add(id)
        return found

    @cached_property
    def _takes_any_participants(self) -> bool:
        return any(mode.allows_participants or mode.sandbox for mode in self._pack.modes)

    def _may_be_actor_id(self, text: str) -> bool:
        if text == TABLE or text in self._ids.get("instanceId", ()) or text in self._ids.get("id", ()):
            return True
        # The engine numbers the actors that it brings in: "goblin_2".
        return bool(text) and (self._takes_any_participants or text.rpartition("_")[2].isdecimal())

    @cached_property
    def _property_types(self) -> dict[str, Type]:
        """A side or a definition stands for an actor only where the pack gives both one id."""
        if self._takes_any_participants:
            return {}
        sides = {"", "enemy", *self._ids.get("sideId", ()), *self._ids.get("enemySideId", ())}
        definitions = {id for field, ids in self._ids.items() if field in _DEFINITION_FIELDS for id in ids}
        return {
            "side": types.type_of_texts(sides, self._may_be_actor_id),
            "definitionId": types.type_of_texts(definitions, self._may_be_actor_id),
        }


_DEFINITION_FIELDS = {"entityId", "cardId", "abilityId", "statusId", "relicId", "modeId", "encounterId"}


def _inside(named: NamedFormula, arguments: Sequence[Type]) -> FormulaContext:
    return FormulaContext(
        {"source": types.ENTITY}, locals=dict(zip(named.spec.parameters, arguments, strict=True))
    )
