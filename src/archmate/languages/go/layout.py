"""Which files the Go tool sees."""

from archmate.languages.facts import Role
from archmate.repository.repository import Repository


class Layout:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository

    def role(self, path: str) -> Role | None:
        if not self.is_visible(path):
            return None
        return "test" if path.endswith("_test.go") else "production"

    def import_target(self, path: str) -> str:
        """`./...` passes over `testdata` and `_folders`, but an import can name them."""
        folder, _, name = path.rpartition("/")
        is_built = not (name.startswith((".", "_")) or name.endswith("_test.go") or self._is_copy(path.split("/")))
        return (folder or ".") if is_built else ""

    def package(self, path: str, declared: str) -> str:
        return path.rpartition("/")[0].replace("/", ".")

    def is_visible(self, path: str) -> bool:
        parts = path.split("/")
        return not (any(part.startswith((".", "_")) or part == "testdata" for part in parts) or self._is_copy(parts))

    def _is_copy(self, parts: list[str]) -> bool:
        """A folder named `vendor` can be a package; only the folders below it are copies of libraries."""
        return any(part == "vendor" and self._is_vendored("/".join(parts[:at])) for at, part in enumerate(parts[:-2]))

    def _is_vendored(self, parent: str) -> bool:
        prefix = f"{parent}/" if parent else ""
        return not parent or any(
            prefix + name in self._repository for name in ("go.mod", "go.work", "vendor/modules.txt")
        )
