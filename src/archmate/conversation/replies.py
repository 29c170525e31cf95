"""Replies that run no function: a refusal, or another look at the last result."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from archmate.analysis.queries.query import MAY_WRITE
from archmate.conversation.answers import Row, answer_of, severity_counts
from archmate.conversation.memory import CHECKS, Memory
from archmate.conversation.model import Conversation, Outcome, Step
from archmate.functions.job import Job
from archmate.phrase import Phrase, counted, listed
from archmate.repository.excerpt import Excerpt, excerpt_of

if TYPE_CHECKING:
    from archmate.graph.codebase import Codebase

_LINES_AROUND = 4
_NO_SUCH_ITEM = Phrase(
    "The last result shows {}, and that is not one of them.", "上一个结果列出了 {}，其中没有这一项。"
)
_NO_SUCH_WORD = Phrase("No item's name or path has {} in it.", "没有哪一项的名称或路径包含 {}。")


@dataclass
class Guidance:
    closest: list[str]
    """Empty when the request is off topic."""


@dataclass
class Declined:
    headline: str
    answered: bool = False


@dataclass
class Detail:
    """One item of the last result, with its code."""

    number: int
    item: dict[str, Any]
    excerpt: Excerpt | None
    headline: str
    items: list[Row]


@dataclass
class Narrowed:
    """Some of the last result's items."""

    headline: str
    items: list[Row]


@dataclass
class Summary:
    headline: str
    functions: list[str]
    outcomes: list[Outcome] = field(repr=False)


def detail_of(selection: dict[str, Any], conversation: Conversation, job: Job) -> Detail | Declined:
    memory, last = Memory(conversation), conversation.last_result()
    found = memory.item(selection["position"], selection["sort"])
    if found is None or last is None:
        return Declined(_NO_SUCH_ITEM.fill(counted(len(memory.shown), "item", "项")))
    number, item = found
    repository = job.repository(last[0].arguments.get("repo", "."), last[0].arguments.get("ref"), refresh=False)
    excerpt = (
        excerpt_of(repository, item["file"], item["line"] or 1, _LINES_AROUND) if item["file"] in repository else None
    )
    source = item.get("source", item)
    return Detail(number, source, excerpt, source.get("message") or item["name"], [item])


def narrowed(selection: dict[str, Any], conversation: Conversation, job: Job) -> Narrowed | Declined:
    """The items of the last result that are of a severity and hold some words, or all but those."""
    last = conversation.last_result()
    if last is None:
        return Declined(_NO_SUCH_ITEM.fill(counted(0, "item", "项")))
    items = answer_of(*last).items
    chosen = [item for item in items if selection["severity"] in (None, item.get("source", {}).get("severity"))]
    for word in selection["words"]:
        fitting = _holding(word, items, last[0], job)
        if items and not fitting and ":" not in word:
            return Declined(_NO_SUCH_WORD.fill(word))
        chosen = [item for item in chosen if id(item) in fitting]
    if selection["hide"]:
        hidden = set(map(id, chosen))
        chosen = [item for item in items if id(item) not in hidden]
    is_check = last[0].function in CHECKS
    counts = severity_counts(item["source"] for item in chosen) if is_check else counted(len(chosen), "item", "项")
    return Narrowed(Phrase("{}, of {} in all.", "{}（共 {} 项）。").fill(counts, len(items)), chosen)


def summary_of(conversation: Conversation) -> Summary:
    """Of this request's results or, if it has none, of those since the last summary. A rerun counts once."""
    results: dict[str, tuple[Step, Outcome]] = {}
    for turn in reversed(conversation.turns):
        for outcome in reversed(turn.outcomes):
            step = turn.steps[outcome.step]
            if outcome.kind == "result" and outcome.function:
                results.setdefault(f"{outcome.function} {step.arguments}", (step, outcome))
        if results and any(step.kind == "summary" for step in turn.steps):
            break
    ordered = list(results.values())[::-1]
    headline = listed((answer_of(*result).headline for result in ordered), " ", "")
    return Summary(headline, [outcome.function or "" for _, outcome in ordered], [outcome for _, outcome in ordered])


def _codebase_of(step: Step, job: Job) -> "Codebase":
    from archmate.graph.codebase import Codebase

    return Codebase(
        job.repository(step.arguments.get("repo", "."), step.arguments.get("ref"), refresh=False), tests=True
    )


def _holding(word: str, items: list[Row], step: Step, job: Job) -> set[int]:
    """The ids of the items with a word in their name or else their path. A prefix such as `side:` says where."""
    category, _, value = word.rpartition(":")
    if category == "side":
        from archmate.conversation.understanding.names import Names

        frontend = set(Names(_codebase_of(step, job)).files_of_side("frontend"))
        return {id(item) for item in items if (item["file"] in frontend) == (value == "frontend")}
    if category == "role":
        from archmate.analysis.queries.roles import files_of_role

        paths = set(files_of_role(_codebase_of(step, job), value))
        return {id(item) for item in items if item["file"] in paths}
    if category == "method":
        methods = MAY_WRITE if value == "writing" else (value,)
        return {id(item) for item in items if item["name"].partition(" ")[0] in methods}
    by_name = {id(item) for item in items if value.lower() in item["name"].lower()}
    return by_name if by_name or category else {id(item) for item in items if value.lower() in item["file"].lower()}
