"""The functions that a model may call in an inquiry, and what it is told of each call."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from archmate.config.settings import AuditSettings
from archmate.context.digest import as_text, digest
from archmate.errors import ArchmateError, UsageError, describe
from archmate.functions.arguments import Parameter, checked, json_schema
from archmate.functions.job import Job
from archmate.functions.registry import TOOLS
from archmate.functions.results import plain
from archmate.llm.models import Models
from archmate.llm.request import Tool, ToolCall
from archmate.llm.tokens import estimate_tokens
from archmate.repository.address import without_credentials

_OFFERED = (
    "find", "explain_code", "depends", "impact", "trace", "split", "services", "review", "layered_style", "check",
    "introduce_system",
)  # fmt: skip
"""The most useful first, since a small context holds only some."""
_NOT_FOR_A_MODEL = ("repo", "ref", "more", "spec", "rules", "open", "judge")
"""It stays in the conversation's repository, names no file to be read, and starts no other model."""
_WITHHELD = "The call failed. Check the names in it, or try another function."


class Lookup(NamedTuple):
    function: str
    arguments: dict[str, Any]
    result: object = None
    error: str = ""


class Lookups:
    def __init__(self, place: Mapping[str, Any], audit: AuditSettings, tokens: int, job: Job) -> None:
        """`place` is the repository and its ref. The descriptions of the tools get about `tokens`."""
        self._place, self._audit = place, audit
        self._job = job.speaking(job.lang)
        self._job.models = Models(replace(job.settings, default_model=None))
        self.tools: list[Tool] = []
        for name in filter(TOOLS.__contains__, _OFFERED):
            tool = Tool(name, TOOLS[name].tool or "", json_schema(_parameters(name)))
            tokens -= estimate_tokens(as_text(tool))
            if tokens < 0 and len(self.tools) > 1:
                break
            self.tools.append(tool)

    def run(self, call: ToolCall) -> Lookup:
        """A call that is wrong has an `error`, from which the model may learn."""
        arguments: dict[str, Any] = {}
        try:
            arguments = self._arguments(call)
            return Lookup(call.name, arguments, TOOLS[call.name].run({**arguments, **self._place}, self._job))
        except ArchmateError as error:
            return Lookup(call.name, arguments, error=without_credentials(describe(error)))

    def told(self, lookup: Lookup, tokens: int) -> Any:
        """What the model may see. An error can offer names, and those may come from private files."""
        if lookup.error:
            return {"error": _WITHHELD if self._audit.private_paths and lookup.arguments else str(lookup.error)}
        return digest(plain(lookup.result), tokens, self._audit)

    def _arguments(self, call: ToolCall) -> dict[str, Any]:
        if call.name not in (names := [tool.name for tool in self.tools]):
            raise UsageError(f"There is no function {call.name[:60]!r}. The functions are: {', '.join(names)}.")
        try:
            written = json.loads(call.arguments or "{}")
        except (ValueError, RecursionError):
            written = None
        if not isinstance(written, dict):
            raise UsageError("The arguments must be one JSON object.")
        return checked(_parameters(call.name), {name: value for name, value in written.items() if value != ""})


def _parameters(name: str) -> list[Parameter]:
    return [parameter for parameter in TOOLS[name].offered_parameters if parameter.name not in _NOT_FOR_A_MODEL]
