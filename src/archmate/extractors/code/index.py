"""The parts of all source files, each stored until something that it read has changed, and loaded on demand."""

import marshal
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from importlib import import_module
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from archmate.extractors.parts import Edge, Node, Part, PlainPart, file_id, file_of
from archmate.extractors.table import FACTS
from archmate.phrase import Phrase
from archmate.scanning.sources import Sources

if TYPE_CHECKING:
    from archmate.semantics.program import Program

_RESOLVING = Phrase("Resolving calls", "正在解析调用")


class _Summary(NamedTuple):
    """What tells a query whether it needs a file's part."""

    counts: dict[str, int]
    """Of nodes and edges, by kind."""
    names: list[str]
    methods: list[str]
    unresolved: dict[str, int]
    """How many gaps have each name. Those that are no calls are under the empty name."""
    targets: list[str]
    """The files that its edges lead to."""
    borrowed: list[tuple[Any, ...]]
    """Its edges that start in another file, as where an inherited method implements an interface."""
    facts: dict[str, bytes]
    part: bytes


class CodeIndex:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self._parts: dict[str, Part] = {}
        self.meanwhile: Callable[[], object] = lambda: None
        """What this process does first, if other cores are resolving calls. It must need none of those."""

    @cached_property
    def program(self) -> "Program":
        from archmate.semantics.program import Program

        return Program(self._sources)

    def is_stored(self) -> bool:
        """Whether an earlier run has resolved the calls, so that only what has changed is left to do."""
        return any(self._sources.inputs.has_stored("code", path) for path in islice(self._sources.files, 3))

    def part(self, path: str) -> Part:
        if path not in self._parts:
            summary = self._summaries.get(path)
            self._parts[path] = Part.of_plain(marshal.loads(summary.part)) if summary else Part([], [], [])
        return self._parts[path]

    def parts(self) -> Iterator[Part]:
        """All of them, in the order of their paths. Those that were not loaded already are not kept."""
        for path, summary in self._summaries.items():
            yield self._parts.get(path) or Part.of_plain(marshal.loads(summary.part))

    def plain_parts(self) -> list[PlainPart]:
        return [marshal.loads(summary.part) for summary in self._summaries.values()]

    def facts(self, name: str) -> dict[str, list[Any]]:
        """What one of the table's extractors found, by file."""
        summaries = self._summaries.items()
        return {path: marshal.loads(summary.facts[name]) for path, summary in summaries if name in summary.facts}

    def enclosing(self, path: str, line: int) -> str:
        """The id of the innermost function or type around a line, or else of the file."""
        around = [node for node in self.part(path).nodes if node.line <= line <= node.end_line and _is_written(node)]
        return min(around[::-1], key=lambda node: node.end_line - node.line).id if around else file_id(path)

    def declaring(self, name: str) -> list[str]:
        """The files with a type or a function of this name."""
        return self._declaring.get(name, [])

    def names(self) -> Iterable[str]:
        return self._declaring.keys()

    def using(self, path: str) -> list[str]:
        """The files with an edge into this one, itself included."""
        return self._using.get(path, [])

    def unresolved(self, name: str = "") -> list[str]:
        """The files with an unresolved call of this name or, for no name, with another kind of gap."""
        return [path for path, summary in self._summaries.items() if name in summary.unresolved]

    @cached_property
    def methods(self) -> set[str]:
        """The names of all methods. An unresolved call of any other name cannot lead into the repository."""
        return {name for summary in self._summaries.values() for name in summary.methods}

    @cached_property
    def borrowed(self) -> list[Edge]:
        return [Edge._make(edge) for summary in self._summaries.values() for edge in summary.borrowed]

    def counts(self) -> Counter[str]:
        total: Counter[str] = Counter()
        for summary in self._summaries.values():
            for kind, count in summary.counts.items():
                total[kind] += count
        return total

    def unresolved_calls(self) -> int:
        methods, summaries = self.methods, self._summaries.values()
        return sum(count for summary in summaries for name, count in summary.unresolved.items() if name in methods)

    @cached_property
    def _declaring(self) -> dict[str, list[str]]:
        return _inverted((path, summary.names) for path, summary in self._summaries.items())

    @cached_property
    def _using(self) -> dict[str, list[str]]:
        return _inverted((path, summary.targets) for path, summary in self._summaries.items())

    @cached_property
    def _summaries(self) -> dict[str, _Summary]:
        sources = self._sources
        derived = sources.inputs.derive_each(
            "code",
            sources.files,
            self._summarize,
            prepare=sources.trees.parse,
            meanwhile=self.meanwhile,
            stage=_RESOLVING,
        )
        sources.save()
        return {path: _Summary._make(summary) for path, summary in derived.items()}

    def _summarize(self, path: str) -> tuple[Any, ...]:
        from archmate.extractors.code.file_part import part_of
        from archmate.semantics.usages import Usages

        usages = Usages(self.program, path)
        part = nodes, edges, gaps = part_of(usages)
        found = {name: facts_in(usages) for name, facts_in in _extractors().items()}
        summary = _Summary(
            dict(Counter([node.kind for node in nodes] + [edge.kind for edge in edges])),
            sorted({node.name for node in nodes}),
            sorted({node.name for node in nodes if node.kind == "function" and "." in node.qualified}),
            dict(Counter([gap.name if gap.kind == "call" else "" for gap in gaps])),
            sorted({file_of(target) for target in {edge.target for edge in edges}}),
            [tuple(edge) for edge in edges if edge.kind == "overrides" and file_of(edge.source) != path],
            {name: marshal.dumps(facts) for name, facts in found.items() if facts},
            marshal.dumps(part.plain()),
        )
        return tuple(summary)


@cache
def _extractors() -> dict[str, Callable[..., list[Any]]]:
    return {name: import_module(f"archmate.extractors.{module}").facts_in for name, module in FACTS.items()}


def _is_written(node: Node) -> bool:
    return "generated" not in node.tags


def _inverted(listed: Iterable[tuple[str, list[str]]]) -> dict[str, list[str]]:
    inverted = defaultdict(list)
    for path, keys in listed:
        for key in keys:
            inverted[key].append(path)
    return inverted
