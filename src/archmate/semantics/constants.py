"""Constant folding of strings: the texts that an expression can give, as far as the code says."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, product
from types import MappingProxyType
from typing import NamedTuple

from archmate.semantics.evaluator import Evaluator
from archmate.semantics.program import Program
from archmate.semantics.symbols import FunctionSymbol, Module, Symbol, TypeSymbol, VariableSymbol
from archmate.syntax import nodes
from archmate.syntax.helpers import dotted, last_name, walk

UNKNOWN = "…"
"""Stands for a part that is computed. One that is read from settings or the environment is `${NAME:default}`."""
MAX_TEXTS = 6
_MAX_STEPS = 400
_MAX_DEPTH = 16
_MAX_LENGTH = 10_000

_ENVIRONMENT = ("process.env", "import.meta.env", "os.environ", "environ")
_READS_SETTING = re.compile(
    r"(?i)(^|\.)(getenv|lookupenv|get(required)?property)$|(env|environ|config|configservice|viper)\.get\w*$"
)
_FORMAT_FIELD = re.compile(r"%[sdv]|\{\w*\}")
_SELF = ("this", "self", "cls")
_SAME_TEXT = frozenset(
    {"toString", "String", "str", "create", "URI", "URL", "toURI", "toUri", "toUriString", "build", "trim", "strip"}
    | {"fromHttpUrl", "fromUriString", "queryParam", "encode", "rstrip", "trimIndent", "trimMargin", "dedent", "Parse"}
    | {"buildAndExpand", "expand", "queryParams", "queryParamIfPresent"}
)
_LISTS = frozenset({"asList", "of", "singleton", "singletonList", "listOf", "setOf", "arrayOf"})
_APPENDS = frozenset({"concat", "append", "path", "urljoin"})


class Written(NamedTuple):
    """An expression with the place that gives its names their meaning."""

    node: nodes.Expression
    inside: Symbol
    bound: "Mapping[str, Written]" = MappingProxyType({})
    """What the function's parameters were given."""


