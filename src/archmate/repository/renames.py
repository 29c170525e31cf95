"""Recognising a renamed or moved file by its text.

Git would miss a rename that is not staged, and would run the repository's filters on the working tree.
"""

import re
from collections import defaultdict
from collections.abc import Mapping

_MIN_SIMILARITY = 0.5
_MIN_SIMILARITY_WITH_SAME_NAME = 0.25
_MAX_FILES_SHARING_A_LINE = 20
"""A line that more of the new files have is boilerplate, and suggests none of them."""


def match_renames(deleted: Mapping[str, str], added: Mapping[str, str]) -> dict[str, str]:
    """The new path of each deleted file that one of the added files resembles. Both map paths to texts."""
    new_lines = {path: _lines(path, text) for path, text in added.items()}
    by_name, by_line = defaultdict(list), defaultdict(list)
    for path, lines in new_lines.items():
        by_name[file_name(path)].append(path)
        for line in lines:
            by_line[line].append(path)
    pairs = []
    for old, text in deleted.items():
        lines = _lines(old, text)
        telling = (paths for line in lines if len(paths := by_line.get(line, [])) <= _MAX_FILES_SHARING_A_LINE)
        namesakes = set(by_name.get(file_name(old), ()))
        for new in namesakes.union(*telling):
            similarity = _similarity(lines, new_lines[new])
            if similarity >= (_MIN_SIMILARITY_WITH_SAME_NAME if new in namesakes else _MIN_SIMILARITY):
                nearness = len(set(old.split("/")) & set(new.split("/")))
                pairs.append((new not in namesakes, -similarity, -nearness, old, new))
    renames: dict[str, str] = {}
    taken = set()
    for *_, old, new in sorted(pairs):
        if old not in renames and new not in taken:
            renames[old] = new
            taken.add(new)
    return renames


def file_name(path: str) -> str:
    return path.rpartition("/")[2]


def stem(path: str) -> str:
    return file_name(path).partition(".")[0]


def _lines(path: str, text: str) -> set[str]:
    """Without the names of the file and its folder, since a class and its package are renamed with them."""
    own = {stem(path), file_name(path.rpartition("/")[0])}
    masked = re.sub(r"\w+", lambda word: "_" if word[0] in own else word[0], text)
    return {line.strip() for line in masked.splitlines()} - {""}


def _similarity(old: set[str], new: set[str]) -> float:
    size = max(sum(map(len, old)), sum(map(len, new)))
    return sum(map(len, old & new)) / size if size else 1
