"""The well-known frameworks that a repository uses. `frameworks.tsv` lists them, the most telling first."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from archmate.analysis.overview.product import Product
from archmate.graph.codebase import Codebase
from archmate.languages.file_kinds import component_framework
from archmate.languages.registry import LANGUAGES
from archmate.manifests import Library, Manifest
from archmate.phrase import Phrase


class Framework(NamedTuple):
    name: str
    used_for: Phrase
    files: int
    """How many files import it. A driver or a plug-in is only declared."""


def libraries_of(codebase: Codebase, manifests: Iterable[Manifest]) -> list[Library]:
    """What these build files declare, each once, without the repository's own modules."""
    own = {manifest.name for manifest in codebase.manifests}
    declared = (library for manifest in manifests for library in manifest.libraries)
    best = sorted(
        declared, key=lambda library: (library.development, not library.version, library.version), reverse=True
    )
    by_name = {
        library.name: library
        for library in best
        if library.name not in own and library.name.partition(":")[2] not in own - {""}
    }
    return sorted(by_name.values())


def frameworks_of(codebase: Codebase, product: Product) -> list[Framework]:
    """A library that is only declared counts where its language is more than a sliver of the code."""
    paths = {file.path for file in product.files}
    sizes = Counter(LANGUAGES[file.language].ecosystem for file in product.files)
    telling = (manifest for manifest in product.manifests if 20 * sizes[manifest.ecosystem] >= len(paths))
    libraries = libraries_of(codebase, telling)
    importers = defaultdict(set)
    for use in codebase.external_imports:
        if use.file in paths:
            importers[use.name].add(use.file)
    for path in filter(component_framework, paths):
        importers[component_framework(path).lower()].add(path)
    users: defaultdict[str, set[str]] = defaultdict(set)
    for name, using in importers.items():
        for prefix in _prefixes(name):
            users[prefix] |= using
    declared = {prefix for library in libraries if not library.development for prefix in _prefixes(library.name)}
    found = []
    for row in Path(__file__).with_suffix(".tsv").read_text(encoding="utf-8").splitlines()[1:]:
        name, prefixes, en, zh = row.split("\t")
        using = {path for prefix in prefixes.split() for path in users.get(prefix, ())}
        is_itself = codebase.repository.name.lower().endswith(name.lower()) and 20 * len(using) < len(paths)
        if (using or not declared.isdisjoint(prefixes.split())) and not is_itself:
            found.append(Framework(name, Phrase(en, zh), len(using)))
    return found


def _prefixes(name: str) -> Iterable[str]:
    return (name[: separator.start()].lower() for separator in re.finditer(r"[./:]|$", name))
