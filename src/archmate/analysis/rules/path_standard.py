"""The path conventions that apply to one API: the rules, adjusted for its local conventions."""

import re
from collections.abc import Sequence
from functools import cached_property

from archmate.analysis.rules.facts import Api
from archmate.analysis.rules.local_conventions import is_habit, is_lenient, usual_style
from archmate.analysis.rules.paths import own_path
from archmate.analysis.rules.rest_detection import rest_endpoints
from archmate.analysis.rules.segments import (
    EXTENSION,
    MIN_FOR_A_HABIT,
    is_surely_a_collection,
    path_parts,
    prefers_singulars,
    singular_collections,
    verb_at,
)
from archmate.extractors.http.endpoint import Endpoint
from archmate.spec.loading import PRESET
from archmate.spec.model import Rule

_FIXED_BY_A_STANDARD = re.compile(
    r"/\.well-known/|/((robots|ads|security|humans|llms)\.txt|(sitemap|opensearch|rss|atom|feed)[^/]*\.xml|index\.html|manifest\.json)$"
    r"|/(openapi|swagger)|/(api-)?docs\.\w+$|/_+[a-z]"
)
_NOT_A_CHOICE = re.compile(
    r"\.(txt|csv)$|\}\.\w+$|/compat/|/(?=[^/]*\d[^/]*\d)[A-Za-z0-9]{24,}(/|$)|/(export|download)/.*\.\w+$"
)
"""A file that is served under its name, a token, or a copy of another product's API."""


class PathStandard:
    """Leaves out paths that a standard dictates and, for a preset, routes that are not REST."""

    def __init__(self, rule: Rule, api: Api) -> None:
        self._api = api
        self.rules = {rule.id: rule for rule in api.spec.rules} | {rule.id: rule}
        self.resources = self._resources_of(rule.id)
        self.paths = _chosen_paths(self.resources)

    @cached_property
    def style(self) -> str:
        segments = {segment for path in self._seen_by("uri-case") for segment in path.split("/")}
        words = (part for segment in segments for part in path_parts(segment) if part[:1].isalpha())
        return (self._is_lenient("uri-case") and usual_style(words, MIN_FOR_A_HABIT)) or "KebabCase"

    @cached_property
    def keeps_extensions(self) -> bool:
        paths = self._seen_by("uri-extension")
        endings = sum(EXTENSION.search(path) is not None for path in paths)
        return self._is_lenient("uri-extension") and is_habit(endings, len(paths) - endings, MIN_FOR_A_HABIT)

    @cached_property
    def keeps_singulars(self) -> bool:
        paths = [path.split("/") for path in self._seen_by("uri-plural")]
        return self._is_lenient("uri-plural") and prefers_singulars(paths)

    def singulars(self, method: str, segments: list[str]) -> list[int]:
        """The collections that should be plural."""
        surely = self._is_preset("uri-plural")
        return [
            at for at in singular_collections(segments) if not surely or is_surely_a_collection(method, segments, at)
        ]

    def verb(self, method: str, segments: list[str]) -> int | None:
        return verb_at(method, segments[:-1] if not segments[-1] else segments, surely=self._is_preset("uri-verb"))

    def _seen_by(self, rule: str) -> list[str]:
        """A habit is judged on the paths of the rule that allows for it, whichever rule is asking."""
        resources = self._resources_of(rule)
        return [path for _, path in (self.paths if resources is self.resources else _chosen_paths(resources))]

    def _resources_of(self, rule: str) -> Sequence[Endpoint]:
        return self._rest_resources if self._is_preset(rule) else self._api.endpoints

    @cached_property
    def _rest_resources(self) -> list[Endpoint]:
        return [endpoint for endpoint in rest_endpoints(self._api) if not _NOT_A_CHOICE.search(endpoint.path)]

    def _is_preset(self, rule: str) -> bool:
        return rule in self.rules and self.rules[rule].file.startswith(PRESET)

    def _is_lenient(self, rule: str) -> bool:
        return rule in self.rules and is_lenient(self.rules[rule], self._api)


def _chosen_paths(endpoints: Sequence[Endpoint]) -> list[tuple[Endpoint, str]]:
    paths = ((endpoint, own_path(endpoint)) for endpoint in endpoints)
    return [pair for pair in paths if not _FIXED_BY_A_STANDARD.search(pair[1])]
