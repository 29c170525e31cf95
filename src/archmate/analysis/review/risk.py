"""A risk, and the order in which risks are listed."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import log
from typing import Literal, NamedTuple

from archmate.languages.file_kinds import is_view
from archmate.phrase import Phrase, listed

RiskKind = Literal[
    "cycle", "oversized", "hub", "shared-table", "open-write", "missing-endpoint", "version-clash", "hotspot",
    "change-coupling",
]  # fmt: skip
MAX_EVIDENCE = 10
_REPEAT = 0.85
"""Each risk of a kind tells less than the one before it, so the next weighs this much less."""
_MINOR = 0.44
"""What weighs less is true, but no reason to change a plan. Variety never lifts it above what is."""


class Evidence(NamedTuple):
    file: str
    line: int
    detail: str = ""


class Risk(NamedTuple):
    kind: RiskKind
    title: str
    evidence: list[Evidence]
    why: str
    advice: str
    """The first step."""
    members: Sequence[str] = ()
    """The services, modules or files that it is about."""
    also: Sequence[str] = ()
    """The titles of lesser risks in the same file."""
    minor: bool = False


class Candidate(NamedTuple):
    risk: Risk
    weight: float
    """From 0 to 1. It only orders risks, and is never shown."""
    file: str = ""
    """Of a risk that lies in one file."""
    extends_to: Sequence[str] = ()
    """The few other files that hold methods of the same type."""


def first_of(names: Sequence[str], shown: int = 4) -> Phrase:
    """For a title, which has said how many there are."""
    return listed(names) if len(names) <= shown else Phrase("{} and others", "{} 等").fill(listed(names[:shown]))


def scaled(amount: float, least: float, most: float, lightest: float, heaviest: float) -> float:
    """A weight that grows with the logarithm of an amount, between two bounds."""
    share = log(max(amount, least) / least) / log(most / least)
    return lightest + (heaviest - lightest) * min(share, 1)


def ranked(candidates: Iterable[Candidate]) -> list[Risk]:
    """Worst first. A file is listed once, for its worst risk, and its others add to that."""
    kept: dict[object, Candidate] = {}
    ordered = sorted(candidates, key=lambda found: (-found.weight, found.risk.title))
    home = {path: candidate.file for candidate in ordered for path in candidate.extends_to}
    for number, candidate in enumerate(found._replace(file=home.get(found.file, found.file)) for found in ordered):
        if worse := kept.get(candidate.file):
            risk = worse.risk._replace(also=[*worse.risk.also, candidate.risk.title])
            kept[candidate.file] = worse._replace(
                risk=risk, weight=worse.weight + (1 - worse.weight) * candidate.weight / 2
            )
        else:
            kept[candidate.file or number] = candidate
    seen: Counter[RiskKind] = Counter()
    weighed, screens = [], 0
    for risk, weight, file, _ in sorted(kept.values(), key=lambda found: -found.weight):
        shown = risk._replace(evidence=risk.evidence[:MAX_EVIDENCE], minor=weight < _MINOR)
        # Large, busy screens are one fact about a frontend, whatever their kind of risk.
        repeats = seen[risk.kind] + (2 * screens if is_view(file) else 0)
        weighed.append((weight * _REPEAT**repeats, shown))
        seen[risk.kind] += 1
        screens += is_view(file)
    return [risk for _, risk in sorted(weighed, key=lambda pair: (pair[1].minor, -pair[0]))]
