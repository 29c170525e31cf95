"""Holding the `file:line` citations in a model's text to what it was shown."""

import re
from collections.abc import Container, Mapping
from typing import NamedTuple

_CITATION = re.compile(
    r"(?<![\w./@+$-])([\w@+$()\[\]./-]{1,300}\.[A-Za-z]{1,10})(?::|：|#L)(\d{1,7})(?:[-–]L?(\d{1,7}))?", re.ASCII
)


class Citation(NamedTuple):
    file: str
    """The whole path, if the model's name for the file could be matched."""
    line: int
    verified: bool


def citations_in(text: str, shown: Mapping[str, Container[int]]) -> list[Citation]:
    """Each citation once, in order. It is verified if the model was shown that line of that file."""
    citations = []
    for found in _CITATION.finditer(text):
        name, first, last = found[1], int(found[2]), int(found[3] or found[2])
        if name.startswith("//") or name.endswith((".com", ".org", ".net", ".io", ".cn", ".local")):
            continue  # a host and its port
        files = _files_named(name, shown)
        holding = [path for path in files if first in shown[path] and last in shown[path]]
        citations.append(Citation(next(iter(holding or files), name.lstrip("([")), first, bool(holding)))
    return list(dict.fromkeys(citations))


def _files_named(name: str, shown: Mapping[str, object]) -> list[str]:
    for written in (name, name.rpartition("](")[2].lstrip("([").removeprefix("./")):
        if written in shown:
            return [written]
        # A path that touches Chinese text, or that has Chinese folders, is matched by its end.
        if files := [path for path in shown if f"/{path}".endswith(f"/{written.lstrip('/')}")]:
            return files
    return []
