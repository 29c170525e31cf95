"""Fitted arrays, kept on disk under a hash of all that they were computed from."""

import hashlib
import io
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from archmate.config.folders import cache_folder
from archmate.errors import UsageError
from archmate.files import write_atomically
from archmate.version import __version__

Arrays = dict[str, NDArray[Any]]

_FORMAT = 2
_MAX_BYTES = 256 * 2**20


def remembered(inputs: object, compute: Callable[[], Arrays]) -> Arrays:
    """A cache that is damaged or cannot be written costs only time."""
    key = hashlib.sha256(ascii((__version__, _FORMAT, inputs)).encode()).hexdigest()[:32]
    path = cache_folder() / "routing" / f"{key}.npz"
    with suppress(OSError, ValueError, EOFError, BadZipFile), path.open("rb") as file:
        return dict(np.load(file))
    arrays = compute()
    content = io.BytesIO()
    np.savez(content, allow_pickle=False, **arrays)
    with suppress(UsageError):
        write_atomically(path, content.getvalue())
    return arrays


def trim_cache() -> None:
    """Delete the oldest files beyond the size limit."""
    with suppress(OSError):
        files = [(path.stat(), path) for path in Path(cache_folder(), "routing").glob("*.npz")]
        kept = 0
        for status, path in sorted(files, key=lambda file: -file[0].st_mtime):
            if kept > _MAX_BYTES:
                path.unlink()
            kept += status.st_size
