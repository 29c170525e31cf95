"""Compare the JSON that two versions of Archmate give for each command that needs no model.

    python benchmarks/compare_outputs.py OLD_ARCHMATE NEW_ARCHMATE CHECKOUT... [--keep FOLDER] [--examples N]

Each version works on its own copy of a checkout, with an empty ARCHMATE_HOME and no model. `--keep` stores the old
version's output and uses it again; with `-` for NEW_ARCHMATE that is all that is done. Differences are counted by
command and JSON path. Exits with 1 if there are any.
"""

import argparse
import json
import operator
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

# The order matters: `init` writes the rules that the commands after it read.
COMMANDS = {
    "intro": ["intro"],
    "layers": ["layers"],
    "deps": ["deps"],
    "endpoints": ["endpoints"],
    "domain": ["domain"],
    "check": ["check"],
    "check-preset": ["check", "--spec", "preset:ddd"],
    "explain": ["explain", "How is a user authenticated?"],
    "explain-callers": ["explain", "Who calls save?"],
    "ask": ["ask", "Which layers does this system have?"],
    "route": ["route", "列出所有接口", "--local"],
    "fleet": ["fleet", "../fleet.txt", "--workers", "1"],
    "init": ["init", "--force"],
    "check-after-init": ["check", "--no-baseline"],
    "check-since": ["check", "--since", "HEAD"],
    "baseline": ["baseline"],
    "spec-check": ["spec", "check", "archmate.rules"],
    "spec-fmt": ["spec", "fmt", "archmate.rules"],
    "spec-draw": ["spec", "draw", "archmate.rules"],
    "audit": ["audit"],
    "conversations": ["conversations"],
}
MAX_EXAMPLE_LENGTH = 200


class Difference(NamedTuple):
    path: str
    kind: str
    example: str


def run_commands(archmate, checkout, names):
    """Each command's exit code and JSON, or its message if it gave no JSON."""
    results = {}
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(checkout, Path(scratch, checkout.name), symlinks=True)
        Path(scratch, "fleet.txt").write_text(f"{copy}\n")
        environment = os.environ | {"ARCHMATE_HOME": f"{scratch}/.home"}
        environment.pop("ARCHMATE_MODEL", None)
        for name in names:
            command = [archmate, *COMMANDS[name], "--format", "json"]
            process = subprocess.run(
                command, cwd=copy, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
            )
            output, errors = (text.replace(scratch, "SCRATCH") for text in (process.stdout, process.stderr))
            try:
                results[name] = {"exit": process.returncode, "json": json.loads(output)}
            except ValueError:
                results[name] = {"exit": process.returncode, "message": output + errors}
    return results


def with_prerequisites(names):
    order = list(COMMANDS)
    needs_rules = any(order.index(name) > order.index("init") for name in names)
    return [name for name in order if name in names or (name == "init" and needs_rules)]


def old_results(options, checkout, names):
    if not options.keep:
        return run_commands(options.old, checkout, names)
    commit = subprocess.run(["git", "rev-parse", "HEAD"], cwd=checkout, capture_output=True, text=True).stdout
    folder = options.keep / checkout.name / (commit[:12] or "unversioned")
    if absent := [name for name in names if not (folder / f"{name}.json").exists()]:
        save(run_commands(options.old, checkout, with_prerequisites(absent)), folder)
    return {name: json.loads((folder / f"{name}.json").read_bytes()) for name in names}


