"""Making a folder hold exactly the files of a tree, by rewriting only those that differ.

A manifest beside the folder records what was written and how each file stood then, so a file that something else has
changed or deleted is written again, and the others keep the stamps by which caches know them.
"""

import json
import os
import shutil
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from archmate.files import write_atomically
from archmate.repository.objects import Blob, read_blobs

_TOP_MARKER = "Archmate exported these files from a commit. This file keeps git from looking further up.\n"


def mirror(files: Mapping[str, Blob], top: Path) -> None:
    manifest = top.with_suffix(".json")
    known = _load(manifest)
    if known is None:
        remove(top)
    make_real_folder(top)
    if not (top / ".git").is_file():
        remove(top / ".git")
        (top / ".git").write_text(_TOP_MARKER)
    states = {path: _state(f"{top}/{path}", blob) for path, blob in files.items()}
    if states == known:
        return
    manifest.unlink(missing_ok=True)  # an interrupted run must not leave it
    writer, known = _Writer(top), known or {}
    for path in known.keys() - files.keys():
        writer.delete(path)
    outdated: dict[Path, list[str]] = defaultdict(list)
    for path, blob in files.items():
        if not states[path] or states[path] != known.get(path):
            outdated[blob.store].append(path)
    for store, paths in outdated.items():
        for path, content in zip(paths, read_blobs(store, (files[path].id for path in paths)), strict=True):
            writer.write(path, content, files[path].is_link)
            states[path] = _state(f"{top}/{path}", files[path])
    write_atomically(manifest, json.dumps(states))


def remove(path: str | Path) -> None:
    """Delete whatever is there. A link is deleted, and not what it leads to."""
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    else:
        with suppress(FileNotFoundError):
            os.unlink(path)


def make_real_folder(path: str | Path) -> None:
    if os.path.islink(path) or not os.path.isdir(path):
        remove(path)
        os.makedirs(path, 0o700, exist_ok=True)


class _Writer:
    """Never writes or deletes through a link, which a tree can put in place of any folder."""

    def __init__(self, top: Path) -> None:
        self._top = top
        self._real_folders = {""}

    def write(self, path: str, content: bytes, is_link: bool) -> None:
        file = self._clear(path)
        if is_link and os.name == "posix" and content and b"\0" not in content:
            os.symlink(os.fsdecode(content), file)
            self._real_folders = {""}  # where case is ignored, the link may have replaced any of them
        else:
            with open(file, "xb") as stream:
                stream.write(content)

    def delete(self, path: str) -> None:
        file = self._clear(path)
        with suppress(OSError):
            os.removedirs(os.path.dirname(file))  # the marker ends this at the top
            self._real_folders = {""}

    def _clear(self, path: str) -> str:
        self._make_folder(path.rpartition("/")[0])
        remove(file := f"{self._top}/{path}")
        return file

    def _make_folder(self, folder: str) -> None:
        if folder not in self._real_folders:
            self._make_folder(folder.rpartition("/")[0])
            make_real_folder(f"{self._top}/{folder}")
            self._real_folders.add(folder)


def _state(file: str, blob: Blob) -> str:
    try:
        status = os.lstat(file)
    except OSError:
        return ""
    return f"{blob.id} {blob.is_link:d} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns} {status.st_ino}"


def _load(manifest: Path) -> dict[str, str] | None:
    with suppress(OSError, ValueError):
        if isinstance(states := json.loads(manifest.read_bytes()), dict):
            return states
    return None
