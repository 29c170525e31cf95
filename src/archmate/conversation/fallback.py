"""Where a request goes when no kind of question accounts for it: a draft, an expert, a report, a search, or nowhere."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from archmate.conversation.inquiry import can_inquire, inquiry_step
from archmate.conversation.memory import CHECKS, DRAFTS_RULES, Memory
from archmate.conversation.model import Conversation, Step, StepKind, Term, has
from archmate.conversation.reader import Reader
from archmate.conversation.slot_filling import TAKES_FREE_TEXT, arguments_for, stated_in
from archmate.conversation.steps import call, declined, with_draft
from archmate.conversation.understanding import purposes
from archmate.conversation.understanding.accounting import ACTIONS, is_a_modifier
from archmate.conversation.understanding.classifier import likelihood
from archmate.conversation.understanding.kinds import kinds
from archmate.conversation.understanding.lexicon import terms_of
from archmate.conversation.understanding.names import names_folder
from archmate.conversation.understanding.references import ANY_SORT
from archmate.functions.job import Job
from archmate.functions.registry import FUNCTIONS
from archmate.phrase import Phrase, language_of, listed, translate
from archmate.routing.route import Decision

if TYPE_CHECKING:
    from archmate.routing.router import Router

_ROUTING_HISTORY_TOKENS = 1500
_READ = 600
_WORDS_SHOWN = 5
_SURE = 0.8
_MARGIN = 0.2
"""By which the router must be surer of a report than the classifier is of something else."""
_QUERIES = ("find", "depends", "impact", "split")
_SAYS_NOTHING = ("off topic", "talk")
"""These are likeliest for a request in a third language, or with a long story, which the router reads better."""
_WORDS_OF_A_STORY = 5
"""So many unknown words are background, where one or two would be a condition."""
_SEARCH = "explain_code"
_REFINED = ("design_system", "api_generation")
_LISTINGS = ("list_endpoints", "domain_model")
_NARROWING = ("method", "access", "rank", "tag", "beyond", "cue:most", "name:area")
_LEFT_OVER = Phrase('I cannot answer "{}": I found no way to apply {}.', "无法回答“{}”：不知道如何处理 {}。")
_BEYOND = Phrase('The source code does not tell: "{}".', "从源码中无法得知：“{}”。")
_ABSENT = Phrase("Nothing in this repository is named {1}.", "此仓库中没有名为 {1} 的内容。")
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
        """Among the reports, the drafts and the experts."""
        from archmate.functions.request_router import request_router
        from archmate.routing.expert import experts_of

        return request_router(self._job.settings, experts_of(self._job.settings), self._corrections)

    def routed(
        self, text: str, conversation: Conversation, planned: Sequence[Step], reader: Reader, local: bool
    ) -> Step:
        """With `local`, no model is asked."""
        memory, terms = Memory(conversation, planned), terms_of(text[:_READ])
        terms = terms if purposes.asks_for_a_draft(terms) else reader.terms(text, conversation)
        if purposes.is_general(terms):
            return self._general(text, conversation, local)
        if has(terms, "beyond:tracker"):
            return declined(text, _BEYOND)
        looks_back = has(terms, "reference", "pronoun", "cue:why") and not planned
        if looks_back and conversation.ends_in_inquiry and can_inquire(self._job):
            return inquiry_step(text, conversation)
        last = memory.last_function if looks_back else None
        if last and last.function in TAKES_FREE_TEXT and self._job.models.available:
            return Step(text, "follow_up")
        if last and last.function == _SEARCH and not (purposes.is_probably(terms, "beyond") or has(terms, "beyond")):
            return replace(
                last, text=text, arguments=last.arguments | {"question": f"{last.arguments['question']} {text}"}
            )
        # An open question needs no model to route it, unless it may be one for an expert.
        is_asked = purposes.is_question(terms) or text.rstrip().endswith(("?", "？"))
        is_open = is_asked and not purposes.asks_for_a_draft(terms) and can_inquire(self._job)
        local = local or (is_open and (not self.experts or any(map(purposes.is_firm_name, terms))))
        decision = self._decide(self.router, _without_own_name(text, conversation), conversation, local)
        step = with_draft(self.step(decision, text, conversation), memory)
        is_a_draft = not is_asked or purposes.is_probably(terms, "draft", "rules from a standard", *_SAYS_NOTHING)
        if step.expert or step.decided_by == "model" or (step.function in (*_REFINED, DRAFTS_RULES) and is_a_draft):
            return step
        if last and not step.function and self._job.models.available and not is_open:
            return replace(step, kind="follow_up")
        if step.function and step.function != _SEARCH and not _asks_for_less(step, terms):
            return step
        searched = self._searched(step, terms, conversation, memory)
        is_about_code = searched.function == _SEARCH or (is_open and searched.kind == "unsure")
        is_found_by_search = (
            purposes.asks_for_places(terms) and (step.function or next(iter(step.alternatives), None)) == _SEARCH
        )
        if is_about_code and not is_found_by_search and can_inquire(self._job):
            place = conversation.moved_to(stated_in(text, conversation).repo)
            return inquiry_step(text, place, list(filter(None, [searched.function, *searched.alternatives])))
        return searched

    def step(self, decision: Decision, text: str, conversation: Conversation) -> Step:
        route = decision.route
        others = [candidate.route for candidate in decision.candidates if candidate.route != route]
        kind: StepKind = "off_topic" if decision.off_topic or decision.decided_by == "model" else "unsure"
        if route in self.experts or (route is None and self.experts and self._job.models.available):
            kind = "answer"
        step = Step(text, kind, None, None, {}, decision.decided_by, decision.confidence, others, decision.rewritten)
        if route is None or route in self.experts:
            return replace(step, expert=route)
        arguments = arguments_for(FUNCTIONS[route], text, conversation, decision.arguments)
        return replace(step, kind="function", function=route, arguments=arguments)

    def _searched(self, step: Step, terms: list[Term], conversation: Conversation, memory: Memory) -> Step:
        """A search of the code, if that can answer, and otherwise the reason why nothing can."""
        text, has_model = step.text, self._job.models.available
        is_named = any(map(purposes.is_firm_name, terms))
        missing = [term.text for term in terms if purposes.is_missing_name(term)]
        asks_where = (
            purposes.asks_for_places(terms)
            and has(terms, "cue:where", "cue:handle")
            and (step.kind != "off_topic" or likelihood(terms, "place") >= _SURE)
        )
        is_beyond = purposes.is_probably(terms, "beyond") or (has(terms, "beyond") and not asks_where)
        if not (
            step.function or is_named or asks_where or (step.kind == "unsure" and _SEARCH in step.alternatives[:1])
        ):
            return declined(text, _BEYOND) if step.kind == "unsure" and is_beyond else step
        if is_beyond:
            return declined(text, _BEYOND)
        if missing and not (has_model or likelihood(terms, "place") >= _SURE):
            return declined(text, _ABSENT, listed(missing))
        if any(term.category == "reference" and term.text != ANY_SORT for term in terms) and memory.shown:
            return declined(text, _WHICH)
        if has_model or purposes.asks_for_places(terms) or (step.function == _SEARCH and not is_named):
            others = [other for other in (step.function, *step.alternatives) if other and other != _SEARCH]
            search = call(_SEARCH, text, conversation, memory)
            return replace(search, terms=terms, confidence=step.confidence, alternatives=others[:2])
        strange = [term.text for term in terms if has([term], "word", *_NARROWING) and term.text]
        if step.function or is_named:
            return declined(text, _LEFT_OVER, listed(strange[:_WORDS_SHOWN])) if strange else declined(text)
        return step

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


def refinement(text: str, conversation: Conversation) -> Step | None:
    """Straight after a design or an API draft, a request for a change is about that draft."""
    memory = Memory(conversation)
    draft = memory.last_function
    if draft is None or draft.function not in _REFINED or not purposes.asks_for_an_edit(terms_of(text[:_READ])):
        return None
    if draft.function == "design_system":
        return replace(call(draft.function, text, conversation, memory), uses_draft=True)
    arguments = draft.arguments | {"text": f"{draft.arguments.get('text', '')}\n{text}"}
    return Step(text, "function", draft.function, arguments=arguments)


def _asks_for_less(step: Step, terms: list[Term]) -> bool:
    """A report on everything is no answer to a request that names something, narrows it, or asks for one fact."""
    names = [term for term in terms if term.text not in step.arguments.values()]
    is_sure = (step.confidence or 0) >= _SURE
    if any(
        purposes.is_firm_name(name) or (purposes.is_missing_name(name) and (step.function in _LISTINGS or not is_sure))
        for name in names
    ):
        return True
    if has(terms, *_NARROWING) and not (step.function in CHECKS and is_sure):
        return True
    others = [kind.name for kind in kinds().values() if kind.forms and kind.forms[0].function in _QUERIES]
    others += ["things"] * (step.function not in _LISTINGS)
    objection = likelihood(terms, *others, "judgement", "beyond", "place", "fragment")
    strange = [at for at, term in enumerate(terms) if has([term], "word", "name", "relation", "reference")]
    is_a_story = is_sure and len(strange) >= _WORDS_OF_A_STORY and not purposes.is_question(terms)
    is_conditional = any(is_a_modifier(terms, at) for at in strange) or (bool(strange) and not is_a_story)
    is_conditional = is_conditional or has(terms, "not", "cue:unused", "cue:threshold", "cue:outside")
    is_conditional |= any(has([term], *ACTIONS) and is_a_modifier(terms, at) for at, term in enumerate(terms))
    is_conditional |= has(terms, "kind:file", "kind:module", "kind:package") and not is_a_story
    has_condition = step.function in _LISTINGS and is_conditional
    return has_condition or objection > (step.confidence or 0) - _MARGIN


def _without_own_name(text: str, conversation: Conversation) -> str:
    """So that "what does shop do" is routed as "what does this project do"."""
    folder = os.path.basename(os.path.abspath(conversation.repo or "."))
    stand_in = translate(Phrase("this project", "这个项目"), language_of(text))
    words = re.compile(r"(?<![!-~])[\w-]+(?![\w/.-]*[\w/])", re.ASCII)
    return words.sub(lambda word: stand_in if names_folder(word[0], folder) else word[0], text)
