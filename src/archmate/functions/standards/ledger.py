"""Mapping a draft's rules to the clauses that they implement."""

import re
from collections.abc import Iterator

from archmate.functions.drafting.dsl import statements_of, walk
from archmate.spec import LAYERS, Rule, Spec
from archmate.spec.grammar import API_RULES, LEVELS, STRUCTURE_RULES
from archmate.spec.statements import Statement
from archmate.spec.tokens import tokenize

_RULES_OF = {name: (id,) for name, (id, _) in (STRUCTURE_RULES | API_RULES).items()} | {
    "project_name": ("project-name",),
    "uri_construction": ("uri-construction",),
    "layer": ("empty-layer",),
    "neverReaches": ("never-reaches",),
    **dict.fromkeys(("dependedOn", "notDependedOn", "connection", "dependency"), ("layer-dependency",)),
    **dict.fromkeys(("style", "pattern", "shouldBe", "shouldNotBe"), ("naming", "layer-naming")),
}
_DETAILS = ("pattern", "path", "example", "severity", "because")
_MARK = re.compile(r"// (L\d+(?:\.\d+)?)\b", re.ASCII)

Path = tuple[Statement, ...]


def rules_by_clause(dsl: str, spec: Spec) -> dict[str, list[Rule]]:
    """A statement answers the clauses that the comments on it name, or else those on the nearest block around it."""
    marks = _marks(dsl)

    def marks_on(*statements: Statement) -> set[str]:
        ends = (
            offset for statement in statements for offset in (statement.offset, max(statement.offset, statement.end))
        )
        return {mark for offset in ends for mark in marks.get(dsl.count("\n", 0, offset), ())}

    answers: dict[str, list[Rule]] = {}
    for path in _paths(dsl):
        if rules := [rule for rule in spec.rules if _gives(path, rule)]:
            own = [path[-1], *path[-1].all(*_DETAILS)]
            nearest = (marks_on(*statements) for statements in (own, *([outer] for outer in path[-2::-1])))
            for mark in next(filter(None, nearest), ()):
                answers.setdefault(mark, []).extend(rules)
    return answers


def is_marked(dsl: str) -> bool:
    return any(_marks(dsl).values())


def _paths(dsl: str) -> Iterator[Path]:
    return (path for statement in statements_of(dsl) for path in walk(statement))


def _gives(path: Path, rule: Rule) -> bool:
    statement = path[-1]
    if rule.id not in _RULES_OF.get(statement.name, ()):
        return False
    if rule.id in ("naming", "layer-naming"):
        scopes = {outer.name if outer.name in LEVELS else "".join(outer.values[:1]) for outer in path[:-1]}
        return rule.scope in scopes and rule.values == statement.values
    if statement.name in ("project_name", "uri_construction"):
        return bool(statement.values_of("pattern"))
    if rule.id == "layer-dependency":
        return rule.scope == (LAYERS if path[0].name == "foundation" else f"{path[1].name} {path[1].values[0]}")
    return not statement.values or not {*map(str.strip, statement.values)}.isdisjoint(rule.values)


def _marks(dsl: str) -> dict[int, set[str]]:
    """By line, from 0. A comment that has a line to itself marks the next line of code."""
    marks: dict[int, set[str]] = {}
    waiting: set[str] = set()
    line, code_line = 0, -1
    for token in tokenize(dsl):
        if token.kind == "comment" and code_line == line:
            marks.setdefault(line, set()).update(_MARK.findall(token.text.partition(":")[0]))
        elif token.kind == "comment":
            waiting.update(_MARK.findall(token.text.partition(":")[0]))
        elif token.kind != "newline":
            marks.setdefault(line, set()).update(waiting)
            waiting, code_line = set(), line + token.text.count("\n")
        line += token.text.count("\n")
    return marks
