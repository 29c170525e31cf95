"""The models of MyBatis, which its mappers write or map rows to."""

import re
from collections.abc import Iterator

from archmate.extractors.storage.classes import Class, Classes, Draft
from archmate.extractors.storage.expressions import annotation, argument, text
from archmate.extractors.storage.mapper_xml import read_mapper, statement_text
from archmate.extractors.storage.model import Field
from archmate.extractors.storage.plain_drafts import is_transfer_object
from archmate.languages.facts import SourceFile
from archmate.semantics.program import Program

_INSERTED_TABLE = re.compile(r"\binto\s+([`\"\w.]+)", re.IGNORECASE)
_ONLY_TABLE = re.compile(r"\bfrom\s+([`\"\w.]+)(?![^;]*\bjoin\b)", re.IGNORECASE)


def read(classes: Classes) -> list[Draft]:
    if classes.path in classes.program.sources.files:
        return [draft for mapper in classes.declared for draft in _inserted(classes, mapper, {})]
    if (mapper := read_mapper(classes.program.sources.repository, classes.path)) is None:
        return []
    drafts, tables, mapped = [], {}, {}
    fragments = {("sql", element.get("id", "")): element for element in mapper.iterfind("sql")}
    for element in mapper.iterfind("resultMap"):
        mapped[element.get("id")] = name = element.get("type", "")
        ids = tuple(key.get("property", "") for key in element.iterfind("id"))
        drafts += _drafts(classes, _find(classes, name), "", ids=ids)
    for element in mapper.iterfind("select"):
        name = element.get("resultType") or mapped.get(element.get("resultMap"), "")
        drafts += _drafts(classes, _find(classes, name), _table(_ONLY_TABLE, statement_text(element, fragments, "?")))
    for element in mapper.iterfind("insert"):
        tables[element.get("id", "")] = table = _table(_INSERTED_TABLE, statement_text(element, fragments, "?"))
        drafts += _drafts(classes, _find(classes, element.get("parameterType", "")), table, is_written=True)
    if tables and (interface := _find(classes, mapper.get("namespace", ""))):
        drafts += _inserted(classes, interface, tables)
    return list({repr((draft.origin.key, draft[1:])): draft for draft in drafts}.values())


def _drafts(
    classes: Classes, model: Class | None, table: str, *, is_written: bool = False, ids: tuple[str, ...] = ()
) -> list[Draft]:
    """A class that is only read is no entity if it is named as a result."""
    if model is None or model.type.kind not in ("class", "record"):
        return []
    if not is_written and (is_transfer_object(model) or model.type.name.endswith(("Data", "Count"))):
        return []

    def describe(cls: Class) -> Draft:
        fields = [Field(field.name, field.type, field.name in ids) for field in cls.state]
        return Draft(cls, "MyBatis", fields, table=table, evidence="mapped" if is_written else "likely")

    own, *bases = classes.with_bases([model], describe)
    return [own, *(base._replace(table="") for base in bases)]


def _inserted(classes: Classes, mapper: Class, tables: dict[str, str]) -> Iterator[Draft]:
    """`tables` has the table of each `<insert>` in the mapper's XML."""
    for method in mapper.type.functions:
        statement = annotation(method, "Insert")
        if (statement or method.name in tables) and len(method.parameters) == 1:
            table = tables.get(method.name) or _table(_INSERTED_TABLE, text(argument(statement, "value")))
            for model in classes.held(method.parameters[0].type, mapper)[:1]:
                yield from _drafts(classes, classes.of(model), table, is_written=True)


def _find(classes: Classes, name: str) -> Class | None:
    """By its qualified name, or by an alias, which is its simple name in any case."""
    program = classes.program
    package, _, simple = name.rpartition(".")
    simple = simple.lower()
    files = program.shared(_declaring).get(simple, [])
    if package:
        program.inputs.read_package(package)
        files = [file for file in files if file.package == package]
    else:
        program.inputs.read_listing()
        files = [file for file in files if file.path.rpartition("/")[2].partition(".")[0].lower() == simple]
    files.sort(key=lambda file: file.path.partition("/")[0] != classes.path.partition("/")[0])
    types = (symbol for file in files for symbol in program.module(file.path).types)
    return next((classes.of(symbol) for symbol in types if symbol.qualified.lower() == simple), None)


def _declaring(program: Program) -> dict[str, list[SourceFile]]:
    """By each name, in lower case."""
    files: dict[str, list[SourceFile]] = {}
    for file in program.sources.files.values():
        for name in set(map(str.lower, file.declared)) if file.role != "test" else ():
            files.setdefault(name, []).append(file)
    return files


def _table(pattern: re.Pattern[str], statement: str) -> str:
    found = pattern.search(statement)
    return found[1] if found else ""
