"""Asking for a draft until it is valid: free text, one repair of it, and last a form that a schema constrains."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Generic, NamedTuple, TypeVar

from archmate.errors import ModelError, RulesError
from archmate.events import Notice, emit
from archmate.llm.failure import IncompleteReply, NoAttempt, UnusableReply
from archmate.llm.models import Models, Show
from archmate.llm.request import Request, assistant, text_of, user
from archmate.llm.structured import conforming, json_in
from archmate.llm.tokens import estimate_tokens
from archmate.phrase import Lang, Phrase

T = TypeVar("T")

_TEXT_ATTEMPTS = 2
_PROBLEM_CHARACTERS = 2000
_MAX_REMARK_CHARACTERS = 500
_CODE = re.compile(r"[{=]|```|\w\(|^[ \t]+\S+:$", re.MULTILINE)
_REPAIRING = Phrase("The draft needs a repair: {}", "草稿需要修正：{}")
FROM_A_FORM = Phrase(
    "The model wrote no valid draft, so it filled in a simpler form. The result may cover less than was asked.",
    "模型没有写出有效的草稿，因此改为填写较简单的表单，结果可能不够完整。",
)


class Form(NamedTuple):
    """What a model that cannot write the draft can still fill in."""

    task: str
    schema: Mapping[str, Any]
    to_text: Callable[[Any], str]


class Draft(NamedTuple, Generic[T]):
    value: T
    from_form: bool = False


def drafted(
    models: Models,
    request: Request,
    read: Callable[[str], T],
    form: Form | None,
    doubts: Callable[[T], Sequence[str]] = lambda _: (),
    show: Show = None,
) -> Draft[T]:
    """`read` raises ValueError or RulesError for an invalid draft. A valid one with `doubts` goes back only once."""
    attempt, text, problem = request, "", ""
    doubted: Draft[T] | None = None
    for number in range(_TEXT_ATTEMPTS + bool(form)):
        filling = form if number == _TEXT_ATTEMPTS else None
        if number:
            emit(Notice(_REPAIRING.fill(problem.partition("\n")[0])))
            attempt = _repair(request, text, problem, filling, models.prompt_budget(request.purpose))
        try:
            reply = models.complete(attempt, show)
            text = reply.text
            filled = filling and _filled(text, filling)
            draft = Draft(read(filled or text), bool(filled))
            if number or not (problem := "\n".join(doubts(draft.value))):
                return draft
            doubted = draft
            continue
        except (ValueError, RulesError) as error:
            if not number and _is_a_remark(text):
                raise NoAttempt(reply.model, text) from None
            problem = str(error)
        except ModelError as error:
            if isinstance(error, IncompleteReply) and error.reason == "length":
                text, problem = "", "It was cut off at the limit of output tokens. Be brief."
            elif not doubted:
                raise
        if doubted:
            return doubted
    raise UnusableReply(models.name_for(request.purpose), problem, text)


def _is_a_remark(text: str) -> bool:
    """A refusal or a question, which no repair turns into a draft. Long or unfinished prose is a draft gone wrong."""
    is_short_and_whole = len(text) <= _MAX_REMARK_CHARACTERS and text.rstrip()[-1:] in ".!。！"
    return not _CODE.search(text) and (is_short_and_whole or any(mark in text for mark in "?？"))


def _filled(text: str, form: Form) -> str | None:
    """None where the model wrote the draft itself after all."""
    try:
        values = conforming(json_in(text), form.schema)
    except ValueError:
        return None
    return form.to_text(values)


def _repair(request: Request, text: str, problem: str, form: Form | None, budget: int) -> Request:
    task = form.task if form else "Write the whole reply again, corrected."
    complaint = f"That reply cannot be used.\n{problem[:_PROBLEM_CHARACTERS]}\n\n{task}"
    room = budget - estimate_tokens("".join(map(text_of, request.messages)) + complaint)
    earlier = text if text.strip() and not form and estimate_tokens(text) < room else "(a draft, not repeated here)"
    messages = [*request.messages, assistant(earlier), user(complaint)]
    return replace(request, messages=messages, schema=form.schema if form else request.schema)


def object_of(**properties: Mapping[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def list_of(items: Mapping[str, Any], least: int, most: int) -> dict[str, Any]:
    return {"type": "array", "items": items, "minItems": least, "maxItems": most}


def text_up_to(characters: int) -> dict[str, Any]:
    return {"type": "string", "minLength": 1, "maxLength": characters}


def writing_in(lang: Lang) -> str:
    return f"Write names and sentences for people in {'Chinese' if lang == 'zh' else 'English'}."
