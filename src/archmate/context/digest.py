"""A function's JSON result, cut to a token budget and cleared of private files, for a model to read."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

from archmate.audit.redaction import start_of
from archmate.config.settings import AuditSettings
from archmate.llm.tokens import estimate_tokens

_LIST_LENGTHS = (200, 60, 25, 10, 5, 2, 1, 0)
_CHARACTERS_AN_ITEM = 120
_PATH = re.compile(r"[^\s\"'`,;:()]+")
_WORD = re.compile(r"\b(?!private\b)\w+")
_FILE_KEYS = ("file", "from", "source")


def digest(result: Any, tokens: int, audit: AuditSettings) -> Any:
    """Every cut says how much it left out."""
    public = _without(result, audit.is_private) if audit.private_paths else result
    if public != result and "headline" in public:
        public["headline"] = "(private)"  # it may name what was left out
    for length in _LIST_LENGTHS:
        short = _shortened(public, length)
        if estimate_tokens(as_text(short)) <= tokens:
            break
    return _without_words(short, audit) if audit.private_paths else short


def as_text(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def places_in(result: Any) -> dict[str, set[int]]:
    """The lines of each file that the result points at."""
    places: dict[str, set[int]] = defaultdict(set)
    for record in _records(result):
        file = next((record[key] for key in _FILE_KEYS if isinstance(record.get(key), str)), None)
        if file and isinstance(line := record.get("line"), int):
            places[file].update(range(line, record.get("end_line", line + _more_lines(record)) + 1))
    return places


def _more_lines(record: dict[str, Any]) -> int:
    excerpt = record.get("excerpt")
    return excerpt.count("\n") if isinstance(excerpt, str) else 0


def _records(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _records(inner)


def _shortened(value: Any, length: int) -> Any:
    if isinstance(value, dict):
        return {key: _shortened(item, length) for key, item in value.items() if item not in (None, "", [], {})}
    if isinstance(value, list):
        rest = [f"({len(value) - length} more of {len(value)} left out)"] if len(value) > length else []
        return [_shortened(item, length) for item in value[:length]] + rest
    room = _CHARACTERS_AN_ITEM * (length + 2)
    if isinstance(value, str) and len(value) > room:
        return f"{start_of(value, room)} (the whole has {len(value)} characters)"
    return value


def _without_words(result: Any, audit: AuditSettings) -> Any:
    """A name from a private file may stand beside no path, as the members of a cycle do."""
    private = audit.private_words({word for text in _texts(result) for word in _WORD.findall(text)})

    def masked(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: item if key == "kind" else masked(item) for key, item in value.items()}
        if isinstance(value, str):
            return _WORD.sub(lambda word: "(private)" if word[0] in private else word[0], value)
        return list(map(masked, value)) if isinstance(value, list) else value

    return masked(result) if private else result


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    for inner in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _texts(inner)


def _without(value: Any, is_private: Callable[[str], bool]) -> Any:
    def is_told_of(item: Any) -> bool:
        texts = item.values() if isinstance(item, dict) else [item]
        return any(is_private(word) for text in texts if isinstance(text, str) for word in (text, *_PATH.findall(text)))

    if isinstance(value, list):
        kept = [_without(item, is_private) for item in value if not is_told_of(item)]
        return kept + ([f"({len(value) - len(kept)} private left out)"] if len(kept) < len(value) else [])
    if isinstance(value, dict):
        return {key: "(private)" if is_told_of(item) else _without(item, is_private) for key, item in value.items()}
    return value
