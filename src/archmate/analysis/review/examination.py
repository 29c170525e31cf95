"""Looking for every kind of risk, and saying what could not be looked at."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from archmate.analysis.queries import caveats
from archmate.analysis.queries.answer import Caveat
from archmate.analysis.review.churn import day_of, hottest_first
from archmate.analysis.review.cycles import cycles
from archmate.analysis.review.history import change_coupling, hotspots
from archmate.analysis.review.missing_endpoints import missing_endpoints
from archmate.analysis.review.open_writes import open_writes
from archmate.analysis.review.risk import Candidate, Risk, ranked
from archmate.analysis.review.sizes import hubs, oversized
from archmate.analysis.review.survey import Survey
from archmate.analysis.review.tables import shared_tables
from archmate.analysis.review.versions import version_clashes
from archmate.phrase import Phrase, counted
from archmate.repository.commits import Extent, Log

_DETECTORS: tuple[Callable[[Survey], Iterable[Candidate]], ...] = (
    cycles, oversized, hubs, shared_tables, open_writes, missing_endpoints, version_clashes, hotspots, change_coupling,
)  # fmt: skip
_MAX_HOTSPOTS = 20
_UNDEPLOYED = 0.6
_NO_HISTORY = Phrase(
    "There is no git history, so hotspots and files that change together were not examined.",
    "没有 git 历史，因此未检查热点和一同修改的文件。",
)
_SHALLOW = Phrase(
    "History is missing: this is a shallow clone, so hotspots and files that change together {}. "
    "Run `git fetch --unshallow`.",
    "缺少历史：这是浅克隆，热点和一同修改的文件{}。请运行 `git fetch --unshallow`。",
)


class Hotspot(NamedTuple):
    file: str
    changes: int
    fixes: int
    authors: int
    lines: int


class History(NamedTuple):
    extent: Extent
    commits: int
    since: str | None
    until: str | None


def risks_of(survey: Survey) -> list[Risk]:
    def weighed(candidate: Candidate) -> Candidate:
        is_aside = any(survey.is_undeployed(place.file) for place in candidate.risk.evidence[:1])
        return candidate._replace(weight=candidate.weight * _UNDEPLOYED) if is_aside else candidate

    return ranked(weighed(candidate) for detector in _DETECTORS for candidate in detector(survey))


def hotspots_of(survey: Survey) -> list[Hotspot]:
    paths = hottest_first(survey.churn, survey.files)[:_MAX_HOTSPOTS]
    return [Hotspot(path, *survey.churn[path][:3], survey.files[path].lines) for path in paths]


def history_of(log: Log) -> History:
    days = [day_of(commit.time) for commit in log.commits]
    return History(log.extent, len(days), min(days, default=None), max(days, default=None))


def gaps_of(survey: Survey) -> Iterator[Caveat]:
    log, graph, catalogue = survey.log, survey.graph, survey.catalogue
    if log.extent == "none":
        yield Caveat(_NO_HISTORY)
    elif log.extent == "shallow":
        partly = Phrase("rest on only {}", "仅依据 {}").fill(counted(len(log.commits), "commit", "次提交"))
        yield Caveat(_SHALLOW.fill(partly if log.commits else Phrase("were not examined", "未检查")))
    unknown = [
        catalogue.thing(number)
        for number in graph.of_kind("endpoint")
        if graph.details[number]["access"] == "unknown" and graph.details[number]["method"] != "GET"
        if graph.file(number) in survey.files
    ]
    if unknown:
        yield caveats.of_access(unknown)
    gaps = (gap for gap, _ in graph.gaps_of("route", "query", "request"))
    yield from caveats.summed(gap for gap in gaps if gap.file in survey.files)
