"""Runs `init` on an old commit of each repository, then `check --since` on the commits that followed.

    python benchmarks/replay.py CORPUS NAME... [--commits 100]

It takes the last commits of the first-parent history that change a source file, so that bumps of libraries and
translations do not flatter the result. After a failure it accepts the findings, as a team would.
"""

import argparse
import json
import re
import subprocess
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path

from archmate.languages.registry import BY_SUFFIX
from archmate.ui.cli.main import main as run_command

_ADVICE = re.compile(r"The (module|service) (\S+) may not (?:use|call) ([^\s:]+)")


def git(root: Path, *words: str) -> str:
    return subprocess.run(["git", *words], cwd=root, check=True, capture_output=True, text=True).stdout.strip()


def archmate(*words: object) -> tuple[int, str]:
    with redirect_stdout(StringIO()) as out, redirect_stderr(StringIO()) as errors:
        code = run_command([str(word) for word in words])
    if code > 1:
        raise SystemExit(f"archmate {words[0]} failed: {errors.getvalue() or out.getvalue()}")
    return code, out.getvalue()


def errors_since(root: Path, commit: str) -> list[dict[str, str]]:
    """The two halves have the findings of a whole check, without its review of tables and reach, which is slower."""
    halves = ("foundation", "api") if "rest_api" in (root / "archmate.rules").read_text() else ("foundation",)
    reports = (archmate("check", root, "--since", commit, "--only", half, "--format", "json")[1] for half in halves)
    return [found for report in reports for found in json.loads(report)["findings"] if found["severity"] == "error"]


def accept(root: Path, findings: list[dict[str, str]]) -> None:
    """A new dependency goes into the rules, and the rest into the baseline."""
    wanted = {found.groups() for finding in findings if (found := _ADVICE.match(finding["message"]))}
    with (root / "archmate.rules").open("a") as rules:
        for kind, user, used in sorted(wanted):
            verb = "uses" if kind == "module" else "calls"
            rules.write(f'foundation {{ {kind}s {{ {kind}("{user}") {{ {verb}("{used}") }} }} }}\n')
    archmate("baseline", root, "--accept")


def replay(source: Path, root: Path, count: int) -> tuple[int, int, int]:
    """The numbers of commits that fail, that change source, and that there are in all."""
    git(root, "clone", "-q", "--shared", str(source), ".")
    suffixes = [f"*.{suffix}" for suffix in BY_SUFFIX]
    commits = git(root, "rev-list", "--first-parent", f"--max-count={count}", "HEAD", "--", *suffixes).split()[::-1]
    git(root, "checkout", "-qf", f"{commits[0]}~")
    archmate("init", root, "--force")
    failures = 0
    for commit in commits:
        git(root, "checkout", "-qf", commit)
        if findings := errors_since(root, f"{commit}~"):
            failures += 1
            print(source.name, git(root, "log", "-1", "--format=%h %s"))
            for finding in findings:
                print(f"    {finding['rule']} {finding['file']}:{finding['line']} {finding['message']}", flush=True)
            accept(root, findings)
    return failures, len(commits), int(git(root, "rev-list", "--first-parent", "--count", f"{commits[0]}~..HEAD"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("names", nargs="+")
    parser.add_argument("--commits", type=int, default=100)
    arguments = parser.parse_args()
    for name in arguments.names:
        with tempfile.TemporaryDirectory() as folder:
            failures, replayed, total = replay(arguments.corpus.resolve() / name, Path(folder), arguments.commits)
        print(f"{name}: {failures} of {replayed} commits fail ({total} with those that change no source)", flush=True)


if __name__ == "__main__":
    main()
