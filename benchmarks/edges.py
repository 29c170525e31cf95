"""Precision and recall of Archmate's edges.

    python benchmarks/edges.py CORPUS TRUTH [NAME ...] [--show N]

TRUTH holds `<name>.edges.tsv.gz` files: a `#` line that says how the edges were made, then a source and a target on
each line. CORPUS holds a checkout for each name. Exits with 1 if a figure is under 99%.
"""

import argparse
import gzip
import posixpath
import re
import sys
from pathlib import Path

from archmate.graph.codebase import Codebase
from archmate.repository.repository import open_repository

SUFFIX = ".edges.tsv.gz"
TARGET = 0.99
_OTHER_PLATFORM = re.compile(r"_(windows|darwin|freebsd|netbsd|openbsd|plan9|js|wasm|arm64|arm|386)\.go$")
_LINUX_TAGS = {"linux", "unix", "amd64", "gc"}


def edges_in_scope(codebase, method):
    """Only the files that the tool behind the truth was given, as its header says."""
    pairs = {(edge.source, edge.target) for edge in codebase.edges}
    if "go list" in method:
        built = {path for path in codebase.files if is_built_on_linux(codebase, path)}
        packages = {(posixpath.dirname(source) or ".", target) for source, target in pairs if source in built}
        return {(source, target) for source, target in packages if source != target}
    if "javac" in method:
        return {pair for pair in pairs if all(re.search(r"src/main/java/.*\.java$", path) for path in pair)}
    if "grimp" in method:
        package = re.search(r'build_graph\("(\w+)"', method)[1]
        return {pair for pair in pairs if all(re.fullmatch(rf"{package}/.*\.py", path) for path in pair)}
    folders = tuple(f"{folder}/" for folder in re.search(r" on ([^,;]+)", method)[1].split())
    if "kotlinc" in method:
        return {pair for pair in pairs if all(path.startswith(folders) and path.endswith(".kt") for path in pair)}
    return {pair for pair in pairs if pair[0].startswith(folders)}


def is_built_on_linux(codebase, path):
    if not path.endswith(".go") or path.endswith("_test.go") or _OTHER_PLATFORM.search(path):
        return False
    constraint = re.search(r"^//go:build (.*)", codebase.repository.read(path), re.MULTILINE)
    return not constraint or holds(constraint[1])


def holds(constraint):
    constraint = re.sub(r"[\w.]+", lambda tag: str(int(tag[0] in _LINUX_TAGS or tag[0][:4] == "go1.")), constraint)
    while "(" in constraint:
        constraint = re.sub(r"\(([^()]*)\)", lambda group: str(int(any_clause_holds(group[1]))), constraint)
    return any_clause_holds(constraint)


def any_clause_holds(flat):
    return any(all(term.strip() in ("1", "!0") for term in clause.split("&&")) for clause in flat.split("||"))


def measure(checkout, truth_file, show):
    method, *rows = gzip.decompress(truth_file.read_bytes()).decode().splitlines()
    truth = {tuple(row.split("\t")) for row in rows}
    if not truth:
        sys.exit(f"{truth_file} has no edges")
    found = edges_in_scope(Codebase(open_repository(checkout)), method)
    right = len(found & truth)
    precision, recall = right / max(1, len(found)), right / len(truth)
    print(f"{checkout.name:24} {len(truth):6} true edges  precision {precision:7.2%}  recall {recall:7.2%}")
    for label, pairs in (("extra", found - truth), ("missed", truth - found)):
        for source, target in sorted(pairs)[:show]:
            print(f"  {label} {source} -> {target}")
    return min(precision, recall) >= TARGET


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("truth", type=Path)
    parser.add_argument("names", nargs="*", help="only these checkouts")
    parser.add_argument("--show", type=int, default=0, metavar="N", help="print N extra and N missed edges")
    options = parser.parse_args()
    names = options.names or sorted(file.name.removesuffix(SUFFIX) for file in options.truth.glob(f"*{SUFFIX}"))
    if not names:
        parser.error(f"{options.truth} has no *{SUFFIX} file")
    met = [measure(options.corpus / name, options.truth / f"{name}{SUFFIX}", options.show) for name in names]
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
