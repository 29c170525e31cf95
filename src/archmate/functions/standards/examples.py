"""Running a document's good and bad examples against the drafted rules."""

import re
from collections.abc import Iterator, Sequence
from textwrap import dedent
from typing import Literal, NamedTuple

from archmate.analysis.checking import check_endpoints
from archmate.analysis.rules import ENDPOINT_RULES
from archmate.analysis.rules.names import names_at
from archmate.analysis.rules.naming import keeps_assertion
from archmate.analysis.rules.words import STYLES
from archmate.extractors.http.endpoint import Endpoint
from archmate.functions.standards.clauses import Example
from archmate.languages.conventions import conventions_of
from archmate.languages.facts import SourceFile
from archmate.languages.registry import BY_SUFFIX, LANGUAGES, load
from archmate.spec import LAYERS, Rule, Spec

_REQUEST = re.compile(r"(?:([A-Z]+) +)?(?:https?://[^/\s]+)?(/[^\s?#]*)\S*")
_ARROW = re.compile(r"(\w+)\s*(?:->|→)\s*(\w+)")
_NAME = re.compile(r"([\w$.-]+)(?:\(.*\))?")

Verdicts = Iterator[tuple[str, bool]]
"""Each rule that applies, and whether the example keeps it."""


class ExampleResult(NamedTuple):
    text: str
    line: int
    kind: Literal["good", "bad"]
    outcome: Literal["agrees", "disagrees", "not_run"]
    broken: list[str]
    """The rules that reject it."""

    @property
    def complaint(self) -> str:
        fault = f"is rejected by {', '.join(self.broken)}" if self.broken else "passes every rule"
        return f"The document's {self.kind} example on line {self.line} {fault}: {self.text}"


def tried(example: Example, own: Sequence[Rule], spec: Spec) -> ExampleResult:
    """`own` are the rules of its paragraph. A name is held only to those, since it does not say what it names."""
    verdicts = list(_verdicts(example, own, spec))
    broken = sorted({rule for rule, kept in verdicts if not kept})
    # A bad example shows a fault in the rules only if its own clause is among those that were run.
    answered = example.good or broken or {rule.id for rule in own} & {rule for rule, _ in verdicts}
    trial = ExampleResult(example.text, example.line, "good" if example.good else "bad", "not_run", broken)
    if not (verdicts and answered):
        return trial
    return trial._replace(outcome="agrees" if example.good != bool(broken) else "disagrees")


def _verdicts(example: Example, own: Sequence[Rule], spec: Spec) -> Verdicts:
    if example.language is not None:
        yield from _code(example, own)
    elif request := _REQUEST.fullmatch(example.text):
        path = re.sub(r"(?<=/)(?::\w+|\d+)(?=/|$)", "{id}", request[2])
        broken = {finding.rule for finding in check_endpoints([Endpoint(request[1] or "ANY", path, "", 0, "")], spec)}
        unseen = {"status-code", "duplicate-route", *([] if request[1] else ["http-action"])}
        yield from (
            (rule.id, rule.id not in broken) for rule in spec.rules if rule.id in ENDPOINT_RULES.keys() - unseen
        )
    elif (arrow := _ARROW.fullmatch(example.text.lower())) and {*arrow.groups()} <= spec.layers.keys():
        yield "layer-dependency", spec.groups[LAYERS].allowed.get((arrow[1], arrow[2]), arrow[1] == arrow[2])
    elif name := _NAME.fullmatch(example.text):
        yield from _name(name[1], own)


def _name(name: str, rules: Sequence[Rule]) -> Verdicts:
    """One clause may speak of classes and of methods, and then a name need suit only one of them."""
    scopes: dict[str, list[tuple[str, bool]]] = {}
    for rule in rules:
        if rule.id in ("status-code", "http-action") and (name.isdigit() if "code" in rule.id else name.isupper()):
            yield rule.id, name in rule.values
        elif rule.id in ("naming", "layer-naming", "project-name"):
            parts = name.split(".") if rule.scope == "package_level" else [name]
            scopes.setdefault(rule.scope, []).append((rule.id, all(_keeps(part, rule) for part in parts)))
    yield from max(scopes.values(), key=lambda verdicts: all(kept for _, kept in verdicts), default=[])


def _keeps(name: str, rule: Rule) -> bool:
    if rule.test == "style":
        return any(STYLES[style](name) for style in rule.values)
    return keeps_assertion(name, rule)


def _code(example: Example, rules: Sequence[Rule]) -> Verdicts:
    language = LANGUAGES.get(example.language or "") or BY_SUFFIX.get(example.language or "")
    if language is None:
        return
    text, path = dedent(example.text), f"example.{language.suffixes[0]}"
    file = SourceFile(path, language.name)
    declared = load(language.package, "declarations").extract(text, path)
    if (wrapper := conventions_of(language.name).snippet_wrapper) and not declared.types:
        declared = load(language.package, "declarations").extract(wrapper % text, path)
    for rule in rules:
        if rule.id in ("naming", "layer-naming") and rule.scope != "package_level":
            names = names_at(rule.scope if rule.id == "naming" else "class_level", file, declared)
            chosen = (named for named in names if not named.is_constructor)
            yield from ((rule.id, _keeps(name, rule)) for named in chosen if (name := named.name.strip("_")))
