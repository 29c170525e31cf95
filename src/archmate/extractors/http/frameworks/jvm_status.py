"""The status codes that a Spring or JAX-RS handler really sends: its own and its callees', through the catchers."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from archmate.extractors.http.endpoint import Catcher, Endpoint, Handler
from archmate.extractors.http.search import Search
from archmate.extractors.http.status import COMPUTED, Outcome, Thrown
from archmate.extractors.parts import file_of
from archmate.phrase import Phrase

_CALL_DEPTH = 3
_MAX_OVERRIDES = 5
_CATCH_ALL = ("RuntimeException", "Exception", "Throwable")
_NOTHING: Outcome = (), (), (), 0
_READING = Phrase("Reading status codes", "正在读取状态码")


def with_status_codes(search: Search, handlers: list[Handler]) -> list[Endpoint]:
    statuses = _Statuses(search)
    catchers = {function for catchers in {handler.catchers for handler in handlers} for _, function, _ in catchers}
    statuses.load({handler.function for handler in handlers} | catchers)
    return [handler.endpoint._replace(status_codes=statuses.of(handler)) for handler in handlers]


class _Statuses:
    def __init__(self, search: Search) -> None:
        self._search = search
        self._outcomes: dict[str, Outcome] = {}
        self._overriders: dict[str, set[str]] = defaultdict(set)
        self._parents: dict[str, list[str]] = {}
        """For each file that is loaded, those of its supertypes."""
        self._searched: set[str] = set()
        self._joined: dict[tuple[str, int], tuple[set[int], set[Thrown]]] = {}
        self._answers: dict[tuple[Thrown, tuple[Catcher, ...]], set[int]] = {}

    def load(self, functions: set[str]) -> None:
        """The files of these functions and of what they call, one level of calls at a time."""
        seen = set(functions)
        self._load_files(map(file_of, functions))
        for _ in range(_CALL_DEPTH):
            calls = {call[:2] for function in functions for call in self._outcomes.get(function, _NOTHING)[2]}
            self._load_heirs({file_of(callee) for callee, is_virtual in calls if is_virtual})
            functions = {target for call in calls for target in self._targets(*call)} - seen
            seen |= functions
            self._load_files(map(file_of, functions))

    def of(self, handler: Handler) -> tuple[int, ...]:
        sent, thrown = self._join(handler.function, _CALL_DEPTH)
        redirects = self._outcomes.get(handler.function, _NOTHING)[3]
        codes = sent | {302} if redirects else set(sent)
        if redirects < 2 and not any(code < 400 for code in sent):
            codes.add(handler.default_status)
        for exception in thrown:
            key = exception, handler.catchers
            if key not in self._answers:
                self._answers[key] = {code for code in self._answer(*key) if code >= 300}
            codes |= self._answers[key]
        return tuple(sorted(codes - {COMPUTED}))

    def _answer(self, exception: Thrown, catchers: tuple[Catcher, ...]) -> Iterable[int]:
        names, codes, is_librarys, carried = exception
        for name in names if is_librarys else (*names, *_CATCH_ALL):
            for caught, function, declared in catchers:
                if caught == name:
                    sent = self._join(function, 1)[0] or {declared or 200}
                    return sent.union(carried) if COMPUTED in sent else sent
        return codes

    def _join(self, function: str, depth: int) -> tuple[set[int], set[Thrown]]:
        """The codes that a function sends and the exceptions that it makes, with those of the functions it calls."""
        if (function, depth) not in self._joined:
            own_sent, own_thrown, calls, _ = self._outcomes.get(function, _NOTHING)
            sent, thrown = self._joined[function, depth] = set(own_sent), set(own_thrown)
            for callee, is_virtual, given in calls if depth else ():
                for target in self._targets(callee, is_virtual):
                    if target in self._outcomes:
                        inner_sent, inner_thrown = self._join(target, depth - 1)
                        thrown |= inner_thrown
                        if given is not None:
                            is_given = given and COMPUTED in inner_sent
                            sent |= (inner_sent - {COMPUTED}).union(given) if is_given else inner_sent
        return self._joined[function, depth]

    def _targets(self, callee: str, is_virtual: bool) -> list[str]:
        """The method, and its implementation where it has only one."""
        targets = [callee]
        while is_virtual and len(self._overriders.get(targets[-1], ())) == 1 and len(targets) < _MAX_OVERRIDES:
            targets += self._overriders[targets[-1]]
        return targets

    def _load_heirs(self, paths: set[str]) -> None:
        """A file with a subtype imports that of its parent."""
        while paths := paths - self._searched:
            self._searched |= paths
            importers = {importer for path in paths for importer in self._search.importers.get(path, ())}
            self._load_files(paths | importers)
            paths = {importer for importer in importers if not paths.isdisjoint(self._parents[importer])}

    def _load_files(self, paths: Iterable[str]) -> None:
        codebase = self._search.codebase
        wanted = sorted(set(paths) - self._parents.keys())
        found = codebase.inputs.derive_each(
            "outcomes", wanted, self._read, prepare=self._search.parse_with_imports, stage=_READING
        )
        for path, (outcomes, overrides, parents) in found.items():
            self._parents[path] = parents
            self._outcomes |= outcomes
            for overridden, overrider in overrides:
                self._overriders[overridden].add(overrider)

    def _read(self, path: str) -> Any:
        from archmate.extractors.http.frameworks.jvm_outcomes import outcomes_in

        return outcomes_in(self._search, path)
