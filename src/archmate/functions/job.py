"""The context of a running function: repositories, files, settings and models."""

import os
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from archmate.errors import UsageError
from archmate.phrase import Lang, Phrase
from archmate.repository.address import is_url, without_credentials

if TYPE_CHECKING:
    from archmate.config.settings import Settings
    from archmate.functions.arguments import RepoArguments
    from archmate.graph.codebase import Codebase
    from archmate.llm.models import Models
    from archmate.repository.repository import Repository


class Job:
    def __init__(self, config: Path | None = None, lang: Lang = "en", roots: tuple[Path, ...] | None = None) -> None:
        self.config = config
        self.lang = lang
        """The language for a model to write in. Computed text carries both."""
        self.roots = roots
        """A server reads only under these resolved folders. None on the command line."""

    @cached_property
    def settings(self) -> "Settings":
        from archmate.config.settings import load_settings

        return load_settings(self.config)

    @cached_property
    def models(self) -> "Models":
        from archmate.llm.models import Models

        return Models(self.settings)

    def confined_to(self, folders: Iterable[str]) -> "Job":
        """The job of a server. Its settings are read now, so that a fault in them shows at start."""
        confined = Job(self.config, self.lang, self.roots)
        confined.settings = self.settings
        confined.roots = tuple(self.repository(folder).root for folder in folders)
        return confined

    def speaking(self, lang: Lang) -> "Job":
        """The same job, with the same models, for a request in that language."""
        other = Job(self.config, lang, self.roots)
        other.settings, other.models = self.settings, self.models
        return other

    def path(self, name: str) -> Path:
        """A file or folder that a request names. On a server, a relative one starts at the first root."""
        if "\0" in name:
            raise UsageError(Phrase("A path cannot hold a NUL character.", "路径中不能有 NUL 字符。"))
        path = Path(os.path.expanduser(name))
        if self.roots is None:
            return path
        real = Path(os.path.realpath(self.roots[0] / path))
        if not any(real.is_relative_to(root) for root in self.roots):
            raise UsageError(
                Phrase(
                    "{} is outside the folders that this server was started with.",
                    "{} 不在此服务器启动时开放的文件夹内。",
                ).fill(without_credentials(name))
            )
        return real

    def repository(self, source: str, ref: str | None = None, *, refresh: bool = True) -> "Repository":
        from archmate.repository.repository import open_repository

        if self.roots is not None and source.lower().startswith("file:"):
            source = self._confined_url(source)
        elif self.roots is not None and not is_url(source):
            source = str(self.path(source))
            if ref:
                self.confine_history(Path(source))
        return open_repository(source, ref, refresh=refresh)

    def codebase(self, arguments: "RepoArguments", *, tests: bool = False) -> "Codebase":
        from archmate.graph.codebase import Codebase

        return Codebase(self.repository(arguments.repo, arguments.ref), tests=tests)

    def _confined_url(self, url: str) -> str:
        from urllib.parse import urlsplit
        from urllib.request import url2pathname

        try:
            folder = self.path(url2pathname(urlsplit(url).path))
        except ValueError:
            raise UsageError(
                Phrase("{} is not a valid URL.", "{} 不是有效的地址。").fill(without_credentials(url))
            ) from None
        self.confine_history(folder)
        # Git would try "<folder>.git" in place of a folder that is missing or is no repository.
        return (folder / "_").as_uri().removesuffix("_") + "."

    def confine_history(self, folder: Path) -> None:
        """A served folder's own history may lie anywhere, as a worktree's does. That of a repository in it may not."""
        if self.roots is None:
            return
        from archmate.repository.git import git_folders_behind
        from archmate.repository.listing import work_tree_of

        for place in {folder, work_tree_of(folder) or folder}:
            if not any(root.is_relative_to(place) for root in self.roots):
                for store in git_folders_behind(place):
                    self.path(str(store))
