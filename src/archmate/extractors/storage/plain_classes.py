"""Classes that nothing maps to a database, but that lie in a domain package."""

import re
from collections.abc import Mapping

from archmate.extractors.storage.classes import Class, Classes, Draft
from archmate.extractors.storage.expressions import annotation, type_names
from archmate.extractors.storage.model import Field
from archmate.languages.facts import Symbol

_DOMAIN = {"domain", "domains", "entity", "entities", "aggregate", "aggregates", "valueobject", "valueobjects"}
_MODEL = {"model", "models"}
_BESIDE_THE_MODEL = re.compile(
    r"(?:service|dto|request|response|param|event|command|exception|error|port|usecase|handler|controller|mapper|util"
    r"|helper|config|mock|migration|adapter|api|web|component|view|schema|spec|convert[eo]r|constant"
    r"|interactor|observer|middleware|guard)s?"
    r"|repositor(?:y|ies)|quer(?:y|ies)|factor(?:y|ies)|application|infrastructure|infra|persistence|impl|dao|ui|vo"
)
_NOT_AN_ENTITY = re.compile(
    r"(?:Service|Repository|Repo|Dao|DAO|Gateway|Exception|Error|Factory|Builder|Mapper|Handler|Controller|Listener"
    r"|Subscriber|Publisher|Config|Configuration|Properties|Utils?|Helper|Impl|Props|Options|Example|Criteria|Criterion"
    r"|UseCase|Usecase|Interactor|Validator|Converter|Adapter|Finder|Manager|DomainEvent|[a-z]edEvent|Command|Cmd"
    r"|ViewModel|Mock|Meta|Companion|Specification|EventAttributes|Scanner|(?:JWT|Jwt|Token)Claims?)$"
)
_PART_OF_A_SEARCH = re.compile(r"(?:Search|Query|Filter)(?:Condition|Operator|Context|Criteri(?:a|on)|By)s?$")
_COLLABORATOR = re.compile(r"[a-z](?:Repository|Dao|DAO|Mapper|UseCase|Interactor)$|Dependencies$")
_RESOURCE = re.compile(r"\b(?:Fs|FS|FileSystem|\w*Logger|DB|DataSource|Clock|(?:RW)?Mutex|(?:[Hh]ttp|redis)\.?Client)$")
_TRANSFER_NAME = re.compile(
    r"(?:DTO|Dto|VO|Vo|Request|Req|Response|Resp|Result|Params?|Query|Body|View|Input|Output|Projection)$"
)
_TRANSFER_FOLDER = re.compile(r"/(?:dto|vo|request|response)s?/")
_VALUE_FOLDER = re.compile(r"value[-_]?object", re.IGNORECASE)


def read_plain(classes: Classes, persisted: Mapping[Symbol, Draft]) -> list[Draft]:
    """`model` is a name for many things, so beside mapped entities it counts only in a part with none and no pages."""
    mapped_files = {key.file for key in persisted}
    pages = [path for path in classes.codebase.files if path.endswith((".vue", ".tsx", ".jsx"))] if persisted else []
    mapped = tuple({_part_of(path) for path in (*mapped_files, *pages)})
    has_go_mappings = any(path.endswith(".go") for path in mapped_files)  # Go's top-level folders are one program

    def is_in_unmapped_part(path: str) -> bool:
        return not (path.startswith(mapped) or (has_go_mappings and path.endswith(".go")))

    files = [
        file
        for file in classes.files
        if file.role == "production"
        and file.path not in mapped_files
        and (_lies_in(file.path, _DOMAIN) or (is_in_unmapped_part(file.path) and _lies_in(file.path, _MODEL)))
    ]
    candidates = [cls for cls in classes.within(files) if _may_be_entity(cls, bool(persisted))]
    stored = {key for key, draft in persisted.items() if draft.kind == "entity"}
    chosen = [
        line[0]
        for line in map(classes.lineage, candidates)
        if any(_describe(classes, ancestor).fields for ancestor in line)
        and stored.isdisjoint(ancestor.key for ancestor in line)
    ]
    if 2 * sum(_lies_in(key.file, _DOMAIN | _MODEL) for key in stored) > max(len(stored), len(chosen)):
        chosen = _held_by(persisted, chosen)
    return classes.with_bases(chosen, lambda cls: _describe(classes, cls))


def _held_by(persisted: Mapping[Symbol, Draft], plain: list[Class]) -> list[Class]:
    """Where the stored classes are the domain model, another class belongs to it only as a part of one of them."""
    fields = [field.type for draft in persisted.values() for field in draft.fields]
    held: list[Class] = []
    while fields:
        names = {name.rpartition(".")[2] for written in fields for name in type_names(written)}
        found = [cls for cls in plain if cls.type.name in names]
        plain = [cls for cls in plain if cls.type.name not in names]
        held += found
        fields = [field.type for cls in found for field in cls.state]
    return held


def is_transfer_object(cls: Class) -> bool:
    return bool(_TRANSFER_NAME.search(cls.type.name) or _TRANSFER_FOLDER.search(cls.file))


def _part_of(path: str) -> str:
    """The top-level folder. What lies at the root, as Prisma's folder does, speaks for the whole repository."""
    return "" if path.startswith("prisma/") else path[: path.find("/") + 1]


def _lies_in(path: str, names: set[str]) -> bool:
    """By a folder, or by a file's name such as `domain.py` or `user.entity.ts`."""
    words = re.split("[/.]", re.sub("[-_]", "", path))[:-1]
    found = [index for index, word in enumerate(words) if word in names]
    return bool(found) and not any(_BESIDE_THE_MODEL.fullmatch(word) for word in words[found[-1] + 1 :])


def _may_be_entity(candidate: Class, has_mappings: bool) -> bool:
    declared = candidate.type
    has_columns = any(annotation(field, "db") for field in declared.fields)
    if (
        declared.name[0] == "_"
        or is_transfer_object(candidate)
        or (_NOT_AN_ENTITY.search(declared.name) and not has_columns)
    ):
        return False
    if any(map(_PART_OF_A_SEARCH.search, (declared.name, candidate.file.rpartition(".")[0]))):
        return False
    if any(re.search(r"(?:Exception|Error|DomainEvent|Command)\b", base) for base in declared.supertypes):
        return False
    tools = sum(bool(_COLLABORATOR.search(field.type) or _RESOURCE.search(field.type)) for field in declared.fields)
    if 2 * tools > len(declared.fields):  # a service holds what it works with, and an entity holds data
        return False
    if declared.kind in ("interface", "alias") and candidate.file.endswith("ts"):
        return not declared.functions and (not has_mappings or _lies_in(candidate.file, {"domain"}))
    return declared.kind in ("class", "record", "struct") and "private" not in declared.modifiers


def _describe(classes: Classes, cls: Class) -> Draft:
    state = cls.state
    for name in (name for base in cls.type.supertypes for name in type_names(base)[1:] if name.endswith("Props")):
        if name not in cls.type.type_parameters and (properties := classes.find(cls.file, name)):
            state += properties.state  # class User extends Entity<UserProps>
    own_id = f"{cls.type.name.lower()}id"
    fields = [Field(field.name, field.type, field.name.lower().replace("_", "") == own_id) for field in state]
    bases = " ".join(base for member in classes.lineage(cls) for base in member.type.supertypes)
    if "abstract" in cls.type.modifiers:
        return Draft(cls, "", fields, kind="base")
    is_value = _VALUE_FOLDER.search(f"{cls.file} {bases}") or re.search("[a-z](?:Id|ID)$", cls.type.name)
    return Draft(cls, "", fields, kind="value" if is_value else "entity")
