"""Keeping baseline entries matched to code that has moved, or that cannot be seen."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property

from archmate.analysis.baseline import Baseline, Entry, parse_baseline, parse_fingerprints
from archmate.analysis.rules import API_RULES, DEPENDENCY_RULES, GRAPH_RULES
from archmate.languages.registry import language_at
from archmate.repository.repository import Repository

_SUBJECT = re.compile(r"(?s)((?:[^/]* through )?)(.*?)((?: in [^/.]*| \((?:packages|files)\))?)")
"""What stands around the file, folder or package that is depended on."""
_GROUPS = (" (layers)", " (modules)")
_MAX_FINGERPRINTS_A_FOLDER = 3


def read_baseline(text: str, name: str, repository: Repository) -> Baseline:
    """The entries under today's names. Renames are looked for only if one names something that is gone."""
    baseline, layout = parse_baseline(text, name), _Layout(repository)
    names = {(name, _is_about_packages(entry)) for entry in baseline for name in _names(entry)}
    gone = [(name, is_package) for name, is_package in sorted(names) if not layout.has(name, is_package)]
    if not gone:
        return baseline
    from archmate.repository.moves import trace_renames

    packages = [name.replace(".", "/") for name, is_package in gone if is_package and "/" not in name]
    fingerprints = parse_fingerprints(text)
    among = _of_the_same_kinds(fingerprints, repository)
    renames = trace_renames(repository, [name for name, _ in gone], packages, fingerprints, among)
    return Baseline(map(as_named_today(baseline, renames, repository).__getitem__, baseline.elements()))


def fingerprints_for(entries: Iterable[Entry], repository: Repository, known: Mapping[str, str]) -> dict[str, str]:
    """Of the files that the entries name, and of a few in each folder or package. Those `known` stay if they can."""
    from archmate.repository.fingerprints import Fingerprint, is_current, take_fingerprints
    from archmate.repository.moves import read_texts

    layout, paths = _Layout(repository), set()
    for name, is_package in {(name, _is_about_packages(entry)) for entry in entries for name in _names(entry)}:
        inside = [path for path in layout.files_in(name, is_package) if language_at(path)]
        inside.sort(key=lambda path: (path not in known, -layout.size(path)))
        paths.update(inside[:_MAX_FINGERPRINTS_A_FOLDER] or [name])
    outdated = {
        path: text
        for path, text in read_texts(repository, filter(repository.__contains__, paths))
        if path not in known or not is_current(Fingerprint.parse(known[path]), path, text)
    }
    taken = take_fingerprints(outdated, read_texts(repository, _of_the_same_kinds(outdated, repository)))
    return {path: str(taken.get(path) or known[path]) for path in paths if path in taken or path in known}


def _of_the_same_kinds(paths: Iterable[str], repository: Repository) -> list[str]:
    """The files that these could become by a rename, as `.js` becomes `.ts`."""

    def kind(path: str) -> str:
        return language.family if (language := language_at(path)) else path.rpartition(".")[2]

    kinds = set(map(kind, paths))
    return [path for path in repository.paths if kind(path) in kinds] if kinds else []


def as_named_today(entries: Iterable[Entry], renames: Mapping[str, str], repository: Repository) -> dict[Entry, Entry]:
    """A folder or package follows its files once it has none left, and a class the file that it is named for."""
    layout = _Layout(repository)
    destinations: dict[str, Counter[str]] = defaultdict(Counter)
    for old, new in sorted(renames.items()):
        destinations[_folder(old)][_folder(new)] += 1
    folders = {old: new.most_common(1)[0][0] for old, new in destinations.items() if not layout.has(old, False)}

    def renamed(name: str, is_package: bool) -> str:
        if name in renames or name in folders:
            return renames.get(name) or folders[name]
        ending = name.replace(".", "/")
        for old, new in folders.items() if is_package else ():
            source_root = old.removesuffix(ending)
            if f"/{old}".endswith(f"/{ending}") and new.startswith(source_root) and not layout.has(name, True):
                return new.removeprefix(source_root).replace("/", ".")
        return name

    def moved(entry: Entry) -> Entry:
        if parts := _dependency(entry):
            file, target = (renamed(name, _is_about_packages(entry)) for name in (entry.file, parts[2]))
            return Entry(entry.rule, file, parts[1] + target + parts[3])
        if entry.file not in renames or not _names(entry):
            return entry
        return Entry(entry.rule, renames[entry.file], _with_renamed_class(entry, renames[entry.file], repository))

    return {entry: moved(entry) if renames else entry for entry in entries}


