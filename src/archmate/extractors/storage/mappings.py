"""What each file says about entities, stored until something that it read changes."""

import re
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from archmate.extractors.storage.model import Mapped
from archmate.extractors.storage.naming import SETTINGS_FILE, options_in
from archmate.extractors.storage.plain_classes import may_hold_plain_classes
from archmate.extractors.storage.sources.table import READERS, UNREAD, Reader
from archmate.languages.registry import LANGUAGES, load
from archmate.scanning.sources import Sources

if TYPE_CHECKING:
    from archmate.semantics.program import Program

_MIGRATION = re.compile(r"(?:^|/)(?:migrations|alembic|revisions)/")
_OTHER_FILES = (".xml", ".prisma", ".yml", ".yaml", ".properties", ".gradle", ".kts", ".toml", ".json")
_TEST_FOLDER = re.compile(r"(?:^|/)tests?/")
_LIBRARIES = (*(library for reader in READERS for library in reader.libraries), *UNREAD)
_PATHS = {reader.module: re.compile(reader.paths) for reader in READERS if reader.paths}


class _Found(NamedTuple):
    mapped: dict[str, list[Mapped]]
    """By the reader's module. Plain classes are under the empty name."""
    imported: list[str]
    options: dict[str, str]
    unread: dict[str, int]


class Mappings(NamedTuple):
    stored: list[Mapped]
    """In the order of the readers. A class may be there several times."""
    plain: list[Mapped]
    options: dict[str, str]
    unread: dict[str, tuple[str, int]]
    """The first import of each persistence library that is not read."""


def read_mappings(sources: Sources, program: "Callable[[], Program]") -> Mappings:
    """Generated files count, as generators write many a model. Tests and migrations do not."""
    files = sources.files
    paths = [path for path, file in files.items() if file.role != "test" and not is_migration(path)]
    paths += [
        path for path in sources.repository.paths if path.endswith(_OTHER_FILES) and not _TEST_FOLDER.search(path)
    ]
    stored = sources.inputs.derive_each("entities", paths, lambda path: _read(sources, program, path))
    sources.save()
    decode = msgspec.msgpack.Decoder(_Found).decode
    found = {path: decode(encoded) for path, encoded in stored.items() if encoded}
    imported = {module for facts in found.values() for module in facts.imported}
    modules = [reader.module for reader in READERS if reader.module in imported or not reader.needs_import]
    return Mappings(
        [mapped for module in modules for facts in found.values() for mapped in facts.mapped.get(module, ())],
        [mapped for facts in found.values() for mapped in facts.mapped.get("", ())],
        {name: value for facts in found.values() for name, value in facts.options.items()},
        {name: (path, line) for path, facts in reversed(found.items()) for name, line in facts.unread.items()},
    )


def _read(sources: Sources, program: "Callable[[], Program]", path: str) -> bytes:
    sources.inputs.read_content(path)
    file = sources.files.get(path)
    imports = [found for found in file.imports if found.module.startswith(_LIBRARIES)] if file else []
    imported = [reader for reader in READERS if any(found.module.startswith(reader.libraries) for found in imports)]
    marked = _marked(file.language) if file else []
    text = (sources.repository.read(path) or "") if marked or imported or SETTINGS_FILE.search(path) else ""
    modules = [
        reader.module
        for reader in READERS
        if reader in imported
        or (reader.paths and _PATHS[reader.module].search(path))
        or (reader in marked and any(mark in text for mark in reader.marks))
    ]
    modules += [""] if file and may_hold_plain_classes(path) else []
    mapped = {module: drafts for module in modules if (drafts := _mapped(program(), path, module))}
    unread = {
        title: found.line
        for found in imports
        for library, title in UNREAD.items()
        if re.match(rf"{re.escape(library.rstrip('/'))}(?![\w-])", found.module)
    }
    in_use = [reader.module for reader in imported] + ["gorm"] * ('gorm:"' in text)
    found = _Found(mapped, in_use, options_in(text) if modules or SETTINGS_FILE.search(path) else {}, unread)
    return msgspec.msgpack.encode(found) if any(found) else b""


def _mapped(program: "Program", path: str, module: str) -> list[Mapped]:
    from archmate.extractors.storage.classes import Classes

    classes = Classes(program, path)
    reader = import_module(f"archmate.extractors.storage.{f'sources.{module}' if module else 'plain_drafts'}")
    return list(map(classes.resolved, reader.read(classes)))


def is_migration(path: str) -> bool:
    """These hold copies of models as they once were."""
    return ("migrations/" in path or "alembic/" in path or "revisions/" in path) and bool(_MIGRATION.search(path))


@cache
def _marked(language: str) -> list[Reader]:
    traits = load(LANGUAGES[language].package, "traits").TRAITS
    return [reader for reader in READERS if reader.marks and getattr(traits, reader.trait)]
