"""A REST API as OpenAPI 3.1, which passes the project's rules and clashes with none of its endpoints."""

import json
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import yaml

from archmate.analysis.checking import check_endpoints
from archmate.analysis.rules import PROSE_RULES
from archmate.context.material import Material
from archmate.errors import ModelError, RepositoryError, UsageError, describe
from archmate.events import keeping
from archmate.extractors.http.endpoint import Endpoint
from archmate.extractors.storage import Domain, find_domain
from archmate.functions.apis.conventions import Conventions
from archmate.functions.apis.crud import Builder
from archmate.functions.apis.documents import Document, document_in, operations_of, verified
from archmate.functions.apis.drafts import PURPOSE, drafted_document, request_for
from archmate.functions.apis.handlers import Examples, Handler
from archmate.functions.apis.names import keys_of
from archmate.functions.apis.request_parser import ParsedRequest, asks_for_handler, parse_request
from archmate.functions.apis.schemas import Schemas
from archmate.functions.arguments import RepoArguments, argument, show_prompt_argument
from archmate.functions.check import SPEC_HELP
from archmate.functions.drafting.attempts import FROM_A_FORM
from archmate.functions.drafting.privacy import refusal
from archmate.functions.effective_rules import spec_for
from archmate.functions.job import Job
from archmate.functions.output import Output, force_argument, output_argument
from archmate.functions.privacy import audit_in
from archmate.functions.prompting import ShownPrompts, open_argument, opened_files, shown_prompts
from archmate.graph.codebase import Codebase
from archmate.phrase import Phrase, counted, listed
from archmate.spec import parse

_PROSE = Phrase('The rule "{}" is prose, and was not checked.', "规则“{}”是文字规则，未做检查。")
_UNRESOLVED = Phrase("{} could not be worked out, and may clash.", "有 {}无法解析，可能存在冲突。")
_UNUSABLE = Phrase("The earlier draft cannot be used. {}", "无法使用已有的草稿。{}")
_NO_HANDLER = Phrase("No handler was drafted. {}", "未能起草处理代码。{}")


class Arguments(RepoArguments):
    text: str = argument(Phrase("The API that you want", "想要的接口"), positional=True)
    spec: str | None = argument(SPEC_HELP, None)
    handler: bool = argument(
        Phrase("Also draft a handler after an existing one", "同时参照现有代码起草处理代码"), False
    )
    previous: str | None = argument(
        Phrase(
            "An OpenAPI draft to keep, for which only the handler is drafted",
            "要保留的 OpenAPI 草稿，只为它起草处理代码",
        ),
        None,
    )
    open: tuple[str, ...] = open_argument()
    output: str | None = output_argument()
    force: bool = force_argument()
    show_prompt: bool = show_prompt_argument()


class ExistingEndpoint(NamedTuple):
    method: str
    path: str
    file: str
    line: int


@dataclass
class DraftedApi:
    openapi: Document
    entities: list[str]
    """Those whose real fields it was made from, with no model."""
    existing: list[ExistingEndpoint]
    """The operations that were asked for and are already there."""
    notes: list[str]
    handler: Handler | None = None
    saved: str | None = None
    exit_code: int = 0


class _Project(NamedTuple):
    material: Material | None
    """None in a folder with no source."""
    domain: Domain
    conventions: Conventions


def run(arguments: Arguments, job: Job) -> DraftedApi | ShownPrompts:
    output = Output(arguments.output, arguments.force, job)
    wants_handler = arguments.handler or bool(arguments.previous) or asks_for_handler(arguments.text)
    if wants_handler and not arguments.show_prompt:
        job.models.name_for(PURPOSE)
    project = _project(arguments, job)
    parsed = parse_request(arguments.text, project.domain.entities)
    private = [
        entity for entity in parsed.entities if project.material and project.material.audit.is_private(entity.file)
    ]
    if wants_handler and private:
        raise refusal(private[0].file)
    examples = Examples(project.material, project.conventions.endpoints, job) if wants_handler else None
    if arguments.previous:
        api = _kept(arguments.previous, parsed, project)
    elif project.material and parsed.is_crud:
        api = _crud(parsed, project.material.codebase, project)
    elif arguments.show_prompt:
        return shown_prompts(
            [request_for(arguments.text, parsed, project.material, project.conventions.spec, job)], job
        )
    else:
        api = _drafted(arguments.text, parsed, project, job)
    examples = examples if operations_of(api.openapi) else None
    names = [entity.name for entity in parsed.entities]
    if arguments.show_prompt:
        return shown_prompts([examples.request_for(api.openapi, names)] if examples else [], job)
    api.notes += _caveats(project)
    whole_paths, api.openapi = api.openapi, _served(api.openapi, project.conventions)
    with keeping(PURPOSE, lambda: api):
        try:
            api.handler = examples.handler_for(whole_paths, names) if examples else None
        except ModelError as error:
            api.notes, api.exit_code = [_NO_HANDLER.fill(describe(error)), *api.notes], 2
    api.saved = arguments.output
    output.save(as_text(api.openapi, as_json=(arguments.output or "").lower().endswith(".json")))
    return api


