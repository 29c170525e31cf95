"""Time `archmate check` beside the best tool for each language, each checking the same layer rule.

    python benchmarks/scan_speed.py CORPUS

CORPUS holds `django` (the unpacked wheel), `typeorm+typeorm` and `apache+dubbo`; only copies are changed. The peers
`lint-imports`, `depcruise` and `checkstyle` are taken from PATH. Times are the median wall times of whole processes,
run in turn. Cold means without the tool's own cache. Memory is read from /proc, so this needs Linux.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from archmate.graph.codebase import Codebase
from archmate.repository.repository import open_repository

LAYERS = """foundation {{
    layered {{
        layer("low") {{ {low} }}
        layer("high") {{ {high} }}
        dependency {{ "high" dependedOn "low" }}
    }}
    {naming}
}}
"""
NAMING = 'naming { class_level { style("UpperCamelCase") }; function_level { style("LowerCamelCase") } }'
REST = 'rest_api { uri_construction { pattern("/api/.*") }; http_action("GET", "POST"); status_code(200, 201) }'
# Checkstyle never caches a file with a violation, so a rule that few files break is fairest to it.
DUBBO_LAYERS = {"low": 'pattern("org.apache.dubbo.registry")', "high": 'pattern("org.apache.dubbo.config")'}
IMPORT_LINTER = """[importlinter]
root_package = django
[importlinter:contract:layers]
name = layers
type = forbidden
source_modules = django.utils
forbidden_modules = django.db
allow_indirect_imports = True
"""
CHECKSTYLE = """<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN" "configuration_1_3.dtd">
<module name="Checker">
  <property name="cacheFile" value="{cache}"/>
  <module name="TreeWalker"><module name="ImportControl"><property name="file" value="{rules}"/></module></module>
</module>
"""
IMPORT_CONTROL = """<!DOCTYPE import-control PUBLIC "-//Checkstyle//DTD ImportControl Configuration 1.4//EN" "i.dtd">
<import-control pkg=".*" regex="true" strategyOnMismatch="allowed">
  <subpackage name="apache.dubbo.registry"><disallow pkg="org.apache.dubbo.config"/></subpackage>
</import-control>
"""


def process_tree(pid):
    yield pid
    for thread in Path(f"/proc/{pid}/task").iterdir():
        for child in (thread / "children").read_text().split():
            yield from process_tree(child)


class Tool(NamedTuple):
    command: list[str | Path]
    folder: Path
    cache: Path
    environment: dict[str, str]

    def start(self, *more, output=subprocess.PIPE):
        command, environment = [*self.command, *more], os.environ | self.environment
        return subprocess.Popen(command, cwd=self.folder, env=environment, stdout=output, stderr=output, text=True)

    def output(self, *more):
        return self.start(*more).communicate()[0]

    def forget(self):
        shutil.rmtree(self.cache, ignore_errors=True)
        self.cache.mkdir()

    def seconds(self, violation):
        """A run counts only if it fails and reports the violation."""
        start = time.perf_counter()
        process = self.start()
        output, errors = process.communicate()
        elapsed = time.perf_counter() - start
        if process.returncode == 0 or not re.search(violation, output):
            sys.exit(f"{self.command[0]} did not report the violation:\n{output[:2000]}{errors[-2000:]}")
        return elapsed

    def cold_megabytes(self):
        """The most that the process and its workers held at one moment, with a shared page counted once."""
        self.forget()
        process, most = self.start(output=subprocess.DEVNULL), 0
        while process.poll() is None:
            with suppress(OSError):  # a process ended while it was being read
                held = "".join(Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in process_tree(process.pid))
                own_peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
                most = max(most, sum(map(int, re.findall(r"\nPss:\s*(\d+)", held))), *map(int, own_peak))
            time.sleep(0.005)
        return most / 1024


class Contest(NamedTuple):
    title: str
    ours: Tool
    peer: Tool
    offenders: str
    """Finds each offending file or module in the peer's output."""
    changed: Path


def write(path, text):
    path.write_text(text)
    return path


def archmate(root, rules, name="layers"):
    spec, home = write(root.parent / f"{name}.rules", rules), root.parent / f"{name}-home"
    command = [Path(sys.executable).with_name("archmate"), "check", "--spec", spec]
    return Tool(command, root, home, {"ARCHMATE_HOME": str(home)})


def sources(root, *languages):
    """The files that `check` reads, which leaves tests out."""
    files = Codebase(open_repository(root), tests=False).files.values()
    return [file.path for file in files if file.language in languages]


def django(root):
    cache, config = root.parent / "peer-cache", write(root.parent / "importlinter.ini", IMPORT_LINTER)
    rules = LAYERS.format(low='pattern("django.utils")', high='pattern("django.db")', naming="")
    peer = Tool(["lint-imports", config, "--cache-dir", cache], root, cache, {})
    offenders = r"(django\.utils[\w.]*) -> django\.db"
    return Contest("import-linter on Django", archmate(root, rules), peer, offenders, root / "django/shortcuts.py")


