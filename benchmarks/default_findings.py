"""Print two seeded samples of what `check` finds with no rules file, to be read and labelled."""

import argparse
import random
from pathlib import Path

from archmate.analysis.checking import check
from archmate.errors import RepositoryError
from archmate.graph.codebase import Codebase
from archmate.repository.repository import open_repository

SAMPLE_SIZE = 60
SEED = 31


def findings_of(folder: Path) -> list[str]:
    try:
        report = check(Codebase(open_repository(folder), tests=False))
    except RepositoryError:
        return []
    return [f"{folder.name}\t{finding.file}:{finding.line}\t{finding.message}" for finding in report.findings]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of repositories")
    found = [findings_of(folder) for folder in sorted(parser.parse_args().corpus.iterdir())]
    everything = [line for lines in found for line in lines]
    chance = random.Random(SEED)
    print(f"{len(everything)} findings in {len(found)} repositories\n\nFrom all findings:")
    print(*sorted(chance.sample(everything, min(SAMPLE_SIZE, len(everything)))), sep="\n")
    print("\nOne from each repository that has any:")
    print(*(chance.choice(lines) for lines in found if lines), sep="\n")


if __name__ == "__main__":
    main()
