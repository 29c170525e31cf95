"""A repository's API conventions, from its existing endpoints and its rules."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from archmate.analysis.checking import check_endpoints
from archmate.analysis.rules.paths import PARAMETER, VERSION, own_path, shape
from archmate.analysis.rules.words import plural, restyled
from archmate.extractors.http.endpoint import Endpoint
from archmate.functions.apis.names import Words, key_of, lower_words, pluralised
from archmate.functions.apis.request_parser import Action
from archmate.spec import Spec

T = TypeVar("T")

_VERB_SEGMENTS: dict[Action, str] = {
    "list": "list listall page all",
    "create": "create add new save insert",
    "read": "get detail info view",
    "update": "update edit modify",
    "delete": "delete del remove",
}
_STYLES = {"SnakeCase": r"[a-z]_[a-z]", "LowerCamelCase": r"[a-z][A-Z]", "KebabCase": r"[a-z]-[a-z]"}


class Collection(NamedTuple):
    """A path under which a resource is already served."""

    path: str
    served: dict[Action, Endpoint]


class Conventions:
    def __init__(self, endpoints: Sequence[Endpoint], spec: Spec) -> None:
        self.endpoints, self.spec = endpoints, spec
        self.base_path = _commonest((endpoint.base_path.rstrip("/") for endpoint in endpoints), "")
        self._prefix = _commonest(filter(None, map(_prefix_of, endpoints)), "")
        # The pages beside an API are often spelt in another way.
        self._examples = [endpoint for endpoint in endpoints if _prefix_of(endpoint)] or endpoints
        self._items = [endpoint for endpoint in self._examples if re.search(r"/[^{}/]+/\{[^{}/]*\}/?$", endpoint.path)]

    def faults(self, method: str, path: str, codes: Iterable[int] = ()) -> list[str]:
        """The rules that a new operation would break, and the endpoint that it would clash with."""
        base = self.base_path if path.startswith(f"{self.base_path}/") else ""
        new = Endpoint(method, path, "", 0, "", tuple(codes), base_path=base)
        faults = [f"{finding.message}. {finding.fix}" for finding in check_endpoints([new], self.spec)]
        for endpoint in self.endpoints:
            if endpoint.method in (method, "ANY") and route_of(path) in (
                route_of(endpoint.path),
                route_of(own_path(endpoint)),
            ):
                faults.append(f"{method} {path} clashes with an existing endpoint.")
        return list(dict.fromkeys(faults))

    def allowed(self, rule_id: str, options: Iterable[T]) -> list[T]:
        lists = [rule.values for rule in self.spec.rules if rule.id == rule_id]
        return [option for option in options if all(str(option) in values for values in lists)]

    def collection_of(self, keys: Sequence[str]) -> Collection | None:
        """Where there are several, the least nested, then the plural one, then the fullest."""
        found: dict[str, dict[Action, Endpoint]] = {}
        for endpoint in self.endpoints:
            segments = re.sub(r"\.\w+$", "", endpoint.path).rstrip("/").split("/")
            for at, segment in enumerate(segments):
                spans = [segment, "-".join(segments[at - 1 : at + 1])]
                if "{" not in segment and any(span and key_of(lower_words(span)) in keys for span in spans):
                    for action in _actions(endpoint.method, segments[at + 1 :]):
                        found.setdefault("/".join(segments[: at + 1]), {}).setdefault(action, endpoint)
        ranked = sorted(found, key=lambda path: (path.count("{"), not _is_plural(path), -len(found[path]), path))
        return Collection(ranked[0], found[ranked[0]]) if ranked else None

    def collection_paths(self, words: Words) -> Iterator[str]:
        """The likeliest first."""
        names = [endpoint.path.rstrip("/").split("/")[-2] for endpoint in self._items]
        spelt = (style for endpoint in self._examples for style in _styles_in(PARAMETER.sub("", endpoint.path)))
        styles = [_commonest(spelt, "KebabCase"), *_STYLES, "LowerCase"]
        numbers = [pluralised(words), words][:: 1 if _commonest(map(_is_plural, names), True) else -1]
        for prefix in dict.fromkeys(self._prefixes()):
            names = [restyled("_".join(number), style) for number in numbers for style in styles]
            yield from (f"{prefix}/{name}" for name in dict.fromkeys(names))

    def parameter(self, words: Words, collection: str) -> str:
        """That of the collection's own items, or else the repository's way to name one."""
        every = (endpoint.path.rstrip("/").rpartition("/") for endpoint in self.endpoints)
        if own := sorted(name for path, _, name in every if path == collection and PARAMETER.fullmatch(name)):
            return own[0].strip("{}")
        names = {endpoint.path.rstrip("/").rpartition("/") for endpoint in self._items}
        ids = sorted(name[1:-1] for _, _, name in names if lower_words(name)[-1:] in (("id",), ("pk",)))
        way = _commonest((next(_styles_in(name), name) for name in ids), "id")
        name = restyled("_".join([*words, "id"]), way) if way in _STYLES else way
        return name if f"{{{name}}}" not in collection else restyled("_".join([*words, "id"]), "LowerCamelCase")

    def slashes(self, collection: str, *, item: bool) -> list[str]:
        """Whether a path ends in one: its neighbours' way first."""
        near = [
            endpoint.path
            for endpoint in self.endpoints
            if endpoint.path.startswith(f"{collection.rpartition('/')[0]}/")
        ]
        alike = (path.endswith("/") for path in near if path.rstrip("/").endswith("}") == item)
        return ["/", ""] if _commonest(alike, False) else ["", "/"]

    def update_methods(self) -> list[str]:
        used = Counter(endpoint.method for endpoint in self._items)
        return ["PATCH", "PUT", "POST"] if used["PATCH"] > used["PUT"] else ["PUT", "PATCH", "POST"]

    def _prefixes(self) -> Iterator[str]:
        yield from filter(None, [self._prefix])
        yield from [""] if self.endpoints else []
        for rule in self.spec.rules:
            if rule.id == "uri-construction":
                for sample in (rule.example, *map(_sample_of, rule.values)):
                    segments = sample.partition("/{")[0].rstrip("/").split("/")
                    starts = ["/".join(segments[:end]) for end in range(2, len(segments) + 1)]
                    starts.sort(key=lambda start: not VERSION.fullmatch(start.rpartition("/")[2]))
                    yield from (f"{self.base_path}{start}" for start in starts)
        yield from (f"{self.base_path}{start}" for start in ("", "/api/v1", "/api", "/v1"))


