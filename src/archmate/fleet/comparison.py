"""The change since an earlier run's JSON."""

from collections import Counter
from pathlib import Path

import msgspec

from archmate.errors import UsageError
from archmate.fleet.records import Change, RepositoryResult


class _Finding(msgspec.Struct):
    rule: str
    file: str
    subject: str = ""


class _Repo(msgspec.Struct):
    repo: str
    status: str
    findings: list[_Finding]
    ref: str | None = None


class EarlierRun(msgspec.Struct):
    repos: list[_Repo]


def read_earlier_run(path: Path) -> EarlierRun:
    try:
        return msgspec.json.decode(path.read_text(encoding="utf-8-sig"), type=EarlierRun)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{path} is not the JSON of a fleet run: {error}.") from None


def note_changes(results: list[RepositoryResult], earlier: EarlierRun) -> None:
    by_name = {result.repo: result for result in earlier.repos}
    by_ref = {(result.repo, result.ref): result for result in earlier.repos}
    for result in results:
        old = by_ref.get((result.repo, result.ref)) or by_name.get(result.repo)
        if old and "error" in (old.status, result.status):
            result.change = Change(old.status, 0, 0)  # findings that one run could not see are not new or fixed
            continue
        then = Counter((finding.rule, finding.file, finding.subject) for finding in (old.findings if old else ()))
        now = Counter((finding.rule, finding.file, finding.subject) for finding in result.findings)
        result.change = Change(old.status if old else None, (now - then).total(), (then - now).total())
