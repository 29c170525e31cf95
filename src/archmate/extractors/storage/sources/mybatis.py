"""The models of MyBatis, which its mappers write or map rows to, and those of MyBatis-Plus."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from archmate.extractors.storage.classes import Class, Classes, Draft
from archmate.extractors.storage.expressions import annotation, argument, option, text, type_names
from archmate.extractors.storage.model import Field
from archmate.extractors.storage.plain_classes import is_transfer_object
from archmate.languages.facts import SourceFile, Symbol
from archmate.syntax.nodes import Constant

_PLUS = ("com.baomidou.mybatisplus", "com.mybatisflex", "tk.mybatis")
_INSERTED_TABLE = re.compile(r"\binto\s+[`\"]?([\w.]+)", re.IGNORECASE)


class _Mapping(NamedTuple):
    model: Class | None
    written: bool
    table: str = ""
    ids: tuple[str, ...] = ()


def read(classes: Classes) -> list[Draft]:
    if not any(file.language in ("java", "kotlin") for file in classes.files):
        return []
    annotated = classes.within(classes.importing("org.apache.ibatis.annotations"))
    mappings = [*_xml_mappings(classes), *(found for mapper in annotated for found in _inserts(classes, mapper, {}))]
    models: dict[Symbol, Class] = {}
    tables: dict[Symbol, str] = {}
    ids: dict[Symbol, tuple[str, ...]] = {}
    written = {mapping.model.key for mapping in mappings if mapping.model and mapping.written}
    for model, _, table, keys in mappings:
        is_class = model and model.type.kind in ("class", "record")
        if model and is_class and (model.key in written or not _is_projection(classes, model, written)):
            models[model.key] = model
            tables[model.key], ids[model.key] = tables.get(model.key) or table, ids.get(model.key) or keys
    plus = classes.with_bases(_plus_models(classes), lambda cls: _describe(cls, "MyBatis-Plus", "", ()))
    return plus + classes.with_bases(
        models.values(), lambda cls: _describe(cls, "MyBatis", tables.get(cls.key, ""), ids.get(cls.key, ()))
    )


def _describe(cls: Class, persistence: str, table: str, ids: tuple[str, ...]) -> Draft:
    stored = [field for field in cls.state if option(annotation(field, "TableField"), "exist") != Constant(False)]
    fields = [
        Field(field.name, field.type, field.name in ids or bool(annotation(field, "TableId"))) for field in stored
    ]
    return Draft(cls, persistence, fields, table=text(argument(annotation(cls.type, "TableName"), "value")) or table)


def _is_projection(classes: Classes, model: Class, written: set[Symbol]) -> bool:
    """Of a class that is only read: it is named as a result, or adds joined rows to a model that is written."""
    extends_written = any(ancestor.key in written for ancestor in classes.lineage(model))
    return extends_written or is_transfer_object(model) or model.type.name.endswith(("Data", "Count"))


def _plus_models(classes: Classes) -> Iterator[Class]:
    candidates = classes.importing(*_PLUS)
    mappers = [file for file in classes.files if candidates and re.search(r"(?:Mapper|Dao|DAO)\.\w+$", file.path)]
    for cls in classes.within(candidates + mappers):
        if annotation(cls.type, "TableName"):
            yield cls
        for names in map(type_names, cls.type.supertypes if cls.type.kind == "interface" else ()):
            if names[1:] and "BaseMapper" in names[0] and (model := classes.find(cls.file, names[1])):
                yield model


def _inserts(classes: Classes, mapper: Class, tables: dict[str, str]) -> Iterator[_Mapping]:
    """`tables` has the table of each `<insert>` in the mapper's XML."""
    for method in mapper.type.functions:
        statement = annotation(method, "Insert")
        if (statement or method.name in tables) and len(method.parameters) == 1:
            table = tables.get(method.name) or _table(text(argument(statement, "value")))
            for name in type_names(method.parameters[0].type)[-1:]:
                yield _Mapping(classes.find(mapper.file, name), True, table)


def _xml_mappings(classes: Classes) -> Iterator[_Mapping]:
    repository = classes.codebase.repository
    by_name: dict[str, list[SourceFile]] = {}
    for file in classes.files:
        if file.language in ("java", "kotlin"):
            for name in file.declared:
                by_name.setdefault(name.lower(), []).append(file)

    def find(path: str, name: str) -> Class | None:
        """By its qualified name, or by an alias, which is its simple name in any case."""
        package, _, simple = name.rpartition(".")
        files = [file for file in by_name.get(simple.lower(), []) if package in ("", file.package)]
        files.sort(key=lambda file: file.path.partition("/")[0] != path.partition("/")[0])
        declared = (declared for file in files for declared in file.declared if declared.lower() == simple.lower())
        return classes.at(Symbol(files[0].path, next(declared))) if files else None

    for path in repository.paths:
        if not path.endswith(".xml") or "/test/" in f"/{path}" or not re.search("mapp|dao|batis", path, re.IGNORECASE):
            continue
        xml = re.sub(r"<!--.*?(?:-->|\Z)", "", repository.read(path) or "", flags=re.DOTALL)
        if not (namespace := next((attributes.get("namespace") for attributes, _ in _elements(xml, "mapper")), None)):
            continue
        for attributes, body in _elements(xml, "resultMap"):
            own = re.split("<(?:association|collection)", body)[0]
            ids = tuple(attributes.get("property", "") for attributes, _ in _elements(own, "id"))
            yield _Mapping(find(path, attributes.get("type", "")), False, "", ids)
        for attributes, _ in _elements(xml, "select"):
            yield _Mapping(find(path, attributes.get("resultType", "")), False)
        tables = {}
        for attributes, body in _elements(xml, "insert"):
            tables[attributes.get("id", "")] = _table(body)
            yield _Mapping(find(path, attributes.get("parameterType", "")), True, _table(body))
        if tables and (mapper := find(path, namespace)):
            yield from _inserts(classes, mapper, tables)


def _elements(xml: str, tag: str) -> Iterator[tuple[dict[str, str], str]]:
    """The attributes and content of each. An XML parser would have to be kept from the DTD that every mapper names."""
    for attributes, body in re.findall(rf"<{tag}\s([^<>]*+)(?:(?<=/)>|>(.*?)(?:</{tag}>|\Z))", xml, re.DOTALL):
        yield dict(re.findall(r"""\b(\w++)\s*+=\s*+["']([^"']*+)""", attributes)), body


def _table(statement: str) -> str:
    found = _INSERTED_TABLE.search(statement)
    return found[1] if found else ""
