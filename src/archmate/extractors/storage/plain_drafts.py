"""Classes that nothing maps to a database, but that may be entities by their names and fields."""

import re

from archmate.extractors.storage.classes import Class, Classes, Draft
from archmate.extractors.storage.expressions import annotation, type_names
from archmate.extractors.storage.model import Field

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


def read(classes: Classes) -> list[Draft]:
    lines = (classes.lineage(cls) for cls in classes.declared if _may_be_entity(cls))
    chosen = [line[0] for line in lines if any(_describe(classes, ancestor).fields for ancestor in line)]
    return classes.with_bases(chosen, lambda cls: _describe(classes, cls))


def is_transfer_object(cls: Class) -> bool:
    return bool(_TRANSFER_NAME.search(cls.type.name) or _TRANSFER_FOLDER.search(cls.file))


def _may_be_entity(candidate: Class) -> bool:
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
    if _is_shape(candidate):
        return not declared.functions
    return declared.kind in ("class", "record", "struct") and "private" not in declared.modifiers


def _is_shape(cls: Class) -> bool:
    """An interface that describes data, as TypeScript's do."""
    return cls.type.kind in ("interface", "alias") and bool(cls.symbol and cls.symbol.module.traits.dynamic)


def _describe(classes: Classes, cls: Class) -> Draft:
    state = cls.state
    for name in (name for base in cls.type.supertypes for name in type_names(base)[1:] if name.endswith("Props")):
        if name not in cls.type.type_parameters and (properties := classes.find(name, cls)):
            state += properties.state  # class User extends Entity<UserProps>
    own_id = f"{cls.type.name.lower()}id"
    fields = [Field(field.name, field.type, field.name.lower().replace("_", "") == own_id) for field in state]
    bases = " ".join(base for member in classes.lineage(cls) for base in member.type.supertypes)
    options = {"only a shape": ""} if _is_shape(cls) else {}
    if cls.symbol and cls.symbol.module.traits.package_scope:  # the top-level folders are not separate parts
        options["one program"] = ""
    if "abstract" in cls.type.modifiers:
        return Draft(cls, "", fields, kind="base", options=options)
    is_value = _VALUE_FOLDER.search(f"{cls.file} {bases}") or re.search("[a-z](?:Id|ID)$", cls.type.name)
    return Draft(cls, "", fields, kind="value" if is_value else "entity", options=options)
