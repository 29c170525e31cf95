"""The inputs that derived facts are read from, and the facts that are stored until one of their inputs changes.

| Input | Changes with |
|---|---|
| A file's content | Any edit |
| A source file's outline | Its declarations, its imports, or what those imports lead to |
| A package | The files in it, and the names that they declare. One that is missing, with any new package |
| A name in a package | Which of its files declare it, where a package is one scope |
| The other files | A file that is no source being added or removed |
| The listing | Any file being added or removed |
| Everything | Any of these |
"""

import os
import time
import zlib
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from archmate.files import OWN_FILES
from archmate.languages.facts import SourceFile
from archmate.languages.registry import BY_SUFFIX
from archmate.phrase import Phrase
from archmate.repository.repository import Repository
from archmate.scanning.package_names import ABSENCES, PackageNames
from archmate.scanning.resolution import Resolutions
from archmate.store.stamps import Stamp, is_settled, stamp_of
from archmate.store.table import Table
from archmate.store.tracking import Tracker

if TYPE_CHECKING:
    from archmate.scanning.syntax_trees import SyntaxTrees

Plain = TypeVar("Plain")
"""What `marshal` can write: plain tuples, lists, dicts, sets, strings, bytes and numbers."""
_Record = tuple[bytes, dict[int, bytes], dict[str, str], dict[str, str], Any]
"""The tokens read, the groups among them, the files among them that were skipped or parsed in part, and the value."""

_KEYS_WORTH_A_WORKER = 60
_MISSING = 0, 0, 0, 0
_NO_RECORD: _Record = b"", {}, {}, {}, None


