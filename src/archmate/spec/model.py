"""The spec: rules and layers, after includes and overrides are resolved."""

from typing import Literal, NamedTuple

from archmate.spec.source import Problem
from archmate.spec.statements import Statement

PRESET = "preset:"
"""What the name of a preset starts with."""
LAYERS = ""
"""The key of the `layered` block among a spec's groups."""
MODULES, SERVICES = "modules", "services"
"""The keys of those blocks, where a spec has them."""
ANY = "*"
"""In `uses` and `calls`."""


class Rule(NamedTuple):
    id: str
    severity: Literal["error", "warning", "info"]
    because: str
    values: tuple[str, ...] = ()
    """The arguments as written: patterns, methods, codes, globs, layer names, or prose."""
    scope: str = ""
    """The layer, naming level or group that it stands in."""
    test: str = ""
    """For names: `style`, or a test such as `endsWith`, after `not ` for `shouldNotBe`."""
    conditions: tuple[tuple[str, tuple[str, ...]], ...] = ()
    example: str = ""
    file: str = ""
    """Where it is stated: a real path, or the name of a preset or a string."""
    line: int = 0

    @property
    def prose(self) -> str:
        """The text of a `security` or `misc` rule, on one line."""
        return " ".join(self.values[0].split())


class Layer(NamedTuple):
    """A layer, a bounded context, a component, a module or a service."""

    name: str
    patterns: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    optional: bool = False
    parts: tuple[str, ...] = ()
    """A context's aggregates, or a component's modules."""
    shared: bool = False
    """Every other module may use it."""
    shared_within: str = ""
    """A folder. Where it is given, only the modules whose paths lie in it may."""
    public: tuple[str, ...] = ()
    internal: tuple[str, ...] = ()
    tables: tuple[str, ...] = ()
    """Those that it owns."""


class Group(NamedTuple):
    """The layers, the modules, the services, one context map, or one system."""

    kind: Literal["layer", "context", "component", "module", "service"]
    name: str
    layers: dict[str, Layer]
    allowed: dict[tuple[str, str], bool]
    """Whether the first may use the second, in the order written. A pair that is not here may not."""


class Spec(NamedTuple):
    rules: list[Rule]
    groups: dict[str, Group]
    ignored: list[str]
    options: set[str]
    """`include_tests` and `ignore_type_only_imports`, where stated."""
    sketches: list[Statement]
    """The `caseflow` and `concepts` blocks."""
    problems: list[Problem]
    """Only warnings, in a spec that `parse` or `load` returned."""
    unread_severity: Literal["error", "warning", "info", "off"] = "error"
    """That of `unread-source`, which applies whether or not it is among the rules."""

    @property
    def layers(self) -> dict[str, Layer]:
        return self.groups[LAYERS].layers

    @property
    def include_tests(self) -> bool:
        return "include_tests" in self.options
