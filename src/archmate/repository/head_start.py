"""Listing a repository on another core. It takes as long as all the rest of a warm command, so it starts first."""

import os

from archmate.forking import Fork, can_fork

_guessed: dict[str, Fork] = {}


def list_before_parsing(words: list[str]) -> None:
    """Start on the folder that a command line most likely means, while Python is still importing the command."""
    if any("://" in word or "@" in word or word.startswith(("--ref", "--staged")) for word in words):
        return
    folder = os.path.realpath(next(filter(os.path.isdir, reversed(words)), "."))
    if lister := start_listing(folder):
        _guessed[folder] = lister


def start_listing(folder: str) -> Fork | None:
    """None where forking is not safe."""
    started = _guessed.pop(folder, None)
    _guessed.clear()  # which ends a wrong guess
    return started or (Fork(lambda: _list(folder)) if can_fork() else None)


def _list(folder: str) -> object:
    from pathlib import Path

    from archmate.repository.listing import list_files

    return list_files(Path(folder))
