"""Mapping a draft's rules to the clauses that they implement and the rules that they replace."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from archmate.functions.drafting.dsl import statements_of, walk
from archmate.functions.standards.clauses import Clause
from archmate.functions.standards.topics import speaks_of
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
_ONE_OF_A_KIND = ("project_name", "uri_construction", "http_action", "status_code", "layer")
_DETAILS = ("pattern", "example", "severity", "because")
_MARK = re.compile(r"\bL\d+(?:\.\d+)?\b", re.ASCII)

Path = tuple[Statement, ...]


class DraftStatement(NamedTuple):
    path: Path
    marks: set[str]
    """The clauses that the comments on it name, or else those on the nearest block around it."""
    rules: list[Rule]


def rules_for(clause: Clause, stated: Sequence[DraftStatement]) -> list[Rule]:
    """The model's marks decide. A statement with none answers the clauses that plainly speak of it."""
    own = (
        candidate
        for candidate in stated
        if (clause.id in candidate.marks if candidate.marks else speaks_of(clause.text, candidate.path))
    )
    return list(dict.fromkeys(rule for candidate in own for rule in candidate.rules))


def stated_in(dsl: str, start: int, spec: Spec) -> list[DraftStatement]:
    """The statements from `start` on that really gave `spec` a rule."""
    marks = _marks(dsl)

    def marks_on(*statements: Statement) -> set[str]:
        ends = (
            offset for statement in statements for offset in (statement.offset, max(statement.offset, statement.end))
        )
        return {mark for offset in ends for mark in marks.get(dsl.count("\n", 0, offset), ())}

    stated = []
    for path in _paths(dsl):
        if path[0].offset >= start and (rules := [rule for rule in spec.rules if _gives(path, rule)]):
            own = [path[-1], *path[-1].all(*_DETAILS)]
            nearest = (marks_on(*statements) for statements in (own, *([outer] for outer in path[-2::-1])))
            stated.append(DraftStatement(path, next(filter(None, nearest), set()), rules))
    return stated


def widenings(dsl: str) -> list[str]:
    """Each statement that a later one widens. Raises ValueError if a later one takes anything away."""
    seen: dict[tuple[str, ...], tuple[str, ...]] = {}
    widened = []
    for path in _paths(dsl):
        statement = path[-1]
        if statement.name == "severity" and statement.values == ("off",):
            raise ValueError('severity("off") switches a rule off. Leave the rule out.')
        if statement.name in ("dependedOn", "notDependedOn"):
            for used in statement.values[1:]:
                if seen.setdefault((path[0].name, statement.values[0], used), (statement.name,)) != (statement.name,):
                    raise ValueError(
                        f'"{statement.values[0]}" is both allowed and forbidden to use "{used}". Keep the first.'
                    )
        elif values := _exclusive_values(statement):
            name = f'layer("{statement.values[0]}")' if statement.name == "layer" else statement.name
            earlier, seen[name,] = seen.get((name,), values), values
            if lost := [value for value in earlier if value not in values]:
                raise ValueError(
                    f"A second {name} would replace the first, and lose {', '.join(lost)}. State it with all of "
                    f"{', '.join(earlier)} and what this clause adds, or leave it out if the two clauses conflict."
                )
            widened += [f"{name}: {', '.join(earlier)} -> {', '.join(values)}"] if set(values) != set(earlier) else []
    return widened


def _exclusive_values(statement: Statement) -> tuple[str, ...]:
    if statement.name in ("http_action", "status_code"):
        return statement.values
    return statement.values_of("pattern") + statement.values_of("path") if statement.name in _ONE_OF_A_KIND else ()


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
            marks.setdefault(line, set()).update(_MARK.findall(token.text))
        elif token.kind == "comment":
            waiting.update(_MARK.findall(token.text))
        elif token.kind != "newline":
            marks.setdefault(line, set()).update(waiting)
            waiting, code_line = set(), line + token.text.count("\n")
        line += token.text.count("\n")
    return marks
