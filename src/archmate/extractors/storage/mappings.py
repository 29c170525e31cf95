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
from archmate.extractors.storage.sources.table import READERS, UNREAD, XML_MAPPINGS, Reader
from archmate.languages.facts import Import, SourceFile
from archmate.languages.registry import LANGUAGES, load
from archmate.scanning.sources import Sources
from archmate.store.stamps import Stamp

if TYPE_CHECKING:
    from archmate.semantics.program import Program

_MIGRATION = re.compile(r"(?:^|/)(?:migrations|alembic|revisions)/")
_OTHER_FILES = (".xml", ".prisma", ".yml", ".yaml", ".properties", ".gradle", ".kts", ".toml", ".json", ".ini")
_TEST_FOLDER = re.compile(r"(?:^|/)tests?/")
_LIBRARIES = (*(library for reader in READERS for library in reader.libraries), *UNREAD)
_PATHS = [(reader, re.compile(reader.paths)) for reader in READERS if reader.paths]
_ANY_PATH = re.compile(r"models|Mapper\.|Dao\.|DAO\.|\.xml$|\.prisma$")
"""Quicker than each of those."""
_STORED_FILES = 1000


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
    options: dict[str, dict[str, str]]
    """By file."""
    unread: dict[str, dict[str, int]]
    """By file, the line at which it imports each persistence library whose queries are not read."""


def read_mappings(sources: Sources, program: "Callable[[], Program]") -> Mappings:
    """Generated files count, as generators write many a model. Tests and migrations do not."""
    stored = sources.inputs.derive_each(
        "entities",
        _candidates(sources),
        lambda path: _read(sources, program, path),
        prepare=lambda paths: sources.trees.parse(path for path in paths if path in sources.files),
        size=_STORED_FILES,
    )
    sources.save()
    decode = msgspec.msgpack.Decoder(_Found).decode
    found = {path: decode(encoded) for path, encoded in stored.items() if encoded}
    imported = {module for facts in found.values() for module in facts.imported}
    modules = [reader.module for reader in READERS if reader.module in imported or not reader.needs_import]
    return Mappings(
        [mapped for module in modules for facts in found.values() for mapped in facts.mapped.get(module, ())],
        [mapped for facts in found.values() for mapped in facts.mapped.get("", ())],
        {path: facts.options for path, facts in found.items() if facts.options},
        {path: facts.unread for path, facts in found.items() if facts.unread},
    )


def _candidates(sources: Sources) -> list[str]:
    """The files that may say something. After an edit, only the edited files are looked at again."""
    inputs, files = sources.inputs, sources.files

    def choose() -> tuple[list[str], dict[str, Stamp | None]]:
        listing = inputs.read_listing()
        with inputs.untracked():
            chosen = [path for path in listing if _is_candidate(sources, path)]
        return chosen, {path: file.stamp for path, file in files.items()}

    def holds(stored: tuple[list[str], dict[str, Stamp | None]]) -> bool:
        chosen, stamps = stored
        edited = (path for path, file in files.items() if not file.stamp or file.stamp != stamps.get(path))
        return all(_is_candidate(sources, path) == (path in chosen) for path in edited)

    inputs.read_everything()
    return inputs.derive("files with entities", choose, holds)[0]


def _is_candidate(sources: Sources, path: str) -> bool:
    if (file := sources.files.get(path)) is None:
        is_known = path.endswith(_OTHER_FILES) and (
            SETTINGS_FILE.search(path) or _readers_by_path(path) or _is_mapping(path)
        )
        return bool(is_known) and not _TEST_FOLDER.search(path)
    if file.role == "test" or is_migration(path):
        return False
    if _imports(file) or may_hold_plain_classes(path) or _readers_by_path(path) or _marked_readers(sources, file):
        return True
    return "settings" in path and bool(SETTINGS_FILE.search(path))


def _read(sources: Sources, program: "Callable[[], Program]", path: str) -> bytes:
    file, text = sources.files.get(path), sources.repository.read(path) or ""
    imports = _imports(file) if file else []
    imported = [reader for reader in READERS if any(found.module.startswith(reader.libraries) for found in imports)]
    readers = {*imported, *_readers_by_path(path), *(_marked_readers(sources, file) if file else ())}
    modules = [reader.module for reader in READERS if reader in readers]
    modules += [""] if file and may_hold_plain_classes(path) else []
    mapped = {module: drafts for module in modules if (drafts := _mapped(program(), path, module))}
    unread = {
        title: found.line
        for found in imports
        for library, title in UNREAD.items()
        if found.module.startswith(library) and re.match(rf"{re.escape(library.rstrip('/'))}(?![\w-])", found.module)
    }
    unread |= {XML_MAPPINGS: 1} if _is_mapping(path) else {}
    in_use = [reader.module for reader in imported] + ["gorm"] * ('gorm:"' in text)
    found = _Found(mapped, in_use, options_in(text), unread)
    return msgspec.msgpack.encode(found) if any(found) else b""


def _is_mapping(path: str) -> bool:
    return path.endswith((".hbm.xml", "/orm.xml"))


def _imports(file: SourceFile) -> list[Import]:
    return [found for found in file.imports if found.module.startswith(_LIBRARIES)]


def _readers_by_path(path: str) -> list[Reader]:
    return [reader for reader, pattern in _PATHS if pattern.search(path)] if _ANY_PATH.search(path) else []


def _marked_readers(sources: Sources, file: SourceFile) -> list[Reader]:
    readers = _with_marks(file.language)
    text = (sources.repository.read(file.path) or "") if readers else ""
    return [reader for reader in readers if any(mark in text for mark in reader.marks)]


def _mapped(program: "Program", path: str, module: str) -> list[Mapped]:
    from archmate.extractors.storage.classes import Classes

    classes = Classes(program, path)
    reader = import_module(f"archmate.extractors.storage.{f'sources.{module}' if module else 'plain_drafts'}")
    return list(map(classes.resolved, reader.read(classes)))


def is_migration(path: str) -> bool:
    """These hold copies of models as they once were."""
    return ("migrations/" in path or "alembic/" in path or "revisions/" in path) and bool(_MIGRATION.search(path))


@cache
def _with_marks(language: str) -> list[Reader]:
    traits = load(LANGUAGES[language].package, "traits").TRAITS
    return [reader for reader in READERS if reader.marks and getattr(traits, reader.trait)]
