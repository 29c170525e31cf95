"""Check that a fleet agrees with `check`, and time how it scales.

    python benchmarks/fleet.py REPOSITORY...

Give it at least 15 real checkouts. Memory is the peak of the largest process, so this needs a Unix.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RULES = 'include("preset:mvc")\ninclude("preset:naming")\ninclude("preset:rest")\n'
ARCHMATE = [sys.executable, "-m", "archmate"]


def run(words, home):
    """The JSON, the wall time and the peak memory in MB."""
    started = time.perf_counter()
    environment = os.environ | {"ARCHMATE_HOME": str(home)}
    command = [*ARCHMATE, *map(str, words), "--format", "json"]
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    return json.loads(output), time.perf_counter() - started, usage.ru_maxrss / 1024


def fleet(scratch, repositories, home, *options):
    (scratch / "list").write_text("\n".join(map(str, repositories)))
    return run(["fleet", scratch / "list", "--spec", scratch / "company.rules", *options], scratch / home)


def generated(scratch, count):
    for number in range(count):
        root = scratch / "generated" / f"service-{number}"
        for layer, uses in (("controller", "service"), ("service", "repository"), ("repository", "controller")):
            (root / "shop" / layer).mkdir(parents=True, exist_ok=True)
            (root / "shop" / layer / "orders.py").write_text(f"import shop.{uses}.orders\n")
        yield root


def real(scratch, repositories):
    board, two, _ = fleet(scratch, repositories, "two", "--workers", 2)
    serial = fleet(scratch, repositories, "one", "--workers", 1)[1]
    again = fleet(scratch, repositories, "two", "--workers", 2)[1]
    agreeing = 0
    for row in board["repos"]:
        alone = run(["check", row["repo"], "--spec", scratch / "company.rules"], scratch / "alone")[0]["findings"]
        agreeing += [result | {"rules": "company"} for result in alone] == row["findings"]
    findings = sum(len(row["findings"]) for row in board["repos"])
    languages = sorted({language for row in board["repos"] for language in row["languages"]})
    print(f"{agreeing} of {len(repositories)} agree with check, on {findings:,} findings in {', '.join(languages)}")
    print(f"One worker {serial:.1f} s, two {two:.1f} s: {serial / two:.2f}x. Unchanged, {again:.1f} s")


def scale(scratch, sizes):
    repositories = list(generated(scratch, max(sizes)))
    for size in sizes:
        board, seconds, memory = fleet(scratch, repositories[:size], f"scale-{size}", "--workers", 2)
        assert [row["status"] for row in board["repos"]] == ["failed"] * size
        print(f"{size:,} generated: {seconds:.1f} s, {1000 * seconds / size:.0f} ms each, {memory:.0f} MB")
        if size == min(sizes):
            serial = fleet(scratch, repositories[:size], "scale-alone", "--workers", 1)[1]
            print(f"The same on one worker: {serial:.1f} s, so two are {serial / seconds:.2f}x faster")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("repositories", nargs="+", type=lambda name: Path(name).resolve())
    parser.add_argument("--sizes", nargs="+", type=int, default=[100, 1000])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "company.rules").write_text(RULES)
        real(Path(folder), options.repositories)
        scale(Path(folder), options.sizes)
