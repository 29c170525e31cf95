"""Building a Spec from statements. A later definition overrides an earlier one."""

import re
from typing import Any, Literal, NamedTuple

from archmate.phrase import Phrase
from archmate.spec.grammar import API_RULES, CHOICES, CONDITIONS, LEVELS, STRUCTURE_RULES
from archmate.spec.model import ANY, LAYERS, MODULES, PRESET, SERVICES, Group, Layer, Rule, Spec
from archmate.spec.patterns import matches
from archmate.spec.rule_types import UNREAD_SOURCE
from archmate.spec.source import Source, suggest
from archmate.spec.statements import Statement

_SIMPLE_RULES = STRUCTURE_RULES | API_RULES
_RULE_BLOCKS = ("foundation", "rest_api", "domain", "architecture")
_ADD_UP_IN_A_FILE = ("naming", "layer-naming", "security", "misc")
_ONE_FOR_EACH_ARGUMENT = (
    "cycle",
    "new-cycle",
    "independent-modules",
    "forbidden-library",
    "never-reaches",
    "empty-layer",
)


class _Place(NamedTuple):
    """What a statement inherits from the blocks around it."""

    source: Source
    block: str = ""
    group: str = LAYERS
    scope: str = ""
    severity: Any = "error"
    because: str = ""
    conditions: tuple[tuple[str, tuple[str, ...]], ...] = ()
    offset: int = 0

    def inside(self, statement: Statement) -> "_Place":
        return self._replace(
            block=statement.name,
            offset=statement.offset,
            severity=(self.severity, *statement.values_of("severity"))[-1],
            because=(self.because, *map(_reason, statement.all("because")))[-1],
            conditions=self.conditions
            + tuple((condition.name, condition.values) for condition in statement.all(*CONDITIONS)),
        )


