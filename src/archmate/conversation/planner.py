"""From a request to the steps that Archmate proposes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from archmate.conversation import wording
from archmate.conversation.filling import arguments_for
from archmate.conversation.history import history_of
from archmate.conversation.model import Conversation, Step, StepKind
from archmate.errors import UsageError
from archmate.functions.job import Job
from archmate.functions.registry import FUNCTIONS
from archmate.functions.request_router import request_router
from archmate.llm.request import Message
from archmate.repository.address import is_url
from archmate.routing.expert import experts_of
from archmate.routing.route import Decision

MAX_STEPS = 5
_ROUTING_HISTORY_TOKENS = 1500
_TAKES_FREE_TEXT = ("design_system", "api_generation", "explain_code")
_GOVERNANCE = ("foundation_governance", "api_governance")


class Planner:
    def __init__(self, job: Job, corrections: Mapping[str, Sequence[str]]) -> None:
        self._job = job
        self.router = request_router(job.settings, experts_of(job.settings), corrections)

    def steps_for(self, request: str, conversation: Conversation) -> list[Step]:
        if not request.strip():
            raise UsageError('The request is empty. Try "introduce this system".')
        history = history_of(conversation.turns, _ROUTING_HISTORY_TOKENS, self._job.settings.audit)
        steps = self._plan(request, conversation, history) or [
            self._about_earlier(request, conversation) or self._routed(request, conversation, history)
        ]
        if len(steps) > MAX_STEPS:
            raise UsageError(f"The request has {len(steps)} steps, and the limit is {MAX_STEPS}. Ask in parts.")
        return steps

    def step_to(self, route: str, text: str, conversation: Conversation) -> Step:
        """The step for a function or an expert that the user chose."""
        if route not in FUNCTIONS and route not in self.router.experts:
            raise UsageError(f"There is no function or expert {route!r}.")
        return replace(self._step(Decision(route, 1.0, "local"), text, conversation), decided_by="user")

    def _plan(self, request: str, conversation: Conversation, history: list[Message]) -> list[Step] | None:
        """A step for each clause, if the clauses really are separate jobs."""
        clauses, ordered = wording.clauses_of(request)
        if len(clauses) < 2:
            return None
        steps: list[Step] = []
        for clause in clauses:
            step = self._clause(clause, conversation, steps)
            before = steps[-1] if steps else None
            # "Design a shop where users pick a book and then pay" is one requirement.
            goes_on = (
                before
                and before.function in _TAKES_FREE_TEXT
                and step.kind != "summary"
                and not (ordered and step.function)
            )
            if before and (goes_on or (step.function and step.function == before.function)):
                before.text = request[request.index(before.text) : request.rindex(clause) + len(clause)]
                before.arguments = arguments_for(FUNCTIONS[before.function or ""], before.text, conversation)
            else:
                steps.append(step)
            if "repo" in step.arguments:
                conversation = replace(conversation, repo=step.arguments["repo"], ref=step.arguments.get("ref"))
        settled = [step for step in steps if step.kind in ("function", "summary")]
        if len(steps) < 2 or not settled or (len(settled) < len(steps) and not (ordered or len(settled) > 1)):
            return None
        return [step if step in settled else self._routed(step.text, conversation, history) for step in steps]

    def _clause(self, clause: str, conversation: Conversation, earlier: list[Step]) -> Step:
        if earlier and wording.asks_for_summary(clause):
            return Step(clause, "summary")
        step = self._step(self.router.route(clause, local=True), clause, conversation)
        drafts_rules = any(one.function == "spec_from_document" for one in earlier)
        if drafts_rules and (step.function in _GOVERNANCE or wording.uses_drafted_rules(clause)):
            return _with_draft("check", clause, conversation)
        return step

    def _about_earlier(self, text: str, conversation: Conversation) -> Step | None:
        last = conversation.last_result()
        if last is None:
            return None
        if wording.asks_for_summary(text):
            return Step(text, "summary")
        if wording.item_number(text) is not None:
            return Step(text, "follow_up")
        if wording.uses_drafted_rules(text) and conversation.last_result("spec_from_document"):
            return _with_draft("check", text, conversation)
        if last[1].function == "design_system" and wording.refines(text):
            return _with_draft("design_system", text, conversation)
        return None

    def _routed(self, text: str, conversation: Conversation, history: list[Message]) -> Step:
        step = self._step(self.router.route(text, history), text, conversation)
        can_follow_up = self._job.models.available and conversation.last_result() and wording.looks_back(text)
        if can_follow_up and step.function is None and step.expert is None:
            return replace(step, kind="follow_up")
        return step

    def _step(self, decision: Decision, text: str, conversation: Conversation) -> Step:
        route, experts = decision.route, self.router.experts
        others = [candidate.route for candidate in decision.candidates if candidate.route != route]
        kind: StepKind = "off_topic" if decision.off_topic or decision.decided_by == "model" else "unsure"
        if route in experts or (route is None and experts and self._job.models.available):
            kind = "answer"
        step = Step(text, kind, None, None, {}, decision.decided_by, decision.confidence, others, decision.rewritten)
        if route is None or route in experts:
            return replace(step, expert=route)
        arguments = arguments_for(FUNCTIONS[route], text, conversation, decision.arguments)
        return replace(step, kind="function", function=route, arguments=arguments)


def _with_draft(function: str, text: str, conversation: Conversation) -> Step:
    arguments = arguments_for(FUNCTIONS[function], text, conversation)
    arguments.pop("spec", None)
    return Step(text, "function", function, arguments=arguments, uses_draft=True)


def needs_consent(step: Step, conversation: Conversation) -> bool:
    """Whether the step clones something new, or is a function that a model chose. No step writes a file."""
    repo = step.arguments.get("repo", "")
    used = (one.arguments.get("repo") for turn in conversation.turns if turn.outcomes for one in turn.steps)
    return (step.kind == "function" and step.decided_by == "model") or (is_url(repo) and repo not in used)
