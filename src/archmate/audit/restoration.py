"""Putting hidden values back into a reply as it streams."""

import json
import re
from collections.abc import Mapping

from archmate.audit.urls import URL, host_of

PLACEHOLDER = re.compile(r"\[REDACTED_[A-Z_]{1,20}_\d{1,7}\]")
_OPENING = "[REDACTED_"
_UNFINISHED = re.compile(r"\[REDACTED_[A-Z_]{0,21}\d{0,7}")


class Restorer:
    """A value goes back into a URL only on a host that it came with, so that a reply cannot carry it elsewhere."""

    def __init__(self, values: Mapping[str, str], hosts: Mapping[str, set[str]], json_string: bool) -> None:
        self._values, self._hosts, self._json_string = values, hosts, json_string
        self._text = ""  # from the last point that no URL can span
        self._passed = 0

    def feed(self, chunk: str) -> str:
        """What can be passed on so far."""
        if not self._values:
            return chunk
        self._text += chunk
        return self._drain(final=False)

    def finish(self) -> str:
        return self._drain(final=True)

    def _drain(self, final: bool) -> str:
        text, passed, boundary = self._text, self._passed, 0
        pieces = []
        urls = URL.finditer(text) if _OPENING in text[passed:] else iter(())
        url = next(urls, None)
        end = len(text) if final else _start_of_unfinished(text, passed)
        for found in PLACEHOLDER.finditer(text, passed):
            while url and url.end() <= found.start():
                url = next(urls, None)
            around = url if url and url.start() <= found.start() else None
            if around and around.end() == len(text) and not final:
                end = found.start()  # the host may still be to come
                break
            pieces += [text[passed : found.start()], self._value(found[0], around)]
            passed = found.end()
            boundary = boundary if around else passed
        pieces.append(text[passed:end])
        boundary = max(boundary, text.rfind("\n", 0, end) + 1)
        self._text, self._passed = text[boundary:], end - boundary
        return "".join(pieces)

    def _value(self, placeholder: str, url: re.Match[str] | None) -> str:
        if placeholder not in self._values or (url and host_of(url[0]) not in self._hosts.get(placeholder, ())):
            return placeholder
        value = self._values[placeholder]
        return json.dumps(value, ensure_ascii=False)[1:-1] if self._json_string else value


def _start_of_unfinished(text: str, start: int) -> int:
    bracket = text.rfind("[", start)
    if bracket >= 0 and (_OPENING.startswith(text[bracket:]) or _UNFINISHED.fullmatch(text, bracket)):
        return bracket
    return len(text)