def route_of(path: str) -> str:
    """The same for two paths that a server cannot tell apart."""
    return shape(path).rstrip("/")


def _actions(method: str, rest: list[str]) -> list[Action]:
    """What an endpoint does to a collection, from the segments after the collection's."""
    words = [segment.lower() for segment in rest if "{" not in segment]
    if len(rest) - len(words) > 1 or len(words) > 1:
        return []
    if words:
        return [action for action, verbs in _VERB_SEGMENTS.items() if words[0] in verbs.split()]
    by_method: dict[str, Action] = {"PUT": "update", "PATCH": "update"}
    by_method |= {"GET": "read", "DELETE": "delete"} if rest else {"GET": "list", "POST": "create"}
    return [action for name, action in by_method.items() if method in (name, "ANY")]


def _prefix_of(endpoint: Endpoint) -> str:
    """The path up to its version, or up to `api`."""
    segments = own_path(endpoint).partition("/{")[0].split("/")
    ends = [at for at, segment in enumerate(segments[:4]) if segment in ("api", "rest") or VERSION.fullmatch(segment)]
    return endpoint.base_path.rstrip("/") + "/".join(segments[: max(ends, default=0) + 1])


def _sample_of(pattern: str) -> str:
    """A guess at how a path that fits the pattern starts. The rule itself then tests the guess."""
    pattern = re.sub(r"\((?:\?:)?([^|()]*)[^()]*\)\??", r"\1", pattern.lstrip("^").replace("\\/", "/"))
    pattern = re.sub(r"v(?:\\d|\[\d-9\])[^/]*", "v1", pattern)
    return re.sub(r"(?<=/)[\[\\.][^/]*(?:\][^/]*)?", "app", pattern)


def _styles_in(text: str) -> Iterator[str]:
    return (style for style, sign in _STYLES.items() if re.search(sign, text))


def _is_plural(path: str) -> bool:
    word = "".join(lower_words(path)[-1:])
    return plural(word) == word


def _commonest(values: Iterable[T], default: T) -> T:
    return next((value for value, _ in Counter(values).most_common(1)), default)
