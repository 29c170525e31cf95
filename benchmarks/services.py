"""Services and links against labelled applications, and the CPU time of a cold run.

    python benchmarks/services.py CORPUS TRUTH [NAME...] [--misses] [--code2dfd PYTHON FOLDER]

TRUTH has a file OWNER+NAME.services.json for each application, with `services` and `links` and, for what is left
unjudged, `arguable_services` and `arguable_links`. CORPUS has the checkouts. Links are compared without direction.
"""

import argparse
import compileall
import json
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import archmate


def key(name):
    return re.sub(r"[\W_]", "", name.lower())


def timed(command, **options):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, capture_output=True, text=True, **options)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compare(found, truth):
    """For services and for links: what was claimed, and what is true. An external service may be left unlabelled."""
    arguable = set(map(key, truth.get("arguable_services", ())))
    true_services = set(map(key, truth["services"])) - arguable
    labels = {}
    for service in found["services"]:
        names = [key(name) for name in (service["name"], *service["aliases"])]
        if free := [name for name in names if name in true_services and name not in labels.values()]:
            labels[service["name"]] = free[0]
        elif not service["external"] and arguable.isdisjoint(names):
            labels[service["name"]] = f"?{service['name']}"
    unjudged = {frozenset(map(key, pair)) for pair in truth.get("arguable_links", ())}
    true_links = {pair for link in truth["links"] if (pair := frozenset(map(key, link))) <= true_services}
    claimed = {frozenset(labels.get(link[end]) for end in ("from", "to")) for link in found["links"]}
    claimed = {pair for pair in claimed if len(pair - {None}) == 2}
    return {"services": (set(labels.values()), true_services), "links": (claimed - unjudged, true_links - unjudged)}


def score(right, claimed, true):
    return f"{right} right of {claimed} claimed and {true} true, F1 {2 * right / (claimed + true):.3f}"


def code2dfd_seconds(python, folder, checkout):
    """On a copy, since it checks commits out, and without the picture, for which it would ask a public server."""
    start = "import code2DFD, output_generators.visualizer as pictures\n"
    start += "pictures.output_png = lambda path: None\ncode2DFD.cli_invocation()"
    with tempfile.TemporaryDirectory() as scratch:
        tool, clone = (
            shutil.copytree(folder, f"{scratch}/tool", ignore=shutil.ignore_patterns(".git")),
            f"{scratch}/app",
        )
        shutil.copytree(checkout, clone, ignore=shutil.ignore_patterns(".git"))
        git = ["git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
        for step in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "copy"]):
            subprocess.run([*git, *step], cwd=clone, check=True, capture_output=True)
        subprocess.run([python, "-m", "compileall", "-q", tool], capture_output=True)
        return timed([python, "-c", start, "--repo_url", clone], cwd=tool)[1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("truth", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--misses", action="store_true")
    parser.add_argument("--code2dfd", nargs=2, help="A Python that can run Code2DFD, and its checkout, to time it too")
    options = parser.parse_args()
    compileall.compile_dir(Path(archmate.__file__).parent, quiet=1)  # as an installation does
    totals, seconds = {"services": Counter(), "links": Counter()}, Counter()
    for file in sorted(options.truth.glob("*.services.json")):
        name = file.name.removesuffix(".services.json")
        if options.names and not any(wanted in name for wanted in options.names):
            continue
        with tempfile.TemporaryDirectory() as home:
            command = [sys.executable, "-m", "archmate", "services", options.corpus / name, "--format", "json"]
            output, used = timed(command, env=os.environ | {"ARCHMATE_HOME": home})
        times = {"Archmate": used}
        if options.code2dfd:
            times["Code2DFD"] = code2dfd_seconds(*options.code2dfd, options.corpus / name)
        seconds.update(times)
        print(name, *(f"{tool} {spent:.2f} s" for tool, spent in times.items()))
        for what, (claimed, true) in compare(json.loads(output), json.loads(file.read_text())).items():
            counts = {"right": len(claimed & true), "claimed": len(claimed), "true": len(true)}
            totals[what].update(counts)
            print(f"  {what}: {score(**counts)}")
            for label, items in (("wrong", claimed - true), ("missed", true - claimed)) if options.misses else ():
                if items:
                    print(
                        f"    {label}:",
                        *sorted(item if what == "services" else "-".join(sorted(item)) for item in items),
                    )
    for what, counts in totals.items():
        print(f"All {what}: {score(**counts)}")
    print("CPU:", *(f"{tool} {spent:.2f} s" for tool, spent in seconds.items()))


if __name__ == "__main__":
    main()
