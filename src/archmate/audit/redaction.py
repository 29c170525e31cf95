"""Replacing secrets and personal details in one request with placeholders."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from archmate.audit.detection.finder import find_secrets
from archmate.audit.detection.formats import NAMES_A_FILE, format_of
from archmate.audit.detection.labels import NAMES_A_VALUE, Label, inherited_label, label_of
from archmate.audit.detection.secret import Secret
from archmate.audit.restoration import PLACEHOLDER, Restorer
from archmate.audit.urls import UNKNOWN_HOST, UrlReader

_MEDIA = re.compile(r"data:(?:image|audio|video|application/pdf)[\w/.+-]*;base64,[A-Za-z0-9+/=]*+")
_MIN_REPEATED_LENGTH, _MAX_REPEATED_LENGTH = 6, 512
_WORD_START = re.compile(rf"(?<![A-Za-z0-9])(?=(\S.{{{_MIN_REPEATED_LENGTH - 1}}}))")
_MAX_LENGTHS = 16
_MAX_NAME_LENGTH = 100
_LOOK_AHEAD = 1000
_VISIBLE_ASCII = "".join(map(chr, range(33, 127)))
_BLOCK_REACH = 300
_BLANK_LINE = re.compile(r"\n\s*\n")
_IS_SET = re.compile(r"""[:=] ?["']?$""")
_HOST_SETTING = re.compile(
    r"""(?imx) ^[\w\ \t"'.|→-]{0,60}? (?:host(?:name)?|server|addr(?:ess)?) ["']?\ ?[:=]\ ?["']?
               ([\w.-]++) (?::\d+)? ["',]*\r?$"""
)
_NAMES_A_FILE = re.compile(NAMES_A_FILE)
_FIELD_NAME = re.compile(r"(?i)password[a-z]*\d?|(?:access|refresh|api|client|secret)_?(?:key|token|secret)")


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

    def hide(self, text: str, path: str = "") -> str:
        """`path` is that of the file which the text is from."""
        return self._replace(text, self._detect(path, None, text))

    def hide_json(self, value: Any) -> Any:
        """A copy with every string hidden. A key such as `password` marks its value, as it does in text."""
        found: dict[tuple[str, Label | None, str], list[Secret]] = {}

        def detect(key: str, label: Label | None, text: str) -> str:
            if (key, label, text) not in found:
                found[key, label, text] = self._detect(key, label, text)
            return text

        _map_strings(value, detect)
        return _map_strings(value, lambda key, label, text: self._replace(text, found[key, label, text]))

    def restore(self, text: str) -> str:
        restorer = self.restorer()
        return restorer.feed(text) + restorer.finish()

    def restorer(self, json_string: bool = False) -> Restorer:
        """For one stream of text. With `json_string` the stream is JSON, and values are escaped for it."""
        return Restorer(self._values, self._hosts, json_string)

    def is_hidden(self, placeholder: str) -> bool:
        return placeholder in self._values

    def _detect(self, key: str, label: Label | None, text: str) -> list[Secret]:
        if _MEDIA.fullmatch(text):
            return []
        self._written_by_user.update(PLACEHOLDER.findall(text))
        secrets = [*self._find_custom(text), *find_secrets(text, key, label)]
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
        if _MIN_REPEATED_LENGTH <= len(value) <= _MAX_REPEATED_LENGTH and not is_everyday:
            self._kind_of.setdefault(value, kind)
            lengths = self._lengths_by_start[value[:_MIN_REPEATED_LENGTH]]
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
            self._hosts[found[0]] |= _hosts_set_beside(hidden, *found.span())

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


def _hosts_set_beside(text: str, start: int, end: int) -> set[str]:
    """The hosts in the same block of settings, as `DB_HOST=db` is beside `DB_PASSWORD=...`."""
    before = _BLANK_LINE.split(text[max(0, start - _BLOCK_REACH) : start])[-1]
    after = _BLANK_LINE.split(text[end : end + _BLOCK_REACH])[0]
    if not _IS_SET.search(before[-8:]):
        return set()
    return {host.lower() for host in _HOST_SETTING.findall(f"{before} {after}")}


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


def _map_strings(
    value: Any, change: Callable[[str, Label | None, str], str], key: str = "", label: Label | None = None
) -> Any:
    if isinstance(value, str):
        return change(key, label, value)
    if isinstance(value, list | tuple):
        return [_map_strings(item, change, key, label if label and label.is_plural else None) for item in value]
    if not isinstance(value, dict):
        return value
    names = (item for name, item in value.items() if isinstance(item, str) and NAMES_A_VALUE.fullmatch(str(name)))
    paired = next((name for name in names if len(name) <= _MAX_NAME_LENGTH and label_of(name)), "")
    paths = (item for name, item in value.items() if isinstance(item, str) and _NAMES_A_FILE.fullmatch(str(name)))
    path = next(filter(format_of, (path[-_MAX_NAME_LENGTH:] for path in paths)), "")
    changed = {}
    for name, item in value.items():
        own = "stringData" if name == "data" and value.get("kind") == "Secret" else str(name)[-_MAX_NAME_LENGTH:]
        called = path if path and isinstance(item, str) else own
        changed[name] = _map_strings(item, change, called, inherited_label(own, key, paired) or label_of(own))
    return changed


def _compile(pattern: str) -> Any:
    import re2

    return re2.compile(pattern)
