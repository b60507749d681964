"""Checks a formula, infers its type and writes it as a Python expression. Only what is listed here gets
through, and nothing of the author's text is copied but as a quoted constant or a prefixed local name."""

import ast
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol

from tiltyard_content.faults import describe_unknown
from tiltyard_engine.compiler.formula import types, vocabulary
from tiltyard_engine.compiler.formula.parsing import (
    TOO_DEEP,
    BadFormula,
    only_lists_zones,
    parse,
    quoted,
    texts_in,
)
from tiltyard_engine.compiler.formula.types import ANY, NEVER, NUMBER, Type, list_of, union
from tiltyard_engine.kernel.events import EVENTS
from tiltyard_engine.model.values import MAX_NUMBER, Number

# The work of a word that calls a function, beside what that function charges for its arguments' size.
_CALL = 6
_LIST = 4
# Among a formula's reads: it works out the name of a value.
ANY_VALUE = "values.?"
_AFTER_DEFINITION = "definition(kind, id) must be followed by .tags, .values.id or .attributes.id"
_ARITHMETIC: dict[type, str] = {
    # Doubles, so that whole numbers do not grow without bound and lists are not repeated.
    ast.Sub: "(0.0 + {0} - {1})",
    ast.Mult: "(1.0 * {0} * {1})",
    ast.Div: "({0} / {1})",
    ast.Mod: "(1.0 * {0} % {1})",
    ast.USub: "(-{0})",
    ast.UAdd: "(+{0})",
}
_COMPARISONS: dict[type, str] = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.In: "in",
    ast.NotIn: "not in",
}
# Comparing one of these with anything takes constant time.
_SMALL = types.IS_NUMBER | types.IS_EMPTY | types.IS_ACTOR | types.IS_REFERENCE
_ORDERED = (types.IS_NUMBER, types.FOR_TEXT, types.IS_LIST, types.IS_REFERENCE)


class Expression(NamedTuple):
    python: str
    type: Type
    # What one evaluation costs, beside what its loops and functions charge as they run.
    work: int = 1


class Translation(NamedTuple):
    expression: Expression
    # Each part whose type cannot be right, and whether every evaluation gets there.
    type_errors: list[tuple[str, bool]]
    # The names and properties that it reads, itself or in a formula that it calls. With a constant id there
    # is also "stats.attack", or "zones.hand" if it does more than count the cards. Any other id is "?".
    # A variable is as in "$target".
    reads: frozenset[str]


class Declarations(Protocol):
    """What a translation needs to know of the whole pack."""

    formula_arities: dict[str, int]

    def call(self, name: str, arguments: Sequence[Type]) -> Translation:
        """A named formula for arguments of these types. Its Python is the name of its function."""

    def type_of_table(self, table_id: str) -> Type: ...

    def type_of_text(self, text: str) -> Type: ...

    def type_of_property(self, name: str) -> Type | None: ...


@dataclass(frozen=True)
class FormulaContext:
    """What a formula can read where it stands."""

    variables: Mapping[str, Type] = field(default_factory=dict)
    values: Mapping[str, Number] = field(default_factory=dict)
    events: tuple[str, ...] = ()
    # The resource that `current`, `minimum`, `maximum` and `percent` stand for.
    pool: str | None = None
    # In a trait, a value that is not among `values` is that of `self`.
    is_in_trait: bool = False
    locals: Mapping[str, Type] = field(default_factory=dict)
    # False in a branch that an evaluation may skip.
    is_certain: bool = True


def constant(value: bool | Number | str) -> str:
    if isinstance(value, str):
        if any("\ud800" <= character <= "\udfff" for character in value):
            raise BadFormula("a text holds half of a surrogate pair; write the character itself")
    elif abs(value) > 1e308 or math.isnan(value):
        raise BadFormula("the number is not finite")
    elif abs(value) > MAX_NUMBER:
        value = float(value)
    return repr(value)