def typeorm(root):
    cache = root.parent / "peer-cache"
    rule = {"name": "layers", "severity": "error", "from": {"path": "^src/util/"}, "to": {"path": "^src/driver/"}}
    options = {"tsPreCompilationDeps": True, "cache": {"folder": str(cache)}}
    config = write(root.parent / "cruiser.json", json.dumps({"forbidden": [rule], "options": options}))
    rules = LAYERS.format(low='path("src/util/**")', high='path("src/driver/**")', naming="")
    peer = Tool(["depcruise", "--config", config, *sources(root, "typescript", "javascript")], root, cache, {})
    offenders = r"layers: (\S+)\.ts"
    return Contest("dependency-cruiser on typeorm", archmate(root, rules), peer, offenders, root / "src/globals.ts")


def dubbo(root):
    cache, control = root.parent / "peer-cache", write(root.parent / "import-control.xml", IMPORT_CONTROL)
    config = write(root.parent / "checkstyle.xml", CHECKSTYLE.format(cache=cache / "files", rules=control))
    files = sources(root, "java")
    peer = Tool(["checkstyle", "-c", config, *files], root, cache, {})
    ours, offenders = archmate(root, LAYERS.format(**DUBBO_LAYERS, naming="")), r"/java/(\S+)\.java:.*Disallowed"
    return Contest("Checkstyle on Dubbo", ours, peer, offenders, root / files[0])


def confirm_same_job(contest):
    """Archmate must report every offender that the peer does. It finds more where a use needs no import."""
    contest.peer.forget()
    expected = {name.replace(".", "/") for name in re.findall(contest.offenders, contest.peer.output())}
    reported = [finding["file"] for finding in json.loads(contest.ours.output("--format", "json"))["findings"]]
    if not expected or (missed := [name for name in expected if not any(name in file for file in reported)]):
        sys.exit(f"{contest.title}: the two sides disagree on {missed if expected else 'whether the rule is broken'}.")


def medians(entrants, state, runs, changed=None):
    times = [[] for _ in entrants]
    for _ in range(runs):
        if state == "one file changed":
            with changed.open("a") as file:
                file.write("\n")
            time.sleep(0.1)
        for (tool, violation), own in zip(entrants, times, strict=True):
            if state == "cold":
                tool.forget()
            own.append(tool.seconds(violation))
    return [statistics.median(own) for own in times]


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def race(contest, runs):
    confirm_same_job(contest)
    entrants, peer_times = [(contest.ours, "layer-dependency"), (contest.peer, contest.offenders)], {}
    for state in ("cold", "warm", "one file changed"):
        ours, peer_times[state] = medians(entrants, state, runs, contest.changed)
        row(contest.title, state, f"{ours:.3f} s", f"{peer_times[state]:.3f} s", f"{peer_times[state] / ours:.2f}x")
    return peer_times["cold"]


def ten_copies(root):
    tenfold = root.parent / "tenfold"
    for number in range(10):
        shutil.copytree(root, tenfold / f"copy{number}", symlinks=True, ignore=shutil.ignore_patterns(".git"))
    for step in (["init", "-q"], ["add", "-A"]):
        subprocess.run(["git", *step], cwd=tenfold, check=True, capture_output=True)
    os.sync()  # or the runs would compete with writing the copies
    return tenfold


def at_scale(contest, peer_seconds, runs):
    root = contest.ours.folder
    full = archmate(root, LAYERS.format(**DUBBO_LAYERS, naming=NAMING) + REST, "full")
    (seconds,), megabytes = medians([(full, "naming")], "cold", runs), full.cold_megabytes()
    ratio = f"{peer_seconds / seconds:.1f}x"
    row(contest.title, "cold, with naming and REST rules", f"{seconds:.3f} s", f"{peer_seconds:.3f} s", ratio)
    tenfold = ten_copies(root)
    print("\n| Cold | Dubbo | Ten times Dubbo | Growth |\n|---|---|---|---|")
    for title, tool in (("Layer rule", contest.ours), ("With naming and REST rules", full)):
        large = tool._replace(folder=tenfold)
        single, ten = medians([(tool, "layer-dependency"), (large, "layer-dependency")], "cold", min(runs, 3))
        row(f"{title}: time", f"{single:.2f} s", f"{ten:.2f} s", f"{ten / single:.1f}x")
        single, ten = megabytes if tool is full else tool.cold_megabytes(), large.cold_megabytes()
        row(f"{title}: peak memory", f"{single:.0f} MB", f"{ten:.0f} MB", f"{ten / single:.1f}x")


CONTESTS = {"django": django, "typeorm+typeorm": typeorm, "apache+dubbo": dubbo}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--only", choices=CONTESTS)
    arguments = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed tool is compiled once, not at each start
    print("| Peer | Run | Archmate | Peer | Times faster |\n|---|---|---|---|---|")
    for name in [arguments.only] if arguments.only else CONTESTS:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ.update(ARCHMATE_HOME=f"{scratch}/home", PYTHONPYCACHEPREFIX=f"{scratch}/bytecode")
            root = shutil.copytree(arguments.corpus / name, Path(scratch, name), symlinks=True)
            os.sync()
            contest = CONTESTS[name](root)
            if not shutil.which(contest.peer.command[0]):
                sys.exit(f"{contest.peer.command[0]} is not on PATH.")
            peer_seconds = race(contest, arguments.runs)
            if CONTESTS[name] is dubbo:
                at_scale(contest, peer_seconds, arguments.runs)


if __name__ == "__main__":
    main()
