"""Splitting by trying: a request is cut where each part can be read by itself."""

from archmate.conversation.clauses import clauses_of
from archmate.conversation.memory import CHECKS
from archmate.conversation.model import Conversation, Step, has
from archmate.conversation.reader import Reader
from archmate.conversation.steps import declined
from archmate.conversation.understanding import purposes
from archmate.conversation.understanding.lexicon import terms_of
from archmate.functions.registry import ROUTED

_READ = 1000


def is_read(step: Step) -> bool:
    return step.kind != "unsure"


class Splitter:
    """A run of clauses that no kind of question accounts for becomes one `unsure` step."""

    def __init__(self, request: str, conversation: Conversation, reader: Reader) -> None:
        self._request, self._conversation, self._reader = request, conversation, reader
        self._clauses = clauses_of(request)
        self._terms = [terms_of(request[start:end][:_READ]) for start, end, _ in self._clauses]
        self._steps: list[Step] = []
        self._background: list[Step] = []
        """It holds the names that a later "it" may stand for."""
        self._last_start = 0

    @property
    def is_ordered(self) -> bool:
        return any(clause.ordered for clause in self._clauses)

    def steps(self) -> list[Step]:
        at = 0
        while at < len(self._clauses):
            at = self._take_from(at)
        if len(self._clauses) > 1 and not self.is_ordered and not all(map(is_read, self._steps)):
            self._steps = self._reader.steps(self._request, self._conversation, []) or self._steps
        if len(self._steps) > 1 or (self._steps and is_read(self._steps[0])):
            return self._steps
        return [Step(self._request, "unsure")]

    def _take_from(self, at: int) -> int:
        """Adds what starts at a clause, and gives the clause after it."""
        end, found = self._longest_reading(at)
        terms, last = self._terms[at], self._steps[-1] if self._steps else None
        if last and not is_read(last) and self._goes_on(at, found):
            last.text = self._text(self._last_start, end)
        elif len(self._clauses) > 1 and purposes.is_refusal(terms) and self._is_a_report(at):
            return at + 1
        elif last and purposes.is_refusal(terms) and not purposes.is_question(terms):
            self._steps[-1] = declined(self._text(self._last_start, end))  # a condition that it cannot meet
        elif end == at + 1 and self._is_background(at, found):
            names = filter(purposes.is_firm_name, self._reader.terms(self._text(at, end), self._conversation))
            self._background = [
                Step("", "unsure", terms=[*(term for step in self._background for term in step.terms), *names])
            ]
        else:
            self._last_start = at
            fresh = [step for step in found if not any(repeats(step, other) for other in self._steps)]
            self._steps += fresh if found else [Step(self._text(at, end), "unsure")]
            self._conversation = self._conversation.moved_to(self._steps[-1].arguments.get("repo"))
        return end

    def _longest_reading(self, at: int) -> tuple[int, list[Step]]:
        """One step holds at most one question or command, and no "then". "Check A and B" checks both."""
        last = at + 1
        while last < len(self._clauses) and not self._clauses[last].ordered:
            if sum(map(purposes.is_request, self._terms[at : last + 1])) > 1:
                break
            last += 1
        planned = [*self._background, *filter(is_read, self._steps)]
        verb = [term for step in planned[-1:] for term in step.terms if term.concept == "cue:check"]
        shared = [] if purposes.is_request(self._terms[at]) or self._clauses[at].ordered else verb
        for end in range(last, at, -1):
            if found := self._reader.steps(self._text(at, end), self._conversation, planned, shared):
                return end, found
        return at + 1, []

    def _goes_on(self, at: int, found: list[Step]) -> bool:
        """Whether a clause is more of the unread one before it. A requirement goes on until "then" and another job."""
        terms = self._terms[at]
        if purposes.asks_for_a_draft(self._terms[self._last_start]):
            is_a_draft = purposes.asks_for_a_draft(terms) and has(terms, "kind:endpoint")
            return not (self._clauses[at].ordered and (is_a_draft or any(step.function in ROUTED for step in found)))
        if found:
            return not (purposes.is_request(terms) or self._clauses[at].ordered)
        asks_anew = has(terms[:2], "grammar:wh", "grammar:who", "cue:where") and not has(
            terms, "pronoun", "grammar:that"
        )
        return not (
            purposes.asks_for_a_draft(terms) or (asks_anew and purposes.is_request(self._terms[self._last_start]))
        )

    def _is_background(self, at: int, found: list[Step]) -> bool:
        terms = self._terms[at]
        leads_up = not (found or self._steps) and purposes.may_be_background(terms)
        return any(map(purposes.is_request, self._terms)) and (purposes.is_background(terms) or leads_up)

    def _is_a_report(self, at: int) -> bool:
        """Whether what a clause refuses is a whole report, which can simply be left out."""
        negation = next(term for term in self._terms[at] if has([term], "not", "cue:hide"))
        refused = self._text(at, at + 1).partition(negation.text or "'t")[2]
        steps = self._reader.steps(refused, self._conversation, [])
        return bool(steps) and all(step.function in (*ROUTED, *CHECKS) for step in steps)

    def _text(self, start: int, end: int) -> str:
        is_whole = (start, end) == (0, len(self._clauses))
        return self._request if is_whole else self._request[self._clauses[start].start : self._clauses[end - 1].end]


def repeats(step: Step, other: Step) -> bool:
    """As the second part of "are there cycles, and where?" does."""
    said = [{name: value for name, value in each.arguments.items() if name != "answer"} for each in (step, other)]
    return step.function is not None and step.function == other.function and said[0] == said[1]
