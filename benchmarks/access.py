"""How often the access that `archmate endpoints` gives is wrong, or unknown.

    python benchmarks/access.py CORPUS TRUTH [NAME...] [--misses N]

TRUTH holds NAME.json for checkouts CORPUS/NAME: `{"source": "...", "access": {"GET /a/{id}": "protected"}}`. A wrong
`protected` or `open` is counted among those so answered, and `unknown` among those that are listed.
Exits with 1 if the total misses a target.
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

from archmate.graph.codebase import Codebase
from archmate.repository.repository import open_repository

MAX_WRONG_PROTECTED, MAX_WRONG_OPEN, MAX_UNKNOWN = 0.01, 0.03, 0.25
UNLISTED = "unlisted"


def answers(folder: Path, truth: dict[str, str]) -> list[tuple[str, str, str]]:
    """Each endpoint of the truth, with our answer and the true one."""
    endpoints = Codebase(open_repository(folder), tests=False).declared_routes.endpoints
    found = {f"{endpoint.method} {endpoint.path}": endpoint.access for endpoint in endpoints}
    return [(name, found.get(name, UNLISTED), wanted) for name, wanted in truth.items()]


def report(name: str, scored: list[tuple[str, str, str]]) -> bool:
    said = Counter(answer for _, answer, _ in scored)
    wrong = Counter(answer for _, answer, wanted in scored if answer != wanted)
    listed = len(scored) - said[UNLISTED]
    shares = [(wrong["protected"], said["protected"]), (wrong["open"], said["open"]), (said["unknown"], listed)]
    shown = [*shares, (said[UNLISTED], len(scored))]
    print(f"{name:44}", *(f"{part:5}/{whole:<5}{part / max(whole, 1):6.1%}" for part, whole in shown))
    limits = MAX_WRONG_PROTECTED, MAX_WRONG_OPEN, MAX_UNKNOWN
    return all(part / max(whole, 1) < limit for (part, whole), limit in zip(shares, limits, strict=True))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("truth", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--misses", type=int, default=0, help="how many wrong answers to list for each repository")
    arguments = parser.parse_args()
    files = [file for file in sorted(arguments.truth.glob("*.json")) if file.stem in (arguments.names or [file.stem])]
    if not files:
        parser.error(f"{arguments.truth} has no such truth")
    print(f"{'repository':44} {'wrong protected':>17} {'wrong open':>17} {'unknown':>17} {UNLISTED:>17}")
    everything = []
    for file in files:
        scored = answers(arguments.corpus / file.stem, json.loads(file.read_text())["access"])
        report(file.stem, scored)
        everything += scored
        for name, answer, wanted in [row for row in scored if row[1] not in (row[2], "unknown")][: arguments.misses]:
            print(f"    {name} is {wanted}, not {answer}")
    return int(not report("all", everything))


if __name__ == "__main__":
    sys.exit(main())