def proven_fixed(stale: Collection[Entry], repository: Repository, missing: Collection[str] = ()) -> list[Entry]:
    """Those of the unmatched entries that no code which is unread, not checked out or `missing` could account for."""
    unseen = {*repository.absent, *missing, *(path for path in repository.problems if repository.exists(path))}
    links = {link for entry in stale for name in _names(entry) if (link := _link_above(name, repository))}
    if not (unseen or links):
        return list(stale)
    hidden = tuple(f"{link}/" for link in links)
    unseen |= set(map(_folder, unseen))
    layout = _Layout(repository)
    hides_source = any(map(language_at, (*repository.absent, *missing)))

    def is_proven(entry: Entry) -> bool:
        names = _names(entry)
        if any(name in unseen or repository.is_absent(name) or f"{name}/".startswith(hidden) for name in names):
            return False
        if any(not layout.has(name, _is_about_packages(entry)) for name in names):
            return not hides_source  # it may have been renamed to what cannot be seen
        rests_on_others = entry.rule in GRAPH_RULES or entry.rule in API_RULES or not names
        return not (rests_on_others and (hides_source or repository.absent))

    return list(filter(is_proven, stale))


def _link_above(name: str, repository: Repository) -> str:
    """The folder or file on this path that is a link to nothing or out of the repository, if any."""
    while name:
        path = repository.root / name
        if os.path.islink(path) and not (os.path.exists(path) and path.resolve().is_relative_to(repository.root)):
            break
        name = name.rpartition("/")[0]
    return name


class _Layout:
    """Whether files, folders and dotted packages still exist. What is not checked out does."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    def has(self, name: str, is_package: bool) -> bool:
        repository = self._repository
        if os.path.isfile(f"{repository.root}/{name}") or repository.is_absent(name):
            return True
        return any(repository.exists(path) or path in repository.absent for path in self.files_in(name, is_package))

    def files_in(self, name: str, is_package: bool) -> Iterator[str]:
        yield from self._files.get(name, ())
        ending = f"/{name.replace('.', '/')}"
        for folder, files in self._files.items() if is_package else ():
            if folder != name and f"/{folder}".endswith(ending):
                yield from files

    def size(self, path: str) -> int:
        return os.path.getsize(self._repository.root / path) if self._repository.exists(path) else 0

    @cached_property
    def _files(self) -> dict[str, list[str]]:
        files = defaultdict(list)
        for path in self._repository.paths:
            files[_folder(path)].append(path)
        return files


def _dependency(entry: Entry) -> re.Match[str] | None:
    if entry.rule not in DEPENDENCY_RULES or entry.rule == "forbidden-library" or entry.subject.endswith(_GROUPS):
        return None
    return _SUBJECT.fullmatch(entry.subject)


def _names(entry: Entry) -> list[str]:
    """The files, folders and packages that an entry names. In place of a file it may have a layer, or a word."""
    if parts := _dependency(entry):
        return [entry.file, parts[2]]
    return [entry.file] if "." in entry.file and not entry.subject.endswith(_GROUPS) else []


def _is_about_packages(entry: Entry) -> bool:
    return entry.subject.endswith(" (packages)")


def _with_renamed_class(entry: Entry, file: str, repository: Repository) -> str:
    from archmate.repository.renames import stem

    owner, dot, member = entry.subject.partition(".")
    if not dot or owner != stem(entry.file):
        return entry.subject
    still_there = re.search(
        rf"\b(?:class|interface|enum|record|object)\s+{re.escape(owner)}\b", repository.read(file) or ""
    )
    return entry.subject if still_there else f"{stem(file)}.{member}"


def _folder(path: str) -> str:
    return path.rpartition("/")[0] or "."
