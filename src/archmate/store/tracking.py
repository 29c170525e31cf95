"""Recording which inputs a computation reads, so that its result can be kept until one of them changes.

An input at one version is an integer, its token. A stored result holds while each of its tokens is still current.
"""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar, cast

Result = TypeVar("Result")
Memoized = TypeVar("Memoized", bound=Callable[..., Any])

MAX_NESTING = 24
"""Of memoized calls, such as a return type that is inferred from another, which is inferred from a third."""
_MAX_LOOSE_TOKENS = 24
_MAX_ENTRIES = 10_000
"""Of one memo. Most are about files that are done with, so it then starts afresh."""


class _TooDeepError(Exception):
    pass


class _Entry:
    __slots__ = ("cycle", "depth", "height", "reads", "value")

    def __init__(self, value: Any, depth: int) -> None:
        self.value = value
        self.reads: Any = set()
        """A set while it can grow, and then a tuple, which is a quarter of the size."""
        self.depth = depth
        """Its place on the stack, or -1 once it is finished."""
        self.height = 1
        self.cycle: _Entry | None = None
        """The outermost call of the cycle that it is part of."""


class Tracker:
    def __init__(self) -> None:
        self.reads: set[int] = set()
        """The tokens that the innermost computation has read so far."""
        self.groups: dict[int, frozenset[int]] = {}
        """Tokens that each stand for many, such as all the files of a package, and are current while those are."""
        self._stack: list[_Entry] = []

    def record(self, compute: Callable[[], Result]) -> tuple[Result, set[int]]:
        outer, self.reads = self.reads, set()
        try:
            return compute(), self.reads
        finally:
            outer |= self.reads
            self.reads = outer

    def groups_in(self, tokens: set[int]) -> list[int]:
        """Those among the tokens, and those inside them."""
        found = list(self.groups.keys() & tokens)
        for group in found:
            found += (self.groups.keys() & self.groups[group]).difference(found)
        return found

    @contextmanager
    def untracked(self) -> Iterator[None]:
        outer, self.reads = self.reads, set()
        try:
            yield
        finally:
            self.reads = outer

    def memoize(self, compute: Memoized, fallback: Any = None) -> Memoized:
        """A remembered result counts as reading all that it first read.

        Every call in a cycle, and every call that needs too many others under it, gives `fallback`. Neither depends
        on which call came first, so a warm result equals a cold one.
        """
        entries: dict[Hashable, _Entry] = {}
        stack = self._stack

        def memoized(*key: Hashable) -> Any:
            entry = entries.get(key)
            if entry is None:
                if not stack and len(entries) > _MAX_ENTRIES:
                    entries.clear()
                entry = self._compute(entries, key, compute, fallback)
            self.reads.update(entry.reads)
            if stack:
                self._note_use(entry)
            return entry.value

        return cast(Memoized, memoized)

    def _compute(
        self, entries: dict[Hashable, _Entry], key: tuple[Hashable, ...], compute: Callable[..., Any], fallback: Any
    ) -> _Entry:
        stack = self._stack
        if len(stack) >= MAX_NESTING:
            raise _TooDeepError
        entry = entries[key] = _Entry(fallback, len(stack))
        stack.append(entry)
        outer, self.reads = self.reads, entry.reads
        try:
            value = compute(*key)
            if entry.cycle is None:
                entry.value = value
                entry.reads = (self._group(entry.reads),) if len(entry.reads) > _MAX_LOOSE_TOKENS else (*entry.reads,)
        except BaseException as error:
            if entry.depth or not isinstance(error, _TooDeepError):
                outer |= entry.reads
                del entries[key]
                raise
            entry.height = MAX_NESTING + 1
        finally:
            self.reads, entry.depth = outer, -1
            stack.pop()
        return entry

    def _group(self, tokens: set[int]) -> int:
        members = frozenset(tokens)
        self.groups[hash(members)] = members
        return hash(members)

    def _note_use(self, entry: _Entry) -> None:
        stack = self._stack
        head = entry
        while head.depth < 0 and head.cycle is not None and head.cycle is not head:
            head = head.cycle
        if head.depth >= 0:
            members = stack[head.depth :]
            reads = set().union(*(member.reads for member in members))
            for member in members:
                member.reads |= reads
                if member.cycle is None or member.cycle.depth > head.depth:
                    member.cycle = head
        elif len(stack) + entry.height > MAX_NESTING:
            raise _TooDeepError
        elif entry.height >= stack[-1].height:
            stack[-1].height = entry.height + 1
