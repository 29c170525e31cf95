"""A repository as untrusted data: a list of files, and a careful way to read them."""

import os
import stat
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from archmate.errors import RepositoryError
from archmate.forking import Fork
from archmate.phrase import Phrase
from archmate.repository.address import is_url, project_name
from archmate.repository.head_start import start_listing
from archmate.repository.listing import Listing, list_files, work_tree_of

if TYPE_CHECKING:
    from archmate.repository.export import Export
    from archmate.store.stamps import Stamp
    from archmate.store.table import Table

MAX_FILE_BYTES = 2 * 2**20


class UnreadableError(Exception):
    """One file cannot be used. The message says why, and the rest of the work goes on."""


class Repository:
    """Paths are relative to `root`, with `/`."""

    def __init__(self, root: Path, name: str, export: "Export | None" = None) -> None:
        self.root = root
        self.name = name
        self.export = export
        """The commit's files that `root` lies among, for a URL or a ref. None for a folder as it stands."""
        self.problems: dict[str, str] = {}
        """Why each file that was wanted could not be used."""
        self.on_read: Callable[[str], None] | None = None
        """Is told of each file that is read."""
        self.twin: Repository | None = None
        """The later state whose store this one shares."""
        self.unchanged: dict[str, Stamp | None] = {}
        """The files with the same text in the twin, each with its stamp there if that is settled."""
        self.tree_digest = 0
        """Of the code in a commit that has a twin."""
        self._tables: dict[str, Table] = {}
        self._real_folders = {"": True}
        self._lister: Fork | None = None

    @property
    def commit(self) -> str | None:
        return (self.export and self.export.commit) or None

    def table(self, name: str, size: int | None = None, *, shared: bool = True) -> "Table":
        """A part of the store, with an entry for each file unless `size` says otherwise."""
        from archmate.store.table import Table

        if self.twin and shared:
            return self.twin.table(name, size)
        if name not in self._tables:
            self._tables[name] = Table(self.root, name, len(self.paths) if size is None else size, self._path_set)
        return self._tables[name]

    def start_listing(self) -> None:
        """Have another core go through the folders while this one does something else."""
        if not self.export and self._lister is None and "listing" not in vars(self):
            self._lister = start_listing(str(self.root))

    @cached_property
    def listing(self) -> Listing:
        if self.export:
            return self.export.listing(self.root)
        return (self._lister and self._lister.result()) or list_files(self.root)

    @cached_property
    def paths(self) -> list[str]:
        """Every file that git does not ignore, sorted."""
        return self.listing[0]

    @property
    def absent(self) -> dict[str, str]:
        """Why each tracked file, or submodule's folder, is not checked out. Such a file is among `paths` too."""
        return self.listing[1]

    def is_absent(self, path: str) -> bool:
        """Whether the path is not checked out, or lies in a submodule that is not."""
        while path and path not in self.absent:
            path = path.rpartition("/")[0]
        return bool(path)

    @cached_property
    def _path_set(self) -> frozenset[str]:
        return frozenset(self.paths)

    def __contains__(self, path: str) -> bool:
        return path in self._path_set

    def exists(self, path: str) -> bool:
        """Git still lists a file that has been deleted."""
        return path in self and os.path.exists(f"{self.root}/{path}")

    def named(self, *names: str) -> list[str]:
        """The files with one of these names, in any folder."""
        endings = tuple(f"/{name}" for name in names)
        return [path for path in self.paths if path.endswith(endings) or path in names]

    def read(self, path: str) -> str | None:
        """The text of a listed file, or None. If it is there but cannot be read, `problems` says why."""
        if path not in self:
            return None
        try:
            return self.read_strictly(path)
        except UnreadableError as error:
            self.problems[path] = str(error)
        except FileNotFoundError:
            pass
        return None

    def read_strictly(self, path: str) -> str:
        if self.on_read:
            self.on_read(path)
        file = f"{self.root}/{path}"
        try:
            status = os.lstat(file)
            if stat.S_ISLNK(status.st_mode) or not self._is_real_folder(path.rpartition("/")[0]):
                if not Path(os.path.realpath(file)).is_relative_to(self.root):
                    raise UnreadableError("a link that leaves the repository")
                status = os.stat(file)
            if not stat.S_ISREG(status.st_mode):
                raise UnreadableError("not a regular file")
            if status.st_size > MAX_FILE_BYTES:
                raise UnreadableError(f"larger than {MAX_FILE_BYTES // 2**20} MB")
            with open(file, "rb", buffering=0) as stream:
                text = stream.readall().decode(errors="replace").removeprefix("\ufeff")
        except FileNotFoundError:
            raise
        except OSError as error:
            raise UnreadableError(error.strerror) from None
        if "\0" in text[:1000]:
            raise UnreadableError("binary, or not UTF-8")
        return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text

    def _is_real_folder(self, folder: str) -> bool:
        if folder not in self._real_folders:
            self._real_folders[folder] = not os.path.islink(f"{self.root}/{folder}") and self._is_real_folder(
                folder.rpartition("/")[0]
            )
        return self._real_folders[folder]