class Translator:
    """Translates one formula. `references` gathers the names that must exist, with what each names."""

    def __init__(self, declarations: Declarations) -> None:
        self.references: list[tuple[str, str]] = []
        # Each `name` of `values.name`.
        self.values_read: list[str] = []
        self._declarations = declarations
        self._type_errors: list[tuple[str, bool]] = []
        self._reads: set[str] = set()

    def translate(self, source: bool | Number | str, context: FormulaContext) -> Translation:
        """Raises `BadFormula`."""
        try:
            expression = self._expression(
                parse(source) if isinstance(source, str) else ast.Constant(source), context
            )
        except RecursionError:
            raise BadFormula(TOO_DEEP) from None
        return Translation(expression, self._type_errors, frozenset(self._reads))

    def _expression(self, node: ast.expr, context: FormulaContext) -> Expression:
        match node:
            case ast.Constant(value=str() as text):
                return Expression(constant(text), self._declarations.type_of_text(text))
            case ast.Constant(value=bool() | int() | float() as number):
                return Expression(constant(number), NUMBER, 0)
            case ast.Name(id=name):
                return self._name(name, context)
            case ast.BinOp(left, ast.Add(), right):
                return self._sum(
                    node, self._expression(left, context), self._expression(right, context), context
                )
            case ast.BinOp(left, op, right) if type(op) in _ARITHMETIC:
                operands = [
                    self._typed_expression(types.IS_NUMBER, operand, context) for operand in (left, right)
                ]
                return _combined(_ARITHMETIC[type(op)], NUMBER, operands)
            case ast.UnaryOp(ast.Not(), operand):
                return _combined("(not {0})", NUMBER, [self._expression(operand, context)])
            case ast.UnaryOp(op, operand) if type(op) in _ARITHMETIC:
                return _combined(
                    _ARITHMETIC[type(op)], NUMBER, [self._typed_expression(types.IS_NUMBER, operand, context)]
                )
            case ast.BoolOp(op, [first, *rest]):
                branch = replace(context, is_certain=False)
                operands = [
                    self._expression(first, context),
                    *[self._expression(one, branch) for one in rest],
                ]
                python = (" and " if isinstance(op, ast.And) else " or ").join(one.python for one in operands)
                return Expression(
                    f"({python})", union(*[one.type for one in operands]), _work(operands) + len(rest)
                )
            case ast.Compare(_, ops, _) if all(type(op) in _COMPARISONS for op in ops):
                return self._comparison(node, context)
            case ast.IfExp(test, body, orelse):
                branch = replace(context, is_certain=False)
                condition = self._expression(test, context)
                yes, no = self._expression(body, branch), self._expression(orelse, branch)
                python = f"({yes.python} if {condition.python} else {no.python})"
                return Expression(
                    python, union(yes.type, no.type), 1 + condition.work + max(yes.work, no.work)
                )
            case ast.List(items) | ast.Tuple(items):
                return _list([self._expression(item, context) for item in items])
            case ast.ListComp() | ast.GeneratorExp():
                return self._comprehension(node, context, keyed=False)
            case ast.Call(ast.Name(id=name), arguments, []):
                return self._call(name, arguments, context)
            case ast.Attribute(base, name):
                return self._attribute(base, name, context)
            case ast.Subscript(base, ast.Slice(lower, upper, None)):
                whole = self._typed_expression(types.FOR_SEQUENCE, base, context, takes_id=True)
                bounds = [self._bound(bound, context) for bound in (lower, upper)]
                return _combined("sliced(tx, {0}, {1}, {2})", whole.type, [whole, *bounds], 2 * _CALL)
            case ast.Subscript(base, key):
                return self._subscript(base, key, context)
        raise BadFormula(f"{ast.unparse(node)!r} is not part of the formula language")

    def _typed_expression(
        self, wanted: int, node: ast.expr, context: FormulaContext, user: str = "", takes_id: bool = False
    ) -> Expression:
        """With `takes_id` an actor will do for a text, as in `'goblin' in target`."""
        expression = self._expression(node, context)
        if takes_id and expression.type.kinds & types.IS_ACTOR:
            return expression._replace(type=union(expression.type, types.ANY_TEXT))
        if expression.type.fits(wanted):
            return expression
        noun = types.wanted_noun(wanted)
        need = f"{user} needs {noun}" if user else f"{noun} is needed there"
        self._add_type_error(f"{quoted(node)} is {expression.type}, and {need}", context)
        return expression._replace(type=NEVER)

    def _add_type_error(self, mistake: str, context: FormulaContext) -> None:
        self._type_errors.append((mistake, context.is_certain))

    def _bound(self, node: ast.expr | None, context: FormulaContext) -> Expression:
        if node is None:
            return Expression("None", NUMBER)
        return _combined(
            "to_count({0})", NUMBER, [self._typed_expression(types.FOR_COUNT, node, context)], _CALL
        )

    def _sum(
        self, node: ast.expr, left: Expression, right: Expression, context: FormulaContext
    ) -> Expression:
        results = [
            gives
            for kinds, gives in (
                (types.IS_NUMBER, NUMBER),
                (types.FOR_TEXT, types.ANY_TEXT),
                (types.IS_LIST, list_of(union(left.type.item, right.type.item))),
            )
            if left.type.fits(kinds) and right.type.fits(kinds)
        ]
        if not results:
            self._add_type_error(f"{quoted(node)} adds {right.type} to {left.type}", context)
        if left.type.is_only(types.IS_NUMBER) or right.type.is_only(types.IS_NUMBER):
            return _combined("(0.0 + {0} + {1})", union(*results), [left, right])
        return _combined("add(tx, {0}, {1})", union(*results), [left, right], _CALL)

    def _comparison(self, node: ast.Compare, context: FormulaContext) -> Expression:
        self._refer_to_compared_ids(node, context)
        left = self._expression(node.left, context)
        python, work, is_small = left.python, left.work, _is_small(node.left, left)
        for op, operand in zip(node.ops, node.comparators, strict=True):
            if isinstance(op, ast.In | ast.NotIn):
                right = self._typed_expression(types.FOR_COLLECTION, operand, context, "`in`", takes_id=True)
                paid = f"charge_search(tx, {right.python}, {is_small})"
            else:
                right = self._expression(operand, context)
                paid = (
                    right.python
                    if is_small or _is_small(operand, right)
                    else f"charge_comparison(tx, {right.python})"
                )
                is_ordered = any(left.type.fits(kinds) and right.type.fits(kinds) for kinds in _ORDERED)
                if not (is_ordered or isinstance(op, ast.Eq | ast.NotEq)):
                    self._add_type_error(f"{quoted(node)} compares {left.type} with {right.type}", context)
            python += f" {_COMPARISONS[type(op)]} {paid}"
            work += right.work + (1 if paid == right.python else _CALL)
            left, is_small = right, _is_small(operand, right)
        return Expression(f"({python})", NUMBER, work)

    def _refer_to_compared_ids(self, node: ast.Compare, context: FormulaContext) -> None:
        """A misspelt tag or id would otherwise just never match."""
        sides = node.left, node.comparators[0]
        for read, texts in (sides, sides[::-1]):
            match read:
                case ast.Name(name) if name in vocabulary.NAMES and name not in context.locals:
                    kind = vocabulary.KINDS_OF_ID.get(name)
                case ast.Attribute(base, name) if not _is_in_table(base):
                    kind = vocabulary.KINDS_OF_ID.get(name)
                case _:
                    kind = None
            self.references += [(kind, text) for text in texts_in(texts)] if kind else []

    def _name(self, name: str, context: FormulaContext) -> Expression:
        if name in context.locals:
            return Expression(f"v_{name}", context.locals[name], 0)
        if name in context.variables:
            self._reads.add(f"${name}")
            return Expression(f"scope[{name!r}]", context.variables[name])
        if context.pool and name in vocabulary.POOL_FIELDS:
            return _pool_field(_source(context), Expression(repr(context.pool), types.WORD), name)
        if name in vocabulary.NAMES:
            self._reads |= {name, "$self"} if name == "owner" else {name}
            builtin = vocabulary.NAMES[name]
            return Expression(builtin.python, builtin.gives, _CALL * (1 + builtin.python.count("(")))
        raise BadFormula(
            describe_unknown("variable", name, [*context.locals, *context.variables, *vocabulary.NAMES])
        )

    def _id(self, kind: str, node: ast.expr, context: FormulaContext) -> Expression:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            self.references.append((kind, node.value))
        elif kind == "value":
            self._reads.add(ANY_VALUE)
        return self._typed_expression(types.FOR_TEXT, node, context)

    def _attribute(self, base: ast.expr, name: str, context: FormulaContext) -> Expression:
        match base:
            case ast.Subscript(ast.Attribute(holder, "resources"), key):
                self._reads.add("resources")
                entity = self._typed_expression(types.FOR_ENTITY, holder, context, "`.resources`")
                return _pool_field(entity, self._id("resource", key, context), name)
            case ast.Subscript(ast.Name("resources"), key):
                self._reads |= {"resources", "$source"}
                return _pool_field(_source(context), self._id("resource", key, context), name)
            case ast.Attribute(_, "resources") | ast.Name("resources"):
                fields = ", ".join(vocabulary.POOL_FIELDS)
                raise BadFormula(f"resources.{name} must be followed by a field: {fields}")
            case ast.Name("event") if context.events:
                return self._event_field(name, context)
            case ast.Call(ast.Name("definition"), arguments, []) if self._is_builtin("definition"):
                return self._of_definition(arguments, name, None, context)
            case ast.Name("statistics"):
                return self._subscript(base, ast.Constant(name), context)
        if _is_in_table(base):
            return self._item(base, ast.Constant(name), context)
        if name in vocabulary.PROPERTIES:
            self._reads.add(name)
            builtin = vocabulary.PROPERTIES[name]
            read = _property(builtin, self._typed_expression(builtin.of, base, context, f"`.{name}`"))
            return read._replace(type=self._declarations.type_of_property(name) or builtin.gives)
        if name == "resources" or name in vocabulary.KEYED_PROPERTIES:
            rest = " and a field" if name == "resources" else ""
            raise BadFormula(f"{name} must be followed by an id{rest}")
        raise BadFormula(
            describe_unknown(
                "property", name, [*vocabulary.PROPERTIES, *vocabulary.KEYED_PROPERTIES, "resources"]
            )
        )

    def _event_field(self, name: str, context: FormulaContext) -> Expression:
        self.references += [(f"field of {event}", name) for event in context.events]
        is_built_in = all(event.rpartition(":")[2] in EVENTS for event in context.events)
        known = vocabulary.COMMON_EVENT_FIELDS | (vocabulary.EVENT_FIELDS if is_built_in else {})
        return Expression(f"scope['event'][{name!r}]", known.get(name, ANY), 2)

    def _subscript(self, base: ast.expr, key: ast.expr, context: FormulaContext) -> Expression:
        match base, key:
            case ast.Name("values"), ast.Constant(str(name)):
                return self._value(name, context)
            case ast.Name("paid"), _ if "paid" in context.variables:
                return _combined("scope['paid'].get({0}, 0)", NUMBER, [self._id("resource", key, context)], 2)
            case ast.Name(name), _ if name in vocabulary.KEYED_NAMES:
                self._reads.add(name)
                kind, builtin = vocabulary.KEYED_NAMES[name]
                id, gives = self._id(kind, key, context), builtin.gives
                if name == "tables" and isinstance(key, ast.Constant):
                    gives = self._declarations.type_of_table(str(key.value))
                return Expression(builtin.python.format(key=id.python), gives, id.work + 3)
            case ast.Attribute(
                ast.Call(ast.Name("definition"), arguments, []), "values" | "attributes" as name
            ), _ if self._is_builtin("definition"):
                return self._of_definition(arguments, name, key, context)
            case ast.Attribute(holder, name), _ if name in vocabulary.KEYED_PROPERTIES and not _is_in_table(
                base
            ):
                self._reads |= {name, f"{name}.{(texts_in(key) or ['?'])[0]}"}
                kind, builtin = vocabulary.KEYED_PROPERTIES[name]
                read = _property(
                    builtin,
                    self._typed_expression(builtin.of, holder, context, f"`.{name}`"),
                    self._id(kind, key, context),
                )
                holds_no_actor = name == "zones" and isinstance(key, ast.Constant) and key.value != "actors"
                return read._replace(type=list_of(types.REFERENCE)) if holds_no_actor else read
        return self._item(base, key, context)

    def _value(self, name: str, context: FormulaContext) -> Expression:
        self.values_read.append(name)
        if name in context.values:
            return Expression(constant(context.values[name]), NUMBER)
        if not context.is_in_trait:
            raise BadFormula(describe_unknown("value", name, context.values))
        self._reads.add("$self")
        holder, key = Expression("scope['self']", types.ENTITY), Expression(constant(name), types.WORD)
        return _property(vocabulary.KEYED_PROPERTIES["values"][1], holder, key)

    def _is_builtin(self, function: str) -> bool:
        """A pack's own formula of that name comes first."""
        return function not in self._declarations.formula_arities

    def _of_definition(
        self, arguments: list[ast.expr], name: str, key: ast.expr | None, context: FormulaContext
    ) -> Expression:
        _check_arity("definition", len(arguments), 2, 2)
        if name not in vocabulary.DEFINITION_PROPERTIES or (key is None) != (name == "tags"):
            raise BadFormula(_AFTER_DEFINITION)
        kind, id = arguments
        names = kind.value if isinstance(kind, ast.Constant) and isinstance(kind.value, str) else "definition"
        parts = [self._id("kind", kind, context), self._id(names, id, context)]
        parts += [self._id(name.removesuffix("s"), key, context)] if key else []
        builtin = vocabulary.DEFINITION_PROPERTIES[name]
        return _combined(builtin.python, builtin.gives, parts, 4 * _CALL)

    def _item(self, base: ast.expr, key: ast.expr, context: FormulaContext) -> Expression:
        collection = self._typed_expression(types.FOR_COLLECTION, base, context)
        whole, gives = collection.type, collection.type.item
        if whole.kinds == types.IS_OBJECT:
            index = self._typed_expression(types.FOR_TEXT, key, context)
            if whole.fields is not None and isinstance(key, ast.Constant) and isinstance(key.value, str):
                gives = whole.fields.get(key.value, NEVER)
                # A key that no row has yet may be read where the formula has first asked for it.
                if key.value not in whole.fields and context.is_certain:
                    self._add_type_error(
                        describe_unknown(f"key of {quoted(base)}", key.value, whole.fields), context
                    )
        else:
            wanted = types.FOR_ANYTHING if whole.fits(types.IS_OBJECT) else types.FOR_COUNT
            index = self._typed_expression(wanted, key, context)
        return _combined("at({0}, {1})", gives, [collection, index], 2 * _CALL)

    def _call(self, name: str, arguments: list[ast.expr], context: FormulaContext) -> Expression:
        if name in vocabulary.RANKINGS:
            return self._ranking(name, arguments, context)
        if name in vocabulary.FUNCTIONS:
            return self._function(name, arguments, context)
        if name == "definition" and self._is_builtin(name):
            raise BadFormula(_AFTER_DEFINITION)
        arities = self._declarations.formula_arities
        if name not in arities:
            raise BadFormula(
                describe_unknown("function", name, [*vocabulary.FUNCTIONS, *vocabulary.RANKINGS, *arities])
            )
        _check_arity(name, len(arguments), arities[name], arities[name])
        given = [self._expression(argument, context) for argument in arguments]
        callee, type_errors, reads = self._declarations.call(name, [one.type for one in given])
        self._reads |= reads
        for mistake, _ in type_errors:
            self._add_type_error(f"{name} cannot take these arguments: {mistake}", context)
        python = f"{callee.python}(tx, scope, {', '.join(one.python for one in given)})"
        return Expression(python, callee.type, callee.work + _work(given) + len(given) + _CALL)

    def _function(self, name: str, arguments: list[ast.expr], context: FormulaContext) -> Expression:
        function = vocabulary.FUNCTIONS[name]
        _check_arity(name, len(arguments), len(function.takes), function.most or len(function.takes))
        read_before = set(self._reads)
        self._reads.add(name)
        if name in ("min", "max") and len(arguments) > 1:
            return self._extreme(name, arguments, context)
        if name == "definitions":
            given = [
                self._id("tag" if i else "kind", argument, context) for i, argument in enumerate(arguments)
            ]
        else:
            takes = [*function.takes, *function.takes[-1:] * len(arguments)]
            given = [
                self._typed_expression(*pair, context, name) for pair in zip(takes, arguments, strict=False)
            ]
        if name == "count" and only_lists_zones(arguments[0]):
            self._reads = read_before | {word for word in self._reads if not word.startswith("zones.")}
        if not (item := given[0].type.item).fits(function.of_items):
            wanted = types.wanted_noun(function.of_items)
            self._add_type_error(
                f"each item of {quoted(arguments[0])} is {item}, and {name} needs {wanted}", context
            )
        gives = function.gives if isinstance(function.gives, Type) else function.gives(given[0].type)
        python = function.python.format(
            *[one.python for one in given], all=", ".join(one.python for one in given)
        )
        return Expression(python, gives, _work(given) + len(given) + _CALL * function.python.count("("))

    def _extreme(self, name: str, arguments: list[ast.expr], context: FormulaContext) -> Expression:
        """The least or the greatest of several arguments."""
        given = [self._expression(argument, context) for argument in arguments]
        if not any(all(one.type.fits(kinds) for one in given) for kinds in _ORDERED):
            sorts = " with ".join(dict.fromkeys(str(one.type) for one in given))
            self._add_type_error(f"{name} compares {sorts}", context)
        items = _list(given)
        # Only numbers can be compared with a number.
        if any(one.type.kinds == types.IS_NUMBER for one in given[:2]):
            return _combined(name + "({0})", NUMBER, [items], _CALL)
        return _combined(name + "(to_list(tx, {0}))", items.type.item, [items], 4 * _CALL)

    def _ranking(self, name: str, arguments: list[ast.expr], context: FormulaContext) -> Expression:
        if len(arguments) != 1 or not isinstance(arguments[0], ast.GeneratorExp):
            raise BadFormula(f"{name} takes `key for item in items`")
        descending, is_single = vocabulary.RANKINGS[name]
        keyed = self._comprehension(arguments[0], context, keyed=True)
        ranked = _combined(f"ranked(tx, {{0}}, {descending})", keyed.type, [keyed], 8 * _CALL)
        return _combined("first({0})", union(keyed.type.item, types.EMPTY), [ranked]) if is_single else ranked

    def _comprehension(
        self, node: ast.ListComp | ast.GeneratorExp, context: FormulaContext, keyed: bool
    ) -> Expression:
        """With `keyed` it makes pairs of the element and the item, but is typed as a list of the items."""
        clauses = []
        for clause in node.generators:
            if not isinstance(clause.target, ast.Name) or clause.is_async:
                raise BadFormula("`for` takes one name")
            items, name = (
                self._typed_expression(types.IS_LIST, clause.iter, context, "`for`"),
                clause.target.id,
            )
            item = Expression(f"v_{name}", (items.type.inner or ANY) if items.type.kinds else NEVER)
            context = replace(context, locals={**context.locals, name: item.type})
            tests = []
            for test in clause.ifs:
                tests.append(self._expression(test, context))
                context = replace(context, is_certain=False)
            clauses.append((item, items, tests))
        element = self._expression(node.elt, context)
        if keyed:
            element = _combined("({0}, {1})", item.type, [element, item], _LIST)
        # Each loop pays, for each of its items, for all that lies inside it.
        python, work = "", element.work
        for item, items, tests in reversed(clauses):
            ifs = "".join(f" if {test.python}" for test in tests)
            price = work + _work(tests) + len(tests)
            python = f" for {item.python} in loop(tx, {items.python}, {price}){ifs}{python}"
            work = items.work + _CALL
        return Expression(f"[{element.python}{python}]", list_of(element.type), work + _CALL)


