"""Verifying a model's `file:line` citations against the code that it was shown."""

import re
from collections.abc import Container, Mapping
from string import ascii_letters, digits
from typing import NamedTuple

_CITATION = re.compile(
    r"(?<![\w./@+$-])([\w@+$()\[\]./-]{1,300}\.[A-Za-z]{1,10}|[\w./-]{0,300}(?:Docker|Make)file)"
    r"(?:[:：]L?|#L)(\d{1,18}(?:[-–,]L?\d{1,18})*)",
    re.ASCII,
)
_CITATION_CHARACTERS = f"{ascii_letters}{digits}_@+$()[]./-:：#–,"


class Citation(NamedTuple):
    file: str
    """The whole path, if the model's name for the file could be matched."""
    line: int
    verified: bool


def citations_in(text: str, shown: Mapping[str, Container[int]]) -> list[Citation]:
    """Each citation once, in order. It is verified if the model was shown that line of that file."""
    return list(dict.fromkeys(filter(None, (_checked(found, shown) for found in _CITATION.finditer(text)))))


def marked(text: str, shown: Mapping[str, Container[int]], mark: str) -> str:
    """The text with each unverified citation made into plain words: the file, then `mark` with `{}` for the lines."""

    def rewritten(found: re.Match[str]) -> str:
        citation = _checked(found, shown)
        return found[0] if citation is None or citation.verified else found[1] + mark.format(found[2])

    return _CITATION.sub(rewritten, text)


def settled(text: str) -> str:
    """As much of an unfinished text as no continuation can make into a citation."""
    return text.rstrip(_CITATION_CHARACTERS)


def _checked(found: re.Match[str], shown: Mapping[str, Container[int]]) -> Citation | None:
    name, lines = found[1], [int(number) for number in re.findall(r"\d+", found[2])]
    if name.startswith("//") or name.endswith((".com", ".org", ".net", ".io", ".cn", ".local")):
        return None  # a host and its port
    files = _files_named(name, shown)
    holding = [path for path in files if all(line in shown[path] for line in lines)]
    return Citation(next(iter(holding or files), name.lstrip("([")), lines[0], bool(holding))


def _files_named(name: str, shown: Mapping[str, object]) -> list[str]:
    for written in (name, name.rpartition("](")[2].lstrip("([").removeprefix("./")):
        if written in shown:
            return [written]
        # A path that touches Chinese text, or that has Chinese folders, is matched by its end.
        if files := [path for path in shown if f"/{path}".endswith(f"/{written.lstrip('/')}")]:
            return files
    return []
