"""Hotspots ranked a year before the last commit, against the largest files, on the fixes of the following year.

    python benchmarks/hotspots.py REPO... [--top 10]

A fix is a commit whose subject says so, and that changed a file which was there a year ago. A ranking catches it if it
changed one of the first files. Each repository needs its whole history.
"""

import argparse
from pathlib import Path

from archmate.analysis.review.churn import MAX_COMMITS, PERIOD_DAYS, churn_of, focused_commits, hottest_first
from archmate.analysis.review.survey import own_files
from archmate.graph.codebase import Codebase
from archmate.repository.commits import DAY, read_log
from archmate.repository.export import export_local
from archmate.repository.git import git
from archmate.repository.repository import Repository, open_repository

YEAR = 365


def repository_at(folder, commit):
    """Without the files that a filtered copy lacks, such as large images."""
    objects = git(folder, "rev-list", "--objects", "--missing=print", "--no-walk", commit).split()
    missing = {line[1:] for line in objects if line.startswith("?")}
    entries = (entry.split(None, 3) for entry in git(folder, "ls-tree", "-r", "-z", commit).split("\0")[:-1])
    export = export_local(folder, commit, {path for _, _, blob, path in entries if blob in missing}.__contains__)
    return Repository(export.top, folder.name, export)


def then_and_since(folder):
    """The files and the history of a year ago, and the files that each later fix changed, under their old names."""
    last = int(git(folder, "log", "-1", "--format=%ct"))
    start = git(folder, "rev-list", "-1", "--first-parent", f"--min-age={last - YEAR * DAY}", "HEAD").strip()
    old = repository_at(folder, start)
    files = own_files(Codebase(old, tests=False))
    later = read_log(open_repository(folder), 100_000, YEAR)
    old_name = {later.moved.get(path, path): path for path in files}
    fixes = [{old_name[path] for path in fix.paths} for fix in focused_commits(later, old_name) if fix.is_fix]
    return files, read_log(old, MAX_COMMITS, PERIOD_DAYS), fixes


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("repos", nargs="+", type=Path)
    parser.add_argument("--top", type=int, default=10)
    options = parser.parse_args()
    rows = []
    print(f"{'':40}{'fixes':>9}{'hotspots':>9}{'size':>9}")
    for folder in options.repos:
        files, log, fixes = then_and_since(folder.resolve())
        rankings = hottest_first(churn_of(log, files), files), sorted(files, key=lambda path: -files[path].lines)
        caught = [sum(not fix.isdisjoint(ranking[: options.top]) for fix in fixes) for ranking in rankings]
        rows.append((len(fixes), *caught))
        print(f"{folder.name:40}" + "".join(f"{number:9}" for number in rows[-1]), flush=True)
    print(f"{'all':40}" + "".join(f"{sum(column):9}" for column in zip(*rows, strict=True)))
    better, worse = sum(hot > large for _, hot, large in rows), sum(hot < large for _, hot, large in rows)
    print(f"Hotspots catch more in {better} of {len(rows)} repositories, and fewer in {worse}.")


if __name__ == "__main__":
    main()
