"""Splitting by trying: a request is cut where each part can be read by itself."""

from archmate.conversation.memory import CHECKS
from archmate.conversation.model import Conversation, Step, has
from archmate.conversation.reader import Reader
from archmate.conversation.steps import declined
from archmate.conversation.understanding import purposes
from archmate.conversation.utterance import Utterance
from archmate.functions.registry import ROUTED

_PLAINLY_ONE = 0.9


def is_read(step: Step) -> bool:
    return step.kind != "unsure"


class Splitter:
    """A run of clauses that no kind of question accounts for becomes one `unsure` step."""

    def __init__(self, request: str, conversation: Conversation, reader: Reader) -> None:
        self._request, self._conversation, self._reader = request, conversation, reader
        self._said = Utterance(request, conversation, reader)
        self._steps: list[Step] = []
        self._talk: list[str] = []
        self._background = Step("", "unsure")
        """It holds the names that a later "it" may stand for."""
        self._last_start = 0

    @property
    def is_ordered(self) -> bool:
        return any(clause.ordered for clause in self._said.clauses)

    def steps(self) -> list[Step]:
        at, count = 0, len(self._said.clauses)
        if count == 2 and purposes.only_asks_where(self._said.terms[1]) and not self._said.is_request(0):
            return self._reader.steps(self._request, self._conversation, []) or [Step(self._request, "unsure")]
        while at < count:
            at = self._take_from(at)
        if count > 1 and not self.is_ordered and not all(map(is_read, self._steps)):
            whole = self._reader.steps(self._request, self._conversation, [])
            is_one = sum(map(self._said.is_request, range(count))) <= 1
            adds_nothing = all(repeats(step, other) for step in filter(is_read, self._steps) for other in whole)
            if whole and (is_one or (adds_nothing and not whole[0].passed_over)):
                return whole
        for step in self._steps[:1]:
            step.passed_over = [*self._talk, *step.passed_over]
        if len(self._steps) > 1 or (self._steps and is_read(self._steps[0])):
            return self._steps
        return [Step(self._request, "unsure")]

    def _take_from(self, at: int) -> int:
        """Adds what starts at a clause, and gives the clause after it."""
        said, (end, found) = self._said, self._longest_reading(at)
        terms, last = said.terms[at], self._steps[-1] if self._steps else None
        is_an_afterthought = last and purposes.is_an_afterthought(terms) and not said.clauses[at].joined
        is_readable = (
            bool(found) and found[0].function != "introduce_system"
        )  # "I am new here" reads as asking for that
        is_background = said.is_talk(at) or said.is_a_heading(at) or (not last and said.leads_up(at, is_readable))
        if last and is_an_afterthought and is_read(last):
            return at + 1
        if last and not is_read(last) and (is_an_afterthought or self._goes_on(at, found)):
            last.text = said.text(self._last_start, end)
        elif len(said.clauses) > 1 and purposes.is_refusal(terms) and self._is_a_report(at):
            return at + 1
        elif last and purposes.is_refusal(terms) and not (purposes.is_question(terms) or said.is_talk(at)):
            self._steps[-1] = declined(said.text(self._last_start, end))  # a condition that it cannot meet
        elif end == at + 1 and is_background:
            self._talk += [said.text(at, end)] if has(terms, "word", "name:absent") else []
            self._background.terms += filter(purposes.is_known_name, terms)
        else:
            self._last_start = at
            fresh = [step for step in found if not any(repeats(step, other) for other in self._steps)]
            self._steps += fresh if found else [Step(said.text(at, end), "unsure")]
            self._conversation = self._conversation.moved_to(self._steps[-1].arguments.get("repo"))
        return end

    def _longest_reading(self, at: int) -> tuple[int, list[Step]]:
        """One step holds at most one question or command, and no "then". "Check A and B" checks both."""
        said, last = self._said, at + 1
        while last < len(said.clauses) and not said.clauses[last].ordered:
            if sum(map(said.is_request, range(at, last + 1))) > 1:
                break
            last += 1
        if said.is_mere_talk(at) or said.introduces_a_name(at, last):
            return at + 1, []
        planned = [*[self._background] * bool(self._background.terms), *filter(is_read, self._steps)]
        verb = [term for step in planned[-1:] for term in step.terms if term.concept == "cue:check"]
        shared = [] if purposes.is_request(said.terms[at]) or said.clauses[at].ordered else verb
        least = at + 1 + said.shares_its_verb(at)
        for end in (end for end in range(max(last, least), least - 1, -1) if not said.is_mere_talk(end - 1)):
            found = self._reader.steps(said.text(at, end), self._conversation, planned, shared)
            alone = list(filter(said.may_stand_alone, range(at, end)))
            if found and (len(alone) <= 1 or self._is_one_request(found, alone, planned)):
                return end, found
        return least, []

    def _is_one_request(self, together: list[Step], clauses: list[int], planned: list[Step]) -> bool:
        """Whether clauses that could each be a request read plainly as one, and not as requests for other things."""
        if together[0].passed_over or (together[0].confidence or 1) < _PLAINLY_ONE:
            return False
        verb = [term for term in self._said.terms[clauses[0]] if has([term], "cue:check", "cue:finding")]
        apart = [self._reader.steps(self._said.text(at, at + 1), self._conversation, planned, verb) for at in clauses]
        functions = {steps[0].function for steps in apart if steps}
        is_all_checked = (
            bool(verb) and not functions <= set(CHECKS) and not any(map(self._said.is_request, clauses[1:]))
        )
        return len(together) > 1 or not all(apart) or len(functions) == 1 or is_all_checked

    def _goes_on(self, at: int, found: list[Step]) -> bool:
        """Whether a clause is more of the unread one before it. A requirement goes on until "then" and another job."""
        said = self._said
        terms, opening, is_ordered = said.terms[at], said.terms[self._last_start], said.clauses[at].ordered
        if purposes.asks_for_a_draft(opening):
            is_a_draft = purposes.asks_for_a_draft(terms) and has(terms, "kind:endpoint")
            return not (is_ordered and (is_a_draft or any(step.function in ROUTED for step in found)))
        if said.is_tightly_joined(at):
            return True
        if found:
            return not (purposes.is_request(terms) or is_ordered)
        asks = has(terms[:2], "grammar:wh", "grammar:who", "cue:where") and not has(terms, "pronoun", "grammar:that")
        asks |= purposes.has_own_subject(terms)
        return not (purposes.asks_for_a_draft(terms) or (asks and purposes.is_request(opening)))

    def _is_a_report(self, at: int) -> bool:
        """Whether what a clause refuses is a whole report, which can simply be left out."""
        negation = next(term for term in self._said.terms[at] if has([term], "not", "cue:hide"))
        refused = self._said.text(at, at + 1).partition(negation.text or "'t")[2]
        steps = self._reader.steps(refused, self._conversation, [])
        return bool(steps) and all(step.function in (*ROUTED, *CHECKS) for step in steps)


def repeats(step: Step, other: Step) -> bool:
    """As the second part of "are there cycles, and where?" does."""
    said = [{name: value for name, value in each.arguments.items() if name != "answer"} for each in (step, other)]
    return step.function is not None and step.function == other.function and said[0] == said[1]
