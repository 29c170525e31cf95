"""Estimating a repository's size, so that the largest start first and no worker is left idle."""

import math
import os
from contextlib import suppress
from itertools import islice

from archmate.fleet.records import RepositoryResult
from archmate.repository.address import is_url

_INDEX_BYTES_A_FILE = 120
_MAX_FOLDERS = 300


def likely_files(source: str, earlier: RepositoryResult | None) -> float:
    """A URL that is new comes before all others: its size is unknown, and it has yet to be cloned."""
    if is_url(source):
        return earlier.coverage.files_read if earlier else math.inf
    with suppress(OSError, ValueError):
        return os.stat(f"{source}/.git/index").st_size / _INDEX_BYTES_A_FILE
    count = 0
    with suppress(ValueError):  # a name that no folder can have
        for _, folders, files in islice(os.walk(source), _MAX_FOLDERS):
            folders[:] = [name for name in folders if name[0] != "." and name not in ("node_modules", "site-packages")]
            count += len(files) + len(folders)
    return count
