"""What a repository ships, as against its examples, scripts and documentation site."""

from typing import NamedTuple

from archmate.analysis.locations import is_side_folder, main_files
from archmate.extractors.deployment.model import folders_around
from archmate.extractors.deployment.reading import is_aside
from archmate.graph.codebase import Codebase
from archmate.languages.facts import SourceFile
from archmate.manifests import Manifest

_SITE_GENERATORS = frozenset(
    {"@docusaurus/core", "vitepress", "vuepress", "@astrojs/starlight", "nextra", "fumadocs-core", "docus", "dumi"}
)


class Product(NamedTuple):
    files: list[SourceFile]
    manifests: list[Manifest]


def product_of(codebase: Codebase) -> Product:
    files, manifests = main_files(codebase), codebase.manifests
    generators = _SITE_GENERATORS - {manifest.name for manifest in manifests}
    sites = {
        manifest.folder
        for manifest in manifests
        if manifest.folder and any(library.name in generators for library in manifest.libraries)
    }
    outside = [file for file in files if sites.isdisjoint(folders_around(file.path))] if sites else files
    files = outside if 2 * len(outside) >= len(files) else files
    with_product = _folders_of(files)
    with_code = _folders_of(list(codebase.files.values()))

    def is_shipped(folder: str) -> bool:
        """One with no code that is read, such as a bill of materials, is judged by its name."""
        if folder in with_code:
            return folder in with_product
        return not (is_aside(f"{folder}/") or any(map(is_side_folder, folder.split("/"))))

    return Product(files, [manifest for manifest in manifests if is_shipped(manifest.folder)])


def _folders_of(files: list[SourceFile]) -> set[str]:
    return {outer for folder in {file.path.rpartition("/")[0] for file in files} for outer in folders_around(folder)}
