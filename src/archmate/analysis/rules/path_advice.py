"""The route to suggest for an endpoint: one that passes all the rules about paths, or none if that takes a guess."""

import re
from collections import Counter
from functools import cached_property
from typing import NamedTuple

from archmate.analysis.rules.facts import Api
from archmate.analysis.rules.outcomes import DeferredFix
from archmate.analysis.rules.path_pattern import fits, repairs
from archmate.analysis.rules.path_standard import PathStandard
from archmate.analysis.rules.paths import PARAMETER, VERSION, at_endpoint, own_path, shape, use_path
from archmate.analysis.rules.segments import (
    EXTENSION,
    METHOD_OF_VERB,
    is_plural,
    lower_words,
    prefers_singulars,
    respelled,
)
from archmate.analysis.rules.words import plural, restyled, words_of
from archmate.extractors.http.endpoint import Endpoint
from archmate.phrase import Phrase
from archmate.spec.model import Rule

_FILLERS = ("all", "id", "one", "list")
_JOINING = frozenset(words_of("and or to for from with of in on if"))
_CHANGING = ("PUT", "PATCH", "DELETE")


class _Suggestion(NamedTuple):
    method: str
    """Empty where the endpoint keeps its own."""
    segments: list[str]


def advice_for(rule: Rule, api: Api) -> "Advice":
    """The rules of one preset or file share theirs, unless the spec states one of them again."""
    is_last = {stated.id: stated for stated in api.spec.rules}.get(rule.id) is rule
    key = "advice", rule.file if is_last else id(rule)
    return api.shared(key, lambda: Advice(PathStandard(rule, api), api))


