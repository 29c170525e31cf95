"""What the model is asked about one clause. Only the last message differs, so that a server can cache the rest."""

from collections.abc import Iterator, Sequence
from functools import cache
from importlib.resources import files

from archmate.errors import UsageError
from archmate.functions.standards.clauses import Clause
from archmate.functions.standards.forms import FORMS
from archmate.functions.standards.slots import FIXED_CHOICES, schema_for
from archmate.llm.request import Message, Request, assistant, system, text_of, user
from archmate.llm.tokens import estimate_tokens
from archmate.phrase import Phrase
from archmate.spec import Spec

PURPOSE = "spec_from_document"
_CODE_TOKENS = 300
_MAX_EXAMPLES = 6
_TOO_LONG = Phrase(
    "The clause on line {} is too long for the model. Split it, or raise context_tokens.",
    "第 {} 行的条款对模型来说太长。请拆分，或调大 context_tokens。",
)


def request_for(clause: Clause, earlier: Spec, budget: int) -> Request:
    context = [("Section", clause.heading), ("Before it", clause.lead_in)]
    lines = [*context, ("Clause", clause.text), *_attached(clause)]
    messages = [*_shared_messages(), user("\n".join(f"{label}: {text}" for label, text in lines if text))]
    if estimate_tokens("".join(map(text_of, messages))) > budget:
        raise UsageError(_TOO_LONG.fill(clause.line))
    schema = schema_for("\n".join([clause.text, clause.lead_in, clause.heading]), earlier)
    return Request(PURPOSE, messages, schema=schema, explains_schema=True)


def _attached(clause: Clause) -> list[tuple[str, str]]:
    attached = [("Good example" if example.good else "Bad example", example.text) for example in clause.examples]
    attached += [("Code", code) for code in clause.code]
    return [(label, text) for label, text in attached if estimate_tokens(text) <= _CODE_TOKENS][:_MAX_EXAMPLES]


@cache
def _shared_messages() -> Sequence[Message]:
    messages = [system(_text("prompt.txt") % "\n".join(_menu()))]
    samples = _text("samples.txt").split("\n")[1:]
    for clause, answer in zip(samples[::2], samples[1::2], strict=True):
        rules, level = answer.removesuffix(" should"), "should" if answer.endswith(" should") else "must"
        messages += [user(f"Clause: {clause}"), assistant(f'{{"rules":[{rules}],"level":"{level}"}}')]
    return messages


def _menu() -> Iterator[str]:
    for name, form in FORMS.items():
        slots = ", ".join(f"{slot}[]" if type.endswith("[]") else slot for slot, type in form.slots.items())
        yield f"{name}({slots}): {form.meaning}" if slots else f"{name}: {form.meaning}"
    choices = {slot: type for form in FORMS.values() for slot, type in form.slots.items() if type in FIXED_CHOICES}
    yield from (f"`{slot}` is one of: {', '.join(FIXED_CHOICES[type])}" for slot, type in choices.items())


def _text(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8").strip()
