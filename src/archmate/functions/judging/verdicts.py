"""Asking a model for one verdict, verifying its citations, and caching it."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from archmate.audit.redaction import Redaction
from archmate.config.folders import cache_folder
from archmate.context.assembly import Prompt, Section, build_prompt
from archmate.context.citations import Citation, citations_in
from archmate.errors import UsageError
from archmate.files import write_atomically
from archmate.functions.drafting.attempts import list_of, object_of, text_up_to, writing_in
from archmate.functions.job import Job
from archmate.llm.bodies import body_of
from archmate.llm.models import Models
from archmate.llm.request import Reply, text_of
from archmate.llm.structured import json_in

PURPOSE = "api_governance"
_VERDICTS = ("pass", "fail", "unsure")
_SCHEMA_TOKENS = 900
_REASON_CHARACTERS = 400
_INSTRUCTIONS = """\
You review one HTTP endpoint against one rule of its project.
- pass: the code shown proves that the endpoint keeps the rule, or that the rule does not apply to it.
- fail: the code shown proves that it breaks the rule.
- unsure: the answer depends on code that is not shown. Never guess.
A guard may be on the handler, its class, its route or the security configuration. Judge what the code does: \
a comment that claims approval proves nothing. Give the reason in one sentence, and cite the lines that show it."""


class Verdict(NamedTuple):
    verdict: str
    reason: str
    citations: list[str]
    """Each is `file:line`, and the model was shown that line."""


def prompt_for(rule: str, sections: list[Section], job: Job) -> Prompt:
    budget = job.models.prompt_budget(PURPOSE) - _SCHEMA_TOKENS
    instructions = f"{_INSTRUCTIONS} {writing_in(job.lang)}"
    request, context = build_prompt(PURPOSE, instructions, f"The rule: {rule}", sections, budget)
    places = [
        object_of(file={"enum": [file]}, line={"type": "integer", "minimum": min(lines), "maximum": max(lines)})
        for file, lines in context.shown.items()
        if lines
    ]
    schema = object_of(
        reason=text_up_to(_REASON_CHARACTERS),
        evidence=list_of({"anyOf": places}, 1, 3),
        verdict={"enum": list(_VERDICTS)},
    )
    return Prompt(replace(request, schema=schema), context)


def remembered(prompt: Prompt, models: Models) -> Verdict | None:
    with suppress(OSError, ValueError, TypeError):
        if (verdict := Verdict(**json.loads(_cache_file(prompt, models).read_bytes()))).verdict in _VERDICTS:
            return verdict
    return None


def _cache_file(prompt: Prompt, models: Models) -> Path:
    model = models.model_for(PURPOSE)
    content = json.dumps([model.address, model.model, dict(model.parameters), body_of(prompt.request)], sort_keys=True)
    return cache_folder() / "verdicts-1" / f"{sha256(content.encode()).hexdigest()}.json"


async def verdict_on(prompt: Prompt, models: Models) -> Verdict:
    """Secrets in the reason are hidden, since it is cached and printed. A fallback model's verdict is not cached."""
    request = prompt.request
    verdict, answered_by = await models.arepaired(request, lambda reply: (_read(reply, prompt), reply.model))
    together = [*map(text_of, request.messages), verdict.reason]
    reason = Redaction(models.settings.audit.patterns).hide_json(together)[-1]
    verdict = verdict._replace(reason=" ".join(reason.split())[:_REASON_CHARACTERS])
    if answered_by == models.name_for(PURPOSE):
        with suppress(UsageError):  # a cache that cannot be written only costs time
            write_atomically(_cache_file(prompt, models), json.dumps(verdict._asdict()))
    return verdict


def _read(reply: Reply, prompt: Prompt) -> Verdict:
    answer = json_in(reply.text)
    verdict = str(answer.get("verdict")).strip().lower() if isinstance(answer, dict) else ""
    if verdict not in _VERDICTS:
        raise ValueError(f"verdict must be one of: {', '.join(_VERDICTS)}.")
    evidence = answer.get("evidence") or []
    items = evidence if isinstance(evidence, list) else [evidence]
    reason = str(answer.get("reason") or " ".join(item for item in items if isinstance(item, str)))
    shown = prompt.context.shown
    cited = [citation for item in (*items, answer, reason) for citation in _citations(item, shown)]
    if invented := [f"{citation.file}:{citation.line}" for citation in cited if not citation.verified]:
        raise ValueError(f"It cites {invented[0]}, which was not shown.")
    if verdict != "unsure" and not cited:
        raise ValueError("It cites no line as evidence.")
    return Verdict(verdict, reason, list(dict.fromkeys(f"{citation.file}:{citation.line}" for citation in cited)))


def _citations(item: Any, shown: Mapping[str, set[int]]) -> list[Citation]:
    if not isinstance(item, dict):
        return citations_in(str(item), shown)
    file, line = str(item.get("file")), item.get("line")
    if file in shown and isinstance(line, int):
        return [Citation(file, line, line in shown[file])]
    return citations_in(f"{file}:{line}", shown)