class Advice:
    def __init__(self, standard: PathStandard, api: Api) -> None:
        self.standard, self._api = standard, api

    def finding(self, rule: Rule, endpoint: Endpoint, fault: str, plainly: str) -> DeferredFix:
        """`plainly` is the fix where no route can be suggested."""
        return DeferredFix(at_endpoint(rule, endpoint, fault, plainly), lambda: self.route(endpoint) or plainly)

    def route(self, endpoint: Endpoint) -> Phrase | None:
        found = self._routes.get(endpoint)
        return found and use_path(endpoint, _path(found), found.method)

    @cached_property
    def _routes(self) -> dict[Endpoint, _Suggestion]:
        """Without those that would give two handlers one route."""
        drafts = {
            endpoint: draft for endpoint, path in self.standard.paths if (draft := self._without_verb(endpoint, path))
        }
        singular = {
            tuple(segments[: at + 1])
            for endpoint, (method, segments) in drafts.items()
            for at in self._singulars(method or endpoint.method, segments)
        }
        routes = {
            endpoint: route for endpoint, draft in drafts.items() if (route := self._tidied(endpoint, draft, singular))
        }

        def key(endpoint: Endpoint, route: _Suggestion | None = None) -> tuple[str, str, str]:
            method, path = (route.method, _path(route)) if route else ("", own_path(endpoint))
            return method or endpoint.method, endpoint.base_path, shape(path)

        moves = {(key(endpoint), key(endpoint, routes.get(endpoint))) for endpoint in self._api.endpoints}
        takers = Counter(after for _, after in moves)
        return {endpoint: route for endpoint, route in routes.items() if takers[key(endpoint, route)] == 1}

    def _singulars(self, method: str, segments: list[str]) -> list[int]:
        is_asked = "uri-plural" in self.standard.rules and not self.standard.keeps_singulars
        return self.standard.singulars(method, segments) if is_asked else []

    def _tidied(self, endpoint: Endpoint, draft: _Suggestion, singular: set[tuple[str, ...]]) -> _Suggestion | None:
        """A route that loses its verb names its collection as the routes beside it will."""
        rules, method = self.standard.rules, draft.method or endpoint.method
        own = self._singulars(method, draft.segments)
        segments = []
        for at, written in enumerate(draft.segments):
            segment = respelled(written, self.standard.style) if "uri-case" in rules else written
            is_singular = at in own or (draft.method and tuple(draft.segments[: at + 1]) in singular)
            segments.append(_plural(segment) if is_singular else segment)
        if draft.method and "http-action" in rules and draft.method not in rules["http-action"].values:
            return None
        path = "/".join(segments)
        if "uri-trailing-slash" in rules:
            path = path.rstrip("/")
        pattern = rules.get("uri-construction")
        is_misplaced = pattern and not fits(pattern, endpoint, own_path(endpoint))
        for option in repairs(pattern, path) if pattern and is_misplaced else [path]:
            whole = self._versioned(endpoint, option) or "/"
            if self._passes(method, whole) and (not pattern or fits(pattern, endpoint, whole)):
                return _Suggestion(draft.method, whole.split("/"))
        return None

    def _versioned(self, endpoint: Endpoint, path: str) -> str:
        has_one = any(map(VERSION.fullmatch, f"{endpoint.base_path}/{path}".split("/")))
        if has_one or "uri-version" not in self.standard.rules:
            return path
        return re.sub(r"^(/api(?=/|$))?", r"\1/v1", "" if path == "/" else path, count=1)

    def _passes(self, method: str, path: str) -> bool:
        """What a pattern puts before a path may break a rule, or make a collection of what was none."""
        if "uri-case" in self.standard.rules and respelled(path, self.standard.style) != path:
            return False
        segments = path.split("/")
        return not self._singulars(method, segments) and self._verb(method, segments) is None

    def _verb(self, method: str, segments: list[str]) -> int | None:
        return self.standard.verb(method, segments) if "uri-verb" in self.standard.rules else None

    def _without_verb(self, endpoint: Endpoint, path: str) -> _Suggestion | None:
        segments = EXTENSION.sub("", path).split("/")
        if (at := self._verb(endpoint.method, segments)) is None:
            drops = "uri-extension" in self.standard.rules and not self.standard.keeps_extensions
            return _Suggestion("", segments if drops else path.split("/"))
        before, after = segments[:at], segments[at + 1 :]
        verb, *words = lower_words(segments[at])
        method = endpoint.method if endpoint.method in _CHANGING else METHOD_OF_VERB[verb]
        has_identifier = bool(after and PARAMETER.fullmatch(after[0]))
        is_many = verb == "list" or "list" in words or "all" in words
        if not _JOINING.isdisjoint(words) or ("by" in words and not has_identifier):
            return None
        if (method == "POST" and has_identifier) or (
            method == "GET" and endpoint.method != "GET" and endpoint.request_type
        ):
            return None
        nouns = [word for word in words[: words.index("by") if "by" in words else None] if word not in _FILLERS]
        parent = lower_words(before[-1])
        if nouns and _plural("-".join(nouns)) == _plural("-".join(parent[-len(nouns) :])):
            if method == "GET" and not (is_many or has_identifier or is_plural(nouns[-1])):
                return None
            nouns = []
        elif _plural("-".join(nouns[: len(parent)])) == _plural("-".join(parent)):
            nouns = nouns[len(parent) :]
        if not _names_its_target(method, before, nouns, after):
            return None
        if nouns:
            noun = restyled("-".join(nouns), self.standard.style)
            is_collection = (method == "POST" or is_many or has_identifier) and not any(map(is_plural, nouns[:-1]))
            before.append(self._collection(before, noun) if is_collection else noun)
        return _Suggestion(method, before + after)

    def _collection(self, parent: list[str], noun: str) -> str:
        """Spelled as its siblings spell it, and else as most collections are."""
        many = _plural(noun)
        if "uri-plural" in self.standard.rules and not self.standard.keeps_singulars:
            return many
        usual = noun if self._prefers_singulars else many
        return next((form for form in (many, noun) if (*parent, form) in self._in_use), usual)

    @cached_property
    def _prefers_singulars(self) -> bool:
        return prefers_singulars([path.split("/") for _, path in self.standard.paths])

    @cached_property
    def _in_use(self) -> set[tuple[str, ...]]:
        split = (path.split("/") for _, path in self.standard.paths)
        return {tuple(segments[: at + 1]) for segments in split for at in range(len(segments))}


def _names_its_target(method: str, before: list[str], nouns: list[str], after: list[str]) -> bool:
    """Whether the path still says what is read or changed. `DELETE /groups` would not mean one group."""
    parent, following = before[-1], next(iter(after), "")
    is_top = parent in ("", "api", "rest") or VERSION.fullmatch(parent) is not None
    if not nouns:
        return not is_top and (method not in _CHANGING or "{" in (following or parent))
    if PARAMETER.fullmatch(following):  # in /channels/updateBalance/{id}, it identifies a channel
        return is_top or "{" in parent or nouns[-1] in lower_words(following.strip("{}"))
    if method == "DELETE":
        return "{" in parent and is_plural(nouns[-1])
    return method not in _CHANGING or "{" in parent or parent in ("me", "self")


def _plural(segment: str) -> str:
    last = "".join(words_of(segment)[-1:])
    if is_plural(last.lower()) or not segment.endswith(last):
        return segment
    many = plural(last.lower())
    return segment.removesuffix(last) + last[:1] + many[1:]


def _path(route: _Suggestion) -> str:
    return "/".join(route.segments) or "/"
