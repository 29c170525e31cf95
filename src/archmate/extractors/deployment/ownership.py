"""Which services a file is part of."""

from collections.abc import Collection, Iterable

from archmate.extractors.parts import Node


class Ownership:
    """Of some of the graph's service nodes."""

    def __init__(self, services: Iterable[Node]) -> None:
        self._services = [(node, node.details or {}) for node in services]
        self._named = {place for _, details in self._services for place in (*details["includes"], *details["excludes"])}
        self._found: dict[str, list[Node]] = {}

    def services_of(self, path: str) -> list[Node]:
        """Those whose build includes a file or a folder. It is the same for all under a place that a build names."""
        while path and path not in self._named:
            path = path.rpartition("/")[0]
        if path not in self._found:
            self._found[path] = [
                node for node, details in self._services if is_included(path, details["includes"], details["excludes"])
            ]
        return self._found[path]


def is_included(path: str, includes: Collection[str], excludes: Collection[str]) -> bool:
    """The nearest folder around it that is in either list decides."""
    while path and path not in includes and path not in excludes:
        path = path.rpartition("/")[0]
    return path in includes
