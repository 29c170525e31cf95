"""Which TypeScript and JavaScript files are tests, generated, or not the project's own."""

import re
from functools import cached_property

from archmate.languages.facts import Role
from archmate.languages.typescript.packages import Packages
from archmate.languages.typescript.settings import ancestors, folder_of, join
from archmate.languages.typescript.tsconfig import Configs
from archmate.repository.repository import Repository

_ANYWHERE: dict[str, Role | None] = {
    **dict.fromkeys(("__tests__", "__test__", "__mocks__", "__fixtures__", "__snapshots__", "testdata"), "test"),
    **dict.fromkeys(("bower_components", ".yarn", ".next", ".nuxt", ".output", ".svelte-kit", ".angular")),
    "__generated__": "generated",
}
_BESIDE_A_PACKAGE: dict[str, Role | None] = {
    **dict.fromkeys(("test", "tests", "e2e", "cypress", "spec"), "test"),
    "dist": None,
}
_VENDORED = re.compile(r"(?:^|/)(?:static|public|assets|webapp)/(?:.*/)?(?:vendor(?:s|ed)?|third[-_]party)$")
_TEST_FILE = re.compile(r"\.(?:test|spec|e2e|e2e-spec|int-spec|test-d|cy)\.\w+$")
_GENERATED_FILE = re.compile(r"(?:\.generated|_pb)\.(?:d\.)?\w+$")
_HASHED_ASSET = re.compile(
    r"(?:^|/)(?:static|public|assets|webapp|www|wwwroot|build)/(?:.*[/.~-])?"
    r"(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{8,}(?:\.(?:chunk|bundle|async|worker))?\.m?js$"
)
"""A bundler names what it writes by a hash of the content."""
_NAMED_MINIFIED = (".min.js", "-min.js")
_EMITTED = (".js", ".mjs", ".cjs", ".d.ts")


class Layout:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._packages = Packages(repository)
        self._configs = Configs(repository, self._packages)
        self._roles: dict[str, Role | None] = {"": "production"}

    def role(self, path: str) -> Role | None:
        folder, _, name = path.rpartition("/")
        role = self._folder_role(folder)
        if role is None or (name.endswith(_EMITTED) and self._is_built(folder, name)):
            return None
        if role == "test" or _TEST_FILE.search(name):
            return "production" if path in self._entry_points else "test"
        return "generated" if _GENERATED_FILE.search(name) else role

    def import_target(self, path: str) -> str:
        """What a compiler emits stays build output. TypeScript and components are written by people."""
        is_emitted = path.endswith(_EMITTED) and not path.endswith(_NAMED_MINIFIED)
        return (
            path if self.role(path) or not is_emitted or any(map(_VENDORED.search, ancestors(folder_of(path)))) else ""
        )

    def package(self, path: str, declared: str) -> str:
        return folder_of(path).replace("/", ".")

    @cached_property
    def _entry_points(self) -> set[str]:
        """What the packages publish or run as a command. A package among tests is a fixture."""
        folders = (folder for folder in self._packages.folders if self._folder_role(folder) == "production")
        return {join(folder, entry) for folder in folders for entry in self._packages.at(folder).entry_points}

    def _folder_role(self, folder: str) -> Role | None:
        if folder not in self._roles:
            parent, _, name = folder.rpartition("/")
            role = self._folder_role(parent)
            if role and (not parent or parent in self._packages.folders) and folder not in self._packages.folders:
                role = _BESIDE_A_PACKAGE.get(name, role)
            self._roles[folder] = None if not role or self._is_vendored(folder) else _ANYWHERE.get(name, role)
        return self._roles[folder]

    def _is_vendored(self, folder: str) -> bool:
        by_go = f"/{folder}".endswith("/vendor") and f"{folder}/modules.txt" in self._repository
        return by_go or _VENDORED.search(folder) is not None

    def _is_built(self, folder: str, name: str) -> bool:
        if name.endswith(_NAMED_MINIFIED) or name.startswith(".pnp.") or _HASHED_ASSET.search(f"{folder}/{name}"):
            return True
        return any(
            config.out_dir not in ancestors(config.root_dir or config.folder) and config.out_dir in ancestors(folder)
            for config in self._configs.of(folder)
            if config.out_dir and not config.out_dir.endswith("src")
        )


def is_component(path: str) -> bool:
    """A file that holds markup beside its code."""
    return path.endswith((".vue", ".svelte", ".astro", ".tsx", ".jsx"))
