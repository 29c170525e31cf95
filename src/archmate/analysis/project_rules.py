"""The rules and the baseline that a repository keeps at its root."""

import os
from pathlib import Path

from archmate.analysis.baseline import Baseline
from archmate.errors import RulesError
from archmate.files import BASELINE_FILE, RULES_FILE, read_user_file
from archmate.repository.repository import Repository
from archmate.spec import Spec, load


def rules_of(repository: Repository) -> Spec | None:
    path = _own_file(repository, RULES_FILE)
    if path is None and RULES_FILE in repository.absent:
        raise RulesError(f"{RULES_FILE} is {repository.absent[RULES_FILE]}. Check it out, or name rules with --spec.")
    return load(path, [repository.root], RULES_FILE) if path else None


def baseline_of(repository: Repository) -> Baseline | None:
    """With its entries under today's names."""
    if (text := baseline_text_of(repository)) is None:
        return None
    from archmate.analysis.baseline_matching import read_baseline

    return read_baseline(text, BASELINE_FILE, repository)


def baseline_text_of(repository: Repository) -> str | None:
    path = _own_file(repository, BASELINE_FILE)
    return read_user_file(path) if path else None


def _own_file(repository: Repository, name: str) -> Path | None:
    path = repository.root / name
    if not os.path.lexists(path):
        return None
    if not (Path(os.path.realpath(path)).is_relative_to(repository.root) and os.path.isfile(path)):
        raise RulesError(f"{name} is not a regular file inside the repository, so it is not read.")
    return path
