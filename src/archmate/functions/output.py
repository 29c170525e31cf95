"""`--output` and `--force`. No file is overwritten unasked."""

import os
from typing import Any

from archmate.errors import UsageError
from archmate.files import write_atomically
from archmate.functions.arguments import argument
from archmate.functions.job import Job


def output_argument() -> Any:
    return argument("Save the result in this file", None, short="o", terminal_only=True)


def force_argument() -> Any:
    return argument("Let --output replace a file", False, terminal_only=True)


class Output:
    """Make it before the slow work, so that a file which cannot be written is refused at once."""

    def __init__(self, name: str | None, force: bool, job: Job) -> None:
        self._name, self._force = name, force
        self._path = job.path(name) if name else None
        self._check()

    def save(self, text: str) -> None:
        self._check()  # a file may have appeared while the model wrote
        if self._path:
            write_atomically(self._path, text)

    def _check(self) -> None:
        if self._path is None:
            return
        if self._path.is_dir():
            raise UsageError(f"{self._name} is a folder. Name a file for --output.")
        if os.path.lexists(self._path) and not self._force:
            raise UsageError(f"{self._name} already exists. Choose another name, or replace it with --force.")
        folder = next(parent for parent in self._path.absolute().parents if parent.exists())
        if not (folder.is_dir() and os.access(folder, os.W_OK)):
            raise UsageError(f"Cannot write {self._name}: {folder} is not a folder that can be written to.")
