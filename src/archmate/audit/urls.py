"""Which URLs a place in a text is in, drawn wide: whatever some browser, Markdown reader or tool could request."""

import re
from functools import cache
from typing import NamedTuple

UNKNOWN_HOST = "?"
_MAX_AUTHORITY_LENGTH = 600
_MAX_NESTED = 8
_BARE = ""
_DOMAIN = r"(?:[a-z0-9-]{1,63}+\.){1,8}[a-z0-9]{1,24}+"
_START = re.compile(
    rf"""(?P<opener>=?\\?["']|<|)
        (?: (?<![a-z0-9])(?P<scheme>[a-z][a-z0-9+.:-]{{0,30}}+(?<=:))? (?:\\?/|\\u002f){{2}}(?=[^\s/])
          | https?:[/\\]{{0,8}} | (?<=[a-z0-9]):?//(?=[^\s/])
          | (?<![a-z0-9./-])(?=www\.|{_DOMAIN}(?::\d{{1,5}})?[/?])[a-z0-9]   # no scheme
            (?P<schemeless>) )""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
_PATH = re.compile(r"\\?/|[?#]")
_HOST_AFTER = re.compile(rf"@({_DOMAIN})|([a-z0-9-]*+\.(?:{_DOMAIN}|[a-z]++(?=[/?])))", re.ASCII | re.IGNORECASE)
_MAY_BECOME_HOST = re.compile(r"[@.a-z0-9-]*+\Z", re.ASCII | re.IGNORECASE)
_SENTENCE_BREAK = re.compile("[，。；、！？）：]")
_WEB_SCHEMES = ("http:", "https:", "ws:", "wss:", "ftp:")


class Place(NamedTuple):
    hosts: set[str]
    """Of every URL that the place is in, since one URL can stand inside another."""
    is_in_next_clause: bool
    """Only Chinese punctuation stands between it and a URL without quotes, so a space would part the two."""


class UrlReader:
    """Reads a text as it grows, once, and only as far as it is asked about."""

    def __init__(self, json_string: bool = False) -> None:
        self._json_string = json_string
        self._chunks: list[str] = []
        self._text, self._dropped, self._position = "", 0, 0
        self._open: dict[str, set[str]] = {}
        """The hosts of the URLs that have not ended, by the quote or bracket that opened them."""
        self._clause_ended = False

    def add(self, chunk: str) -> None:
        self._chunks.append(chunk)

    def place_of(self, start: int, end: int, final: bool) -> Place | None:
        """Ask from left to right. None if the answer depends on text that is still to come."""
        self._gather()
        start, end = start - self._dropped, end - self._dropped
        horizon = end + _MAX_AUTHORITY_LENGTH
        may_grow = not final and len(self._text) < horizon
        if not self._read_to(start, final) or (may_grow and _MAY_BECOME_HOST.match(self._text, end)):
            return None
        hosts = set().union(*self._open.values())
        if after := _HOST_AFTER.match(self._text, end, horizon):
            hosts.add((after[1] or after[2]).lower())
        elif self._clause_ended and list(self._open) == [_BARE]:
            return Place({f"after {host}" if host != UNKNOWN_HOST else host for host in hosts}, True)
        return Place(hosts, False)

    def _gather(self) -> None:
        if self._chunks:
            done = max(0, self._position - 2)  # patterns look behind
            self._text = self._text[done:] + "".join(self._chunks)
            self._dropped, self._position = self._dropped + done, self._position - done
            self._chunks.clear()

    def _read_to(self, end: int, final: bool) -> bool:
        for url in _START.finditer(self._text, self._position, end + 1):
            self._move_to(url.start())
            host = self._host(url, final)
            if host is None:
                return False
            self._move_to(url.end())
            hosts = self._open.setdefault(url["opener"], set())
            hosts.add(host if len(hosts) < _MAX_NESTED else UNKNOWN_HOST)
            self._clause_ended = False
        self._move_to(end)
        return True

    def _move_to(self, end: int) -> None:
        for opener in list(self._open):
            found = _closer(opener, self._json_string).search(self._text, self._position, end + 2)
            if found and found.start() < end:
                del self._open[opener]
        self._clause_ended |= bool(_SENTENCE_BREAK.search(self._text, self._position, end))
        self._position = end

    def _host(self, url: re.Match[str], final: bool) -> str | None:
        start = url.end() - (url["schemeless"] is not None)
        ahead = self._text[start : start + _MAX_AUTHORITY_LENGTH]
        closer = _closer(url["opener"], self._json_string).search(ahead)
        path = _PATH.search(ahead, 0, closer.start() + 1 if closer else len(ahead))
        if ending := path or (closer if closer and (final or closer.end() < len(ahead)) else None):
            return _host_in(ahead[: ending.start()], url["scheme"] or "")
        if len(ahead) == _MAX_AUTHORITY_LENGTH:
            return UNKNOWN_HOST
        return _host_in(ahead, url["scheme"] or "") if final else None


@cache
def _closer(opener: str, json_string: bool) -> re.Pattern[str]:
    """What ends a URL that begins after this quote or bracket."""
    quote = opener[-1:] + r"(?!\[)" if "\\" in opener else rf"(?<!\\){opener[-1:]}(?!\[)"
    ends = [{_BARE: r"\s", "<": ">"}.get(opener, quote)]
    if json_string:
        ends.append(r'(?<!\\)"')
    # Browsers drop the line breaks in an attribute's URL, and tools may drop those in an argument's.
    if not opener.startswith("=") and not (json_string and opener == '"'):
        ends.append(r"(?<!\\)\\n" if json_string else r"\n")
    return re.compile("|".join(ends), re.ASCII)


def _host_in(authority: str, scheme: str) -> str:
    authority = authority.rstrip(".,;)`*'\"\\>。，").lower()
    if "\\" in authority:  # browsers take it for a slash, and other clients do not
        return authority
    host = authority.rpartition("@")[2]
    if scheme and not scheme.lower().endswith(_WEB_SCHEMES):
        host = host.partition(";")[0]
    name, *clauses = _SENTENCE_BREAK.split(host, maxsplit=1)
    if clauses and not re.search("[.。．｡]", host[len(name) :]):  # with a dot, it would be a subdomain
        host = name.rstrip(")`*")
    return re.sub(r":\d{1,5}$", "", host)
