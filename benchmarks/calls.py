"""Precision and recall of the calls between files in `archmate graph`.

    python benchmarks/calls.py CHECKOUTS TRUTH [NAME ...] [--misses N]

TRUTH holds `<name>.calls.tsv.gz` files. After a `#` line that names the commit and the judge, each row is a calling
file, a called name, and the file that declares it: `-` if that is outside the repository, `?` if the judge could not
tell. CHECKOUTS holds a checkout for each name. Exits with 1 if precision is under 97% or recall under 95%.
"""

import argparse
import gzip
import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

SUFFIX = ".calls.tsv.gz"
MIN_PRECISION, MIN_RECALL = 0.97, 0.95
OUTSIDE, UNKNOWN = "-", "?"
EXAMPLES_PER_NAME = 3


class Call(NamedTuple):
    caller: str
    name: str
    target: str


class Score(NamedTuple):
    right: set[Call]
    wrong: set[Call]
    missing: set[Call]

    @property
    def precision(self):
        return len(self.right) / max(1, len(self.right) + len(self.wrong))

    @property
    def recall(self):
        return len(self.right) / max(1, len(self.right) + len(self.missing))


def read_truth(checkout, truth_file):
    header, *rows = gzip.decompress(truth_file.read_bytes()).decode().splitlines()
    head = subprocess.run(["git", "rev-parse", "HEAD"], cwd=checkout, capture_output=True, text=True).stdout.strip()
    commit = re.search(r"\b[0-9a-f]{40}\b", header)
    if commit and head and commit[0] != head:
        sys.exit(f"{checkout} is at {head}, but its truth was made at {commit[0]}.")
    return {Call(*row.split("\t")) for row in rows if row}


def claimed_calls(archmate, checkout):
    """Each call in the graph, with the first line on which it is made."""
    process = subprocess.run([archmate, "graph", checkout, "--format", "json"], capture_output=True, text=True)
    if process.returncode:
        sys.exit(f"archmate graph failed on {checkout}:\n{process.stderr[-2000:]}")
    graph = json.loads(process.stdout)
    nodes, lines = {node["id"]: node for node in graph["nodes"]}, {}
    for edge in graph["edges"]:
        if edge["kind"] == "calls":
            callee = nodes[edge["to"]]
            lines.setdefault(Call(edge["file"], callee["name"], callee["file"] or ""), edge["line"])
    return lines


def score(claimed, truth):
    """A claim is wrong only where the judge resolved every call of that name in that file."""
    expected = {call for call in truth if call.target not in (OUTSIDE, UNKNOWN, call.caller)}
    settled = {call[:2] for call in truth} - {call[:2] for call in truth if call.target == UNKNOWN}
    wrong = {call for call in claimed - expected if call.target != call.caller and call[:2] in settled}
    return Score(claimed & expected, wrong, expected - claimed)


def grouped(calls, key):
    groups = defaultdict(list)
    for call in sorted(calls):
        groups[key(call)].append(call)
    return groups


def print_misses(label, misses, other_side, other_calls, lines, limit):
    """The names with the most misses, each beside what the other side says of the same call."""
    others = grouped(other_calls, lambda call: call[:2])
    by_name = grouped(misses, lambda call: call.name)
    for name in sorted(by_name, key=lambda name: (-len(by_name[name]), name))[:limit]:
        print(f"  {label} {name}: {len(by_name[name])}")
        for call in by_name[name][:EXAMPLES_PER_NAME]:
            place = f"{call.caller}:{lines[call]}" if call in lines else call.caller
            instead = ", ".join(other.target for other in others[call[:2]]) or "nothing"
            print(f"    {place} -> {call.target} ({other_side}: {instead})")


def measure(archmate, checkout, truth_file, misses):
    truth, lines = read_truth(checkout, truth_file), claimed_calls(archmate, checkout)
    result = score(set(lines), truth)
    total = len(result.right) + len(result.missing)
    print(
        f"{checkout.name:28} {total:6} true calls  precision {result.precision:7.2%}  recall {result.recall:7.2%}"
        f"  ({len(result.wrong)} wrong, {len(result.missing)} missing)",
        flush=True,
    )
    print_misses("wrong", result.wrong, "judge", truth, lines, misses)
    print_misses("missing", result.missing, "graph", lines, lines, misses)
    return result.precision >= MIN_PRECISION and result.recall >= MIN_RECALL


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("truth", type=Path)
    parser.add_argument("names", nargs="*", help="only these checkouts")
    parser.add_argument("--misses", type=int, default=0, metavar="N", help="print the N names most often missed")
    parser.add_argument("--archmate", default=Path(sys.executable).with_name("archmate"), help="the program to score")
    options = parser.parse_intermixed_args()
    names = options.names or sorted(file.name.removesuffix(SUFFIX) for file in options.truth.glob(f"*{SUFFIX}"))
    if not names:
        parser.error(f"{options.truth} has no *{SUFFIX} file")
    pairs = [(options.checkouts / name, options.truth / f"{name}{SUFFIX}") for name in names]
    if absent := [str(path) for pair in pairs for path in pair if not path.exists()]:
        parser.error(f"not found: {', '.join(absent)}")
    met = [measure(options.archmate, checkout, truth_file, options.misses) for checkout, truth_file in pairs]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
