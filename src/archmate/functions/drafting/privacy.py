"""Refusing to send files under `private_paths` for drafting."""

import os

from archmate.errors import UsageError
from archmate.files import read_user_file
from archmate.functions.job import Job
from archmate.phrase import Phrase


def is_private(path: str | os.PathLike[str], job: Job) -> bool:
    """It need not be in a repository, so any folder above it may be the root that the globs start from."""
    parts = os.path.realpath(path).replace(os.sep, "/").split("/")
    return any(job.settings.audit.is_private("/".join(parts[start:])) for start in range(1, len(parts)))


def refusal(name: str) -> UsageError:
    return UsageError(
        Phrase(
            "{} is among the private_paths of your settings, so it is not sent to a model.",
            "{} 属于设置中的 private_paths，因此不会发送给模型。",
        ).fill(name)
    )


def read_for_model(name: str, job: Job) -> str:
    if is_private(path := job.path(name), job):
        raise refusal(name)
    return read_user_file(path)
