"""Where the URLs in a text are, drawn wide: whatever some browser, Markdown reader or tool could request."""

import re

_START = r"(?:\\?/\\?/(?=[^\s/])|https?:|www\.|(?:[a-z0-9-]{1,63}+\.){1,8}[a-z0-9]{1,24}+(?::\d{1,5})?[/?])"
_SCHEME = r"(?:[a-z][a-z0-9+.:-]{0,30}+(?<=:))?"
URL = re.compile(
    rf"""(?<=\]\(){_SCHEME}{_START}[^\s]*+
       | (?<="){_SCHEME}{_START}[^"\n]*+ | (?<='){_SCHEME}{_START}[^'\n]*+ | (?<=<){_SCHEME}{_START}[^>\n]*+
       | (?<![a-z0-9.-]){_SCHEME}{_START}[^\s"]*+""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)


def host_of(url: str) -> str:
    """The host of a URL whose secrets stand as placeholders."""
    after_scheme = re.sub(r"(?i)^(?:[a-z][a-z0-9+.:-]*:)?//|^https?:", "", url.replace("\\/", "/"))
    authority = re.split(r"[/\\?#]", after_scheme, maxsplit=1)[0].rpartition("@")[2]
    return re.sub(r"(?::\d+)?(?:;.*|[.,)`*]*)$", "", authority[:300]).lower()
