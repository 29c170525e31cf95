"""What is stored about a Spring project: each file's controllers, and the configuration that applies to many."""

from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from archmate.extractors.http.endpoint import Catcher
from archmate.extractors.http.frameworks.jvm_applications import Part

DATA_REST = ("RepositoryRestController", "BasePathAwareController")
STEREOTYPES = ("RestController", "Controller", *DATA_REST)
GENERATED_DELEGATE = "ApiDelegate"

Mapping = tuple[tuple[Any, ...], list[list[Part]], str, int, dict[str, Any]]
"""An `Endpoint` without its path, the choices for each part of it, and the method's id, status and marks."""


class Controller(NamedTuple):
    file: str
    package: str
    lineage: list[str]
    """Its id, and those of its ancestors."""
    annotations: set[str]
    catchers: tuple[Catcher, ...]
    mappings: list[Mapping]

    def is_within(self, owners: list[str]) -> bool:
        """In one of these packages or beneath one of these types, if any are given."""
        return not owners or any(self.package.startswith(owner) or owner in self.lineage for owner in owners)


class Prefix(NamedTuple):
    """What `addPathPrefix` or `setPathPrefixes` gives to a whole group of controllers."""

    file: str
    path: Part
    annotations: list[list[str]]
    """A controller must have one from each list."""
    owners: list[list[str]]
    """The same for packages and supertypes."""
    packages: str = "**"
    """An Ant pattern, such as `**.controller.admin.**`."""

    def applies(self, controller: Controller) -> bool:
        is_marked = all(controller.annotations.intersection(names) for names in self.annotations)
        matches = fnmatchcase(_as_glob(controller.package), _as_glob(self.packages))
        return is_marked and matches and all(map(controller.is_within, self.owners))


def _as_glob(package: str) -> str:
    return "".join("*" if name == "**" else f"<{name}>" for name in package.split("."))
