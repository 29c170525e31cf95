"""Recognising a file's calls and annotations of libraries, and reading their arguments."""

from collections.abc import Iterable
from functools import cached_property, lru_cache
from weakref import WeakKeyDictionary

from archmate.languages.facts import SourceFile
from archmate.semantics.calls import CallSite
from archmate.semantics.constants import UNKNOWN, Constants, Written
from archmate.semantics.symbols import FunctionSymbol, Symbol, TypeSymbol
from archmate.semantics.types import origin
from archmate.semantics.usages import Usages
from archmate.syntax import nodes
from archmate.syntax.helpers import dotted

Libraries = tuple[str, ...]
"""The starts of names as they are imported."""


class LibraryCalls:
    def __init__(self, usages: Usages) -> None:
        self.program, self.module = usages.program, usages.module
        self.by_name: dict[str, list[CallSite]] = {}
        for site in usages.calls:
            self.by_name.setdefault(site.name, []).append(site)
        self.imported = [imported.module for imported in self.module.file.imports]
        self._wildcards = [imported.module for imported in self.module.file.imports if imported.name == "*"]

    @staticmethod
    def of(usages: Usages) -> "LibraryCalls":
        """One for all the extractors of a file."""
        if usages not in _SHARED:
            _SHARED[usages] = LibraryCalls(usages)
        return _SHARED[usages]

    @cached_property
    def constants(self) -> Constants:
        return Constants(self.program)

    def named(self, names: Iterable[str]) -> list[CallSite]:
        return [site for name in sorted(self.by_name.keys() & names) for site in self.by_name[name]]

    def imports(self, libraries: Libraries) -> bool:
        return any(_starts(name, libraries) for name in self.imported)

    def is_from(self, site: CallSite, libraries: Libraries, *, or_untyped: bool = False) -> bool:
        """By the library that its receiver comes from. One of unknown type can count where the file imports it."""
        source = library_of(site)
        if source is None:
            return False
        if _starts(source, libraries):
            return True
        if not source:
            return or_untyped and self.imports(libraries)
        source = source.removeprefix(_BUILT_IN) if or_untyped else source
        return (
            source.isidentifier() and source[0].isupper() and any(_starts(name, libraries) for name in self._wildcards)
        )

    def annotation_is_from(self, annotation: nodes.Call, libraries: Libraries) -> bool:
        meaning = self.program.names.lookup(self.module, dotted(annotation.callee))
        return _starts(meaning, libraries) if isinstance(meaning, str) else not meaning and self.imports(libraries)

    def argument(self, call: nodes.Call, inside: Symbol, *places: int | str) -> Written | None:
        """At the first of these positions or names that is given. A name may be an entry of an object of options."""
        for place in places:
            if isinstance(place, int):
                if -len(call.arguments) <= place < len(call.arguments):
                    return Written(call.arguments[place], inside)
            elif place in call.keywords:
                return Written(call.keywords[place], inside)
            elif found := self._option(call, inside, place):
                return found
        return None

    def texts(self, call: nodes.Call, inside: Symbol, *places: int | str) -> list[str]:
        """Empty if there is no such argument."""
        found = self.argument(call, inside, *places)
        return self.constants.texts(found, inside) if found else []

    def text(self, call: nodes.Call, inside: Symbol, *places: int | str) -> str:
        """Empty unless it is known."""
        return next((text for text in self.texts(call, inside, *places) if text != UNKNOWN), "")

    def supertypes(self, symbol: TypeSymbol) -> list[str]:
        """The names of those from libraries."""
        return [head for head in self.program.hierarchy.ancestors(symbol) if isinstance(head, str)]

    def _option(self, call: nodes.Call, inside: Symbol, name: str) -> Written | None:
        for given in call.arguments:
            for source in self.constants.sources(given, inside) if isinstance(given, _MAY_HOLD_OPTIONS) else ():
                node = source.node
                entries = node.entries if isinstance(node, nodes.Record) else getattr(node, "keywords", {})
                if name in entries:
                    return source._replace(node=entries[name])
        return None


_SHARED: WeakKeyDictionary[Usages, LibraryCalls] = WeakKeyDictionary()
_BUILT_IN = "built-in "
_MAY_HOLD_OPTIONS = (nodes.Record, nodes.Name, nodes.Call)


def library_of(site: CallSite) -> str | None:
    """The name, as imported, of what its receiver comes from. Empty if unknown, and None for the repository's code."""
    if site.target and site.target.module.path:
        return None
    source = origin(site.receiver)
    if source is None:
        return ""
    head = source.head
    if isinstance(head, TypeSymbol) and not head.module.path:  # one whose signatures are known has no package
        return _as_imported(head.name, site.caller.module.file)
    return head if isinstance(head, str) else None


@lru_cache(maxsize=64)
def _as_imported(name: str, file: SourceFile) -> str:
    return next((found.module for found in file.imports if found.module.endswith(f".{name}")), _BUILT_IN + name)


def functions_of(holder: TypeSymbol) -> list[FunctionSymbol]:
    return [member for found in holder.members.values() for member in found if isinstance(member, FunctionSymbol)]


@lru_cache(maxsize=20_000)
def _starts(name: str, libraries: Libraries) -> bool:
    """At the end of a part, so that `requests` is not taken for `request`."""
    return any(name.startswith(start) and not name[len(start) :][:1].isalnum() for start in libraries)
