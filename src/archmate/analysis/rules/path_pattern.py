"""The paths that `uri_construction` allows, and the nearest of them to one that it does not."""

import re
from collections.abc import Iterator

from archmate.analysis.rules.paths import VERSION
from archmate.analysis.rules.segments import hyphenated
from archmate.extractors.http.endpoint import Endpoint
from archmate.spec.meaning import as_plain_segments
from archmate.spec.model import Rule
from archmate.spec.patterns import matches

_LITERAL_START = re.compile(r"\^?((?:/[\w-]+)+)(?=/|\(/)")


def fits(rule: Rule, endpoint: Endpoint, own: str) -> bool:
    """With the endpoint's base path, or without it."""
    paths = {own, endpoint.base_path.rstrip("/") + own} | ({endpoint.base_path} - {""} if own == "/" else set())
    return any(
        matches(pattern, plain) for path in paths for plain in as_plain_segments(path) for pattern in rule.values
    )


def repairs(rule: Rule, path: str) -> Iterator[str]:
    """The path tidied, and then behind each start of the example. The smallest change comes first."""
    tidied = list(dict.fromkeys([path, path.rstrip("/"), hyphenated(path), hyphenated(path).rstrip("/")]))
    yield from (tidy or "/" for tidy in tidied)
    version = next(filter(VERSION.fullmatch, path.split("/")), None)
    for prefix in _prefixes(rule):
        start = [version if version and VERSION.fullmatch(segment) else segment for segment in prefix]
        for length in range(1, len(start) + 1):
            for tidy in tidied:
                rest = tidy.split("/")[1:] if tidy != "/" else []
                while rest and rest[0] in start[:length]:
                    del rest[0]
                yield "/" + "/".join(start[:length] + rest)


def _prefixes(rule: Rule) -> list[list[str]]:
    if rule.example:
        return [rule.example.partition("/{")[0].strip("/").split("/")]
    starts = [found[1].split("/")[1:] for pattern in rule.values if (found := _LITERAL_START.match(pattern))]
    return [[*start, "v1"] for start in (*starts, ["api"], [])]