def as_text(document: Document, *, as_json: bool) -> str:
    text = json.dumps(document, ensure_ascii=False, indent=2) + "\n"
    # Read back from JSON, it shares no parts, which YAML would write as aliases.
    return text if as_json else yaml.safe_dump(json.loads(text), allow_unicode=True, sort_keys=False)


def _project(arguments: Arguments, job: Job) -> _Project:
    repository = job.repository(arguments.repo, arguments.ref)
    spec = spec_for(arguments.spec, repository, job) or parse("")
    opened = opened_files(arguments.open, repository, job)
    codebase = None
    with suppress(RepositoryError):  # a new project has no source yet
        codebase = Codebase(repository, tests=False)
    if codebase is None:
        return _Project(None, Domain([], []), Conventions([], spec))
    material = Material(codebase, audit_in(job, repository.root), opened)
    domain = find_domain(codebase)
    domain.entities.sort(key=lambda entity: entity.file not in opened)
    return _Project(material, domain, Conventions(codebase.routes.endpoints, spec))


def _crud(parsed: ParsedRequest, codebase: Codebase, project: _Project) -> DraftedApi:
    builder, schemas = Builder(project.conventions), Schemas(codebase, project.domain)
    for entity in parsed.entities:
        builder.add(schemas.resource(entity, keys_of(entity)), parsed.actions)
    document = builder.document(f"{', '.join(entity.name for entity in parsed.entities)} API")
    if builder.left_out and not operations_of(document):
        raise UsageError(
            Phrase("No operation can be made under these rules. {}", "在这些规则下无法生成任何操作。{}").fill(
                builder.left_out[0]
            )
        )
    existing = [ExistingEndpoint(*endpoint[:4]) for endpoint in dict.fromkeys(builder.existing)]
    return DraftedApi(
        verified(document, project.conventions), [entity.id for entity in parsed.entities], existing, builder.notes
    )


def _kept(text: str, parsed: ParsedRequest, project: _Project) -> DraftedApi:
    try:
        document = verified(document_in(text), project.conventions)
    except ValueError as error:
        raise UsageError(_UNUSABLE.fill(error)) from None
    return DraftedApi(document, [entity.id for entity in parsed.entities if parsed.is_crud], [], [])


def _drafted(text: str, parsed: ParsedRequest, project: _Project, job: Job) -> DraftedApi:
    try:
        job.models.name_for(PURPOSE)
    except ModelError as error:
        raise ModelError(listed([_why_a_model(parsed, project.domain), describe(error)], " ", "")) from None
    request = request_for(text, parsed, project.material, project.conventions.spec, job)
    document, from_form = drafted_document(request, project.conventions, job)
    return DraftedApi(document, [], [], [FROM_A_FORM] * from_form)


def _why_a_model(parsed: ParsedRequest, domain: Domain) -> str:
    if parsed.entities:
        more = Phrase('The request asks for more ({}) than "CRUD for {}".', "请求的内容（{}）超出了“{} 的增删改查”。")
        return more.fill(listed(parsed.beyond[:5]), parsed.entities[0].name)
    names = sorted({entity.name for entity in domain.entities if entity.kind == "entity"})
    some = ", ".join(names[:12]) + ", ..." * (len(names) > 12)
    unnamed = Phrase("The request names no entity of this folder ({}).", "请求没有提到此文件夹中的实体（{}）。")
    return unnamed.fill(some or Phrase("it has none", "其中没有实体"))


def _caveats(project: _Project) -> list[str]:
    rules = project.conventions.spec.rules
    notes: list[str] = [_PROSE.fill(rule.prose) for rule in rules if rule.id in PROSE_RULES]
    if unresolved := project.material.codebase.routes.unresolved if project.material else []:
        notes.append(_UNRESOLVED.fill(counted(len(unresolved), "existing route", "条现有路由")))
    return notes


def _served(document: Document, conventions: Conventions) -> Document:
    """A context path goes to `servers` where the rules speak of the paths without it."""
    base, paths = conventions.base_path, document.get("paths", {})
    whole = [Endpoint("ANY", path, "", 0, "") for path in paths]
    if not (base and all(path.startswith(f"{base}/") for path in paths) and check_endpoints(whole, conventions.spec)):
        return document
    return document | {"servers": [{"url": base}], "paths": {path.removeprefix(base): paths[path] for path in paths}}