def save(results, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name, result in results.items():
        (folder / f"{name}.json").write_text(json.dumps(result, ensure_ascii=False, indent=1), encoding="utf-8")


def canonical(value):
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def brief(value):
    return canonical(value)[:MAX_EXAMPLE_LENGTH]


def change(old, new):
    """Long texts are shown from just before the place where they part."""
    if isinstance(old, str) and isinstance(new, str):
        shared = sum(1 for _ in takewhile(bool, map(operator.eq, old, new)))
        start = max(0, shared - MAX_EXAMPLE_LENGTH // 2)
        old, new = old[start:], new[start:]
    return f"{brief(old)} -> {brief(new)}"


def differences(old, new, path=""):
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            if key not in new:
                yield Difference(f"{path}.{key}", "field removed", brief(old[key]))
            elif key not in old:
                yield Difference(f"{path}.{key}", "field added", brief(new[key]))
            else:
                yield from differences(old[key], new[key], f"{path}.{key}")
    elif isinstance(old, list) and isinstance(new, list):
        yield from list_differences(old, new, f"{path}[]")
    elif canonical(old) != canonical(new):
        yield Difference(path, "changed", change(old, new))


def list_differences(old, new, path):
    """Items are matched by content, so that one insertion does not change all that follow it."""
    partners = match_items(old, new)
    for index, item in enumerate(old):
        if index in partners:
            yield from differences(item, new[partners[index]], path)
        else:
            yield Difference(path, "item removed", brief(item))
    for index in sorted(set(range(len(new))) - set(partners.values())):
        yield Difference(path, "item added", brief(new[index]))
    if (order := [partners[index] for index in sorted(partners)]) != sorted(order):
        yield Difference(path, "reordered", f"{len(order)} items")


def match_items(old, new):
    """The new index of each old item: an equal one, or else the object that shares most, and half, of its fields."""
    positions, partners = defaultdict(list), {}
    for index, item in reversed(list(enumerate(new))):
        positions[canonical(item)].append(index)
    for index, item in enumerate(old):
        if equal := positions[canonical(item)]:
            partners[index] = equal.pop()
    holders = defaultdict(set)
    for index in set(range(len(new))) - set(partners.values()):
        for field in fields(new[index]):
            holders[field].add(index)
    candidates = []
    for index in set(range(len(old))) - set(partners):
        own = fields(old[index])
        shared = Counter(other for field in own for other in holders[field])
        best = sorted((-count, index, other) for other, count in shared.items() if 2 * count >= len(own))
        candidates += best[:10]
    taken = set()
    for _, index, other in sorted(candidates):
        if index not in partners and other not in taken:
            partners[index] = other
            taken.add(other)
    return partners


def fields(item):
    return [(key, canonical(value)) for key, value in item.items()] if isinstance(item, dict) else []


def print_summary(found, names, examples):
    for name in names:
        print(f"{name}: {'differs' if found[name] else 'the same'}")
        for (path, kind), by_checkout in sorted(found[name].items()):
            counts = ", ".join(f"{checkout} {len(cases)}" for checkout, cases in by_checkout.items())
            print(f"  {path.removeprefix('.json') or '.'}  {kind}: {counts}")
            for checkout, cases in list(by_checkout.items())[:examples]:
                print(f"      {checkout}: {cases[0]}")


def program(name):
    if name != "-" and not shutil.which(name):
        raise argparse.ArgumentTypeError(f"{name} is not a program")
    return None if name == "-" else os.path.abspath(shutil.which(name))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("old", type=program)
    parser.add_argument("new", type=program)
    parser.add_argument("checkouts", type=Path, nargs="+")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="where the old version's output is kept")
    parser.add_argument("--save-new", type=Path, metavar="FOLDER", help="write the new version's output here")
    parser.add_argument("--only", nargs="+", choices=COMMANDS, default=list(COMMANDS), metavar="COMMAND")
    parser.add_argument("--examples", type=int, default=2, metavar="N", help="examples of each difference")
    options = parser.parse_args()
    if not options.old or not (options.new or options.keep):
        parser.error("`-` stands only for the new version, and needs --keep")
    names, found = with_prerequisites(options.only), defaultdict(lambda: defaultdict(lambda: defaultdict(list)))
    for checkout in map(Path.resolve, options.checkouts):
        print(checkout.name, file=sys.stderr)
        old = old_results(options, checkout, names)
        if not options.new:
            continue
        new = run_commands(options.new, checkout, names)
        if options.save_new:
            save(new, options.save_new / checkout.name)
        for name in names:
            for difference in differences(old[name], new[name]):
                found[name][difference.path, difference.kind][checkout.name].append(difference.example)
    if options.new:
        print_summary(found, names, options.examples)
    return 1 if any(found.values()) else 0


if __name__ == "__main__":
    sys.exit(main())
