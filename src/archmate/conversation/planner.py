"""From a request to the steps that Archmate proposes. A request is cut where each part can be read by itself."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from archmate.conversation.clauses import Clause, clauses_of, pastes_in
from archmate.conversation.fallback import Fallback, declined
from archmate.conversation.memory import CHECKS, DRAFTS_RULES, Memory
from archmate.conversation.model import Conversation, Step, Term
from archmate.conversation.reader import Reader, call
from archmate.conversation.slot_filling import located, stated_in
from archmate.conversation.understanding.lexicon import terms_of
from archmate.errors import UsageError
from archmate.functions.job import Job
from archmate.functions.mentions import find_mentions
from archmate.functions.registry import ROUTED, TOOLS
from archmate.repository.address import is_url
from archmate.routing.route import Decision

MAX_STEPS = 5
DEFAULT_MODEL = "default"
_MIN_PASTE = 20
_OPENINGS = ("grammar:wh", "grammar:who", "grammar:show", "form:count", "form:yes-no")
_COMMANDS = (
    "check",
    "diagram",
    "where",
    "how",
    "why",
    "explain",
    "intro",
    "summary",
    "convert",
    "create",
    "trace",
    "zoom",
)


class Planner:
    def __init__(self, job: Job, corrections: Mapping[str, Sequence[str]]) -> None:
        self._job = job
        self._corrected = {request: route for route, requests in corrections.items() for request in requests}
        self.fallback = Fallback(job, corrections)

    def steps_for(self, request: str, conversation: Conversation) -> list[Step]:
        if not request.strip():
            raise UsageError('The request is empty. Try "introduce this system".')
        plan = _Plan(Reader(self._job), self.fallback, conversation)
        route = self._corrected.get(request, "")
        if self._is_route(route):
            return [replace(self.step_to(route, request, conversation), decided_by="local")]
        steps = plan.about_a_paste(request) or plan.steps(request)
        if len(steps) > MAX_STEPS:
            raise UsageError(f"The request has {len(steps)} steps, and the limit is {MAX_STEPS}. Ask in parts.")
        for step in filter(lacks_standard, steps):
            step.arguments |= _last_standard(request, conversation)
        return steps

    def step_to(self, route: str, text: str, conversation: Conversation) -> Step:
        """The step for a function, an expert or the default model that the user chose."""
        if not self._is_route(route):
            raise UsageError(f"There is no function or expert {route!r} that a request can lead to.")
        if route == DEFAULT_MODEL:
            return Step(text, "answer", decided_by="user")
        return replace(self.fallback.step(Decision(route, 1.0, "local"), text, conversation), decided_by="user")

    def _is_route(self, route: str) -> bool:
        return route in (*TOOLS, *self.fallback.experts, DEFAULT_MODEL)


class _Plan:
    def __init__(self, reader: Reader, fallback: Fallback, conversation: Conversation) -> None:
        self._reader, self._fallback, self._conversation = reader, fallback, conversation

    def about_a_paste(self, request: str) -> list[Step]:
        """A standard beside the instructions is their material: nothing in it is a step or names a place."""
        for instructions, paste in pastes_in(request):
            concepts = {term.concept for term in terms_of(instructions)}
            is_meant = "cue:rules" in concepts and not concepts.isdisjoint(("cue:convert", "cue:check", "cue:create"))
            if not is_meant or find_mentions(paste).document == paste.strip("\"'`") or self._is_all_steps(request):
                continue
            steps = self.steps(instructions, local=True)
            if steps[0].function in CHECKS and "spec" not in steps[0].arguments:
                drafting = call(DRAFTS_RULES, instructions, self._conversation, Memory(self._conversation))
                steps = [drafting, *(replace(step, uses_draft=step.function in CHECKS) for step in steps)]
            for step in filter(lacks_standard, steps):
                step.arguments["document"] = paste
                return steps
        return []

    def steps(self, request: str, *, local: bool = False) -> list[Step]:
        clauses = clauses_of(request)
        conversation = self._conversation
        if not any(clause.ordered for clause in clauses):
            conversation = conversation.moved_to(stated_in(request, conversation).repo)
        if refinement := self._fallback.refinement(request, conversation):
            return [refinement]
        steps = self._read_in_parts(request, clauses, conversation)
        if not all(map(_is_read, steps)) and not any(clause.ordered for clause in clauses) and len(clauses) > 1:
            steps = self._reader.steps(request, conversation, []) or steps
        if len(steps) == 1 and not _is_read(steps[0]):
            steps[0].text = request
        settled: list[Step] = []
        for step in steps:
            alone = len(steps) == 1
            is_open = not _is_read(step)
            settled.append(
                self._fallback.routed(step.text, conversation, settled, self._reader, local or not alone)
                if is_open
                else step
            )
            conversation = conversation.moved_to(settled[-1].arguments.get("repo"))
        if len(settled) > 1 and not any(step.kind in ("function", "follow_up") for step in settled):
            return [self._fallback.routed(request, self._conversation, [], self._reader, local)]
        is_lost = [len(settled) > 1 and step.kind in ("unsure", "off_topic") for step in settled]
        return [declined(step.text) if lost else step for step, lost in zip(settled, is_lost, strict=True)]

    def _is_all_steps(self, request: str) -> bool:
        steps = self._read_in_parts(request, clauses_of(request), self._conversation)
        return len(steps) > 1 and all(map(_is_read, steps))

    def _read_in_parts(self, request: str, clauses: list[Clause], conversation: Conversation) -> list[Step]:
        """A run of clauses that no kind of question accounts for stays one `unsure` step."""
        parts = [terms_of(request[clause.start : clause.end][:1000]) for clause in clauses]
        steps: list[Step] = []
        context: list[Step] = []
        at = unread_from = 0
        while at < len(clauses):
            is_pending = bool(steps) and not _is_read(steps[-1])
            end, found = self._longest_reading(
                request, clauses, parts, at, conversation, [*context, *filter(_is_read, steps)]
            )
            text = request[clauses[at].start : clauses[end - 1].end]
            if is_pending and _takes_in(request[clauses[unread_from].start :], clauses[at], parts[at], found):
                steps[-1].text = request[clauses[unread_from].start : clauses[end - 1].end]
            elif len(clauses) > 1 and _is_unwanted(
                parts[at], self._reader.steps(_after_negation(text), conversation, [])
            ):
                end = at + 1
            elif found:
                steps += [step for step in found if not any(_repeats(step, other) for other in steps)]
                conversation = conversation.moved_to(found[-1].arguments.get("repo"))
            elif _is_background(parts[at]) and any(map(_is_request, parts)):
                context = [
                    Step(
                        text,
                        "unsure",
                        terms=[
                            t
                            for t in self._reader.terms(text, conversation)
                            if t.category == "name" and t.value != "plain"
                        ],
                    )
                ]
            else:
                steps.append(Step(text, "unsure"))
                unread_from = at
            at = end
        return steps or [Step(request, "unsure")]

    def _longest_reading(
        self,
        request: str,
        clauses: list[Clause],
        parts: list[list[Term]],
        at: int,
        conversation: Conversation,
        planned: list[Step],
    ) -> tuple[int, list[Step]]:
        """One step holds at most one question or command, and no "then"."""
        last = at + 1
        while last < len(clauses) and not clauses[last].ordered and sum(map(_is_request, parts[at : last + 1])) <= 1:
            last += 1
        verb = [term for step in planned[-1:] for term in step.terms if term.concept == "cue:check"]
        shared = verb if not (_is_request(parts[at]) or clauses[at].ordered) else []
        for end in range(last, at, -1):
            text = request if (at, end) == (0, len(clauses)) else request[clauses[at].start : clauses[end - 1].end]
            if found := self._reader.steps(text, conversation, planned, shared):
                return end, found
        return at + 1, []


def needs_consent(step: Step, conversation: Conversation) -> bool:
    """Whether the step clones something new, or is a function that a model chose. No step writes a file."""
    repo = step.arguments.get("repo", "")
    is_new = is_url(repo) and not conversation.has_run_on(repo)
    return is_new or (step.kind == "function" and step.decided_by == "model")


def lacks_standard(step: Step) -> bool:
    return step.function == DRAFTS_RULES and not step.arguments.keys() & {"file", "document"}


def _is_read(step: Step) -> bool:
    return step.kind != "unsure"


def _is_request(terms: list[Term]) -> bool:
    return any(term.concept in _OPENINGS or (term.category == "cue" and term.value in _COMMANDS) for term in terms)


def _is_background(terms: list[Term]) -> bool:
    """As "I am new here" is. What could narrow a question is no background."""
    is_personal = any(term.concept in ("grammar:self", "grammar:here") for term in terms[:2])
    is_empty = all(term.category in ("grammar", "join") for term in terms) and not _is_request(terms)
    return is_empty or (is_personal and not _is_request(terms))


def _is_unwanted(terms: list[Term], without_negation: list[Step]) -> bool:
    """As in "don't draw the layers, just list the endpoints"."""
    opening = [term for term in terms if term.category not in ("grammar", "form")][:1]
    is_refused = any(term.category == "not" or term.concept == "cue:hide" for term in opening)
    return (
        is_refused and bool(without_negation) and all(step.function in (*ROUTED, *CHECKS) for step in without_negation)
    )


def _after_negation(text: str) -> str:
    negation = next(
        (term for term in terms_of(text[:1000]) if term.category == "not" or term.concept == "cue:hide"), None
    )
    if negation is None:
        return ""
    return text.partition(negation.text or "'t")[2]


def _takes_in(unread: str, clause: Clause, terms: list[Term], found: list[Step]) -> bool:
    """Whether a clause is more of the unread one before it. A requirement goes on until "then" and another job."""
    opening = [term for term in terms_of(unread[:200]) if term.category != "grammar"][:1]
    if any(term.concept == "cue:create" for term in opening):
        concepts = {term.concept for term in terms}
        is_job = {"cue:create", "kind:endpoint"} <= concepts or any(
            step.function in (*ROUTED, *CHECKS) for step in found
        )
        return not (clause.ordered and is_job)
    opens = [term for term in terms if term.concept != "grammar:filler"][:2]
    is_job = any(term.concept == "cue:create" or term.concept in _OPENINGS[:2] for term in opens)
    return not found and not is_job


def _repeats(step: Step, other: Step) -> bool:
    """ "Are there cycles, and where?" is one query."""
    said = [{name: value for name, value in each.arguments.items() if name != "answer"} for each in (step, other)]
    return step.function is not None and step.function == other.function and said[0] == said[1]


def _last_standard(request: str, conversation: Conversation) -> dict[str, str]:
    """The document that was named last, or else the text that was sent just before and not understood."""
    for text in (request, *(turn.request for turn in reversed(conversation.turns))):
        if file := find_mentions(text).document:
            return {"file": located(file, conversation)}
    pasted = [turn.request for turn in conversation.turns[-1:] if len(turn.request) >= _MIN_PASTE]
    is_own = any(step.function == DRAFTS_RULES for turn in conversation.turns[-1:] for step in turn.steps)
    is_question = bool(pasted) and _is_request(terms_of(pasted[0][:1000])[:2])
    return {"document": pasted[0]} if pasted and not (is_question or (is_own and "\n" not in pasted[0])) else {}
