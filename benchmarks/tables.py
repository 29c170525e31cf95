"""Precision and recall of the tables that endpoints read and write.

    python benchmarks/tables.py CORPUS TRUTH [NAME...] [--misses N]

TRUTH holds NAME.json for each checkout CORPUS/NAME:
`{"source": how it was made, "ignore": [patterns of tables], "endpoints": {"GET /a": {"table": is it written}}}`.
An answer is right if the table is, and also whether it is written. An endpoint that is not found has no answers.
Where one handler takes any method, the truths of its methods are merged.
"""

import argparse
import json
from collections import Counter
from fnmatch import fnmatch
from pathlib import Path

from archmate.graph.codebase import Codebase
from archmate.graph.reach import Reach
from archmate.graph.targets import matching
from archmate.repository.repository import open_repository

Pair = tuple[str, str, bool]


def compare(folder: Path, endpoints: dict[str, dict[str, bool]]) -> tuple[set[Pair], set[Pair], list[str]]:
    """What is found, what is true, and the endpoints that are not found."""
    graph = Codebase(open_repository(str(folder)), tests=True).graph
    found, absent = set(), []
    true: dict[tuple[str, str], bool] = {}
    for endpoint, tables in endpoints.items():
        if not (nodes := matching(graph, endpoint)):
            absent.append(endpoint)
        name = nodes[0].name if nodes else endpoint
        for table, writes in tables.items():
            true[name, table.lower()] = writes or true.get((name, table.lower()), False)
        reach = Reach(graph, [node.id for node in nodes], tests=False)
        written = {edge.target for edge in reach.edges("writes")}
        found |= {(name, table.name.lower(), table.id in written) for table in reach.of_kind("table")}
    return found, {(*key, writes) for key, writes in true.items()}, absent


def scores(found: set, true: set) -> str:
    right = len(found & true)
    return f"{right / max(len(found), 1):4.0%} / {right / max(len(true), 1):4.0%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("truth", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--misses", type=int, default=0, help="list the commonest wrong and missing answers")
    options = parser.parse_args()
    print("precision / recall: of all answers | of the tables alone | of writes")
    all_found, all_true = set(), set()
    for file in sorted(options.truth.glob("*.json")):
        if options.names and not any(name in file.stem for name in options.names):
            continue
        truth = json.loads(file.read_text())
        endpoints = truth["endpoints"]
        found, true, absent = compare(options.corpus / file.stem, endpoints)
        found, true = (
            {pair for pair in pairs if not any(fnmatch(pair[1], pattern) for pattern in truth.get("ignore", ()))}
            for pairs in (found, true)
        )
        all_found |= {(file.stem, *pair) for pair in found}
        all_true |= {(file.stem, *pair) for pair in true}
        tables = scores({pair[:2] for pair in found}, {pair[:2] for pair in true})
        writes = scores({pair for pair in found if pair[2]}, {pair for pair in true if pair[2]})
        counts = f"{len(endpoints)} endpoints ({len(absent)} not found), {len(true)} answers"
        print(f"{file.stem:48} {scores(found, true)} | {tables} | {writes}  {counts}")
        for label, pairs in (("wrong", found - true), ("missing", true - found)):
            for (table, is_written), count in Counter(pair[1:] for pair in sorted(pairs)).most_common(options.misses):
                examples = sorted(pair[0] for pair in pairs if pair[1:] == (table, is_written))[:2]
                print(f"  {label} {'write' if is_written else 'read'} of {table}, {count}: {', '.join(examples)}")
        if absent and options.misses:
            print(f"  not found: {', '.join(absent[: options.misses])}")
    print(f"{'together':48} {scores(all_found, all_true)}  {len(all_true)} answers")


if __name__ == "__main__":
    main()
