"""Adopting rules on an existing repository: rules for what it intends, and a baseline for where it falls short."""

import os
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from archmate.analysis.adoption.boundaries import IntendedModule, IntendedService
from archmate.analysis.adoption.intent import IntendedLayer, Intent, intent_of
from archmate.analysis.adoption.rules_text import RulesText
from archmate.analysis.baseline import baseline_text
from archmate.analysis.baseline_matching import fingerprints_for
from archmate.analysis.changes import examine_base
from archmate.analysis.checking import check
from archmate.analysis.conventions import LeftOut, mostly_broken
from archmate.analysis.recovery.styles import Style
from archmate.analysis.report import Coverage, Report
from archmate.errors import RepositoryError, RulesError, UsageError
from archmate.files import BASELINE_FILE, RULES_FILE, write_atomically
from archmate.functions.arguments import argument
from archmate.functions.base_revision import base_revision
from archmate.functions.effective_rules import spec_for
from archmate.functions.job import Job
from archmate.graph.codebase import Codebase
from archmate.phrase import Lang
from archmate.repository.address import is_url
from archmate.spec import parse


class Arguments:
    repo: str = argument("A folder", ".")
    ref: str | None = argument("Not supported: check the branch out first", None, terminal_only=True)
    force: bool = argument(f"Replace {RULES_FILE} and {BASELINE_FILE}", False, terminal_only=True)


@dataclass
class Adoption:
    written: list[str]
    style: Style
    layers: list[IntendedLayer]
    modules: list[IntendedModule]
    services: list[IntendedService]
    errors: list[str]
    """The rules whose new findings fail a check."""
    errors_since: list[str]
    """Those that need `--since` to do so."""
    warnings: list[str]
    left_out: list[LeftOut]
    baselined: dict[str, int]
    """The number of baseline entries for each rule."""
    coverage: Coverage


class Starter(NamedTuple):
    rules: str
    intent: Intent
    left_out: list[LeftOut]
    report: Report


def run(arguments: Arguments, job: Job) -> Adoption:
    if is_url(arguments.repo) or arguments.ref is not None:
        raise UsageError(
            "init writes into your own checkout, so it takes no URL or ref. Clone the repository or check the ref "
            "out, then run init in that folder."
        )
    repository = job.repository(arguments.repo)
    _refuse_to_overwrite(repository.root, arguments.force)
    rules, intent, left_out, report = starter_rules(Codebase(repository, tests=False), job.lang)
    if not report.checked:
        raise RulesError(f"{repository.name} has nothing that rules could hold to yet. {report.unchecked[0].reason}")
    _write_both(repository.root, rules, baseline_text(report.entries, fingerprints_for(report.entries, repository, {})))
    _prepare_for_since(arguments.repo, job)
    baselined = dict(Counter(entry.rule for entry in report.entries).most_common())
    layers = [layer._replace(files=report.coverage.layers[layer.name]) for layer in intent.layers]
    severities = {rule.id: rule.severity for rule in report.facts.spec.rules}
    applied = [rule for rule in report.checked if rule != "empty-layer"]
    since_only = ["breaking-change", *(["open-write"] if intent.unguarded == ["**"] else [])]
    return Adoption(
        [RULES_FILE, BASELINE_FILE],
        intent.style,
        layers,
        intent.modules,
        intent.services,
        errors=[rule for rule in applied if severities[rule] == "error" and rule not in since_only],
        errors_since=since_only if intent.has_api else [],
        warnings=[rule for rule in applied if severities[rule] != "error"],
        left_out=left_out,
        baselined=baselined,
        coverage=report.coverage,
    )


def starter_rules(codebase: Codebase, lang: Lang) -> Starter:
    intent = intent_of(codebase)
    rules = RulesText(lang).of(intent)
    report = check(codebase, parse(rules))
    if left_out := mostly_broken(report.entries, report.facts):
        rules = RulesText(lang).of(intent, left_out)
        report = check(codebase, parse(rules))
    return Starter(rules, intent, left_out, report)


def _prepare_for_since(folder: str, job: Job) -> None:
    """Store what `check --since` needs of the last commit, so that the first check of a change is as quick as any."""
    repository = job.repository(folder)
    spec = spec_for(None, repository, job)
    with suppress(RepositoryError):  # with no commit there is nothing to compare with
        examine_base(base_revision(repository, "HEAD", spec, job), spec)


def _refuse_to_overwrite(root: Path, force: bool) -> None:
    for name in (RULES_FILE, BASELINE_FILE):
        if os.path.lexists(root / name) and not force:
            raise UsageError(
                f"{name} already exists, so nothing was written. Add --force to replace both the rules and the "
                "baseline, or run `archmate baseline` to update only the baseline."
            )
        if (root / name).is_dir():
            raise UsageError(f"{name} is a folder, so nothing was written.")


def _write_both(root: Path, rules: str, baseline: str) -> None:
    """A baseline fits only the rules that it was made with, so if the rules fail to be written it is put back."""
    path = root / BASELINE_FILE
    old = path.read_bytes() if os.access(path, os.R_OK) and path.is_file() and not path.is_symlink() else None
    write_atomically(path, baseline)
    try:
        write_atomically(root / RULES_FILE, rules)
    except BaseException:
        if old is None:
            path.unlink()
        else:
            write_atomically(path, old)
        raise
