"""Where a request goes when no kind of question accounts for it: a draft, an expert, a report, or nowhere."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from archmate.conversation.answers import LOCATING_CUES
from archmate.conversation.memory import CHECKS, Memory
from archmate.conversation.model import Conversation, Step, StepKind, Term
from archmate.conversation.reader import Reader, call
from archmate.conversation.slot_filling import TAKES_FREE_TEXT, arguments_for
from archmate.conversation.understanding.lexicon import terms_of
from archmate.conversation.understanding.linking import NOUNS
from archmate.conversation.understanding.names import names_folder
from archmate.functions.job import Job
from archmate.functions.registry import FUNCTIONS
from archmate.phrase import Phrase, language_of, listed, translate
from archmate.routing.route import Decision

if TYPE_CHECKING:
    from archmate.routing.router import Router

_ROUTING_HISTORY_TOKENS = 1500
_READ = 600
_QUOTED = 80
_EXPLAIN = "explain_code"
_EDITS = ("cue:add", "cue:change", "cue:remove", "cue:split", "cue:also", "cue:need")
_ASKING = ("grammar:wh", "grammar:who", "form:count", "cue:why", "cue:how", "cue:where", "cue:explain")
_NARROWING = ("method", "access", "rank", "tag", "beyond")
_NOT_UNDERSTOOD = Phrase('I did not understand "{}".', "没有理解“{}”。")
_LEFT_OVER = Phrase('I cannot answer "{}": I found no way to apply {}.', "无法回答“{}”：不知道如何处理 {}。")
_BEYOND = Phrase('The source code does not tell: "{}".', "从源码中无法得知：“{}”。")
_ABSENT = Phrase("Nothing in this repository is named {}.", "此仓库中没有名为 {} 的内容。")
_WHICH = Phrase('I cannot tell what "{}" points to. Please name it.', "不确定“{}”指的是哪一个，请说出它的名称。")
_GENERAL = Phrase(
    "That is a general question, and not one about this repository. It needs a model (archmate doctor).",
    "这是一般性问题，与此仓库无关，需要配置模型（archmate doctor）。",
)


class Fallback:
    def __init__(self, job: Job, corrections: Mapping[str, Sequence[str]]) -> None:
        self._job, self._corrections = job, corrections
        self.experts = job.settings.experts

    @cached_property
    def router(self) -> "Router":
        from archmate.functions.request_router import request_router
        from archmate.routing.expert import experts_of

        return request_router(self._job.settings, experts_of(self._job.settings), self._corrections)

    def refinement(self, text: str, conversation: Conversation) -> Step | None:
        """Straight after a draft, a request for a change is about the draft."""
        memory = Memory(conversation)
        draft, terms = memory.last_function, terms_of(text[:_READ])
        if draft is None or draft.function not in ("design_system", "api_generation"):
            return None
        concepts = {term.concept for term in terms}
        is_edit = not concepts.isdisjoint(_EDITS) or any(
            term.text.lower() in ("should", "include", "支持") for term in terms
        )
        opening = [term.concept for term in terms if term.concept != "grammar:filler"][:1]
        if not is_edit or not {*_ASKING, "grammar:show", "cue:check", "cue:create"}.isdisjoint(opening):
            return None
        if draft.function == "design_system":
            return replace(call(draft.function, text, conversation, memory), uses_draft=True)
        return Step(
            text, "function", draft.function, arguments=draft.arguments | {"text": f"{draft.arguments['text']}\n{text}"}
        )

    def routed(
        self, text: str, conversation: Conversation, planned: Sequence[Step], reader: Reader, local: bool
    ) -> Step:
        memory = Memory(conversation, planned)
        is_draft = any(term.concept == "cue:create" for term in terms_of(text[:_READ])[:4])
        terms = terms_of(text[:_READ]) if is_draft else reader.terms(text, conversation)
        if _is_general(terms):
            return self._general(text, conversation, local)
        if any(term.concept == "beyond:tracker" for term in terms):
            return declined(text, _BEYOND.fill(text[:_QUOTED]))
        looks_back = any(term.category in ("reference", "pronoun") or term.concept == "cue:why" for term in terms)
        last = memory.last_function
        if looks_back and last and last.function in TAKES_FREE_TEXT and not planned:
            if self._job.models.available:
                return Step(text, "follow_up")
            if last.function == _EXPLAIN:
                return replace(
                    last, text=text, arguments=last.arguments | {"question": f"{last.arguments['question']} {text}"}
                )
        step = self.step(
            self._decide(self.router, _without_own_name(text, conversation), conversation, local),
            text,
            conversation,
            memory,
        )
        if (
            step.expert
            or step.decided_by == "model"
            or step.function in ("design_system", "api_generation", "spec_from_document")
        ):
            return step
        if not step.function and looks_back and last and self._job.models.available:
            return replace(step, kind="follow_up")
        return self._accounted(step, terms, conversation, memory)

    def step(self, decision: Decision, text: str, conversation: Conversation, memory: Memory | None = None) -> Step:
        route = decision.route
        others = [candidate.route for candidate in decision.candidates if candidate.route != route]
        kind: StepKind = "off_topic" if decision.off_topic or decision.decided_by == "model" else "unsure"
        if route in self.experts or (route is None and self.experts and self._job.models.available):
            kind = "answer"
        step = Step(text, kind, None, None, {}, decision.decided_by, decision.confidence, others, decision.rewritten)
        if route is None or route in self.experts:
            return replace(step, expert=route)
        arguments = arguments_for(FUNCTIONS[route], text, conversation, decision.arguments)
        uses_draft = (
            route in CHECKS and "spec" not in arguments and "rules" in (memory or Memory(conversation)).on_offer
        )
        return replace(step, kind="function", function=route, arguments=arguments, uses_draft=uses_draft)

    def _accounted(self, step: Step, terms: list[Term], conversation: Conversation, memory: Memory) -> Step:
        """A report on everything is no answer to a request that names or narrows something."""
        text, has_model = step.text, self._job.models.available
        places = step.arguments.values()
        names = [term for term in terms if term.category == "name" and term.value not in ("plain", "area")]
        names = [term for term in names if term.text not in places and set(term.readings) != {"library"}]
        absent = [term.text for term in names if term.value == "absent" and _is_spelt_like_code(term.text)]
        names = [term for term in names if term.value != "absent" or term.text in absent]
        narrowing = [term for term in terms if term.category in _NARROWING and term.text] + names
        is_locating = any(term.concept in LOCATING_CUES for term in terms) or _asks_what_it_does(terms)
        if step.function and step.function != _EXPLAIN and not narrowing and not _asks_for_some(step, terms):
            return step
        if any(term.category == "beyond" for term in terms) and not any(
            term.value in ("where", "handle") for term in terms
        ):
            return step if step.kind in ("off_topic", "answer") else declined(text, _BEYOND.fill(text[:_QUOTED]))
        if absent and not has_model and step.kind != "off_topic" and not any(term.value == "where" for term in terms):
            return declined(text, _ABSENT.fill(listed(absent)))
        if any(term.category == "reference" and term.text != "item" for term in terms) and memory.shown:
            return declined(text, _WHICH.fill(text[:_QUOTED]))
        is_about_code = step.function or names or (step.kind == "unsure" and _EXPLAIN in step.alternatives[:1])
        if is_about_code and (is_locating or has_model or (step.function == _EXPLAIN and not names)):
            search = call(_EXPLAIN, text, conversation, memory)
            others = [other for other in (step.function, *step.alternatives) if other and other != _EXPLAIN]
            return replace(search, terms=terms, confidence=step.confidence, alternatives=others[:2])
        if not (step.function or names):
            return step
        unknown = [term.text for term in terms if term.category == "word"] or [term.text for term in narrowing]
        return declined(text, _LEFT_OVER.fill(text[:_QUOTED], listed(unknown[:5])) if unknown else "")

    def _general(self, text: str, conversation: Conversation, local: bool) -> Step:
        from archmate.routing.router import Router

        if not self.experts and not self._job.models.available:
            return declined(text, _GENERAL)
        decision = self._decide(Router(None, self._job.settings), text, conversation, local)
        return replace(self.step(decision, text, conversation), kind="answer")

    def _decide(self, router: "Router", text: str, conversation: Conversation, local: bool) -> Decision:
        from archmate.conversation.history import history_of
        from archmate.functions.privacy import audit_in

        history = history_of(conversation.turns, _ROUTING_HISTORY_TOKENS, audit_in(self._job, *conversation.repos))
        return router.route(text, history, local=local)


def declined(text: str, reason: str = "") -> Step:
    return Step(text, "declined", decided_by="default", reason=reason or _NOT_UNDERSTOOD.fill(text[:_QUOTED]))


def _without_own_name(text: str, conversation: Conversation) -> str:
    """ "what does shop do" is "what does this project do"."""
    folder = os.path.basename(os.path.abspath(conversation.repo or "."))
    stand_in = translate(Phrase("this project", "这个项目"), language_of(text))
    return re.sub(
        r"(?<![!-~])[\w-]+(?![\w/.-]*[\w/])",
        lambda word: stand_in if names_folder(word[0], folder) else word[0],
        text,
        flags=re.ASCII,
    )


def _is_general(terms: list[Term]) -> bool:
    """It asks how one does something, or what a term means, and points at nothing in the repository."""
    concepts = [term.concept for term in terms]
    is_local = any(
        term.concept in ("grammar:here", "pronoun:many")
        or term.category == "reference"
        or (
            term.category == "name" and term.value not in ("absent", "plain", "area") and "library" not in term.readings
        )
        for term in terms
    )
    is_definition = (
        concepts[:2] == ["grammar:wh", "grammar:be"]
        and all(term.category in ("word", "cue", "name") or term.value in ("any", "stop") for term in terms[2:])
        and any(term.category == "word" or term.value in ("plain", "absent") for term in terms[2:])
        and not any(term.text.lower() in ("does", "do") or _is_spelt_like_code(term.text) for term in terms)
    )
    has_language = any(
        term.category == "language"
        or (term.value == "area" and term.text.isascii() and term.text.lower() not in ("backend", "frontend"))
        for term in terms
    )
    is_how = (
        has_language
        and not {"cue:how", "cue:why", "cue:explain"}.isdisjoint(concepts)
        and "grammar:the" not in concepts
    )
    return not is_local and ("cue:advice" in concepts or is_definition or is_how)


def _asks_for_some(step: Step, terms: list[Term]) -> bool:
    """As "which endpoints are cached" does, where the report would list them all."""
    is_listing = step.function in ("list_endpoints", "domain_model")
    has_condition = any(
        term.category in ("word", "name", "not") or (term.category == "relation" and term.value != "related")
        for term in terms
    )
    nouns = [at for at, term in enumerate(terms) if term.category in NOUNS]
    is_asked = any(term.concept in ("grammar:wh", "form:count", "form:yes-no") for term in terms)
    if is_listing:
        return bool(nouns) and has_condition and (is_asked or any(term.category == "name" for term in terms))
    return (
        step.function not in CHECKS
        and is_asked
        and bool(nouns)
        and any(term.category == "relation" for term in terms)
        and step.function != "layered_style"
    )


def _asks_what_it_does(terms: list[Term]) -> bool:
    telling = [term for term in terms if term.category != "grammar"]
    return [term.category for term in telling] == ["name"] and any(term.concept == "grammar:wh" for term in terms)


def _is_spelt_like_code(text: str) -> bool:
    return " " not in text and (
        any(mark in text for mark in "._") or not (text[1:].islower() or text.isupper() or not text.isalpha())
    )
