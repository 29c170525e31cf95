"""What a scan read, and what it did not."""

from collections.abc import Collection, Container, Iterable, Mapping
from typing import NamedTuple

from archmate.languages.facts import Use
from archmate.repository.repository import Repository


class FileProblem(NamedTuple):
    file: str
    reason: str


class OtherLanguage(NamedTuple):
    name: str
    files: int
    folders: list[str]
    """The outermost folders that hold it and no source that was read, such as the services written in it."""


class ScanCoverage(NamedTuple):
    files_read: int
    test_files_left_out: int
    partly_parsed: list[FileProblem]
    skipped: list[FileProblem]
    unresolved_imports: list[Use]
    generated_files: int
    """Among those read."""
    other_languages: list[OtherLanguage]
    """Production source in languages that are not read, most files first."""
    scripts_left_out: int = 0
    """Among those read, the files that no build includes, such as Go's tagged `ignore`. Their imports do not count."""


def other_languages(unread: Mapping[str, list[str]], read: Collection[str]) -> list[OtherLanguage]:
    mixed = _folders_above(read if unread else ())
    languages = []
    for name, paths in unread.items():
        folders = {_outermost(folder, mixed) or "." for folder in {path.rpartition("/")[0] for path in paths}}
        languages.append(OtherLanguage(name, len(paths), sorted(folders)))
    return sorted(languages, key=lambda language: (-language.files, language.name))


def not_checked_out(repository: Repository, wanted: Container[str], read: Collection[str]) -> dict[str, str]:
    """Each missing submodule, and the outermost folders of the wanted files that are missing, with the reason."""
    absent = {path: why for path, why in repository.absent.items() if path in wanted or path not in repository}
    mixed = _folders_above(read if absent else ())
    return {_outermost(path, mixed) if path in repository else path: why for path, why in absent.items()}


def _folders_above(paths: Iterable[str]) -> set[str]:
    folders = {""}
    for folder in {path.rpartition("/")[0] for path in paths}:
        while folder not in folders:
            folders.add(folder)
            folder = folder.rpartition("/")[0]
    return folders


def _outermost(path: str, mixed: set[str]) -> str:
    while path not in mixed and (parent := path.rpartition("/")[0]) not in mixed:
        path = parent
    return path
