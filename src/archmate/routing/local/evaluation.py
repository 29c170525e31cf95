"""Scoring routes on labelled requests."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from archmate.errors import UsageError
from archmate.files import read_user_file
from archmate.routing.route import Decision

_NO_ROUTE = ("none", "null", "default", "oos", "-")


class Labelled(NamedTuple):
    route: str | None
    text: str


class RouteScore(NamedTuple):
    route: str | None
    """None for the requests that belong to no route."""
    requests: int
    right: int
    wrong: int
    undecided: int


class Confusion(NamedTuple):
    expected: str | None
    chosen: str | None
    requests: list[str]


@dataclass
class Evaluation:
    requests: int
    accuracy: float
    """The share that went to the right route, or rightly to none."""
    decided_locally: int
    wrong_locally: int
    routes: list[RouteScore]
    confusions: list[Confusion]
    """The most frequent first."""


def read_labelled(path: Path, routes: Sequence[str]) -> list[Labelled]:
    """`route<TAB>request` lines. Further columns, blank lines and lines that start with `#` are skipped."""
    known: dict[str, str | None] = dict.fromkeys(_NO_ROUTE)
    known |= {route.lower(): route for route in routes} | {route: route for route in routes}
    labelled = []
    for number, line in enumerate(read_user_file(path).split("\n"), 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        label, text, *_ = [*map(_unquoted, re.split(r"\t+", line.strip())), ""]
        if not text:
            raise UsageError(f"{path}:{number}: write the route's name, a tab, and then the request.")
        if (key := label if label in known else label.lower()) not in known:
            raise UsageError(f"{path}:{number}: {label[:60]!r} is no route. Use none, or one of: {', '.join(routes)}.")
        labelled.append(Labelled(known[key], text))
    if not labelled:
        raise UsageError(f"{path} has no labelled requests.")
    return labelled


def _unquoted(cell: str) -> str:
    """Spreadsheets put a cell in quotes and double those inside it."""
    cell = cell.strip()
    return cell[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]|"")*+"', cell) else cell


def evaluate(labelled: Sequence[Labelled], decisions: Sequence[Decision]) -> Evaluation:
    chosen: dict[str | None, list[str | None]] = defaultdict(list)
    confused = defaultdict(list)
    local = []
    for (expected, text), decision in zip(labelled, decisions, strict=True):
        chosen[expected].append(decision.route)
        if decision.route != expected:
            confused[expected, decision.route].append(text)
        if decision.decided_by == "local":
            local.append(decision.route == expected)
    routes = sorted((_score(route, choices) for route, choices in chosen.items()), key=lambda s: s.right / s.requests)
    confusions = sorted((Confusion(*pair, texts) for pair, texts in confused.items()), key=lambda c: -len(c.requests))
    accuracy = round(sum(score.right for score in routes) / len(labelled), 4)
    return Evaluation(len(labelled), accuracy, len(local), local.count(False), routes, confusions)


def _score(route: str | None, choices: list[str | None]) -> RouteScore:
    right, undecided = choices.count(route), choices.count(None) if route else 0
    return RouteScore(route, len(choices), right, len(choices) - right - undecided, undecided)
