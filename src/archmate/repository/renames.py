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
_WORD = re.compile(r"\w+")


def match_renames(deleted: Mapping[str, str], added: Mapping[str, str]) -> dict[str, str]:
    """The new path of each deleted file that one of the added files resembles. Both map paths to texts."""
    forms, sizes = {}, {}
    by_name, by_line = defaultdict(list), defaultdict(list)
    for path, text in added.items():
        lines = line_forms(path, text)
        forms[path], sizes[path] = {*lines, *lines.values()}, sum(map(len, lines.values()))
        by_name[file_name(path)].append(path)
        for form in forms[path]:
            by_line[form].append(path)
    similarities = {}
    for old, text in deleted.items():
        lines = line_forms(old, text)
        sharing = (by_line.get(form, []) for form in {*lines, *lines.values()})
        telling = (paths for paths in sharing if len(paths) <= _MAX_FILES_SHARING_A_LINE)
        for new in set(by_name.get(file_name(old), ())).union(*telling):
            shared = sum(len(masked) for line, masked in lines.items() if line in forms[new] or masked in forms[new])
            size = max(sum(map(len, lines.values())), sizes[new])
            similarities[old, new] = shared / size if size else 1
    return best_pairs(similarities)


def best_pairs(similarities: Mapping[tuple[str, str], float]) -> dict[str, str]:
    """Each old and each new path once: first those of one name, then the most similar, then the nearest."""
    pairs = []
    for (old, new), similarity in similarities.items():
        is_renamed = file_name(old) != file_name(new)
        if similarity >= (_MIN_SIMILARITY if is_renamed else _MIN_SIMILARITY_WITH_SAME_NAME):
            nearness = len(set(old.split("/")) & set(new.split("/")))
            pairs.append((is_renamed, -similarity, -nearness, old, new))
    renames: dict[str, str] = {}
    taken = set()
    for *_, old, new in sorted(pairs):
        if old not in renames and new not in taken:
            renames[old] = new
            taken.add(new)
    return renames


def line_forms(path: str, text: str) -> dict[str, str]:
    """Each line, and its form without the names of the file and its folder, which a class and its package may share."""
    name, folder = stem(path), file_name(path.rpartition("/")[0]) or stem(path)

    def masked(line: str) -> str:
        return _WORD.sub(lambda word: "_" if word[0] in (name, folder) else word[0], line)

    lines = filter(None, map(str.strip, text.splitlines()))
    return {line: masked(line) if name in line or folder in line else line for line in lines}


def file_name(path: str) -> str:
    return path.rpartition("/")[2]


def stem(path: str) -> str:
    return file_name(path).partition(".")[0]
