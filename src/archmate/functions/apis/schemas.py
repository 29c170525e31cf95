"""An entity's real fields as JSON Schema."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from archmate.extractors.storage import Domain, Entity, Field
from archmate.extractors.storage.expressions import annotation, is_collection, option, text, type_names
from archmate.functions.apis.names import Words, lower_words, resource_words
from archmate.graph.codebase import Codebase
from archmate.languages.conventions import conventions_of
from archmate.languages.registry import language_at
from archmate.syntax.nodes import Constant, Type, Variable
from archmate.syntax.type_refs import ARRAY, TypeRef, parse_type

Schema = dict[str, Any]

_SCALARS: dict[str, Schema] = {
    name: schema
    for names, schema in (
        ("string str char character text slug unicode unicodetext varchar file image filepath", {"type": "string"}),
        ("enum genericipaddress duration timedelta objectid citext", {"type": "string"}),
        ("email emailstr", {"type": "string", "format": "email"}),
        ("url uri httpurl anyurl", {"type": "string", "format": "uri"}),
        ("uuid guid uuid4", {"type": "string", "format": "uuid"}),
        ("bytes binary largebinary bytearray blob buffer", {"type": "string", "contentEncoding": "base64"}),
        ("localdate date", {"type": "string", "format": "date"}),
        ("localtime", {"type": "string", "format": "time"}),
        ("datetime localdatetime zoneddatetime offsetdatetime", {"type": "string", "format": "date-time"}),
        ("instant timestamp time deletedat calendar", {"type": "string", "format": "date-time"}),
        ("int integer short byte uint auto smallinteger smallauto positiveinteger", {"type": "integer"}),
        ("positivesmallinteger int8 int16 int32 uint8 uint16 uint32", {"type": "integer"}),
        ("long int64 uint64 bigint biginteger bigauto positivebiginteger", {"type": "integer", "format": "int64"}),
        ("float double float32 float64 number decimal bigdecimal numeric", {"type": "number"}),
        ("bool boolean", {"type": "boolean"}),
        ("json jsonb map hashmap mutablemap dict record object", {"type": "object"}),
    )
    for name in names.split()
}
_DJANGO_RELATIONS = ("ForeignKey", "OneToOne", "ManyToMany")
_BYTES = TypeRef(ARRAY, (TypeRef("byte"),))
_PASSWORD = re.compile(r"pass(?:word|wd|phrase)|\b(?:pwd|pass)\b")
_SECRET = re.compile(
    r"\b(?:secrets?|token|salt|credentials?|otp|totp|cvv|pin|(?:api|private|access|reset|activation|auth|session) ?key"
    r"|(?:recovery|backup|verification|reset) codes?)\b|^hash$"
)
_ABOUT_A_SECRET = re.compile(r"\b(?:at|date|time|count|required|enabled|length|type|expir\w+)$|^(?:has|is) ")
_HOLDS_THE_SECRET = ("key", "value", "code", "digest")
"""In an entity that is itself one, such as ApiToken."""
_SET_BY_THE_SERVER = re.compile(
    r"(?:creat|updat|modifi|delet)\w* (?:at|on|by|time|date)|created|updated|modified|last modified.*|gmt \w+"
    r"|date (?:created|added|joined|modified|updated)|last login.*|(?:is )?(?:superuser|staff|admin)|del flag"
)
_HIDDEN = ("JsonIgnore", "Exclude", "Transient")
_REQUIRED = ("NotNull", "NotBlank", "NotEmpty", "IsNotEmpty")
_DEEPEST = 3


class Resource(NamedTuple):
    """What CRUD operations are made from."""

    words: Words
    keys: list[str]
    """Each `key_of` that an existing path may know it by."""
    identifier: Schema
    output: Schema
    input: Schema


def is_password(name: str) -> bool:
    return _names(_PASSWORD, name)


def is_secret(name: str) -> bool:
    return is_password(name) or _names(_SECRET, name)


def _names(secret: re.Pattern[str], name: str) -> bool:
    words = " ".join(lower_words(name))
    return bool(secret.search(words)) and not _ABOUT_A_SECRET.search(words)


def shapes_of(properties: dict[str, Schema], required: list[str]) -> tuple[Schema, Schema]:
    """For responses and for requests. Of the secrets, a client may send a password, and can read none."""
    shown = {name: schema for name, schema in properties.items() if not is_secret(name)}
    sent = {name: schema for name, schema in shown.items() if not schema.get("readOnly")}
    for name in filter(is_password, properties):
        plain = name if len(lower_words(name)) == 1 else "password"
        sent[plain] = {"type": "string", "format": "password", "writeOnly": True}
    demanded = {"required": names} if (names := [name for name in required if name in sent]) else {}
    return {"type": "object", "properties": shown}, {"type": "object", "properties": sent, **demanded}


class Schemas:
    def __init__(self, codebase: Codebase, domain: Domain) -> None:
        self._codebase, self._domain = codebase, domain
        self._by_id = {entity.id: entity for entity in domain.entities}

    def resource(self, entity: Entity, keys: list[str]) -> Resource:
        return Resource(resource_words(entity), keys, self._identifier(entity), *self._shapes(entity, 0))

    def _shapes(self, entity: Entity, depth: int) -> tuple[Schema, Schema]:
        variables = {
            variable.name: variable for owner in self._lineage(entity)[::-1] for variable in self._variables(owner)
        }
        properties, required = {}, []
        for field in entity.fields:
            variable = variables.get(field.name, Variable(field.name))
            name = _json_name(variable)
            if not is_password(field.name) and (name == "-" or annotation(variable, *_HIDDEN)):
                continue
            if is_secret(entity.name) and field.name.lower() in _HOLDS_THE_SECRET:
                continue
            name = field.name if name == "-" or is_secret(field.name) else name
            properties[name] = self._schema(entity, field, variable, depth)
            if field.is_id or _SET_BY_THE_SERVER.fullmatch(" ".join(lower_words(field.name))):
                properties[name] |= {} if field.is_id and _is_natural(field) else {"readOnly": True}
            required += [name] if _is_required(variable) else []
        return shapes_of(properties, required)

    def _schema(self, entity: Entity, field: Field, variable: Variable, depth: int) -> Schema:
        ref = parse_type(field.type)
        many = is_collection(field.type) and not ref.name.lower().endswith(("map", "dict"))
        related, many = self._related(entity, field, many)
        item: Schema
        if related and related.kind == "value":
            item = self._shapes(related, depth + 1)[0] if depth < _DEEPEST else {"type": "object"}
        elif (related and not _scalar(field.type)) or ref.name.startswith(_DJANGO_RELATIONS):
            item = self._identifier(related) if related else {"type": ["integer", "string"]}
            item["description"] = f"The id of the related {related.name if related else 'record'}"
            many = many or ref.name.startswith("ManyToMany")
            return {"type": "array", "items": item, "readOnly": True} if many else item
        elif ref == _BYTES:
            return dict(_SCALARS["bytes"])
        else:
            item = self._enum(entity, field) or _scalar(field.type) or _of_its_value(variable, field)
        language = language_at(entity.file)
        has_time = language is None or conventions_of(language.name).date_has_time
        if item.get("format") == "date" and "Date" in _plain_names(field.type) and has_time:
            item["format"] = "date-time"
        item |= {"type": "integer"} if field.is_id and item.get("type") == "number" else {}
        schema = {"type": "array", "items": item} if many else item
        if _is_nullable(field.type) and "type" in schema and not (field.is_id or "enum" in schema):
            return schema | {"type": [schema["type"], "null"]}
        return schema

    def _related(self, entity: Entity, field: Field, many: bool) -> tuple[Entity | None, bool]:
        owners = {ancestor.id for ancestor in self._lineage(entity)}
        for relation in self._domain.relations:
            if relation.source in owners and relation.field == field.name and relation.kind != "inherits":
                return self._by_id[relation.target], many or relation.kind.endswith("-many")
            if relation.target in owners and relation.opposite == field.name:
                return self._by_id[relation.source], many or relation.kind.startswith("many-")
        return next(
            (candidate for candidate in self._domain.entities if candidate.name in type_names(field.type)), None
        ), many

    def _identifier(self, entity: Entity) -> Schema:
        own = ("id", "_".join([*resource_words(entity), "id"]))
        fields = sorted(entity.fields, key=lambda field: not field.is_id)
        field = next((field for field in fields if field.is_id or "_".join(lower_words(field.name)) in own), None)
        schema = (_scalar(field.type) if field else {}) or {"type": "string"}
        return {"type": "integer"} if schema["type"] == "number" else schema

    def _lineage(self, entity: Entity) -> list[Entity]:
        lineage = [entity]
        for child in lineage:
            parents = (
                relation.target
                for relation in self._domain.relations
                if relation.source == child.id and relation.kind == "inherits"
            )
            lineage += [self._by_id[id] for id in parents if self._by_id[id] not in lineage]
        return lineage

    def _variables(self, entity: Entity) -> Iterator[Variable]:
        return (field for declared in self._types(entity.file, entity.name) for field in declared.fields)

    def _types(self, path: str, name: str) -> list[Type]:
        types = list(self._codebase.declarations_of(path).types) if path in self._codebase.files else []
        for type_ in types:
            types += type_.types
        return [type_ for type_ in types if type_.name == name.rpartition(".")[2]]

    def _enum(self, entity: Entity, field: Field) -> Schema:
        for name in type_names(field.type) if entity.file in self._codebase.files else ():
            file = (self._codebase.locate(entity.file, name) or (entity.file,))[0]
            for declared in self._types(file, name):
                if declared.kind == "enum" or any(supertype.endswith("Enum") for supertype in declared.supertypes):
                    members = [
                        field for field in declared.fields if "constant" in field.modifiers or declared.kind != "enum"
                    ]
                    return {"type": "string", "enum": [text(member.value) or member.name for member in members]}
        return {}


def _plain_names(written: str) -> list[str]:
    return [name.rpartition(".")[2] for name in type_names(written)]


def _is_nullable(written: str) -> bool:
    """By a mark, which a parsed type does not keep, or by a name such as `Optional` or Go's `NullString`."""
    is_marked = written.endswith("?") or written.startswith("*")
    return is_marked or any(
        name in ("None", "null", "Optional") or (name[:4] == "Null" and name[4:5].isupper())
        for name in _plain_names(written)
    )


