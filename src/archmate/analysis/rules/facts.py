"""The input of a rule: the codebase, without the files that the spec ignores."""

import os
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, cast

from archmate.analysis.allowances import Allowances
from archmate.analysis.membership import Membership
from archmate.analysis.rules.outcomes import NothingToCheck
from archmate.graph.codebase import Codebase
from archmate.languages.facts import Edge, SourceFile, Use
from archmate.languages.imports import has_type_imports
from archmate.phrase import Phrase
from archmate.spec.model import LAYERS, Rule, Spec
from archmate.spec.patterns import glob_matcher

if TYPE_CHECKING:
    from archmate.analysis.comparison import Comparison
    from archmate.analysis.recovery import Layer
    from archmate.extractors.http.endpoint import Endpoint

Shared = TypeVar("Shared")

Crossing = tuple[Edge, str | None, str]
"""An edge, the layer that it leaves, if any, and the one that it enters."""
_NO_ENDPOINTS = Phrase("No HTTP endpoint was found.", "没有找到 HTTP 接口。")


class Api:
    """Endpoints, which may be only a design."""

    def __init__(self, endpoints: "Sequence[Endpoint]", spec: Spec) -> None:
        self._endpoints = endpoints
        self.spec = spec
        self._shared: dict[Hashable, Any] = {}

    def shared(self, key: Hashable, compute: Callable[[], Shared]) -> Shared:
        """For what several rules would each work out."""
        if key not in self._shared:
            self._shared[key] = compute()
        return cast(Shared, self._shared[key])

    @property
    def endpoints(self) -> "Sequence[Endpoint]":
        if endpoints := self.find_endpoints():
            return endpoints
        raise NothingToCheck(_NO_ENDPOINTS)

    def find_endpoints(self) -> "Sequence[Endpoint]":
        """They may lack their status codes."""
        return self._endpoints

    def with_status_codes(self) -> "Sequence[Endpoint]":
        return self._endpoints

    def read(self, path: str) -> str:
        return ""


class Facts(Api):
    def __init__(
        self,
        codebase: Codebase,
        spec: Spec,
        recovered: "Sequence[Layer] | None" = None,
        presets: Sequence[str] = (),
        style: str | None = None,
    ) -> None:
        super().__init__((), spec)
        self.codebase = codebase
        self.recovered = recovered
        """The layers, when there is no rules file."""
        self.presets, self.style = list(presets), style
        self.allowances = Allowances(codebase)
        self.is_ignored = glob_matcher(spec.ignored)
        self._memberships: dict[str, Membership] = {}
        self._texts: dict[str, str] = {}
        self._sizes: dict[str, Counter[str | None]] = {}
        self._crossings: dict[str, list[Crossing]] = {}
        self.since: Comparison | None = None
        """With `--since`, how the code differs from the earlier revision."""

    @cached_property
    def files(self) -> list[SourceFile]:
        """Those that can have findings."""
        roles = ("production", "test") if self.spec.include_tests else ("production",)
        return [file for file in self.codebase.files.values() if file.role in roles and not self.is_ignored(file.path)]

    @cached_property
    def paths(self) -> set[str]:
        return {file.path for file in self.files}

    @cached_property
    def edges(self) -> list[Edge]:
        """From the files that can have findings."""
        paths = self.paths
        return self.counted([edge for edge in self.codebase.edges if edge.source in paths])

    @cached_property
    def generated_edges(self) -> list[Edge]:
        files = self.codebase.files.values()
        generated = {file.path for file in files if file.role == "generated" and not self.is_ignored(file.path)}
        return self.counted([edge for edge in self.codebase.edges if edge.source in generated])

    @cached_property
    def libraries(self) -> list[Use]:
        return [use for use in self.codebase.external_imports if use.file in self.paths]

    def membership(self, group: str = LAYERS) -> Membership:
        if group not in self._memberships:
            placed = {path: layer.name for layer in self.recovered or () for path in layer.files}
            known = None if self.recovered is None else placed
            self._memberships[group] = Membership(self.spec, self.codebase, group, known)
        return self._memberships[group]

    def sizes(self, group: str = LAYERS) -> Counter[str | None]:
        """The number of files in each layer. Generated files count, since they can be depended on."""
        if group not in self._sizes:
            generated = (file.path for file in self.codebase.files.values() if file.role == "generated")
            self._sizes[group] = Counter(map(self.membership(group).layer_of, sorted([*self.paths, *generated])))
        return self._sizes[group]

    def crossings(self, group: str) -> list[Crossing]:
        """The edges that enter a layer or a module from outside it."""
        if group not in self._crossings:
            membership = self.membership(group)
            used_at = {target: membership.only_layer_at(target) for target in {edge.target for edge in self.edges}}
            user_at = {source: membership.layer_of(source) for source in {edge.source for edge in self.edges}}
            self._crossings[group] = [
                (edge, user_at[edge.source], used)
                for edge in self.edges
                if (used := used_at[edge.target]) and used != user_at[edge.source]
            ]
        return self._crossings[group]

    def covers(self, path: str) -> bool:
        """Whether a file of any kind can have findings."""
        return path in self.paths if path in self.codebase.files else not self.is_ignored(path)

    def paths_at(self, target: str) -> list[str]:
        return [file.path for file in self.codebase.files_at(target)] or [target]

    def ignores_types_in(self, path: str) -> bool:
        return "ignore_type_only_imports" in self.spec.options or not has_type_imports(path)

    def is_for_types(self, path: str, line: int) -> bool:
        """Whether the import on this line is left out as type-only."""
        if not self.ignores_types_in(path) or path not in self.codebase.files:
            return False
        return {imported.type_only for imported in self.codebase.files[path].imports if imported.line == line} == {True}

    def stated_in(self, rule: Rule) -> str:
        """The rule's own file, as a finding names it."""
        root = f"{self.codebase.repository.root}{os.sep}"
        inside = rule.file.startswith(root)
        return rule.file.removeprefix(root).replace(os.sep, "/") if inside else os.path.basename(rule.file)

    def find_endpoints(self) -> "Sequence[Endpoint]":
        return self.shared("endpoints", lambda: self._not_ignored(self.codebase.declared_routes.endpoints))

    def with_status_codes(self) -> "Sequence[Endpoint]":
        return self._not_ignored(self.codebase.routes.endpoints)

    def _not_ignored(self, endpoints: "list[Endpoint]") -> "list[Endpoint]":
        return [endpoint for endpoint in endpoints if not self.is_ignored(endpoint.file)]

    def read(self, path: str) -> str:
        if path not in self._texts:
            self._texts[path] = self.codebase.repository.read(path) or ""
        return self._texts[path]

    def counted(self, edges: list[Edge]) -> list[Edge]:
        """Without those that the spec leaves out."""
        edges = [edge for edge in edges if not (edge.type_only and self.ignores_types_in(edge.source))]
        if self.spec.ignored:
            targets = {edge.target for edge in edges}
            ignored = {target for target in targets if all(map(self.is_ignored, self.paths_at(target)))}
            edges = [edge for edge in edges if edge.target not in ignored]
        return edges
