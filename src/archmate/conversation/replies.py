"""Replies to requests that run no function."""

from dataclasses import dataclass
from typing import Any

from archmate.conversation.model import Outcome, Step
from archmate.errors import UsageError
from archmate.functions.job import Job
from archmate.repository.excerpt import Excerpt, excerpt_of

_LISTS = ("findings", "endpoints", "sources", "entities", "clauses", "layers", "read_first", "edges")
_LINES_AROUND = 4


@dataclass
class Guidance:
    closest: list[str]
    """Empty when the request is off topic."""


@dataclass
class Detail:
    """One item of the last result, with its code."""

    number: int
    item: dict[str, Any]
    excerpt: Excerpt | None


@dataclass
class Summary:
    outcomes: list[Outcome]


def detail_of(number: int, step: Step, outcome: Outcome, job: Job) -> Detail:
    items: list[Any] = next((outcome.result[key] for key in _LISTS if outcome.result.get(key)), [])
    number = len(items) if number == -1 else number
    if not 1 <= number <= len(items):
        raise UsageError(f"The last result lists {len(items)} items, so there is no number {number}.")
    item = items[number - 1]
    if "file" not in item:
        return Detail(number, item, None)
    repository = job.repository(step.arguments.get("repo", "."), step.arguments.get("ref"), refresh=False)
    return Detail(number, item, excerpt_of(repository, item["file"], item.get("line", 1), _LINES_AROUND))
