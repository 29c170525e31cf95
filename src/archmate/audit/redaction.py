"""Replacing secrets and personal details in one request with placeholders."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from archmate.audit.detection.finder import find_secrets
from archmate.audit.detection.secret import Secret
from archmate.audit.restoration import PLACEHOLDER, Restorer
from archmate.audit.urls import UNKNOWN_HOST, UrlReader

_MEDIA = re.compile(r"data:(?:image|audio|video|application/pdf)[\w/.+-]*;base64,[A-Za-z0-9+/=]*+")
_SHORTEST_REPEATED, _LONGEST_REPEATED = 6, 512
_WORD_START = re.compile(rf"(?<![A-Za-z0-9])(?=(\S.{{{_SHORTEST_REPEATED - 1}}}))")
_MAX_LENGTHS = 16
_LOOK_AHEAD = 1000
_VISIBLE_ASCII = "".join(map(chr, range(33, 127)))
_FIELD_NAME = re.compile(r"(?i)password[a-z]*\d?")


class Redaction:
    """One request's hidden values. Hand `hide_json` the whole request, so that a value is hidden wherever it recurs.

    `patterns` are the user's own, in RE2 syntax; the first group, or else the whole match, is hidden.
    """

    def __init__(self, patterns: Iterable[str] = ()) -> None:
        self._patterns = [_compile(pattern) for pattern in patterns]
        self._placeholders: dict[str, str] = {}
        self._values: dict[str, str] = {}
        self._hosts: dict[str, set[str]] = defaultdict(set)
        self._kind_of: dict[str, str] = {}
        self._lengths_by_start: dict[str, set[int]] = defaultdict(set)
        self._written_by_user: set[str] = set()
        self._numbers: Counter[str] = Counter()
        self.kinds: Counter[str] = Counter()
        """How many different values of each kind were hidden."""

    def hide(self, text: str) -> str:
        return str(self.hide_json(text))

    def hide_json(self, value: Any) -> Any:
        """A copy with every string hidden. A key such as `password` marks its value, as it does in text."""
        found: dict[tuple[str, str], list[Secret]] = {}

        def detect(key: str, text: str) -> str:
            if (key, text) not in found:
                found[key, text] = self._detect(key, text)
            return text

        _map_strings(value, detect)
        return _map_strings(value, lambda key, text: self._replace(text, found[key, text]))

    def restore(self, text: str) -> str:
        restorer = self.restorer()
        return restorer.feed(text) + restorer.finish()

    def restorer(self, json_string: bool = False) -> Restorer:
        """For one stream of text. With `json_string` the stream is JSON, and values are escaped for it."""
        return Restorer(self._values, self._hosts, json_string)

    def _detect(self, key: str, text: str) -> list[Secret]:
        if _MEDIA.fullmatch(text):
            return []
        self._written_by_user.update(PLACEHOLDER.findall(text))
        secrets = [*self._find_custom(text), *find_secrets(text, key)]
        for start, end, kind in secrets:
            self._remember(text[start:end], kind)
        return secrets

    def _find_custom(self, text: str) -> Iterator[Secret]:
        for pattern in self._patterns:
            for found in pattern.finditer(text.encode(errors="replace").decode()):
                start, end = found.span(1 if pattern.groups and found[1] else 0)
                if start < end:
                    yield Secret(start, end, "custom")

    def _remember(self, value: str, kind: str) -> None:
        # A short or everyday word, such as the password "admin", is hidden only where its label stands.
        is_everyday = (value.isalpha() and len(value) < 9) or _FIELD_NAME.fullmatch(value)
        if _SHORTEST_REPEATED <= len(value) <= _LONGEST_REPEATED and not is_everyday:
            self._kind_of.setdefault(value, kind)
            lengths = self._lengths_by_start[value[:_SHORTEST_REPEATED]]
            if len(lengths) < _MAX_LENGTHS:
                lengths.add(len(value))

    def _find_repeated(self, text: str) -> Iterator[Secret]:
        if not self._kind_of or _MEDIA.fullmatch(text):
            return
        for word in _WORD_START.finditer(text):
            for length in self._lengths_by_start.get(word[1], ()):
                start, end = word.start(), word.start() + length
                following = text[end : end + 1]
                if (kind := self._kind_of.get(text[start:end])) and not (following.isascii() and following.isalnum()):
                    yield Secret(start, end, kind)

    def _replace(self, text: str, secrets: list[Secret]) -> str:
        pieces, position = [], 0
        for start, end, kind in _merged([*secrets, *self._find_repeated(text)], text):
            pieces += [text[position:start], self._placeholder(text[start:end], kind)]
            position = end
        if not pieces:
            return text
        hidden = "".join(pieces) + text[position:]
        self._note_hosts(hidden)
        return hidden

    def _note_hosts(self, hidden: str) -> None:
        urls = UrlReader()
        urls.add(hidden)
        for found in PLACEHOLDER.finditer(hidden):
            if place := urls.place_of(*found.span(), final=True):
                self._hosts[found[0]] |= place.hosts - {UNKNOWN_HOST}

    def _placeholder(self, value: str, kind: str) -> str:
        while value not in self._placeholders:
            self._numbers[kind] += 1
            placeholder = f"[REDACTED_{kind.upper()}_{self._numbers[kind]}]"
            if placeholder not in self._written_by_user:
                self._placeholders[value], self._values[placeholder] = placeholder, value
                self.kinds[kind] += 1
        return self._placeholders[value]


def start_of(text: str, characters: int) -> str:
    """A long text's start. It never ends inside a secret or a run of ASCII, since half of one would go unrecognised."""
    if len(text) <= characters:
        return text
    start = text[:characters].rstrip(_VISIBLE_ASCII)
    broken = set(find_secrets(text[: characters + _LOOK_AHEAD], "")).difference(find_secrets(start, ""))
    return start[: min((secret.start for secret in broken), default=None)] + " (shortened)"


def _merged(secrets: list[Secret], text: str) -> list[Secret]:
    """Overlapping finds as one, so that no part of either is left."""
    before_hosts = {end for _, end, kind in secrets if kind in ("password", "token") and text.startswith("@", end)}
    merged: list[Secret] = []
    for secret in sorted(secrets, key=lambda secret: (secret.start, -secret.end)):
        if secret.kind == "email" and text.find("@", secret.start, secret.end) in before_hosts:
            continue  # `password@host` in a URL only looks like an address
        if not merged or secret.start >= merged[-1].end:
            merged.append(secret)
        else:
            merged[-1] = merged[-1]._replace(end=max(merged[-1].end, secret.end))
    return merged


def _map_strings(value: Any, change: Callable[[str, str], str], key: str = "") -> Any:
    if isinstance(value, str):
        return change(key, value)
    if isinstance(value, dict):
        return {name: _map_strings(item, change, str(name)) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_map_strings(item, change) for item in value]
    return value


def _compile(pattern: str) -> Any:
    import re2

    return re2.compile(pattern)