class Constants:
    """One for each file that is read, since what it keeps is not tracked."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._evaluators: dict[Symbol, Evaluator] = {}
        self._assignments: dict[Symbol, dict[str, list[nodes.Expression]]] = {}
        self._open: list[int] = []
        self._steps = self._nesting = 0

    def texts(self, node: nodes.Expression | Written, inside: Symbol) -> list[str]:
        """Never empty. A list gives the texts of its items."""
        self._steps = 0
        return self._fold(node if isinstance(node, Written) else Written(node, inside))

    def sources(self, node: nodes.Expression | Written, inside: Symbol) -> list[Written]:
        """The expressions that a name or a call of the repository's own function stands for, or else itself."""
        self._steps = 0
        return self._sources(node if isinstance(node, Written) else Written(node, inside))

    def _sources(self, written: Written) -> list[Written]:
        if self._nesting >= _MAX_DEPTH:
            return [written]
        self._nesting += 1
        try:
            return [source for meaning in self._meanings(written) for source in self._sources(meaning)] or [written]
        finally:
            self._nesting -= 1

    def _fold(self, written: Written) -> list[str]:
        if id(written.node) in self._open or len(self._open) > _MAX_DEPTH:
            return [UNKNOWN]
        self._open.append(id(written.node))
        try:
            texts = list(islice(dict.fromkeys(self._texts(written)), MAX_TEXTS))
        finally:
            self._open.pop()
        return [text for text in texts if text != UNKNOWN and len(text) < _MAX_LENGTH] or [UNKNOWN]

    def _each(self, parts: Iterable[nodes.Expression], at: Written) -> list[list[str]]:
        return [self._fold(at._replace(node=part)) for part in parts]

    def _texts(self, written: Written) -> Iterator[str]:
        match node := written.node:
            case nodes.Constant(value):
                yield UNKNOWN if value is None else str(value)
            case nodes.Concatenation(parts):
                yield from _joined(self._each(parts, written))
            case nodes.Items(items):
                yield from (text for texts in self._each(items, written) for text in texts)
            case nodes.Choice(options):
                texts = [text for texts in self._each(options, written) for text in texts]
                is_default = len(texts) == 2 and re.fullmatch(r"\$\{[\w.-]+\}", texts[0])
                yield from [f"{texts[0][:-1]}:{texts[1]}}}"] if is_default else texts
            case nodes.Attribute(owner, name) | nodes.Index([owner, nodes.Constant(name)]) if (
                dotted(owner) in _ENVIRONMENT
            ):
                yield f"${{{name}}}"
            case nodes.Call() if _READS_SETTING.search(dotted(node.callee)) and node.arguments:
                key, *default = self._each(node.arguments[:2], written)
                yield f"${{{key[0]}:{default[0][0]}}}" if default else f"${{{key[0]}}}"
            case _:
                meanings = self._meanings(written)
                yield from (text for meaning in meanings for text in self._fold(meaning))
                if isinstance(node, nodes.Call) and not meanings:
                    yield from self._library_call(node, written)

    def _library_call(self, call: nodes.Call, at: Written) -> Iterator[str]:
        name = last_name(call)
        owner = call.callee.owner if isinstance(call.callee, nodes.Attribute) else None
        is_static = owner is None or dotted(owner) in ("String", "MessageFormat", "fmt", "url", "urllib.parse")
        operands = call.arguments if is_static or owner is None else [owner, *call.arguments]
        if name in ("format", "formatted", "Sprintf") and operands:
            for pattern, *values in islice(product(*self._each(operands, at)), MAX_TEXTS):
                named = {key: self._fold(at._replace(node=value))[0] for key, value in call.keywords.items()}
                yield _formatted(pattern, values, named)
        elif name in _LISTS:
            yield from (text for texts in self._each(call.arguments, at) for text in texts)
        elif name in _APPENDS:
            yield from _joined(self._each(operands, at))
        elif name in _SAME_TEXT and operands:
            is_class = owner is not None and last_name(owner)[:1].isupper() and name != "String"
            known = (texts for texts in self._each(operands[: 1 + is_class], at) if texts != [UNKNOWN])
            yield from next(known, ())

    def _meanings(self, written: Written) -> list[Written]:
        """One step from a name to its values, or from a call to what it returns."""
        self._steps += 1
        if self._steps > _MAX_STEPS:
            return []
        node, inside, bound = written
        match node:
            case nodes.Cast(value):
                return [written._replace(node=value)]
            case nodes.Name(name) if isinstance(inside, FunctionSymbol) and self._is_local(name, inside):
                return self._local(name, inside, bound)
            case nodes.Name(name):
                _, meaning = self._evaluator(inside).free_name(name)
                found = self._values(meaning) if isinstance(meaning, list) else []
                return found or [Written(value, inside.module) for value in self._assigned(inside.module).get(name, ())]
            case nodes.Attribute(owner, name) | nodes.Index([owner, nodes.Constant(str(name))]):
                return self._member(written, owner, name)
            case nodes.Call():
                return self._results(node, written)
        return []

    def _is_local(self, name: str, function: FunctionSymbol) -> bool:
        return name in self._assigned(function) or any(own.name == name for own in function.node.parameters)

    def _local(self, name: str, function: FunctionSymbol, bound: Mapping[str, Written]) -> list[Written]:
        """The last assignment that is not being folded goes first, so that `a += b` gives the whole text."""
        values = self._assigned(function).get(name, [])
        for position, value in enumerate(values):
            if id(value) in self._open:
                values = values[:position]
                break
        if values and any(dotted(part) == name for part in walk(values[-1:])):
            values = values[-1:]
        if values:
            return [Written(value, function, bound) for value in values]
        if name in bound:
            return [bound[name]]
        parameters = [parameter for parameter in function.node.parameters if parameter.name == name]
        return [found for parameter in parameters for found in _injected(parameter, function)]

    def _member(self, written: Written, owner: nodes.Expression, name: str) -> list[Written]:
        if dotted(owner) not in _SELF:
            sources = (
                source for meaning in self._meanings(written._replace(node=owner)) for source in self._sources(meaning)
            )
            if entries := [at._replace(node=value) for at in sources if (value := _entry(at.node, name))]:
                return entries
        receiver, found = self._evaluator(written.inside).select(nodes.Attribute(owner, name), 0)
        head = receiver.head if receiver else None
        return self._values(found) or (self._field(head, name) if isinstance(head, TypeSymbol) else [])

    def _values(self, symbols: list[Symbol]) -> list[Written]:
        variable = next((symbol for symbol in symbols if isinstance(symbol, VariableSymbol)), None)
        if not (variable and variable.owner and variable.module.path):
            return []
        self._program.inputs.read_content(variable.module.path)
        owner, value = variable.owner, variable.node.value
        if injected := _injected(variable.node, owner):
            return injected
        if isinstance(owner, TypeSymbol) and (setting := _bound_setting(owner, variable.name)):
            return [Written(nodes.Choice([nodes.Constant(f"${{{setting}}}"), *filter(None, [value])]), owner)]
        if value and value != nodes.Constant(None):
            return [Written(value, owner)]
        return self._field(owner, variable.name) if isinstance(owner, TypeSymbol) else []

    def _field(self, owner: TypeSymbol, name: str) -> list[Written]:
        """An empty text only holds the place of a value that is set later."""
        return [
            Written(value, constructor)
            for constructor in owner.constructors
            for target in (f"this.{name}", f"self.{name}", name)
            for value in self._assigned(constructor).get(target, ())
            if value != nodes.Constant("")
        ]

    def _results(self, call: nodes.Call, at: Written) -> list[Written]:
        evaluator, callee = self._evaluator(at.inside), call.callee
        found: object = None
        if isinstance(callee, nodes.Attribute):
            found = evaluator.select(callee, call.line)[1]
        elif isinstance(callee, nodes.Name):
            found = evaluator.free_name(callee.id)[1]
        function = found[0] if isinstance(found, list) and found else None
        if not (isinstance(function, FunctionSymbol) and function.module.path):
            entries = self._meanings(at._replace(node=callee)) if isinstance(callee, nodes.Attribute) else []
            lambdas = ((entry, entry.node.body) for entry in entries if isinstance(entry.node, nodes.Function))
            steps = ((entry, step) for entry, body in lambdas for step in body)
            return [entry._replace(node=step.value) for entry, step in steps if isinstance(step, nodes.Return)]
        if "generated" in function.node.modifiers and function.owner:  # a getter
            field = function.name.removeprefix("get")
            return self._values(function.owner.members.get(field[:1].lower() + field[1:], []))
        names = [parameter.name for parameter in function.node.parameters if parameter.name not in _SELF]
        given = dict(zip(names, call.arguments, strict=False)) | call.keywords
        bound = {name: at._replace(node=value) for name, value in given.items()}
        body = self._program.definition(function).body
        return [Written(step.value, function, bound) for step in body if isinstance(step, nodes.Return)]

    def _assigned(self, symbol: FunctionSymbol | Module) -> dict[str, list[nodes.Expression]]:
        if symbol not in self._assignments:
            values: dict[str, list[nodes.Expression]] = defaultdict(list)
            self._assignments[symbol] = values
            if isinstance(symbol, FunctionSymbol):
                body = self._program.definition(symbol).body
            else:
                body = self._program.sources.declarations_of(symbol.path, bodies=True).statements
            for statement in walk(body):
                if isinstance(statement, nodes.Assignment):
                    values[dotted(statement.target)].append(statement.value)
        return self._assignments[symbol]

    def _evaluator(self, inside: Symbol) -> Evaluator:
        if inside not in self._evaluators:
            self._evaluators[inside] = evaluator = Evaluator(self._program, inside)
            if isinstance(inside, FunctionSymbol):
                evaluator.start_function(inside)
        return self._evaluators[inside]