def open_repository(
    source: str | os.PathLike[str] = ".", ref: str | None = None, *, refresh: bool = True
) -> Repository:
    """Open a folder, or clone a git URL into the cache. With `ref`, a folder's working tree is left alone.

    Without `refresh` an existing clone is taken as it is, which is how an earlier result saw it.
    """
    source = os.fspath(source)
    refuse_options(source, ref or "")
    if is_url(source):
        from archmate.repository.clone import clone

        export = clone(source, ref, refresh)
        return Repository(export.top, project_name(source), export)
    root = Path(os.path.realpath(os.path.expanduser(source)))
    if not os.path.isdir(root):
        raise RepositoryError(
            Phrase("{} is not a folder.", "{} 不是文件夹。").fill(source)
            if os.path.exists(root)
            else Phrase("There is no folder {}.", "没有文件夹 {}。").fill(source)
        )
    return _at_ref(root, ref) if ref else Repository(root, root.name)


def staged(repository: Repository) -> Repository:
    """A folder as the next commit will have it."""
    from archmate.repository.export import export_staged

    top = work_tree_of(repository.root)
    if top is None or repository.export:
        raise RepositoryError("Only a folder in a git repository has staged files, so --staged takes no URL or ref.")
    export = export_staged(git_top(repository.root, "the index"))
    return Repository(export.top / repository.root.relative_to(top), repository.name, export)


def refuse_options(*values: str) -> None:
    for value in values:
        if value.startswith("-") or "\0" in value:
            raise RepositoryError(
                Phrase(
                    "{!r} is not a folder, a git URL or a ref: none of them starts with '-'.",
                    "{!r} 不是文件夹、git 地址或版本：它们都不以“-”开头。",
                ).fill(value)
            )


def git_top(folder: Path, ref: str) -> Path:
    from archmate.repository.git import git

    top = work_tree_of(folder)
    if top is None:
        raise RepositoryError(
            Phrase(
                "{} is not in a git repository, so it has no ref {!r}.", "{} 不在 git 仓库中，因此没有版本 {!r}。"
            ).fill(folder, ref)
        )
    if git(top, "rev-parse", "--show-prefix").strip():  # git has passed it over for a repository around it
        raise RepositoryError(
            Phrase("{} is damaged, so {!r} cannot be read from it.", "{} 已损坏，无法从中读取 {!r}。").fill(
                top / ".git", ref
            )
        )
    return top


def _at_ref(folder: Path, ref: str) -> Repository:
    from archmate.repository.export import export_local
    from archmate.repository.git import commit_named

    top = git_top(folder, ref)
    export = export_local(top, commit_named(ref, top))
    repository = Repository(export.top / folder.relative_to(top), folder.name, export)
    export.require_contents(repository.root)
    if folder != top and not (repository.paths or repository.absent):
        raise RepositoryError(Phrase("{} did not exist at {!r}.", "{} 在版本 {!r} 中不存在。").fill(folder, ref))
    return repository
