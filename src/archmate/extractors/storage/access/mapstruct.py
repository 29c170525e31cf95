"""The relations that MapStruct's generated code loads because a `@Mapping` names them."""

import re
from collections.abc import Iterator

from archmate.extractors.storage.access.file_code import FileCode
from archmate.extractors.storage.access.records import Access
from archmate.extractors.storage.expressions import option, text
from archmate.semantics.symbols import FunctionSymbol
from archmate.syntax.helpers import calls_in

_GETTERS = re.compile(r"(\w+)((?:\.get\w+\(\))+)")


def mapped_relations(code: FileCode) -> Iterator[Access]:
    uses_mapstruct = any(found.module.startswith("org.mapstruct") for found in code.module.file.imports)
    for method in code.bodies if uses_mapstruct else ():
        if not isinstance(method, FunctionSymbol):
            continue
        paths, parameters = list(_sources(method)), method.node.parameters
        for parameter in parameters if paths else ():
            own = [path[1:] for path in paths if path[0] == parameter.name]
            own += [path for path in paths if path[0] != parameter.name and len(parameters) == 1]
            subjects = tuple(code.subjects.of_type(code.usages.names.resolve(parameter.type, method)))
            yield Access(method.id, method.node.line, "copy", "", subjects, tuple(map(_without_key, own)))


def _sources(method: FunctionSymbol) -> Iterator[tuple[str, ...]]:
    for mapping in calls_in(method.node.annotations):
        if source := text(option(mapping, "source")):
            yield tuple(source.split("."))
        for start, getters in _GETTERS.findall(text(option(mapping, "expression"))):
            yield start, *(name[0].lower() + name[1:] for name in re.findall(r"\.get(\w+)", getters))


def _without_key(path: tuple[str, ...]) -> tuple[str, ...]:
    """A lazy reference knows its key without being loaded."""
    return path[:-2] if path[1:] and path[-1] in ("id", f"{path[-2]}Id") else path
