"""A handler that a model drafts after one of the repository's own. It is printed, and never written into the code."""

import json
import re
from collections.abc import Sequence
from textwrap import dedent
from typing import NamedTuple

from archmate.context import assembly
from archmate.context.assembly import Section, build_prompt
from archmate.context.material import Material
from archmate.errors import UsageError
from archmate.extractors.http.endpoint import Endpoint
from archmate.functions.apis.documents import Document, operations_of
from archmate.functions.apis.drafts import PURPOSE
from archmate.functions.drafting.attempts import drafted
from archmate.functions.job import Job
from archmate.functions.judging.evidence import handler_place
from archmate.languages.registry import LANGUAGES, Language, load
from archmate.llm.request import Request
from archmate.phrase import Phrase

_INSTRUCTIONS = """\
You write {} handlers for the new operations of an API, in the manner of the existing handler that you are shown: \
its framework, guards, validation, error handling and names. Reply with the code alone, in one fenced block, \
as whole declarations. Mark with a TODO comment each call to code that you were not shown."""
_FENCED = re.compile(r"^```[^\n]*\n(.*?)^```", re.MULTILINE | re.DOTALL)


class Handler(NamedTuple):
    code: str
    language: str
    file: str
    """With `line`, the existing handler that it follows."""
    line: int


class Examples:
    """The handlers that a new one may follow. Make it before any call to the model, since there may be none."""

    def __init__(self, material: Material | None, endpoints: Sequence[Endpoint], job: Job) -> None:
        files = material.codebase.files if material else {}
        public = (
            endpoint for endpoint in endpoints if material and not material.audit.is_private(handler_place(endpoint)[0])
        )
        self._endpoints = [endpoint for endpoint in public if handler_place(endpoint)[0] in files]
        if not (material and self._endpoints):
            raise UsageError(
                Phrase(
                    "A handler is drafted after an existing one, and this folder has none that may be shown.",
                    "处理代码需要参照现有代码起草，而此文件夹中没有可供参照的代码。",
                )
            )
        self._material, self._job = material, job

    def request_for(self, document: Document, entities: Sequence[str]) -> Request:
        file, line = self._closest(document)
        whole = json.dumps({key: document.get(key) for key in ("paths", "components")}, ensure_ascii=False)
        brief = "\n".join(
            f"{operation.method} {operation.path} {operation.body.get('summary', '')}"
            for operation in operations_of(document)
        )
        sections = [
            Section("new operations", [[assembly.Form(whole), assembly.Form(brief)]], 0.4),
            self._material.code({file: [line, 1]}, 0.45, "existing handler"),
            self._material.domain_model(0.1, entities),
        ]
        instructions = _INSTRUCTIONS.format(self._language(file).title)
        budget = self._job.models.prompt_budget(PURPOSE)
        return build_prompt(PURPOSE, instructions, "Write the handlers.", sections, budget).request

    def handler_for(self, document: Document, entities: Sequence[str]) -> Handler:
        file, line = self._closest(document)
        language, request = self._language(file), self.request_for(document, entities)
        code = drafted(self._job.models, request, lambda reply: _code_in(reply, language, file), None).value
        return Handler(code, language.name, file, line)

    def _closest(self, document: Document) -> tuple[str, int]:
        """In an open file, then on the most similar path, then with the same method."""
        new = operations_of(document)[0]

        def likeness(endpoint: Endpoint) -> tuple[bool, int, bool]:
            shared = {*endpoint.path.split("/")} & {*new.path.split("/")}
            return handler_place(endpoint)[0] in self._material.opened, len(shared), endpoint.method == new.method

        return handler_place(max(self._endpoints, key=likeness))

    def _language(self, file: str) -> Language:
        return LANGUAGES[self._material.codebase.files[file].language]


def _code_in(reply: str, language: Language, path: str) -> str:
    """It must parse, as a file or as the members of a class."""
    code = dedent(max(_FENCED.findall(reply), key=len, default=reply)).strip() + "\n"
    extract = load(language.package, "declarations").extract
    readings = [extract(text, path) for text in (code, f"class Draft {{\n{code}}}", f"package draft\n{code}")]
    if not any(not reading.problem and "(" in code for reading in readings):
        raise ValueError(f"It is not valid {language.title}: {readings[0].problem or 'it declares no handler'}.")
    return code