def _scalar(written: str) -> Schema:
    for name in _plain_names(written):
        bare = name.lower().removeprefix("null").removesuffix("field")
        if bare in _SCALARS:
            return dict(_SCALARS[bare])
    return {}


def _of_its_value(variable: Variable, field: Field) -> Schema:
    """For a field whose type is inferred, or is not one that JSON has."""
    if isinstance(variable.value, Constant) and (schema := _scalar(type(variable.value.value).__name__)):
        return schema
    return {"description": f"{field.type} in the code"} if field.type else {}


def _json_name(variable: Variable) -> str:
    call = annotation(variable, "json", "JsonProperty", "SerialName", "SerializedName")
    written = text(option(call, "value") or (call.arguments[0] if call and call.arguments else None))
    return written.partition(",")[0] or variable.name


def _is_natural(field: Field) -> bool:
    """A key such as a user name comes from the client."""
    return not field.name.lower().endswith(("id", "pk"))


def _is_required(variable: Variable) -> bool:
    tags = (
        text(call.arguments[0])
        for name in ("binding", "validate")
        if (call := annotation(variable, name)) and call.arguments
    )
    not_null = option(annotation(variable, "Column", "JoinColumn"), "nullable") == Constant(False)
    return bool(not_null or annotation(variable, *_REQUIRED) or any("required" in tag.split(",") for tag in tags))