class Inputs(Tracker):
    def __init__(
        self,
        repository: Repository,
        files: Mapping[str, SourceFile],
        imports: Resolutions,
        trees: "Callable[[], SyntaxTrees]",
        partly_parsed: dict[str, str],
        tests: bool,
    ) -> None:
        """What is derived with tests is stored apart from what is derived without them."""
        super().__init__()
        self._repository, self._files, self._imports, self._trees = repository, files, imports, trees
        self._partly_parsed = partly_parsed
        self._scope, self._other_scope = ("-with-tests", "") if tests else ("", "-with-tests")
        self._started, self._unsettled = time.time_ns(), int.from_bytes(os.urandom(7))
        self._recording = 0
        self._packed: dict[int, bytes] = {}
        self._stamps: dict[str, Stamp | None] = {}
        self._contents: dict[str, int] = {}
        self._outlines: dict[str, int] = {}
        self._tables: set[Table] = set()
        self._unparsed: list[str] = []
        repository.on_read = self.read_content

    def read_content(self, path: str) -> None:
        self.reads.add(self._contents.get(path) or self._content(path))

    def read_outline(self, path: str) -> None:
        self.reads.add(self._outlines.get(path) or self._outline(path, self._trees().signature(path)))

    def read_package(self, package: str) -> list[SourceFile]:
        if package not in self._packages:
            self.reads.add(self._package_names)
            return []
        self.reads.add(self._package_tokens[package])
        return self._packages[package]

    def read_declaring(self, package: str, name: str) -> list[SourceFile]:
        files, tokens = self._names.declaring(package, name)
        self.reads.update(tokens)
        return files

    def read_other_files(self) -> list[str]:
        """The paths of those that are in no language that is read."""
        self.reads.add(self._other_files[0])
        return self._other_files[1]

    def read_listing(self) -> list[str]:
        self.reads.add(self._listing)
        return self._repository.paths

    def read_everything(self) -> None:
        """For work that looks at the repository by other ways than these. Any edit will redo it."""
        self.reads.add(self._everything)

    def derive(self, name: str, compute: Callable[[], Plain], holds: Callable[[Plain], bool] | None = None) -> Plain:
        """One stored fact. It is computed unless all that it read last time is unchanged, and `holds` accepts it."""
        return self.derive_each(name, [""], lambda _: compute(), size=0, holds=holds)[""]

    def derive_each(
        self,
        name: str,
        paths: Iterable[str],
        compute: Callable[[str], Plain],
        *,
        prepare: Callable[[list[str]], object] | None = None,
        meanwhile: Callable[[], object] = lambda: None,
        stage: Phrase | None = None,
        size: int | None = None,
        holds: Callable[[Plain], bool] | None = None,
    ) -> dict[str, Plain]:
        """A stored fact for each file. `prepare` is given those that will be computed, before other cores take some.

        `meanwhile` is other work for this process, and is run only if they do.
        """
        # An earlier revision shares its twin's facts, but replaces none of those about the whole repository.
        table = self._repository.table(name + self._scope, size)
        own = self._repository.table(name + self._scope, size, shared=size != 0)
        self._tables |= {table, own}
        self._catch_up()
        records: dict[str, _Record] = dict.fromkeys(paths, _NO_RECORD)
        stale = list(records)
        # A file's facts seldom rest on whether tests are read, so those of the other scope are worth a look.
        other = table if size == 0 else self._repository.table(name + self._other_scope, size)
        for stored in dict.fromkeys((own, table, other)):
            found = {path: record for path in stale if (record := stored.get(path)) and self._holds(record)}
            found = {path: record for path, record in found.items() if holds is None or holds(record[-1])}
            records |= found
            stale = [path for path in stale if path not in found]
            for path in found if stored not in (own, table) else ():
                table.put(path, found[path])
        if stale:
            from archmate.scanning.workers import map_in_forks

            if prepare:
                prepare(stale)
            work = partial(self._record_with_outlines, compute)
            processes = len(stale) // _KEYS_WORTH_A_WORKER
            computed = map_in_forks(work, stale, processes, stage, meanwhile, loads_much=True)
            for path, (record, _) in computed.items():
                own.put(path, record)
                if own is not table and not (self._rests_on_everything(record) or table.get(path)):
                    table.put(path, record)
                records[path] = record
            # What another process parsed is lost with it, and a record holds only while its outlines are stored.
            if outlines := {outline for _, read in computed.values() for outline in read}:
                self._trees().parse(sorted(outlines))
        for tokens, groups, skipped, partly_parsed, _ in records.values():
            if self._recording:
                self.reads.update(array("q", tokens))
                self.groups |= {group: frozenset(array("q", groups[group])) for group in groups.keys() - self.groups}
            if skipped or partly_parsed:
                for path in skipped | partly_parsed:
                    self.read_content(path)  # so that what is derived from this has the same problems
                self._repository.problems |= skipped
                self._partly_parsed |= partly_parsed | self._partly_parsed
        return {path: record[4] for path, record in records.items()}

    def has_stored(self, name: str, path: str) -> bool:
        """Whether an earlier run derived it, though it may not hold any more."""
        return self._repository.table(name + self._scope).get(path) is not None

    def is_stale(self, name: str) -> bool:
        """Whether an earlier run derived this one fact, and it no longer holds."""
        record = self._repository.table(name + self._scope, 0, shared=False).get("")
        return record is not None and not self._holds(record)

    def save(self) -> None:
        for table in self._tables:
            table.save()

    def _record_with_outlines(self, compute: Callable[[str], Any], path: str) -> tuple[_Record, list[str]]:
        """With the files whose outlines this process had not read before."""
        known = len(self._outlines)
        record = self._record(compute, path)
        return record, list(islice(reversed(self._outlines), len(self._outlines) - known))

    def _record(self, compute: Callable[[str], Any], path: str) -> _Record:
        self._recording += 1
        try:
            value, reads = self.record(partial(compute, path))
        finally:
            self._recording -= 1
        groups = self.groups_in(reads)
        skipped, partly_parsed = (
            {file: problem for file, problem in problems.items() if self._is_among(file, reads, groups)}
            for problems in (self._repository.problems, self._partly_parsed)
        )
        if "_everything" in vars(self) and self._everything in reads:
            reads, groups = {self._everything}, []
        for group in set(groups).difference(self._packed):
            self._packed[group] = array("q", self.groups[group]).tobytes()
        return (
            array("q", reads).tobytes(),
            {group: self._packed[group] for group in groups},
            skipped,
            partly_parsed,
            value,
        )

    def _is_among(self, path: str, reads: set[int], groups: list[int]) -> bool:
        tokens = self._contents.get(path), self._outlines.get(path)
        return not (reads.isdisjoint(tokens) and all(self.groups[group].isdisjoint(tokens) for group in groups))

    def _rests_on_everything(self, record: _Record) -> bool:
        return len(record[0]) == 8 and array("q", record[0])[0] == self._everything

    def _holds(self, record: _Record) -> bool:
        if self._rests_on_everything(record):
            return True
        tokens, groups, current = array("q", record[0]), record[1], self._current
        if unverified := groups.keys() - current:
            members = {token for group in unverified for token in array("q", groups[group])}
            if not self._are_current(members - unverified):
                return False
            current |= unverified
        return current.issuperset(tokens) or self._are_current(set(tokens))

    def _are_current(self, tokens: set[int]) -> bool:
        unknown = tokens - self._current
        if holds := all(token in ABSENCES for token in unknown) and self._name_tokens[1].isdisjoint(unknown):
            self._current.update(unknown)
        return holds

    def _catch_up(self) -> None:
        """With the files that have been parsed since the current tokens were gathered."""
        if self._unparsed and (outlines := self._known_outlines(self._unparsed)):
            del self._name_tokens
            self._current.update(outlines, self._name_tokens[0])

    def _known_outlines(self, paths: Iterable[str]) -> list[int]:
        known_signature = self._trees().known_signature
        signatures = [(path, known_signature(path)) for path in paths]
        self._unparsed = [path for path, signature in signatures if signature is None]
        return [self._outline(path, signature) for path, signature in signatures if signature is not None]

    @cached_property
    def _current(self) -> set[int]:
        trees = self._trees()
        trees.refresh()
        whole = self._everything, self._listing, self._other_files[0], self._package_names, *self._name_tokens[0]
        outlines = self._known_outlines(self._files)
        contents = map(self._content, self._repository.paths)
        return {*whole, *contents, *outlines, *self._package_tokens.values()}

    @cached_property
    def _everything(self) -> int:
        if self._repository.twin:  # its stamps change with the twin's edits, though it does not
            return hash((self._listing, self._repository.tree_digest))
        return hash((self._listing, *map(self._content, self._repository.paths)))

    @cached_property
    def _listing(self) -> int:
        present = (path for path in self._repository.paths if path in self._files or self._is_present(path))
        return _digest("\0".join((*present, *(file.role[0] for file in self._files.values()))))

    @cached_property
    def _other_files(self) -> tuple[int, list[str]]:
        others = (path for path in self._repository.paths if path.rpartition(".")[2] not in BY_SUFFIX)
        paths = list(filter(self._is_present, others))
        return hash((_digest("\0".join(paths)), 0)), paths

    @cached_property
    def _names(self) -> PackageNames:
        return PackageNames(self._packages, self._trees())

    @cached_property
    def _name_tokens(self) -> tuple[list[int], set[int]]:
        return self._names.current()

    @cached_property
    def _packages(self) -> dict[str, list[SourceFile]]:
        packages = defaultdict(list)
        for file in self._files.values():
            packages[file.package].append(file)
        return dict(packages)

    @cached_property
    def _package_names(self) -> int:
        return hash((_digest(" ".join(self._packages)), 1))

    @cached_property
    def _package_tokens(self) -> dict[str, int]:
        return {
            package: _digest(" ".join(word for file in files for word in (file.path, file.role, *file.declared)))
            for package, files in self._packages.items()
        }

    def _is_present(self, path: str) -> bool:
        return path not in OWN_FILES and self._stamp(path) != _MISSING

    def _content(self, path: str) -> int:
        if path not in self._contents:
            stamp = self._files[path].stamp if path in self._files else self._stamp(path)
            self._contents[path] = hash((_digest(path), stamp or self._unsettled))
        return self._contents[path]

    def _outline(self, path: str, signature: int) -> int:
        file = self._files[path]
        targets = self._imports.targets_of(path)
        surroundings = " ".join((path, file.role, file.package, *targets))
        # An import also leads to a file that is listed but could not be read, or has been deleted.
        self._outlines[path] = hash((_digest(surroundings), signature, *map(self._files.__contains__, targets)))
        return self._outlines[path]

    def _stamp(self, path: str) -> Stamp | None:
        if path not in self._stamps:
            try:
                stamp = self._repository.unchanged.get(path) or stamp_of(os.stat(f"{self._repository.root}/{path}"))
            except OSError:
                stamp = _MISSING
            self._stamps[path] = stamp if is_settled(stamp, self._started) else None
        return self._stamps[path]


def _digest(text: str) -> int:
    encoded = text.encode(errors="replace")
    return zlib.crc32(encoded) << 28 ^ zlib.adler32(encoded)
