"""From a request to the steps that Archmate proposes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from archmate.conversation import back_references
from archmate.conversation.clauses import clauses_of, items_of, split_off_paste
from archmate.conversation.history import history_of
from archmate.conversation.model import Conversation, Step, StepKind
from archmate.conversation.slot_filling import TAKES_FREE_TEXT, arguments_for, located, options_in, repository_in
from archmate.errors import UsageError
from archmate.functions.job import Job
from archmate.functions.mentions import find_mentions
from archmate.functions.privacy import audit_in
from archmate.functions.registry import FUNCTIONS, TOOLS
from archmate.functions.request_router import request_router
from archmate.repository.address import is_url
from archmate.routing.expert import experts_of
from archmate.routing.route import Decision

MAX_STEPS = 5
_ROUTING_HISTORY_TOKENS = 1500
_SURE_OF_AN_ITEM = 0.7
_DRAFTS_RULES = "spec_from_document"
_DRAFTING = (_DRAFTS_RULES, "design_system", "api_generation")
_GOVERNANCE = ("foundation_governance", "api_governance")
_DESCRIPTIONS = ("introduce_system", "layered_style", "domain_model", "list_endpoints")


class Planner:
    def __init__(self, job: Job, corrections: Mapping[str, Sequence[str]]) -> None:
        self._job = job
        self.router = request_router(job.settings, experts_of(job.settings), corrections)

    def steps_for(self, request: str, conversation: Conversation) -> list[Step]:
        if not request.strip():
            raise UsageError('The request is empty. Try "introduce this system".')
        steps = self._about_a_paste(request, conversation) or self._plan(request, conversation)
        if len(steps) > MAX_STEPS:
            raise UsageError(f"The request has {len(steps)} steps, and the limit is {MAX_STEPS}. Ask in parts.")
        is_whole = [step.text for step in steps] == [request]
        if is_whole and steps[0].confidence is not None and "document" not in steps[0].arguments:
            steps = [self._routed(request, conversation)]  # the conversation may overrule what the words alone suggest
        else:
            placed = _with_places(steps, conversation)
            steps = [step if _is_settled(step) else self._routed(step.text, place) for step, place in placed]
        for step in steps:
            if lacks_standard(step) and (file := _last_document(request, conversation)):
                step.arguments["file"] = located(file, conversation)
        return steps

    def step_to(self, route: str, text: str, conversation: Conversation) -> Step:
        """The step for a function or an expert that the user chose."""
        if route not in TOOLS and route not in self.router.experts:
            raise UsageError(f"There is no function or expert {route!r} that a request can lead to.")
        return replace(self._step(Decision(route, 1.0, "local"), text, conversation), decided_by="user")

    def _about_a_paste(self, request: str, conversation: Conversation) -> list[Step]:
        """A standard that follows the instructions is their material: nothing in it is a step or names a place."""
        instructions, paste = split_off_paste(request)
        if not paste or find_mentions(paste).document == paste.strip("\"'`"):
            return []
        steps = self._plan(instructions, conversation)
        drafting = next(filter(lacks_standard, steps), None)
        if drafting is None:
            return []
        drafting.arguments["document"] = paste
        return steps

    def _plan(self, request: str, conversation: Conversation) -> list[Step]:
        """A step for each clause if the clauses really are separate jobs, or else one step. No model is asked."""
        clauses = clauses_of(request)
        ordered = any(clause.ordered for clause in clauses)
        current = first = conversation if ordered else _moved_to(repository_in(request), conversation)
        steps: list[Step] = []
        start = 0
        for clause in clauses:
            step = self._local(request[clause.start : clause.end], current, steps)
            if steps and _continues(steps[-1], step, clause.ordered):
                before = steps[-1]
                before.text = request[start : clause.end]
                before.arguments = _call(before.function or "", before.text, current).arguments
            else:
                start = clause.start
                steps.append(step)
            current = _moved_to(step.arguments.get("repo"), current)
        settled = sum(map(_is_settled, steps))
        if len(steps) > 1 and settled >= (1 if ordered else 2):
            return [item for step, place in _with_places(steps, first) for item in self._itemised(step, place)]
        whole = self._local(request, conversation, [])
        return _check_against_document(request, conversation) or self._itemised(whole, conversation)

    def _itemised(self, step: Step, conversation: Conversation) -> list[Step]:
        """Several steps for "show the layers and the domain model". One verb asks for descriptions or for checks."""
        items = items_of(step.text)
        is_whole = items[0].strip() == step.text.strip()
        if is_whole or step.confidence is None or step.expert or step.function in _DRAFTING:
            return [step]
        conversation = _moved_to(step.arguments.get("repo"), conversation)
        distinct: dict[tuple[str, str | None, str | None], Step] = {}
        for item in items:
            decision = self.router.route(item, local=True)
            if decision.route is None or decision.confidence < _SURE_OF_AN_ITEM:
                return [step]
            place = step.text if repository_in(item) is None else item
            item_step = replace(self._step(decision, place, conversation), text=item)
            if item_step.function:
                item_step.arguments |= options_in(FUNCTIONS[item_step.function], item, conversation)
            distinct.setdefault(
                (decision.route, item_step.arguments.get("repo"), item_step.arguments.get("ref")), item_step
            )
        alike = any(all(route in kind for route, _, _ in distinct) for kind in (_DESCRIPTIONS, _GOVERNANCE))
        return list(distinct.values()) if alike and (len(distinct) > 1 or len(items) == 1) else [step]

    def _local(self, text: str, conversation: Conversation, earlier: list[Step]) -> Step:
        if earlier and back_references.asks_for_summary(text):
            return Step(text, "summary")
        if not earlier and (follow_up := _about_last_result(text, conversation)):
            return follow_up
        step = self._step(self.router.route(text, local=True), text, conversation)
        checks = (
            step.function in _GOVERNANCE
            or back_references.checks_with_draft(text)
            or back_references.checks_the_code(text)
        )
        if checks and any(step.function == _DRAFTS_RULES for step in earlier):
            return _with_draft("check", text, conversation)
        return _call("check", text, conversation) if back_references.asks_for_whole_check(text) else step

    def _routed(self, text: str, conversation: Conversation) -> Step:
        history = history_of(conversation.turns, _ROUTING_HISTORY_TOKENS, audit_in(self._job, *conversation.repos))
        step = self._step(self.router.route(text, history), text, conversation)
        can_follow_up = self._job.models.available and conversation.last_result() and back_references.looks_back(text)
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


def needs_consent(step: Step, conversation: Conversation) -> bool:
    """Whether the step clones something new, or is a function that a model chose. No step writes a file."""
    repo = step.arguments.get("repo", "")
    used = (step.arguments.get("repo") for turn in conversation.turns if turn.outcomes for step in turn.steps)
    return (step.kind == "function" and step.decided_by == "model") or (is_url(repo) and repo not in used)


def lacks_standard(step: Step) -> bool:
    return step.function == _DRAFTS_RULES and not step.arguments.keys() & {"file", "document"}


def _is_settled(step: Step) -> bool:
    return step.kind in ("function", "summary", "follow_up")


def _continues(before: Step, step: Step, ordered: bool) -> bool:
    """Whether a clause is more of the step before: "design a shop where users pick a book and then check out"."""
    if before.function not in TAKES_FREE_TEXT:
        return step.function is not None and step.function == before.function and _same_place(before, step)
    if step.kind == "summary":
        return before.function != "explain_code" and back_references.describes_a_flow(before.text)
    is_a_job = ordered and step.function not in (None, before.function) and back_references.names_a_job(step.text)
    return not is_a_job


def _same_place(step: Step, other: Step) -> bool:
    return step.arguments.get("repo") == other.arguments.get("repo")


def _about_last_result(text: str, conversation: Conversation) -> Step | None:
    last = conversation.last_result()
    if last is None:
        return None
    step, _ = last
    if back_references.asks_for_summary(text):
        return Step(text, "summary")
    if back_references.item_number(text) is not None:
        return Step(text, "follow_up")
    if back_references.asks_again(text):
        repo = _moved_to(repository_in(text), conversation)
        place = {"repo": repo.repo, "ref": repo.ref} if "repo" in step.arguments else {}
        arguments = {name: value for name, value in (step.arguments | place).items() if value is not None}
        return Step(step.text, "function", step.function, arguments=arguments, uses_draft=step.uses_draft)
    if step.function == "design_system" and back_references.refines(text):
        return _with_draft("design_system", text, conversation)
    mentions = find_mentions(text)
    if conversation.last_result(_DRAFTS_RULES) and not (mentions.rules_file or mentions.document):
        just_drafted = step.function == _DRAFTS_RULES
        if back_references.checks_with_draft(text) or (just_drafted and back_references.checks_the_code(text)):
            return _with_draft("check", text, conversation)
    return None


def _check_against_document(request: str, conversation: Conversation) -> list[Step]:
    """A standard has to become rules before code can be checked against it."""
    mentions = find_mentions(request)
    is_meant = back_references.checks_the_code(request) and back_references.checks_against_something(request)
    if mentions.document and is_meant and not mentions.rules_file:
        return [_call(_DRAFTS_RULES, request, conversation), _with_draft("check", request, conversation)]
    return []


def _last_document(request: str, conversation: Conversation) -> str | None:
    requests = [request, *(turn.request for turn in reversed(conversation.turns))]
    return next(filter(None, (find_mentions(request).document for request in requests)), None)


def _moved_to(repo: str | None, conversation: Conversation) -> Conversation:
    return conversation if repo in (None, conversation.repo) else replace(conversation, repo=repo, ref=None)


def _with_places(steps: list[Step], conversation: Conversation) -> Iterator[tuple[Step, Conversation]]:
    """Each step, with the conversation at the repository that the steps before it have come to."""
    for step in steps:
        yield step, conversation
        conversation = _moved_to(step.arguments.get("repo"), conversation)


def _call(function: str, text: str, conversation: Conversation) -> Step:
    return Step(text, "function", function, arguments=arguments_for(FUNCTIONS[function], text, conversation))


def _with_draft(function: str, text: str, conversation: Conversation) -> Step:
    step = _call(function, text, conversation)
    step.arguments.pop("spec", None)
    return replace(step, uses_draft=True)
