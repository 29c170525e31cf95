"""The fingerprint of Archmate's own code. What other code has stored is ignored."""

import os
import sys
from collections.abc import Iterator
from functools import cache

from archmate.store.stamps import stamp_of

_PACKAGE = os.path.dirname(os.path.dirname(__file__))
_STORE_NOTHING = {"__pycache__", "audit", "conversation", "functions", "llm", "routing", "ui"}


@cache
def own_fingerprint() -> int:
    return fingerprint(_PACKAGE)


def fingerprint(folder: str) -> int:
    # The hash of a tuple of integers is the same in every process.
    return hash((sys.hexversion, *sorted(_stamps(folder))))


def _stamps(folder: str) -> Iterator[tuple[int, ...]]:
    for entry in os.scandir(folder):
        if not entry.is_dir():
            yield stamp_of(entry.stat())
        elif entry.name not in _STORE_NOTHING:
            yield from _stamps(entry.path)
