"""The worst risks of a codebase, ranked."""

from dataclasses import dataclass

from archmate.analysis.queries.answer import Caveat
from archmate.analysis.review.churn import MAX_COMMITS, PERIOD_DAYS
from archmate.analysis.review.examination import History, Hotspot, gaps_of, history_of, hotspots_of, risks_of
from archmate.analysis.review.risk import Risk
from archmate.analysis.review.survey import Survey
from archmate.errors import UsageError
from archmate.functions.arguments import RepoArguments, argument
from archmate.functions.job import Job
from archmate.graph.codebase import Codebase
from archmate.phrase import Phrase, counted
from archmate.repository.commits import read_log
from archmate.scanning.coverage import ScanCoverage

_TOP = 20
_WORST = Phrase("The worst of {} found: {}.", "发现 {}，最严重的是：{}。")
_ALL_MINOR = Phrase("Only minor risks were found. The first: {}.", "只发现次要风险，第一项是：{}。")
_ONLY = Phrase("One risk was found: {}.", "发现 1 项风险：{}。")
_NONE = Phrase("No risk was found in what could be examined.", "在能够检查的范围内未发现风险。")


class Arguments(RepoArguments):
    top: int = argument(Phrase("How many risks to list", "列出的风险数量"), _TOP)


@dataclass
class Review:
    name: str
    headline: Phrase
    risks: list[Risk]
    total: int
    """Before `top` cut the risks."""
    hotspots: list[Hotspot]
    history: History
    gaps: list[Caveat]
    coverage: ScanCoverage


def run(arguments: Arguments, job: Job) -> Review:
    if arguments.top < 1:
        raise UsageError("`top` must be at least 1.")
    return review_of(job.codebase(arguments), job, arguments.top)


def review_of(codebase: Codebase, job: Job, top: int = _TOP) -> Review:
    repository = codebase.repository
    if not repository.export:
        job.confine_history(repository.root)
    survey = Survey(codebase, read_log(repository, MAX_COMMITS, PERIOD_DAYS))
    risks = risks_of(survey)
    return Review(
        repository.name,
        _headline(risks),
        risks[:top],
        len(risks),
        hotspots_of(survey),
        history_of(survey.log),
        list(gaps_of(survey)),
        codebase.coverage,
    )


def _headline(risks: list[Risk]) -> Phrase:
    if risks and risks[0].minor:
        return _ALL_MINOR.fill(risks[0].title)
    if len(risks) > 1:
        return _WORST.fill(counted(len(risks), "risk", "项风险"), risks[0].title)
    return _ONLY.fill(risks[0].title) if risks else _NONE
