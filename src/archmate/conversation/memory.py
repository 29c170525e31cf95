"""What a conversation remembers: the last results as they were shown, the item in focus, and the current draft."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise, takewhile
from typing import Any

from archmate.conversation.answers import Row, answer_of
from archmate.conversation.model import Conversation, Outcome, Step, Term, has
from archmate.conversation.understanding.lexicon import terms_of
from archmate.conversation.understanding.linking import KINDS_OF_NOUN, NOUNS, is_singular
from archmate.conversation.understanding.purposes import is_firm_name
from archmate.conversation.understanding.references import ANY_SORT, SINGLED_OUT

DRAFTS_RULES = "spec_from_document"
CHECKS = ("check", "foundation_governance", "api_governance")
_READ = 600
_UNANSWERED = ("declined", "unsure", "off_topic")
_NAMED_BY_FILE = ("type", "function", "symbol", "source", "consumer")


class Memory:
    """`planned` are the steps before this one in the same request. `foresee` gives the items that one will have."""

    def __init__(
        self,
        conversation: Conversation,
        planned: Sequence[Step] = (),
        foresee: Callable[[Step], list[Row]] | None = None,
    ) -> None:
        self._foresee = foresee
        self._planned = [step for step in planned if step.kind != "declined"]
        self._conversation = conversation
        self._results = [
            (turn.steps[outcome.step], outcome)
            for turn in conversation.turns
            for outcome in turn.outcomes
            if outcome.kind == "result" and (outcome.function or turn.steps[outcome.step].kind == "follow_up")
        ]

    @property
    def on_offer(self) -> set[str]:
        """The values of a kind's `after` that hold."""
        functions = [step.function for step in (*(step for step, _ in self._results), *self._planned) if step.function]
        holds = {
            "result": bool(functions),
            "findings": bool(functions) and functions[-1] in CHECKS,
            "rules": DRAFTS_RULES in functions,
            "request": self.last_request is not None,
        }
        return {name for name, is_true in holds.items() if is_true}

    @property
    def last_function(self) -> Step | None:
        steps = (*(step for step, _ in self._results), *self._planned)
        return next((step for step in reversed(steps) if step.function), None)

    @property
    def last_request(self) -> Step | None:
        """The last step that was tried, whether or not it failed."""
        turns = (turn for turn in self._conversation.turns if turn.outcomes)
        tried = [turn.steps[outcome.step] for turn in turns for outcome in turn.outcomes]
        return next((step for step in reversed([*tried, *self._planned]) if step.kind in ("function", "answer")), None)

    @property
    def earlier_terms(self) -> list[Term]:
        """Of the last question, which a follow-up may go on from."""
        turns = self._conversation.turns
        tried = [turn.steps[outcome.step] for turn in turns for outcome in turn.outcomes if outcome.kind == "result"]
        steps = [*(step for step in tried if step.function or step.kind == "follow_up"), *self._planned]
        step = next((step for step in reversed(steps) if not step.selection), None)
        return [term for term in step.terms if term.text not in step.passed_over] if step else []

    @cached_property
    def shown(self) -> list[Row]:
        """The items of the last list, in their order on the screen and without those that it left out."""
        if self._planned and self._foresee and self._planned[-1].function:
            return self._foresee(self._planned[-1])
        if self._conversation.ends_in_inquiry:
            return []
        for step, outcome in reversed(self._results):
            if "position" not in step.selection and outcome.result and "item" not in outcome.result:
                return _as_shown(answer_of(step, outcome).items, outcome)
        return []

    def item(self, position: int, sort: str) -> tuple[int, Row] | None:
        """An item and its number. Position 0 is the one in focus or else the first, and -1 is the last."""
        items = [item for item in self.shown if _is_of_sort(item, sort)]
        if position == 0 and self._focus and _is_of_sort(self._focus[1], sort):
            return self._focus
        number = {0: 1, -1: len(items)}.get(position, position)
        return (number, items[number - 1]) if 1 <= number <= len(items) else None

    @property
    def is_same_request(self) -> bool:
        """Whether what went before is an earlier part of this request."""
        return bool(self._planned)

    @property
    def was_declined(self) -> bool:
        """Whether the last request got no answer, so that there is nothing to go on from."""
        turns = [turn for turn in self._conversation.turns if turn.outcomes]
        return not self._planned and bool(turns) and all(step.kind in _UNANSWERED for step in turns[-1].steps)

    def has_just_answered(self, step: Step) -> bool:
        last = self.last_function
        return (
            not self._planned
            and last is not None
            and (last.function, last.arguments) == (step.function, step.arguments)
        )

    def resolved(self, terms: Sequence[Term]) -> list[Term]:
        return [
            self._referent(term, has(terms[at + 1 : at + 2], "relation")) or term if has([term], "reference") else term
            for at, term in enumerate(terms)
        ]

    def _referent(self, reference: Term, is_subject: bool) -> Term | None:
        """The name that "it" or "the second one" stands for. Of two that were named, it keeps its role."""
        position, sort = int(reference.value or 0), reference.text
        names = [term for term in self.earlier_terms if term.category == "name" and term.value != "area"]
        kinds = KINDS_OF_NOUN.get(sort, ())
        function = self.last_function and self.last_function.function
        is_first = is_subject and function == "depends"
        subject = next(
            (name for name in names[:: 1 if is_first else -1] if not kinds or kinds[0] in name.readings), None
        )
        found = self.item(position, sort)
        is_only_one = function != "depends" and sum(_is_of_sort(item, sort) for item in self.shown) == 1
        is_singled_out = (
            position
            or self._focus
            or (is_only_one and (kinds or sort == SINGLED_OUT or not subject or _asks_for_one(self.earlier_terms)))
        )
        is_ordered = has(self.earlier_terms, "rank") or function in (*CHECKS, "explain_code")
        if found and (is_singled_out or (not subject and is_ordered and kinds)):
            return Term("name", "", found[1]["name"], _readings(found[1]))
        is_plain = subject and subject.value == "plain"
        return None if position else replace(subject, value="") if subject and is_plain else subject

    def is_about_the_subject(self, terms: Sequence[Term]) -> bool:
        """In "where is it defined", after a question on Cart with several answers, "it" is Cart."""
        is_it = any(term.concept == "reference:" and term.text == ANY_SORT for term in terms)
        has_a_subject = is_it and has(terms, "cue:where") and any(map(is_firm_name, self.earlier_terms))
        return has_a_subject and len(self.shown) > 1 and not self._focus

    def may_be_the_repository(self, term: Term, request: Sequence[Term]) -> bool:
        """As "it" and "this service" are, where they point at nothing else."""
        is_whole = term.text == ANY_SORT or (term.text in ("kind:service", "kind:module") and not self.shown)
        turns = [turn for turn in self._conversation.turns if turn.outcomes]
        has_rival = any(has(terms_of(turn.request[:_READ]), "name") for turn in turns[-1:]) and not self.shown
        has_rival |= has(request, "relation")
        return term.concept == "reference:" and is_whole and not (has_rival and self.was_declined)

    @property
    def _focus(self) -> tuple[int, Row] | None:
        result = self._results[-1][1].result if self._results and not self._planned else {}
        return (result["number"], result["items"][0]) if "number" in result and result.get("items") else None


