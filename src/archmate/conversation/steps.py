"""The steps that a matched kind of question, or a refusal, comes to."""

from dataclasses import replace
from typing import Any

from archmate.conversation.memory import CHECKS, DRAFTS_RULES, Memory
from archmate.conversation.model import Conversation, Step, Term
from archmate.conversation.slot_filling import Stated, arguments_for
from archmate.conversation.understanding.matching import Match, closest_functions
from archmate.functions.registry import FUNCTIONS, ROUTED
from archmate.phrase import Phrase

_QUOTED = 80
_NOT_UNDERSTOOD = Phrase('I did not understand "{}".', "没有理解“{}”。")


def steps_of(
    match: Match, terms: list[Term], text: str, stated: Stated, conversation: Conversation, memory: Memory
) -> list[Step]:
    function = match.function
    match function:
        case "detail" | "narrow":
            return [Step(text, "follow_up", selection=match.arguments)]
        case "summary":
            return [Step(text, "summary")]
        case "again":
            return [_again(step, stated, conversation) for step in filter(None, [memory.last_request])]
        case "depends both ways":
            source, target = match.arguments["source"], match.arguments["target"]
            ways = ({"source": source, "target": target}, {"source": target, "target": source})
            halves = (match._replace(function="depends", arguments=way) for way in ways)
            return [step for half in halves for step in steps_of(half, terms, text, stated, conversation, memory)]
        case "check against document":
            drafting = call(DRAFTS_RULES, text, conversation, memory)
            return [drafting, replace(call("check", text, conversation, memory), uses_draft=True)]
    if function in ROUTED or function in CHECKS:
        step = call(function, text, conversation, memory, **match.arguments)
    else:
        arguments = match.arguments | {"repo": conversation.repo, "ref": stated.ref or conversation.ref}
        for marker in (term for term in terms if term.concept == "grammar:among"):
            if function != "find":
                return []
            arguments["among"] = list(marker.readings)
        step = Step(text, "function", function, arguments=_given(arguments))
    others = closest_functions(terms, function)
    return [replace(step, terms=terms, passed_over=match.passed_over, alternatives=others, confidence=match.confidence)]


def call(function: str, text: str, conversation: Conversation, memory: Memory, **given: Any) -> Step:
    arguments = arguments_for(FUNCTIONS[function], text, conversation) | given
    return with_draft(Step(text, "function", function, arguments=arguments), memory)


def with_draft(step: Step, memory: Memory) -> Step:
    """A check takes the rules that were drafted last, unless the request names others."""
    uses_draft = step.function in CHECKS and "rules" in memory.on_offer and "spec" not in step.arguments
    return replace(step, uses_draft=uses_draft)


def declined(text: str, reason: Phrase = _NOT_UNDERSTOOD, *details: object) -> Step:
    """The request fills the reason's first field."""
    return Step(text, "declined", decided_by="default", reason=reason.fill(text[:_QUOTED], *details))


def _again(step: Step, stated: Stated, conversation: Conversation) -> Step:
    is_moved = "repo" in step.arguments and (stated.repo or stated.ref)
    place = {"repo": conversation.repo, "ref": stated.ref or conversation.ref} if is_moved else {}
    return replace(step, arguments=_given(step.arguments | place), decided_by="local")


def _given(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value is not None}