class Builder:
    def __init__(self) -> None:
        self._spec = Spec([], {LAYERS: Group("layer", "", {}, {})}, [], set(), [], [])
        self._rules: dict[tuple[object, ...], list[tuple[Source, Rule]]] = {}
        self._references: list[tuple[_Place, str, int]] = []
        self._block_severities: set[Any] = set()
        self._declared: set[tuple[Source, str, str]] = set()

    def add(self, statement: Statement, source: Source) -> None:
        if statement.name == "ignore":
            self._spec.ignored.extend(statement.values)
        elif statement.name in ("caseflow", "concepts"):
            from archmate.spec.sketches import check_sketch

            check_sketch(statement, source)
            same = (statement.name, statement.values[:1])
            kept = [
                sketch
                for sketch in self._spec.sketches
                if not sketch.values or (sketch.name, sketch.values[:1]) != same
            ]
            self._spec.sketches[:] = [*kept, statement]
        else:
            self._visit(statement, _Place(source))

    def finish(self) -> Spec:
        for place, name, offset in self._references:
            group = self._spec.groups[place.group]
            if name not in group.layers and not place.source.full:
                report = place.source.error if group.kind in ("layer", "module") else place.source.warn
                report(
                    offset,
                    Phrase("No {} {!r} is declared.", "没有声明 {} {!r}。").fill(group.kind, name[:60]),
                    suggest(name, group.layers),
                )
        if modules := self._spec.groups.get(MODULES):
            _open_shared_modules(modules)
        rules = [rule for same in self._rules.values() for _, rule in same if str(rule.severity) != "off"]
        rules = [rule for rule in rules if self._has_subject(rule)]
        return self._spec._replace(rules=rules, unread_severity=self._unread_severity())

    def _unread_severity(self) -> Any:
        """As stated for the rule, or else the highest that the team's own outermost blocks have."""
        stated = [rule.severity for same in self._rules.values() for _, rule in same if rule.id == UNREAD_SOURCE]
        inherited = [severity for severity in CHOICES["severity"] if severity in self._block_severities]
        return (stated[-1:] or inherited or ["error"])[0]

    def _has_subject(self, rule: Rule) -> bool:
        """An optional layer may be empty, and a group with no patterns or paths is only drawn."""
        if rule.id == "empty-layer":
            return not self._spec.groups[rule.scope].layers[rule.values[0]].optional
        if rule.id in ("module-internals", "table-owner"):
            parts = self._spec.groups[rule.scope].layers.values()
            return any(part.tables if rule.id == "table-owner" else part.public + part.internal for part in parts)
        if rule.id != "layer-dependency":
            return True
        return any(layer.patterns or layer.paths for layer in self._spec.groups[rule.scope].layers.values())

    def _visit(self, statement: Statement, outer: _Place) -> None:
        place = outer.inside(statement)
        if statement.name in _RULE_BLOCKS and not place.source.origin.startswith(PRESET):
            self._block_severities.add(place.severity)
        match statement.name:
            case "layered" | "dependency" | "mapping":
                self._dependency_rule(statement, place)
            case "context_map" | "system":
                place = self._group(statement, place)
            case "modules" | "services":
                place = self._boundaries(statement, place)
            case "module" | "service" if outer.block in (MODULES, SERVICES):
                self._part(statement, place)
                return
            case "no_open_writes" | "no_breaking_changes":
                place = place._replace(conditions=(("unguarded", statement.values_of("unguarded")),))
                self._rule(API_RULES[statement.name][0], place, statement.values_of("accept"))
            case "layer" | "context" | "component":
                place = self._layer(statement, place)
            case "dependedOn" | "notDependedOn" | "connection" | "neverReaches":
                self._arrows(statement, place)
            case "project_name" | "uri_construction":
                self._pattern_with_examples(statement, place)
            case "include_tests" | "ignore_type_only_imports":
                self._spec.options.add(statement.name)
            case name if name in LEVELS:
                place = place._replace(scope=name, group=name)
            case "pattern" if outer.block in LEVELS and statement.all("shouldBe", "shouldNotBe"):
                place = place._replace(conditions=(*place.conditions, ("pattern", statement.values)))
            case "pattern" if outer.block in LEVELS:
                self._rule("naming", place, statement.values, test="matches")
            case "style":
                self._rule("naming", place, statement.values, test="style")
            case "shouldBe" | "shouldNotBe":
                test = statement.detail if statement.name == "shouldBe" else f"not {statement.detail}"
                self._rule("naming" if place.group in LEVELS else "layer-naming", place, statement.values, test=test)
            case "no_cycles" | "no_new_cycles":
                among = statement.values or ("layers" if outer.block == "layered" else "packages",)
                self._rule(STRUCTURE_RULES[statement.name][0], place, among)
            case "forbid_library":
                for library in statement.values:
                    self._rule("forbidden-library", place, (library.strip(),))
            case name if name in _SIMPLE_RULES:
                self._rule(_SIMPLE_RULES[name][0], place, tuple(value.strip() for value in statement.values))
        for inner in statement.body:
            self._visit(inner, place)

    def _rule(self, id: str, place: _Place, values: tuple[str, ...] = (), **details: Any) -> None:
        rule = Rule(id, place.severity, place.because, values, place.scope, conditions=place.conditions, **details)
        rule = rule._replace(file=place.source.origin, line=place.source.line_at(place.offset))
        which = values if id in _ONE_FOR_EACH_ARGUMENT else values[:1] if id == "public-files" else ()
        same = self._rules.setdefault((id, rule.scope, rule.test == "style", which), [])
        if id not in _ADD_UP_IN_A_FILE:
            same.clear()
        elif same and same[0][0] is not place.source:
            wider = set(rule.conditions)
            same[:] = [(file, old) for file, old in same if file is place.source or not wider <= set(old.conditions)]
        if values != ("",):
            same.append((place.source, rule))

    def _dependency_rule(self, statement: Statement, place: _Place) -> None:
        """Adding a layer or an arrow to included rules leaves their severity and reason as they were."""
        place = place._replace(scope=place.group)
        for _, earlier in self._rules.get(("layer-dependency", place.group, False, ()), ()):
            severity = place.severity if statement.all("severity") else earlier.severity
            place = place._replace(severity=severity, because=place.because or earlier.because)
        self._rule("layer-dependency", place)

    def _group(self, statement: Statement, place: _Place) -> _Place:
        kind: Literal["context", "component"] = "context" if statement.name == "context_map" else "component"
        key = f"{statement.name} {statement.values[0]}"
        self._spec.groups.setdefault(key, Group(kind, statement.values[0], {}, {}))
        place = place._replace(group=key)
        self._dependency_rule(statement, place)
        return place

    def _boundaries(self, statement: Statement, place: _Place) -> _Place:
        """As with layers, adding to an included block leaves its severity and reason as they were."""
        key = statement.name
        self._spec.groups.setdefault(key, Group("module" if key == MODULES else "service", key, {}, {}))
        place = place._replace(group=key, scope=key)
        for id in ("module-dependency", "module-internals") if key == MODULES else ("service-call",):
            for _, earlier in self._rules.get((id, key, False, ()), ()):
                severity = place.severity if statement.all("severity") else earlier.severity
                place = place._replace(severity=severity, because=place.because or earlier.because)
            self._rule(id, place)
        self._rule("table-owner", place)
        return place

    def _part(self, statement: Statement, place: _Place) -> None:
        """A module or a service. Stating one again adds to it, but new patterns or paths replace the old."""
        name, group = statement.values[0], self._spec.groups[place.group]
        part = group.layers.get(name, Layer(name))
        if statement.all("pattern", "path"):
            part = part._replace(patterns=statement.values_of("pattern"), paths=statement.values_of("path"))
        elif group.kind == "module" and name not in group.layers and _is_whole(statement, place.source):
            place.source.error(
                statement.offset,
                Phrase("This module selects no files.", "此模块没有选中任何文件。"),
                Phrase('Add pattern("...") or path("...").', '请添加 pattern("...") 或 path("...")。'),
            )
        group.layers[name] = part._replace(
            shared=part.shared or bool(statement.all("shared")),
            shared_within=next(iter(statement.values_of("shared")), part.shared_within),
            public=part.public + statement.values_of("public"),
            internal=part.internal + statement.values_of("internal"),
            tables=part.tables + statement.values_of("owns"),
        )
        for arrow in statement.all("uses", "calls"):
            for used, offset in zip(arrow.values, arrow.offsets, strict=True):
                group.allowed[name, used] = True
                if group.kind == "module" and used != ANY:
                    self._references.append((place, used, offset))

    def _layer(self, statement: Statement, place: _Place) -> _Place:
        name, layers = statement.values[0], self._spec.groups[place.group].layers
        if (place.source, place.group, name) in self._declared:
            message = Phrase(
                "{!r} is declared twice, and this one overrides the first.", "{!r} 声明了两次，这一处会覆盖前一处。"
            ).fill(name[:60])
            place.source.warn(
                statement.offset,
                message,
                Phrase("Give one declaration several patterns or paths.", "可以在一处声明中写多个 pattern 或 path。"),
            )
        self._declared.add((place.source, place.group, name))
        layer = layers.get(name, Layer(name))
        patterns, paths = statement.values_of("pattern"), statement.values_of("path")
        if patterns or paths:
            layer = layer._replace(patterns=patterns, paths=paths, optional=False)
            self._rule("empty-layer", place._replace(scope=place.group), (name,))
        elif statement.name == "layer" and name not in layers and _is_whole(statement, place.source):
            place.source.error(
                statement.offset,
                Phrase("This layer selects no files.", "此层没有选中任何文件。"),
                Phrase('Add pattern("...") or path("...").', '请添加 pattern("...") 或 path("...")。'),
            )
        parts = statement.values_of("aggregate") + statement.values_of("module")
        optional = layer.optional or bool(statement.all("optional"))
        layers[name] = layer._replace(optional=optional, parts=parts or layer.parts)
        return place._replace(scope=name)

    def _arrows(self, statement: Statement, place: _Place) -> None:
        self._references += [(place, *named) for named in zip(statement.values, statement.offsets, strict=True)]
        user, *others = statement.values
        for used in others:
            if statement.name == "neverReaches":
                self._rule("never-reaches", place, (user, used))
            else:
                self._spec.groups[place.group].allowed[user, used] = statement.name != "notDependedOn"

    def _pattern_with_examples(self, statement: Statement, place: _Place) -> None:
        patterns, examples = statement.values_of("pattern"), statement.all("example")
        if not patterns and place.severity != "off":
            if examples and _is_whole(statement, place.source):
                place.source.error(
                    examples[0].offset,
                    Phrase("This example has no pattern.", "此示例没有对应的 pattern。"),
                    Phrase('Add pattern("...").', '请添加 pattern("...")。'),
                )
            return
        for example in examples:
            for text, offset in zip(example.values, example.offsets, strict=True):
                plain = as_plain_segments(text) if statement.name == "uri_construction" else [text]
                if not any(matches(pattern, spelling) for pattern in patterns for spelling in plain):
                    advice = Phrase(
                        "Fix the example or the pattern, which must match the whole of it.",
                        "请修改示例或 pattern，pattern 必须匹配整个示例。",
                    )
                    place.source.error(
                        offset, Phrase("This example fails its own pattern.", "此示例不符合它自己的 pattern。"), advice
                    )
        first = examples[0].values[0] if examples else ""
        self._rule(statement.name.replace("_", "-"), place, patterns, example=first)


def _open_shared_modules(modules: Group) -> None:
    """Writes out the arrows that `shared()` and `uses("*")` stand for."""
    for user, using in modules.layers.items():
        shared = [
            name for name, module in modules.layers.items() if module.shared and _is_within(using, module.shared_within)
        ]
        targets = modules.layers if modules.allowed.pop((user, ANY), False) else shared
        modules.allowed.update({(user, used): True for used in targets if used != user})


def _is_within(module: Layer, folder: str) -> bool:
    start = folder.removesuffix("/**").strip("/")
    return not start or any(f"{path}/".startswith(f"{start}/") for path in module.paths)


def _reason(because: Statement) -> str:
    text, chinese = because.values[0], because.values[-1]
    return Phrase(text, chinese or text)


def _is_whole(statement: Statement, source: Source) -> bool:
    """False if a part of the block may have been dropped for an error, which would make a second error misleading."""
    return not source.has_error(statement.offset, statement.end)


def as_plain_segments(path: str) -> list[str]:
    """The ways to read a path for `uri_construction`: its parameters as a word, as a number, or as written."""
    return list(dict.fromkeys([re.sub(r"\{[^{}/]*\}", "id", path), re.sub(r"\{[^{}/]*\}", "1", path), path]))
