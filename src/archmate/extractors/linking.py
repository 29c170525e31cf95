"""Running the linkers, each at most once for a state of the repository."""

import marshal
from collections.abc import Callable
from importlib import import_module
from typing import TypeVar, cast

from archmate.extractors.code.index import CodeIndex
from archmate.extractors.parts import Part
from archmate.extractors.table import LINKERS
from archmate.scanning.sources import Sources

Shared = TypeVar("Shared")


class Linking:
    """What a linker is given."""

    def __init__(self, sources: Sources) -> None:
        self.sources, self.inputs = sources, sources.inputs
        self.code = CodeIndex(sources)
        self._parts: dict[str, Part] = {}
        self._shared: dict[object, object] = {}

    def part(self, name: str) -> Part:
        """What one of the table's linkers yields."""
        if name not in self._parts:
            stored = self.inputs.derive(name, lambda: self._link(name))
            if name not in self._parts:
                self._parts[name] = Part.of_plain(marshal.loads(stored))
            self.sources.save()
        return self._parts[name]

    def expect_all(self) -> None:
        """Every linker will be needed, so the slow steps that need no resolved call can run beside the resolving."""
        self.code.meanwhile = self._prepare_all
        for name, linker in LINKERS.items():
            if linker.starts and self.inputs.is_stale(name):
                import_module(f"archmate.extractors.{linker.module}").start(self)

    def shared(self, make: Callable[["Linking"], Shared]) -> Shared:
        """What several linkers need, made once."""
        if make not in self._shared:
            self._shared[make] = make(self)
        return cast(Shared, self._shared[make])

    def _prepare_all(self) -> None:
        for linker in LINKERS.values():
            if linker.prepares:
                import_module(f"archmate.extractors.{linker.module}").prepare(self)

    def _link(self, name: str) -> bytes:
        self.inputs.read_everything()
        self._parts[name] = import_module(f"archmate.extractors.{LINKERS[name].module}").link(self)
        return marshal.dumps(self._parts[name].plain())