def _asks_for_one(terms: Sequence[Term]) -> bool:
    """As "which class uses Cart" does. A later "it" is then the answer, and not Cart."""
    return has(terms, "relation:implements") or any(
        word.concept == "grammar:wh" and noun.category in NOUNS and is_singular(noun) and word.text != "哪些"
        for word, noun in pairwise(takewhile(lambda term: term.category != "name", terms))
    )


def _as_shown(items: list[Row], outcome: Outcome) -> list[Row]:
    """A view may sort its items, and cut a long list. Where it cites each item's place, it says which and how."""
    at_place: dict[tuple[str, int], list[Row]] = {}
    for item in items:
        at_place.setdefault((item["file"], item["line"]), []).append(item)
    listed = [row for block in outcome.view for row in (block.get("items") or block.get("rows") or [])]
    if len([row for row in listed if next(_places(row), None) in at_place]) < len(items):
        return items
    rows = (
        row for block in outcome.view for row in (block.get("items") or block.get("rows") or [])[: block.get("limit")]
    )
    return [waiting.pop(0) for row in rows if (waiting := at_place.get(next(_places(row), ("", -1))))]


def _places(stored: Any) -> Iterator[tuple[str, int]]:
    if isinstance(stored, dict) and stored.get("type") == "Place":
        yield stored["file"], stored["line"]
    elif isinstance(stored, dict | list):
        for part in stored.values() if isinstance(stored, dict) else stored:
            yield from _places(part)


def _is_of_sort(item: Row, sort: str) -> bool:
    category, _, value = sort.partition(":")
    if category == "severity":
        return bool(item.get("source", {}).get("severity") == value)
    if item["kind"] in ("finding", "source") or value == "file":
        return bool(item["file"]) and value not in ("endpoint", "table", "service", "module")
    return sort not in KINDS_OF_NOUN or item["kind"] in (*KINDS_OF_NOUN[sort], value)


def _readings(item: Row) -> dict[str, str]:
    kind, name, file = item["kind"], item["name"], item["file"]
    if kind in _NAMED_BY_FILE and name != file:
        is_function = kind in ("function", "consumer") or not name.rpartition(".")[2][:1].isupper()
        return {"function" if is_function else "type": f"{file}:{name.partition('(')[0]}"}
    if kind == "endpoint":
        return {kind: name}
    if kind in ("service", "module", "package", "table", "entity", "topic", "job", "library"):
        return {kind: f"{kind}:{name.partition(' ')[0] if kind == 'library' else name}"}
    return {"file": file} if file else {}
