"""Matching the path of a request to endpoints."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from archmate.extractors.deployment.addresses import UNKNOWN
from archmate.extractors.deployment.model import Service

_ANY = "*"
UNDEPLOYED = Service("", "", 0)
"""Stands for the owner of an endpoint that no service's build includes."""


class Target(NamedTuple):
    id: str
    method: str
    path: str
    file: str
    service: Service


def segments_of(path: str) -> list[str]:
    """With `*` for each that is a parameter or is computed. What is computed at the very end is a query."""
    path = re.sub(rf"(?<=[\w-]){UNKNOWN}$", "", re.split(r"[?#]", re.sub(r"\{[^/]*\}", "{}", path))[0])
    return [_ANY if re.search(f"[{{*{UNKNOWN}]|^:", part) else part for part in path.split("/") if part]


class Endpoints:
    def __init__(self, targets: Iterable[Target]) -> None:
        self.of: dict[Service, list[Target]] = defaultdict(list)
        self._with: dict[str, list[tuple[Target, list[str]]]] = defaultdict(list)
        for target in targets:
            segments = segments_of(target.path)
            self.of[target.service].append(target)
            for literal in dict.fromkeys([part for part in segments if part != _ANY] or [""]):
                self._with[literal].append((target, segments))

    def matching(self, method: str, path: str, among: Collection[Service], *, whole: bool = True) -> list[Target]:
        """The most specific. Unless `whole`, one path may have more at its start than the other."""
        wanted, scored = segments_of(path), {}
        for literal in ("", *wanted):
            for target, segments in self._with.get(literal, ()):
                fits = target.service in among and (not method or target.method in (method, "ANY"))
                if fits and (score := _score(wanted, segments, whole)) is not None:
                    scored[target] = score
        best = max(scored.values(), default=None)
        return [target for target, score in scored.items() if score == best]


def _score(wanted: list[str], declared: list[str], whole: bool) -> tuple[int, int] | None:
    extra = abs(len(wanted) - len(declared))
    pairs = list(zip(reversed(wanted), reversed(declared), strict=False))
    if (whole and extra) or any(own not in (asked, _ANY) for asked, own in pairs):
        return None
    literals = sum(own != _ANY for _, own in pairs)
    dropped = (wanted if len(wanted) > len(declared) else declared)[:extra]
    return (literals, -extra) if whole or (literals and _ANY not in dropped) else None
