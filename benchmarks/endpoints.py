"""Precision and recall of `archmate endpoints`.

    python benchmarks/endpoints.py CORPUS TRUTH

TRUTH holds NAME.endpoints.txt for checkouts CORPUS/NAME: one `METHOD /path` a line, with each parameter as `{}` and no
trailing slash. Exits with 1 if a repository is under the target.
"""

import argparse
import re
import sys
from pathlib import Path

from archmate.graph.codebase import Codebase
from archmate.repository.repository import open_repository

TARGET = 0.95


def found_in(folder: Path) -> set[str]:
    endpoints = Codebase(open_repository(folder), tests=False).routes.endpoints
    return {
        f"{endpoint.method} {re.sub(r'{[^{}]*}', '{}', endpoint.path).rstrip('/') or '/'}" for endpoint in endpoints
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("truth", type=Path)
    arguments = parser.parse_args()
    files = sorted(arguments.truth.glob("*.endpoints.txt"))
    if not files:
        parser.error(f"{arguments.truth} has no *.endpoints.txt")
    scores = []
    print(f"{'repository':52} {'true':>5} {'found':>5} {'precision':>9} {'recall':>7}")
    for file in files:
        name = file.name.removesuffix(".endpoints.txt")
        truth = {line.strip() for line in file.read_text().splitlines() if line.strip() and not line.startswith("#")}
        found = found_in(arguments.corpus / name)
        precision, recall = len(found & truth) / max(len(found), 1), len(found & truth) / len(truth)
        scores += [precision, recall]
        print(f"{name:52} {len(truth):5} {len(found):5} {precision:9.1%} {recall:7.1%}")
        for endpoint in sorted(found ^ truth):
            print(f"    {'missed' if endpoint in truth else 'extra '} {endpoint}")
    return int(min(scores) < TARGET)


if __name__ == "__main__":
    sys.exit(main())
