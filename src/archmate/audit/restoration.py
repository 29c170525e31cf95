"""Putting hidden values back into a reply as it streams."""

import json
import re
from collections.abc import Mapping

from archmate.audit.urls import Place, UrlReader

PLACEHOLDER = re.compile(r"\[REDACTED_[A-Z_]{1,20}_\d{1,7}\]")
_OPENING = "[REDACTED_"
_UNFINISHED = re.compile(r"\[REDACTED_[A-Z_]{0,21}\d{0,7}")
_MARKS = "`*“「"
_MARKED_PLACEHOLDER = re.compile(rf"([{_MARKS}]{{0,3}})({PLACEHOLDER.pattern})")


class Restorer:
    """A value goes back into a URL only on a host that it came with, so that a reply cannot carry it elsewhere."""

    def __init__(self, values: Mapping[str, str], hosts: Mapping[str, set[str]], json_string: bool) -> None:
        self._values, self._hosts, self._json_string = values, hosts, json_string
        self._urls = UrlReader(json_string)
        self._held, self._passed = "", 0

    def feed(self, chunk: str) -> str:
        """What can be passed on so far."""
        if not self._values:
            return chunk
        self._urls.add(chunk)
        if not self._held and "[" not in chunk and chunk[-1:] not in _MARKS:
            self._passed += len(chunk)
            return chunk
        self._held += chunk
        return self._drain(final=False)

    def finish(self) -> str:
        return self._drain(final=True)

    def _drain(self, final: bool) -> str:
        text, position, pieces = self._held, 0, []
        end = len(text) if final else _start_of_unfinished(text)
        for found in _MARKED_PLACEHOLDER.finditer(text) if _OPENING in text else ():
            place = self._urls.place_of(self._passed + found.start(2), self._passed + found.end(), final)
            if place is None:
                end = found.start()
                break
            pieces += [text[position : found.start()], self._restored(found[1], found[2], place)]
            position = found.end()
        self._held, self._passed = text[end:], self._passed + end
        return "".join(pieces) + text[position:end]

    def _restored(self, marks: str, placeholder: str, place: Place) -> str:
        is_at_home = place.hosts <= self._hosts.get(placeholder, set())
        if placeholder not in self._values or not (is_at_home or place.is_in_next_clause):
            return marks + placeholder
        value = self._values[placeholder]
        value = json.dumps(value, ensure_ascii=False)[1:-1] if self._json_string else value
        # Markdown readers run a link on through Chinese punctuation. The space ends it before the value.
        return marks + value if is_at_home else f" {marks}{value}"


def _start_of_unfinished(text: str) -> int:
    """Where a placeholder, with the marks that would stand before it, may be beginning."""
    start = text.rfind("[")
    if start < 0 or not (_OPENING.startswith(text[start:]) or _UNFINISHED.fullmatch(text, start)):
        start = len(text)
    return max(start - 3, len(text[:start].rstrip(_MARKS)))
