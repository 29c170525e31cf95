"""What the model is asked about one section of a standard."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from importlib.resources import files

from archmate.context import assembly
from archmate.context.assembly import Section, build_prompt
from archmate.errors import UsageError
from archmate.functions.drafting.attempts import Form, object_of
from archmate.functions.drafting.dsl import blocks_of
from archmate.functions.standards.clauses import Clause
from archmate.functions.standards.topics import CODES, METHODS, TOPICS, mentions
from archmate.llm.request import Request
from archmate.llm.tokens import estimate_tokens
from archmate.phrase import Phrase
from archmate.spec import quote

PURPOSE = "spec_from_document"
NO_RULES = "NO RULES"
_MAX_CLAUSES = 60
_MAX_TOKENS = 3000
_CODE_TOKENS = 300
_INSTRUCTIONS = files(__package__).joinpath("prompt.txt").read_text(encoding="utf-8").strip()


def sections_of(clauses: Sequence[Clause], budget: int) -> list[list[Clause]]:
    """Runs of clauses that leave room for earlier rules and for a repair. A full one ends at the next heading."""
    room = min((budget - estimate_tokens(_INSTRUCTIONS)) // 2, _MAX_TOKENS)
    sections: list[list[Clause]] = [[]]
    used = 0
    for clause in clauses:
        last = sections[-1]
        size = sum(map(estimate_tokens, _lines(clause, last[-1] if last else None))) + 1
        fullness = max((used + size) / max(room, 1), (len(last) + 1) / _MAX_CLAUSES)
        if last and fullness > (1 if clause.heading == last[-1].heading else 0.75):
            sections.append([])
            used = 0
        sections[-1].append(clause)
        used += size
    return sections


def request_for(clauses: Sequence[Clause], earlier: str, budget: int) -> Request:
    text = "\n".join(line for pair in zip(clauses, [None, *clauses], strict=False) for line in _lines(*pair))
    # What a later statement could replace, or has to name, comes first.
    blocks = sorted(
        (block.text for block in blocks_of(earlier)), key=lambda block: not re.search("layer|pattern|_code", block)
    )
    sections = [
        Section("clauses", [[assembly.Form(text)]]),
        Section("earlier rules", [[assembly.Form(block)] for block in blocks], 0.3),
    ]
    request, context = build_prompt(PURPOSE, _INSTRUCTIONS, "Write the rules for these clauses.", sections, budget)
    if any(cut.section == "clauses" for cut in context.cuts):
        raise UsageError(
            Phrase(
                "The clause on line {} is too long for the model. Split it, or raise context_tokens.",
                "第 {} 行的条款对模型来说太长。请拆分，或调大 context_tokens。",
            ).fill(clauses[0].line)
        )
    return request


def _lines(clause: Clause, before: Clause | None) -> Iterator[str]:
    if clause.heading and not (before and before.heading == clause.heading):
        yield f"# {clause.heading}"
    yield f"{clause.id}: {clause.text}"
    attached = [("code", code) for code in clause.code]
    attached += [("good example" if example.good else "bad example", example.text) for example in clause.examples]
    for label, text in attached:
        yield f"    {label}: {text if estimate_tokens(text) <= _CODE_TOKENS else '(too long, left out)'}"


def form_for(clauses: Sequence[Clause]) -> Form:
    """For each clause, a choice among the few rules that its own words suggest."""
    options = {clause.id: _options(clause.text) for clause in clauses}

    def to_dsl(chosen: dict[str, str]) -> str:
        lines = (f"{options[id][name]} // {id}" for id, name in chosen.items() if name != "none")
        return "\n".join(lines) or NO_RULES

    schema = object_of(**{id: {"enum": [*names, "none"]} for id, names in options.items()})
    return Form("As JSON, choose for each clause the rule that enforces it, or none.", schema, to_dsl)


def _options(clause: str) -> dict[str, str]:
    says = partial(mentions, clause)
    statements = {name: "" for name, topic in TOPICS.items() if says(topic)}
    if says(r"\bonly\b|allowed|只|仅") and not says(r"\bnot\b|never|不|禁止"):
        lists = {"status_code": CODES.findall(clause), "http_action": list(map(quote, METHODS.findall(clause)))}
        statements |= {name: ", ".join(dict.fromkeys(values)) for name, values in lists.items() if len(values) > 1}
    if not statements and says(r"endpoint|\bapis?\b|request|response|接口|请求|响应"):
        statements["security" if says(r"auth|token|permission|认证|鉴权|权限|令牌") else "misc"] = quote(clause)
    return {
        name: f"{'foundation' if name == 'no_cycles' else 'rest_api'} {{ {name}({values}) }}"
        for name, values in statements.items()
    }
