"""Statements outside the code: those of MyBatis's XML mappers with the methods that run them, and of SQL files."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any
from xml.etree.ElementTree import Element

from archmate.extractors.storage.access.sql import HOLE, with_holes
from archmate.extractors.storage.access.strings import accesses_of
from archmate.extractors.storage.mapper_xml import ById, read_mapper, statement_text
from archmate.extractors.storage.relations import folded
from archmate.semantics.symbols import FunctionSymbol

if TYPE_CHECKING:
    from archmate.semantics.program import Program

_STATEMENTS = ("select", "insert", "update", "delete")


def statements_in(program: "Program", path: str) -> list[tuple[str, list[str], str, list[Any]]]:
    """Each one's qualified name, its methods' ids, its mapper's key if that inherits them, and what it does."""
    repository = program.sources.repository
    if (mapper := read_mapper(repository, path)) is None:
        return []
    namespace, source = mapper.get("namespace", ""), repository.read(path) or ""
    package, _, name = namespace.rpartition(".")
    files = [file for file in program.inputs.read_package(package) if name in file.declared]
    files.sort(key=lambda file: file.path.partition("/src/")[0] != path.partition("/src/")[0])
    interfaces = [symbol for file in files[:1] for symbol in program.module(file.path).types if symbol.name == name]
    by_id = {
        ("statement" if element.tag in _STATEMENTS else element.tag, element.get("id", "")): element
        for element in mapper
    }
    found = []
    for element in (element for element in mapper if element.tag in _STATEMENTS):
        id = element.get("id", "")
        place = re.search(rf"""<{element.tag}\s[^>]*?\bid\s*=\s*["']{re.escape(id)}["']""", source)
        line = source.count("\n", 0, place.start()) + 1 if place else 1
        texts = (with_holes(statement_text(run, by_id, HOLE)) for run in _with_nested_selects(element, by_id))
        accesses = [access for text in texts for access in accesses_of("", line, text)]
        members = [member for own in interfaces for member in program.hierarchy.members(own, id)]
        methods = [member for member in members if isinstance(member, FunctionSymbol) and member.module.path]
        heir = f"{files[0].path}#{name}" if methods and methods[0].owner is not interfaces[0] else ""
        plain = [access.plain() for access in accesses]
        found.append((f"{namespace}.{id}", [method.id for method in methods], heir, plain))
    return found


def named_statements(source: str) -> list[tuple[str, list[Any]]]:
    """Those that follow `-- name: get-user`, as for aiosql, goyesql and their like. Names are folded."""
    _, *parts = re.split(r"(?m)^--\s*name:\s*([\w-]+).*", source)
    texts = (with_holes(re.sub(r"--.*", "", text)) for text in parts[1::2])
    return [
        (folded(name.replace("-", "")), [access.plain() for access in accesses_of("", 1, text)])
        for name, text in zip(parts[::2], texts, strict=True)
    ]


def _with_nested_selects(statement: Element, by_id: ById) -> Iterator[Element]:
    """A result map can fill a property by another statement."""
    reached = [statement]
    for element in reached:
        for inner in element.iter():
            for attribute, tag in (("resultMap", "resultMap"), ("extends", "resultMap"), ("select", "statement")):
                other = by_id.get((tag, inner.get(attribute, "").rpartition(".")[2]))
                if other is not None and other not in reached:
                    reached.append(other)
    return (element for element in reached if element.tag in _STATEMENTS)
