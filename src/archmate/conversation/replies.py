"""Replies that run no function: a refusal, or another look at the last result."""

from dataclasses import dataclass, field
from typing import Any

from archmate.conversation.answers import Row, answer_of, severity_counts
from archmate.conversation.memory import CHECKS, Memory
from archmate.conversation.model import Conversation, Outcome, Step
from archmate.functions.job import Job
from archmate.phrase import Phrase, counted, listed
from archmate.repository.excerpt import Excerpt, excerpt_of

_LINES_AROUND = 4
_NO_SUCH_ITEM = Phrase(
    "The last result shows {}, and that is not one of them.", "上一个结果列出了 {}，其中没有这一项。"
)
_NO_SUCH_WORD = Phrase("No finding's rule or path has {} in it.", "没有哪个问题的规则或路径包含 {}。")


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
    """The findings of the last check that are of a severity and hold some words, or all but those."""
    last = conversation.last_result(*CHECKS)
    findings = answer_of(*last).items if last else []
    chosen = [item for item in findings if selection["severity"] in (None, item["source"]["severity"])]
    for word in selection["words"] if last else ():
        fitting = _holding(word, findings, last[0], job) if last else []
        if not fitting and findings and word not in ("nam", "cycle", "layer") and not word.startswith("side:"):
            return Declined(_NO_SUCH_WORD.fill(word))
        chosen = [item for item in chosen if item in fitting]
    if selection["hide"]:
        chosen = [item for item in findings if item not in chosen]
    counts = severity_counts(item["source"] for item in chosen)
    return Narrowed(
        Phrase("{}, of {} in all.", "{}（共 {}）。").fill(counts, counted(len(findings), "finding", "个问题")), chosen
    )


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


def _holding(word: str, findings: list[Row], step: Step, job: Job) -> list[Row]:
    if word.startswith("side:"):
        from archmate.conversation.understanding.names import Names
        from archmate.graph.codebase import Codebase

        repository = job.repository(step.arguments.get("repo", "."), step.arguments.get("ref"), refresh=False)
        frontend = set(Names(Codebase(repository)).files_of_side("frontend"))
        return [item for item in findings if (item["file"] in frontend) == (word == "side:frontend")]
    by_rule = [item for item in findings if word.lower() in item["name"]]
    is_rule_word = word in ("nam", "cycle", "layer")
    return by_rule if by_rule or is_rule_word else [item for item in findings if word.lower() in item["file"].lower()]
