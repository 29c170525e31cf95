"""Compose files that only serve to work on one program."""

from collections import Counter
from collections.abc import Callable

from archmate.extractors.deployment.model import Container, Declared, Service, folder_of, is_within, repository_of
from archmate.extractors.deployment.products import STORES, product_of_image
from archmate.extractors.parts import Gap

_PASSED_OVER = "a larger deployment has this program, so only the stores that no other file has are taken from here"
_Lookup = Callable[[str], Service | None]


def without_development(declared: Declared, program_at: _Lookup, program_named: _Lookup) -> list[Container]:
    """A compose file in one program's folder yields to a larger deployment of it, and is noted among the gaps."""
    containers = declared.containers
    sizes = Counter(own.deployment for own in containers if own.image or own.context is not None)
    homes = {own.deployment: program_at(folder_of(own.deployment)) for own in containers if not own.in_cluster}
    passed_over = set()
    for file, home in homes.items():
        if home and home.path:
            larger = (own for own in containers if sizes[own.deployment] > sizes[file])
            outside = (own for own in larger if not is_within(own.file, home.path))
            if any(own.context == home.path or program_named(own.name) is home for own in outside):
                passed_over.add(file)
                declared.gaps.append(Gap("deployment", file, 1, _PASSED_OVER))
    known = {"", *(_store_in(own) for own in containers if own.deployment not in passed_over)}
    return [own for own in containers if own.deployment not in passed_over or _store_in(own) not in known]


def _store_in(container: Container) -> str:
    product = product_of_image(repository_of(container.image) if container.image else container.name)
    return product.name if product and product.kind in STORES and container.context is None else ""