def _entry(node: nodes.Expression, name: str) -> nodes.Expression | None:
    if isinstance(node, nodes.Record):
        return node.entries.get(name)
    return node.keywords.get(name) if isinstance(node, nodes.Call) else None


def _injected(variable: nodes.Variable, inside: Symbol) -> list[Written]:
    """Spring's `@Value("${name}")`."""
    annotations = (annotation for annotation in variable.annotations if last_name(annotation) == "Value")
    return [Written(value, inside) for found in annotations for value in [*found.arguments, *found.keywords.values()]]


def _bound_setting(owner: TypeSymbol, field: str) -> str:
    """The key of a field of a settings class: Spring's `@ConfigurationProperties`, or pydantic's `BaseSettings`."""
    for annotation in owner.node.annotations:
        if last_name(annotation) == "ConfigurationProperties":
            match [*annotation.arguments, *annotation.keywords.values()]:
                case [nodes.Constant(str(prefix)), *_]:
                    return f"{prefix}.{field}"
    return field if any(parent.endswith("BaseSettings") for parent in owner.node.supertypes) else ""


def _joined(parts: list[list[str]]) -> Iterator[str]:
    return (re.sub(f"{UNKNOWN}+", UNKNOWN, "".join(texts)) for texts in islice(product(*parts), MAX_TEXTS))


def _formatted(pattern: str, values: list[str], named: Mapping[str, str]) -> str:
    following = iter(values)

    def value_of(field: re.Match[str]) -> str:
        key = field[0][1:-1]
        if pattern[: field.start()].endswith("$"):
            return field[0]
        if key.isdecimal():
            return [*values[int(key) :], UNKNOWN][0]
        return named.get(key, field[0]) if key else next(following, UNKNOWN)

    return _FORMAT_FIELD.sub(value_of, pattern)
