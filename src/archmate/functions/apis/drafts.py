"""Asking a model to draft an API that is more than CRUD."""

import json
from collections.abc import Iterator
from os.path import basename
from typing import Any

from archmate.context import assembly
from archmate.context.assembly import Section, build_prompt
from archmate.context.material import Material
from archmate.functions.apis.conventions import Conventions
from archmate.functions.apis.crud import Builder
from archmate.functions.apis.documents import Document, document_in, operations_of, verified
from archmate.functions.apis.names import key_of, lower_words, resource_words
from archmate.functions.apis.request_parser import ACTIONS, ParsedRequest
from archmate.functions.apis.schemas import Resource, shapes_of
from archmate.functions.drafting.attempts import Draft, Form, drafted, list_of, object_of, writing_in
from archmate.functions.drafting.privacy import is_private, refusal
from archmate.functions.job import Job
from archmate.llm.request import Request
from archmate.spec import Spec

PURPOSE = "api_generation"
_INSTRUCTIONS = """\
You design REST APIs. Reply with one OpenAPI 3.1.0 document in JSON, and nothing else.
- Write only the new operations that the request needs. None may have the method and path of an existing endpoint.
- Keep every rule. Follow the prefix, spelling and parameter names of the existing endpoints where the rules allow.
- Write whole paths, and no servers. Declare each path parameter. Use the real fields of the entities.
- Give each operation an operationId, a summary, and responses for success and for the likely failures.
- A $ref may point only under #/components/. No response holds a password or a stored secret."""
_MEANINGS = {
    "uri-construction": "Each whole path matches the regex",
    "http-action": "The only methods allowed are",
    "status-code": "The only status codes allowed are",
    "uri-verb": "No path holds a verb such as get or create",
    "uri-plural": "Collections are plural",
    "uri-case": "Paths are lower case, with hyphens",
    "uri-extension": "No path has a file extension",
    "uri-trailing-slash": "No path ends in a slash",
    "uri-version": "Each path has a version, such as v1",
    "security": "Security",
    "misc": "Also",
}
_WORD = {"type": "string", "pattern": "^[a-z]{2,16}$"}
_FIELD = object_of(
    name={"type": "string", "pattern": "^[a-z][a-zA-Z]{1,20}$"},
    type={"enum": ["string", "integer", "number", "boolean"]},
)
_PLAN = object_of(
    resource=_WORD,
    fields=list_of(_FIELD, 1, 8),
    operations=list_of({"enum": list(ACTIONS)}, 1, 5),
    actions=list_of(_WORD, 0, 3),
)
_PLAN_TASK = (
    "Give a plan as JSON: the resource as a singular English noun, its fields, its standard operations, "
    "and any other actions on one item, such as cancel."
)


def request_for(text: str, parsed: ParsedRequest, material: Material | None, spec: Spec, job: Job) -> Request:
    # A repair would quote the rules, so they cannot just be left out.
    if private := [rule.file for rule in spec.rules if rule.id in _MEANINGS and is_private(rule.file, job)]:
        raise refusal(basename(private[0]))
    sections = [Section("rules", [[assembly.Form(line)] for line in _rules(spec)], 0.3)]
    if material:
        words = [resource_words(entity)[0] for entity in parsed.entities]
        sections += [
            material.domain_model(0.25, [entity.name for entity in parsed.entities]),
            material.endpoints(0.3, words),
            material.open_files(0.2),
        ]
    instructions = f"{_INSTRUCTIONS}\n- {writing_in(job.lang)} Paths and field names are English."
    # A third of the room is kept for a draft that goes back to be repaired.
    return build_prompt(PURPOSE, instructions, text, sections, job.models.prompt_budget(PURPOSE) * 2 // 3).request


def drafted_document(request: Request, conventions: Conventions, job: Job) -> Draft[Document]:
    def read(reply: str) -> Document:
        document = verified(document_in(reply), conventions)
        if not operations_of(document):
            raise ValueError("The document has no new operation.")
        return document

    return drafted(job.models, request, read, Form(_PLAN_TASK, _PLAN, lambda plan: _planned(plan, conventions)))


def _rules(spec: Spec) -> Iterator[str]:
    for rule in spec.rules:
        if rule.id in _MEANINGS:
            example = f" (for example {rule.example})" if rule.example else ""
            yield f"{_MEANINGS[rule.id]}: {', '.join(rule.values)}{example}".rstrip(": ")


def _planned(plan: dict[str, Any], conventions: Conventions) -> str:
    words = lower_words(plan["resource"])
    properties: dict[str, Any] = {field["name"]: {"type": field["type"]} for field in plan["fields"]}
    identifier = properties.pop("id", {"type": "string"})
    shapes = shapes_of({"id": identifier | {"readOnly": True}} | properties, [])
    builder = Builder(conventions)
    actions = list(dict.fromkeys(plan["operations"] + [action for action in plan["actions"] if action != "get"]))
    builder.add(Resource(words, [key_of(words)], identifier, *shapes), actions)
    return json.dumps(builder.document(f"{plan['resource'].capitalize()} API"))
