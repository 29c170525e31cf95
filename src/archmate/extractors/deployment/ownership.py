"""Which services a file is part of."""

from collections.abc import Collection, Iterable

from archmate.extractors.parts import Node


def services_of(path: str, services: Iterable[Node]) -> list[Node]:
    """Those of the graph's service nodes whose build includes a file or a folder."""
    described = ((node, node.details or {}) for node in services)
    return [node for node, details in described if is_included(path, details["includes"], details["excludes"])]


def is_included(path: str, includes: Collection[str], excludes: Collection[str]) -> bool:
    """The nearest folder around it that is in either list decides."""
    while path and path not in includes and path not in excludes:
        path = path.rpartition("/")[0]
    return path in includes
