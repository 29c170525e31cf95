"""What the functions that write a prompt share: `--open` and `--show-prompt`."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from archmate.errors import UsageError
from archmate.functions.arguments import argument
from archmate.functions.job import Job
from archmate.phrase import Phrase

if TYPE_CHECKING:
    from archmate.llm.request import Request
    from archmate.repository.repository import Repository


class ShownPrompt(NamedTuple):
    purpose: str
    model: str | None
    body: Mapping[str, Any]
    """The request as it would leave, after redaction."""
    redacted: Mapping[str, int]


class ShownPrompts(NamedTuple):
    """A function returns this in place of its own result."""

    prompts: list[ShownPrompt]

    @property
    def view(self) -> str:
        return "prompting"


def open_argument() -> Any:
    return argument(Phrase("A file that you have open, which counts for more", "你正在看的文件，会被优先考虑"), ())


def shown_prompts(requests: "Iterable[Request]", job: Job) -> ShownPrompts:
    return ShownPrompts([ShownPrompt(*job.models.preview(request)) for request in requests])


def opened_files(names: Iterable[str], repository: "Repository", job: Job) -> list[str]:
    """The repository's paths for what `--open` names, from the repository's root or from the current folder."""
    paths = []
    for name in names:
        path = os.path.normpath(name).replace("\\", "/")
        if path not in repository:
            real = Path(os.path.realpath(job.path(name)))
            path = real.relative_to(repository.root).as_posix() if real.is_relative_to(repository.root) else ""
        if path not in repository:
            raise UsageError(
                Phrase(
                    "The open file {} is not a file of {}, or git ignores it.", "{} 不是 {} 中的文件，或已被 git 忽略。"
                ).fill(name, repository.name)
            )
        paths.append(path)
    return list(dict.fromkeys(paths))
