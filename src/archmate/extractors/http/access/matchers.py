"""The requests that a rule in Java or Kotlin configuration is about, also where a list of them is computed."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice, product
from typing import NamedTuple

from archmate.extractors.http.access.code import Code
from archmate.extractors.http.access.guard import Request
from archmate.extractors.http.access.operations import any_of, fits
from archmate.extractors.http.endpoint import VERBS
from archmate.extractors.http.values import Class, Closure, External, Instance, Scope, Value, flat
from archmate.languages.jvm.placeholders import fill
from archmate.languages.jvm.settings import Settings
from archmate.syntax import nodes as d
from archmate.syntax.helpers import calls_in, dotted, last_name, walk

_KEEPS_ITS_OWNER = r"to(?:Array|TypedArray|List|Set)|stream|collect|distinct|split|value|name"
_HOLDS_ITS_ARGUMENTS = (
    r"(?:Ant|Mvc|PathPattern|Or)\w*Matcher|(?:ant|mvc|path)?[mM]atchers?|(?:path)?[pP]attern|of|asList|stream"
)
_MAKES_A_LIST = r"(?:new)?(?:Array|Linked|Hash|LinkedHash)(?:List|Set)|mutable(?:List|Set)Of"
_MAX_DEPTH = 8
_REMOTE_SETTINGS = ("spring.cloud.nacos.config.server-addr", "spring.cloud.config.uri")


class Matcher(NamedTuple):
    pattern: str = "/**"
    verb: str = ""
    mark: str = ""
    """An annotation that the handler must have."""
    is_certain: bool = True
    """False if it matches no more than this, but perhaps less."""


ANYTHING, UNREAD = Matcher(), Matcher(is_certain=False)


def matches(matchers: list[Matcher], request: Request) -> bool | None:
    """None if it cannot be told."""
    return any_of(
        [
            (is_certain and verb in ("", request.method)) or None
            for pattern, verb, mark, is_certain in matchers
            if not verb or request.method in (verb, "ANY")
            if (mark in request.marks if mark else fits(pattern, request.path))
        ]
    )


class Place(NamedTuple):
    function: Closure
    scope: Scope
    given: dict[str, list[Matcher]]
    """What its parameters are."""
    depth: int = 0


class Matchers:
    def __init__(self, code: Code, settings: Settings) -> None:
        self._code, self._engine, self._settings = code, code.engine, settings
        self._setting = cache(self._find_setting)

    def place(self, function: Closure) -> Place:
        return Place(function, self._engine.scope_inside(function), {})

    def of_arguments(self, arguments: Sequence[d.Expression], place: Place) -> list[Matcher]:
        """A verb among them applies to the others."""
        found = [matcher for argument in arguments for matcher in self._of(argument, place)]
        verbs = [matcher.pattern for matcher in found if matcher.pattern in VERBS]
        others = [matcher for matcher in found if matcher.pattern not in VERBS]
        if verbs and len(arguments) == len(verbs):
            others = [ANYTHING]
        return [matcher._replace(verb=verb or matcher.verb) for matcher in others for verb in verbs or [""]]

    def setting(self, owner: Value, name: str) -> Value:
        """A list of texts, or a flag, that settings give to a field."""
        return self._setting(owner.of, name) if isinstance(owner, Instance) else None

    def _find_setting(self, of: Class, name: str) -> Value:
        found = self._member(of, name, "")
        matchers = self._of_field(*found) if found else None
        if not (found and matchers) or any(matcher.mark or not matcher.is_certain for matcher in matchers):
            return None
        texts: list[Value] = [matcher.pattern for matcher in matchers]
        if found[1].type.lower() == "boolean":
            return texts == ["true"]
        return texts if re.search(r"List|Set|Array|\[", found[1].type) else None

    def _of(self, written: d.Expression, place: Place) -> list[Matcher]:
        if place.depth > _MAX_DEPTH:
            return [UNREAD]
        place = place._replace(depth=place.depth + 1)
        if any(last_name(node) == "isPreFlightRequest" for node in walk([written])):
            return [Matcher(verb="OPTIONS")]
        match written:
            case d.Spread(inner) | d.Cast(inner):
                return self._of(inner, place)
            case d.Items(items):
                return [matcher for item in items for matcher in self._of(item, place)]
            case d.Choice(options):
                return [matcher._replace(is_certain=False) for option in options for matcher in self._of(option, place)]
            case d.Concatenation(parts):
                return list(map(_joined, islice(product(*(self._of(part, place) for part in parts)), 200)))
            case d.Name("anyRequest" | "anyExchange"):
                return [ANYTHING]
            case d.Name(name) if name in place.given:
                return place.given[name]
            case d.Name(name) if sources := list(_sources(name, place.function.function)):
                return [matcher for source in sources for matcher in self._of(source, place)]
        if (configured := self._configured(written, place)) is not None:
            return configured
        if isinstance(written, d.Call) and (found := self._of_call(written, place)) is not None:
            return found
        values = flat(self._engine.fold_in(written, place.scope))
        texts = [
            value.simple_name if isinstance(value, External) and value.simple_name in VERBS else value
            for value in values
        ]
        return [Matcher(text) if isinstance(text, str) else UNREAD for text in texts] or [UNREAD]

    def _of_call(self, call: d.Call, place: Place) -> list[Matcher] | None:
        name, owner = last_name(call), call.callee.owner if isinstance(call.callee, d.Attribute) else None
        if any(isinstance(node, d.Name) and node.id in ("EndpointRequest", "PathRequest") for node in walk([call])):
            return []
        callee = self._engine.fold_in(call.callee, place.scope)
        if isinstance(callee, Closure) and callee.function.body:
            if marked := self._marked(self._code.text_of(callee)):
                return marked
            given = {
                p.name: self._of(a, place) for p, a in zip(callee.function.parameters, call.arguments, strict=False)
            }
            inner = Place(callee, self._engine.scope_inside(callee), given, place.depth)
            returned = [step.value for step in callee.function.body if isinstance(step, d.Return)]
            return self._of(returned[0] if len(returned) == 1 else d.Choice(returned), inner) if returned else None
        if name == "toArray" and owner and dotted(owner)[:1].isupper() and dotted(owner).endswith(("Util", "Utils")):
            return self._of(call.arguments[0], place) if call.arguments else None
        if call.arguments and re.fullmatch(f"{_HOLDS_ITS_ARGUMENTS}|{_MAKES_A_LIST}", name):
            return self.of_arguments(call.arguments, place)
        is_wrapping = name == "map" and any(isinstance(argument, d.Reference) for argument in call.arguments)
        if owner and (is_wrapping or re.fullmatch(_KEEPS_ITS_OWNER, name)):
            return self._of(owner, place)
        table = self._of(owner, place) if owner and name == "get" else []
        return table if table and all(matcher.mark for matcher in table) else None

    def _marked(self, text: str) -> list[Matcher]:
        """Code that goes through the handlers and looks for an annotation lists those that have it."""
        asked = re.findall(r"Annotat\w+\((?:[^()]|\(\))*?(\w+)(?:\.|::)class", text) if "andlerMethods" in text else []
        return [Matcher(mark=name) for name in dict.fromkeys(asked) if not name.endswith(("Mapping", "Controller"))]

    def _configured(self, written: d.Expression, place: Place) -> list[Matcher] | None:
        """A field that settings fill in, or that its class fills from the handlers."""
        found = self._field(written, place)
        return found and self._of_field(*found)

    def _of_field(self, of: Class, field: d.Variable, key: str) -> list[Matcher] | None:
        if marked := self._marked(self._engine.search.text(of.file)) if not key else []:
            return marked
        for call in field.annotations:
            if last_name(call) == "Value" and isinstance(
                text := self._engine.fold([*call.arguments, d.Opaque()][0], of.file), str
            ):
                return self._listed(text.replace("\\$", "$"))
        if not key:
            return None
        entries = [self._settings.get(key), *(self._settings.get(f"{key}[{index}]") for index in range(200))]
        if any(entries):
            return self._listed(",".join(filter(None, entries)))
        if self._settings.first(*_REMOTE_SETTINGS) or re.search(
            "nacos:|configserver:", self._settings.first("spring.config.import")
        ):
            return [UNREAD]
        default = flat(self._engine.fold(field.value, of.file, of.type)) if field.value else []
        return [Matcher(text) if isinstance(text, str) else UNREAD for text in default if not _is_empty(text)]

    def _listed(self, text: str) -> list[Matcher]:
        filled = None if "#{" in text else fill(text, self._settings)
        return [UNREAD] if filled is None else [Matcher(part.strip()) for part in filled.split(",")]

    def _field(self, written: d.Expression, place: Place) -> tuple[Class, d.Variable, str] | None:
        """Of a field or its getter: its class, itself, and its key if settings are bound to that class."""
        read = written.callee if isinstance(written, d.Call) and not written.arguments else written
        if not isinstance(read, d.Name | d.Attribute):
            return None
        outer = self._field(read.owner, place) if isinstance(read, d.Attribute) else None
        owner = self._engine.fold_in(read.owner, place.scope) if isinstance(read, d.Attribute) else place.function.this
        of = self._engine.class_named(outer[1].type, outer[0].file, outer[0].type) if outer else None
        of = of or (owner.of if isinstance(owner, Instance) else None)
        return self._member(of, last_name(read), outer[2] if outer else "") if of else None

    def _member(self, of: Class, name: str, prefix: str) -> tuple[Class, d.Variable, str] | None:
        name = re.sub(r"^(?:get|is)([A-Z])", lambda found: found[1].lower(), name)
        for holder in self._engine.lineage(of):
            for field in holder.type.fields:
                if field.name == name and "constant" not in field.modifiers:
                    prefix = prefix or self._prefix(holder)
                    return holder, field, prefix and f"{prefix}.{name}"
        return None

    def _prefix(self, of: Class) -> str:
        for call in of.type.annotations:
            if last_name(call) == "ConfigurationProperties":
                written = [
                    *call.arguments,
                    *(call.keywords[key] for key in ("prefix", "value") if key in call.keywords),
                ]
                return next(
                    (text for part in written if isinstance(text := self._engine.fold(part, of.file, of.type), str)), ""
                )
        return ""


def _sources(name: str, function: d.Function) -> Iterator[d.Expression]:
    """All that a local variable is given, or is made to hold."""
    for node in walk(function.body):
        match node:
            case d.Assignment(d.Name(target), value) if target == name:
                is_empty = (
                    isinstance(value, d.Call) and not value.arguments and re.fullmatch(_MAKES_A_LIST, last_name(value))
                )
                yield d.Items([]) if is_empty else value
            case d.Loop(variable, over) if variable == name:
                yield over
            case d.Call(d.Attribute(d.Name(target), "add" | "addAll"), arguments) if target == name:
                yield from arguments
            case d.Call(d.Attribute(owner, "forEach"), [d.Function() as each]):
                if name in ([parameter.name for parameter in each.parameters] or ["it"]):
                    yield owner


def _is_empty(value: Value) -> bool:
    return isinstance(value, External) and not value.arguments


def _joined(parts: tuple[Matcher, ...]) -> Matcher:
    """What is not known may be any number of segments."""
    pattern = "".join(part.pattern if part.is_certain else "/**/" for part in parts)
    return Matcher(re.sub("/+", "/", pattern), is_certain=all(part.is_certain for part in parts))


def calls_in_order(node: d.Statement) -> Iterator[d.Call]:
    """As they are made, with those in lambdas but not those in other arguments."""
    chain = []
    while isinstance(node, d.Call | d.Attribute):
        chain += [node] if isinstance(node, d.Call) else []
        node = node.callee if isinstance(node, d.Call) else node.owner
    match node:
        case d.Function(body=steps) | d.Loop(body=steps):
            yield from (call for step in steps for call in calls_in_order(step))
        case d.Return(inner) | d.Assignment(_, inner) | d.Cast(inner):
            yield from calls_in_order(inner)
        case d.Choice() | d.Opaque():
            yield from reversed(list(calls_in([node])))
    for call in reversed(chain):
        yield call
        for argument in call.arguments:
            yield from calls_in_order(argument) if isinstance(argument, d.Function) else ()


def chain_of(call: d.Call) -> list[d.Call]:
    """The call, then those that it is chained to, nearest first."""
    chain = [call]
    while isinstance(callee := chain[-1].callee, d.Attribute) and isinstance(callee.owner, d.Call):
        chain.append(callee.owner)
    return chain
