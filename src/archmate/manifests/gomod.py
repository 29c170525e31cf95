"""go.mod files."""

import posixpath

from archmate.languages.go.layout import Layout
from archmate.languages.go.modfile import read_directives
from archmate.manifests import Library, Manifest
from archmate.repository.repository import Repository


def read(repository: Repository) -> list[Manifest]:
    paths = list(filter(Layout(repository).is_visible, repository.named("go.mod")))
    return [manifest for path in paths if (manifest := _manifest(repository, path, paths))]


def _manifest(repository: Repository, path: str, modules: list[str]) -> Manifest | None:
    directives = [directive for directive in read_directives(repository.read(path) or "") if directive.words]
    name = next((words[0] for verb, words, _ in directives if verb == "module"), "")
    if not name:
        repository.problems.setdefault(path, "names no module")
        return None
    libraries = [
        Library(words[0], words[1] if len(words) > 1 else "")
        for verb, words, comment in directives
        if verb == "require" and not comment.startswith("indirect")
    ]
    return Manifest(path, "go", name, "", libraries, _commands(repository, path, modules))


def _commands(repository: Repository, path: str, modules: list[str]) -> tuple[str, ...]:
    """The main.go files of this module, and not of one inside it."""
    folders = [module.removesuffix("go.mod") for module in modules]
    mains = filter(Layout(repository).is_visible, repository.named("main.go"))
    return tuple(
        main
        for main in mains
        if posixpath.join(max(filter(main.startswith, folders), key=len, default="/"), "go.mod") == path
    )
