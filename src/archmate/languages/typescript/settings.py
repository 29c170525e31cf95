"""Reading package.json and tsconfig.json, whose content may be anything."""

import json
import re
from posixpath import normpath
from typing import Any

from archmate.repository.repository import Repository

_STRING_OR_COMMENT = r'("(?:[^"\\\n]|\\.)*+"?)|//[^\n]*+|/\*.*?(?:\*/|\Z)'
_STRING_OR_TRAILING_COMMA = r'("(?:[^"\\\n]|\\.)*+"?)|,(?=\s*+[}\]])'


def read_json(repository: Repository, path: str) -> dict[str, Any]:
    """Comments and trailing commas are allowed. A broken file is empty, and noted among the repository's problems."""
    try:
        return parse_json(repository.read(path) or "")
    except (ValueError, RecursionError) as error:
        repository.problems[path] = f"not valid JSON: {getattr(error, 'msg', 'too deep or too large')}"
        return {}


def parse_json(text: str) -> dict[str, Any]:
    for pattern in (_STRING_OR_COMMENT, _STRING_OR_TRAILING_COMMA):
        text = "".join(filter(None, re.split(pattern, text, flags=re.DOTALL)))
    return as_object(json.loads(text.strip() or "{}"))


def as_object(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def as_text(value: object) -> str:
    return value if isinstance(value, str) else ""


def as_texts(value: object) -> list[str]:
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def join(folder: str, path: str) -> str:
    """The repository's root is the empty folder."""
    joined = normpath(f"{folder}/{path}" if folder else path)
    return "" if joined == "." else joined


def ancestors(folder: str) -> list[str]:
    """The folder itself first, the root last."""
    folders = [folder]
    while folder:
        folders.append(folder := folder_of(folder))
    return folders


def best_match(patterns: dict[str, Any], key: str) -> tuple[Any, str]:
    """The entry for a key, exact or by the longest `prefix*suffix` pattern, and what the star stands for."""
    if key in patterns:
        return patterns[key], ""
    best, length = (None, ""), (-1, 0)
    for pattern, value in patterns.items():
        prefix, star, suffix = pattern.partition("*")
        matches = star and key.startswith(prefix) and key[len(prefix) :].endswith(suffix)
        if matches and (len(prefix), len(suffix)) > length:
            best, length = (value, key[len(prefix) : len(key) - len(suffix)]), (len(prefix), len(suffix))
    return best