def _work(parts: Sequence[Expression]) -> int:
    return 1 + sum([part.work for part in parts])


def _combined(python: str, gives: Type, parts: Sequence[Expression], work: int = 0) -> Expression:
    return Expression(python.format(*[part.python for part in parts]), gives, _work(parts) + work)


def _list(items: Sequence[Expression]) -> Expression:
    python = f"[{', '.join(item.python for item in items)}]"
    return Expression(
        python, list_of(union(*[item.type for item in items])), _work(items) + len(items) + _LIST
    )


def _source(context: FormulaContext) -> Expression:
    return Expression("scope['source']", context.variables["source"])


def _property(builtin: vocabulary.Builtin, entity: Expression, key: Expression | None = None) -> Expression:
    is_actor = entity.type.kinds == types.IS_ACTOR
    row = f"tx.rows[{entity.python}]" if is_actor else f"row_of(tx, {entity.python})"
    python = builtin.python.format(row=row, entity=f"entity(tx, {entity.python})", key=key and key.python)
    calls = builtin.python.count("(") + builtin.python.count("{entity}") + (not is_actor)
    return Expression(python, builtin.gives, _work([entity, key] if key else [entity]) + 2 + _CALL * calls)


def _pool_field(entity: Expression, resource: Expression, name: str) -> Expression:
    if name not in vocabulary.POOL_FIELDS:
        raise BadFormula(describe_unknown("field of a resource", name, vocabulary.POOL_FIELDS))
    python = vocabulary.POOL_FIELDS[name].format("{row}.resources.get({key}, NO_POOL)")
    return _property(vocabulary.Builtin(python, NUMBER), entity, resource)


def _is_small(node: ast.expr, expression: Expression) -> bool:
    is_short_text = isinstance(node, ast.Constant) and len(expression.python) < 100
    return is_short_text or (bool(expression.type.kinds) and expression.type.is_only(_SMALL))


def _is_in_table(node: ast.expr) -> bool:
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return isinstance(node, ast.Name) and node.id == "tables"


def _check_arity(name: str, given: int, least: int, most: int) -> None:
    if not least <= given <= most:
        more = "" if least == most else " or more" if most == vocabulary.MAX_ARGUMENTS else f" or {most}"
        raise BadFormula(f"{name} takes {least}{more} arguments, not {given}")
