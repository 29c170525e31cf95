"""From a request to the steps that Archmate proposes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from archmate.conversation.clauses import pastes_in
from archmate.conversation.fallback import Fallback, refinement
from archmate.conversation.memory import CHECKS, DRAFTS_RULES, Memory
from archmate.conversation.model import Conversation, Step, has
from archmate.conversation.reader import Reader
from archmate.conversation.slot_filling import located, stated_in
from archmate.conversation.splitting import Splitter, is_read, repeats
from archmate.conversation.steps import call, declined
from archmate.conversation.store import correction_key
from archmate.conversation.understanding.lexicon import terms_of
from archmate.conversation.understanding.purposes import is_request
from archmate.errors import UsageError
from archmate.functions.job import Job
from archmate.functions.mentions import find_mentions
from archmate.functions.registry import TOOLS
from archmate.phrase import Phrase
from archmate.repository.address import is_url
from archmate.routing.route import Decision

MAX_STEPS = 5
DEFAULT_MODEL = "default"
_MIN_PASTE = 20
_OPENING = 200


class Planner:
    def __init__(self, job: Job, corrections: Mapping[str, Sequence[str]]) -> None:
        self._job = job
        self._corrected = {correction_key(text): route for route, texts in corrections.items() for text in texts}
        self.fallback = Fallback(job, corrections)

    def steps_for(self, request: str, conversation: Conversation) -> list[Step]:
        if not request.strip():
            raise UsageError(
                Phrase('The request is empty. Try "introduce this system".', "请求是空的。试试“介绍一下这个系统”。")
            )
        if corrected := self._as_corrected(request, conversation):
            return [corrected]
        reader = Reader(self._job)
        request = _with_library_quoted(request, conversation, reader)
        steps = self._about_a_paste(request, conversation, reader) or self._plan(request, conversation, reader)
        steps = [self._as_corrected(step.text, conversation, step.function) or step for step in steps]
        if len(steps) > MAX_STEPS:
            raise UsageError(
                Phrase(
                    "The request has {} steps, and the limit is {}. Ask in parts.",
                    "请求有 {} 个步骤，上限是 {} 个。请分开提问。",
                ).fill(len(steps), MAX_STEPS)
            )
        for step in filter(lacks_standard, steps):
            step.arguments |= _last_standard(request, conversation)
        return steps

    def step_to(self, route: str, text: str, conversation: Conversation) -> Step:
        """The step for a function, an expert or the default model that the user chose."""
        if not self._is_route(route):
            raise UsageError(
                Phrase(
                    "There is no function or expert {!r} that a request can lead to.", "没有可供选择的功能或专家 {!r}。"
                ).fill(route)
            )
        if route == DEFAULT_MODEL:
            return Step(text, "answer", decided_by="user")
        step = replace(self.fallback.step(Decision(route, 1.0, "local"), text, conversation), decided_by="user")
        if step.function:
            step.arguments = self._understood(step.function, text, conversation) | step.arguments
        return step

    def _understood(self, function: str, text: str, conversation: Conversation) -> dict[str, Any]:
        """What the request names still counts when another function is to answer it."""
        reader, taken = Reader(self._job), [parameter.name for parameter in TOOLS[function].offered_parameters]
        if not (slots := [slot for slot in ("source", "target", "entity", "module") if slot in taken]):
            return {}
        for step in reader.steps(text, conversation, []):
            if step.function == function:
                return step.arguments
        names = [term for term in reader.terms(text, conversation) if term.category == "name" and term.readings]
        names = [name for name in names if name.value != "plain"] or names
        return {} if "kind" in taken else {slot: name.text for slot, name in zip(slots, names, strict=False)}

    def _as_corrected(self, text: str, conversation: Conversation, read_as: str | None = None) -> Step | None:
        route = self._corrected.get(correction_key(text), "")
        if route == read_as or not self._is_route(route):
            return None
        return replace(self.step_to(route, text, conversation), decided_by="local")

    def _is_route(self, route: str) -> bool:
        return route in (*TOOLS, *self.fallback.experts, DEFAULT_MODEL)

    def _plan(self, request: str, conversation: Conversation, reader: Reader, *, local: bool = False) -> list[Step]:
        """Unless the parts are ordered, a repository or a branch that one of them names holds for all."""
        if refined := refinement(request, conversation):
            return [refined]
        splitter = Splitter(request, conversation, reader)
        if not splitter.is_ordered:
            stated = stated_in(request, conversation)
            conversation = conversation.moved_to(stated.repo)
            conversation = replace(conversation, ref=stated.ref or conversation.ref)
            splitter = Splitter(request, conversation, reader)
        parts, steps, place = splitter.steps(), list[Step](), conversation
        for part in parts:
            is_local = local or len(parts) > 1
            steps.append(part if is_read(part) else self.fallback.routed(part.text, place, steps, reader, is_local))
            place = place.moved_to(steps[-1].arguments.get("repo"))
        steps = [step for at, step in enumerate(steps) if not any(repeats(step, other) for other in steps[:at])]
        if len(steps) == 1:
            return steps
        if not any(step.kind in ("function", "follow_up") for step in steps):
            return [self.fallback.routed(request, conversation, [], reader, local)]
        return [declined(step.text) if step.kind in ("unsure", "off_topic") else step for step in steps]

    def _about_a_paste(self, request: str, conversation: Conversation, reader: Reader) -> list[Step]:
        """A standard beside the instructions is their material: nothing in it is a step or names a place."""
        for instructions, paste in pastes_in(request):
            terms = terms_of(instructions)
            is_meant = has(terms, "cue:rules") and has(terms, "cue:convert", "cue:check", "cue:create")
            if not is_meant or find_mentions(paste).document == paste.strip("\"'`"):
                continue
            parts = Splitter(request, conversation, reader).steps()
            if len(parts) > 1 and all(map(is_read, parts)):
                continue
            steps = self._plan(instructions, conversation, reader, local=True)
            if steps[0].function in CHECKS and "spec" not in steps[0].arguments:
                drafting = call(DRAFTS_RULES, instructions, conversation, Memory(conversation))
                steps = [drafting, *(replace(step, uses_draft=step.function in CHECKS) for step in steps)]
            for step in filter(lacks_standard, steps):
                step.arguments["document"] = paste
                return steps
        return []


def needs_consent(step: Step, conversation: Conversation) -> bool:
    """Whether the step clones something new, or is a function that a model chose. No step writes a file."""
    repo = step.arguments.get("repo", "")
    is_new = is_url(repo) and not conversation.has_run_on(repo)
    return is_new or (step.kind == "function" and step.decided_by == "model")


def _with_library_quoted(request: str, conversation: Conversation, reader: Reader) -> str:
    """A Go library is named like a repository to clone. It is the library if this code imports it."""
    path = find_mentions(request).url or ""
    path = path.removeprefix("https://") if path not in request else ""
    names = reader.names(conversation) if path else None
    return request.replace(path, f"‘{path}’") if names and names.has_library(path) else request


def lacks_standard(step: Step) -> bool:
    return step.function == DRAFTS_RULES and not step.arguments.keys() & {"file", "document"}


def _last_standard(request: str, conversation: Conversation) -> dict[str, str]:
    """The document that was named last, or else the text that was sent just before and asked for nothing."""
    for text in (request, *(turn.request for turn in reversed(conversation.turns))):
        if file := find_mentions(text).document:
            return {"file": located(file, conversation)}
    pasted = conversation.turns[-1].request if conversation.turns else ""
    is_text = len(pasted) >= _MIN_PASTE and not is_request(terms_of(pasted[:_OPENING])[:2])
    return {"document": pasted} if is_text else {}
