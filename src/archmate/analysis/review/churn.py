"""How often each file changes, and the ranking of hotspots."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from archmate.languages.facts import SourceFile
from archmate.repository.commits import DAY, Commit, Log

PERIOD_DAYS, MAX_COMMITS = 730, 4000
_HALF_LIFE = 365 * DAY
_MAX_FILES_OF_A_CHANGE = 30
"""A larger commit is a sweep, such as a reformatting, and says nothing of any one file."""


class Churn(NamedTuple):
    changes: int
    fixes: int
    authors: int
    recent: float
    """The changes, each by its worth."""


def day_of(time: int) -> str:
    return datetime.fromtimestamp(time, UTC).date().isoformat()


def focused_commits(log: Log, files: Container[str], most: int = _MAX_FILES_OF_A_CHANGE) -> Iterator[Commit]:
    """Without sweeps, and each with only these files."""
    for commit in log.commits:
        paths = sorted({path for path in commit.paths if path in files})
        if 0 < len(paths) <= most:
            yield commit._replace(paths=paths)


def churn_of(log: Log, files: Container[str]) -> dict[str, Churn]:
    now = max((commit.time for commit in log.commits), default=0)
    by_file = defaultdict(list)
    for commit in focused_commits(log, files):
        for path in commit.paths:
            by_file[path].append(commit)
    churn = {}
    for path, commits in by_file.items():
        recent = sum(_worth(commit, now) for commit in commits)
        authors = len({commit.author for commit in commits})
        churn[path] = Churn(len(commits), sum(commit.is_fix for commit in commits), authors, recent)
    return churn


def _worth(commit: Commit, now: int) -> float:
    """A fix counts double. An older commit counts less, and so does one that is spread over more files."""
    return float((1 + commit.is_fix) * 0.5 ** ((now - commit.time) / _HALF_LIFE) / len(commit.paths) ** 0.5)


def hottest_first(churn: Mapping[str, Churn], files: Mapping[str, SourceFile]) -> list[str]:
    """By recent change times size."""
    return sorted(churn, key=lambda path: (-churn[path].recent * files[path].lines, path))
