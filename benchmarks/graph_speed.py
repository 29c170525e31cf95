"""Time the code graph, and the commands that stand on it, beside CodeGraph.

    python benchmarks/graph_speed.py CHECKOUTS --codegraph PATH [--only PART ...]

    graph    `graph` cold beside `codegraph init`, in time and memory, and after one edit beside `codegraph sync`
    check    `check` with the rules that `init` writes: cold and after one edit, also with `--since HEAD`
    impact   warm `impact` beside `codegraph impact`
    scale    `graph` and `check` on ten copies of a repository against one

CHECKOUTS holds git checkouts named OWNER+NAME. Each tool works on its own copy. An edit adds a function to the
production file of median size. Times are the median wall times of whole processes, run in turn. Memory is the most
that a process and its descendants hold at one moment, taken in a run of its own from /proc, so this needs Linux.
"""

import argparse
import itertools
import os
import re
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from scan_speed import Tool, row, sources, ten_copies

GRAPH_REPOSITORIES = [
    "apache+dubbo",
    "apolloconfig+apollo",
    "gohugoio+hugo",
    "woodpecker-ci+woodpecker",
    "typeorm+typeorm",
    "mealie-recipes+mealie",
    "YunaiV+ruoyi-vue-pro",
]
CHECK_REPOSITORY, IMPACT_REPOSITORY, SCALE_REPOSITORY = "YunaiV+ruoyi-vue-pro", "apache+dubbo", "macrozheng+mall"
NEW_FUNCTIONS = {
    "java": "\n    static int {name}(int count) {{\n        return count + 1;\n    }}\n",
    "kotlin": "\nfun {name}(count: Int): Int = count + 1\n",
    "go": "\nfunc {name}(count int) int {{\n\treturn count + 1\n}}\n",
    "typescript": "\nexport function {name}(count: number): number {{\n    return count + 1\n}}\n",
    "python": "\n\ndef {name}(count):\n    return count + 1\n",
}
JAVA_CLASS = re.compile(rb"^public (final |abstract )?class ", re.MULTILINE)
# By default CodeGraph sends usage statistics, looks for updates, and may leave a server running.
CODEGRAPH_ENVIRONMENT = {"DO_NOT_TRACK": "1", "CODEGRAPH_NO_DAEMON": "1", "CODEGRAPH_NO_DOWNLOAD": "1"}
COMPARISON = "\n| Repository | Work | Archmate | CodeGraph | Times better |\n|---|---|---|---|---|"


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    output: str


def run(tool):
    """A run counts only if it does its job, which for `check` may be to report findings."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    process = tool.start()
    output, errors = process.communicate()
    seconds, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    if process.returncode not in ((0, 1) if tool.command[1] == "check" else (0,)) or not output:
        command = " ".join(map(str, tool.command))
        sys.exit(f"{command} exited with {process.returncode}:\n{output[-2000:]}{errors[-2000:]}")
    return Run(seconds, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, output)


def cold_run(tool):
    tool.forget()
    return run(tool)


def medians(tools, runs, timer=run, before_round=lambda: None):
    rounds = []
    for _ in range(runs):
        before_round()
        rounds.append([timer(tool).seconds for tool in tools])
    return [statistics.median(times) for times in zip(*rounds, strict=True)]


class Workspace(NamedTuple):
    """A copy of one repository for each tool."""

    ours: Path
    theirs: Path
    codegraph_program: str

    def archmate(self, *arguments):
        home = self.ours.parent / "home"
        program = Path(sys.executable).with_name("archmate")
        return Tool([program, *arguments], self.ours, home, {"ARCHMATE_HOME": str(home)})

    def codegraph(self, *arguments):
        command = [self.codegraph_program, *arguments]
        return Tool(command, self.theirs, self.theirs / ".codegraph", CODEGRAPH_ENVIRONMENT)


@contextmanager
def copies(options, name):
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["ARCHMATE_HOME"] = f"{scratch}/home"
        ours, theirs = (
            shutil.copytree(options.checkouts / name, Path(scratch, side, name), symlinks=True)
            for side in ("archmate", "codegraph")
        )
        os.sync()  # or the runs would compete with writing the copies
        yield Workspace(ours, theirs, options.codegraph)


class Editor:
    """Adds one function after another to the same file in both copies, in the repository's main language."""

    def __init__(self, workspace):
        self.roots, self.numbers = (workspace.ours, workspace.theirs), itertools.count(1)
        by_language = {language: sources(workspace.ours, language) for language in NEW_FUNCTIONS}
        self.language, paths = max(by_language.items(), key=lambda entry: len(entry[1]))
        texts = {path: (workspace.ours / path).read_bytes() for path in paths}
        editable = [path for path in paths if self.language != "java" or JAVA_CLASS.search(texts[path])]
        self.path = sorted(editable, key=lambda path: (len(texts[path]), path))[len(editable) // 2]
        print(f"Editing {self.path}", file=sys.stderr)

    def add_function(self):
        self.last_name = f"appended{next(self.numbers)}"
        function = NEW_FUNCTIONS[self.language].format(name=self.last_name).encode()
        for file in (root / self.path for root in self.roots if root):
            text = file.read_bytes()
            end = text.rindex(b"}") if self.language == "java" else len(text)
            file.write_bytes(text[:end] + function + text[end:])
        time.sleep(0.1)

    def confirm_seen(self, tool):
        if self.path not in (output := run(tool).output) or f'"{self.last_name}"' not in output:
            sys.exit(f"{tool.command[0]} does not know the function that was added to {self.path}.")


def compare(name, work, ours, theirs, unit="{:.2f} s"):
    row(name, work, unit.format(ours), unit.format(theirs), f"{theirs / ours:.1f}x")
    return theirs / ours


def graph_ratios(name, workspace, runs):
    graph, index, editor = workspace.archmate("graph"), workspace.codegraph("init", "-y"), Editor(workspace)
    memory = compare(name, "Cold, peak memory", graph.cold_megabytes(), index.cold_megabytes(), "{:.0f} MB")
    cold = compare(name, "Cold", *medians([graph, index], runs, cold_run))
    times = medians([graph, workspace.codegraph("sync")], runs, before_round=editor.add_function)
    editor.confirm_seen(workspace.archmate("graph", "--format", "json"))
    editor.confirm_seen(workspace.codegraph("query", editor.last_name, "--json"))
    return {"Cold, peak memory": memory, "Cold": cold, "After one edit": compare(name, "After one edit", *times)}


def time_graph(options):
    print(COMPARISON)
    ratios = []
    for name in options.repositories or GRAPH_REPOSITORIES:
        with copies(options, name) as workspace:
            ratios.append(graph_ratios(name, workspace, options.runs))
    for work in ratios[0]:
        own = [ratio[work] for ratio in ratios]
        row("Geometric mean", work, "", "", f"{statistics.geometric_mean(own):.1f}x (least {min(own):.1f}x)")


def adopt_rules(workspace):
    """Runs `init` and commits what it writes, as a team would."""
    run(workspace.archmate("init", "--force"))
    commit(workspace)


def commit(workspace):
    author = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "commit.gpgsign=false"]
    for step in (["add", "-A"], [*author, "commit", "-q", "--allow-empty", "--no-verify", "-m", "Change"]):
        subprocess.run(["git", *step], cwd=workspace.ours, check=True, capture_output=True)


def time_check(options):
    print(COMPARISON)
    for name in options.repositories or [CHECK_REPOSITORY]:
        with copies(options, name) as workspace:
            adopt_rules(workspace)
            check, since = workspace.archmate("check"), workspace.archmate("check", "--since", "HEAD")
            index, sync, editor = workspace.codegraph("init", "-y"), workspace.codegraph("sync"), Editor(workspace)
            run(index)
            first = medians([since, sync], 1, run, editor.add_function)
            compare(name, "The first `check --since HEAD`, after `init`, a commit and one edit", *first)
            compare(name, "`check`, cold", *medians([check, index], options.runs, cold_run))
            edited = {"runs": options.runs, "before_round": editor.add_function}
            compare(name, "`check` after one edit", *medians([check, sync], **edited))
            first = medians([since, sync], 1, run, editor.add_function)
            compare(name, "The first `check --since HEAD` in a store that only `check` has filled", *first)
            compare(name, "`check --since HEAD` after one edit", *medians([since, sync], **edited))
            edited["before_round"] = lambda workspace=workspace, editor=editor: (
                commit(workspace),
                editor.add_function(),
            )
            compare(name, "`check --since HEAD` after a commit and one edit", *medians([since, sync], **edited))
            compare(name, "`check --since HEAD`, cold", *medians([since, index], options.runs, cold_run))
            editor.confirm_seen(workspace.codegraph("query", editor.last_name, "--json"))


def time_impact(options):
    print(COMPARISON)
    for name in options.repositories or [IMPACT_REPOSITORY]:
        with copies(options, name) as workspace:
            run(workspace.codegraph("init", "-y"))
            tools = [workspace.archmate("impact", options.symbol), workspace.codegraph("impact", options.symbol)]
            for tool in tools:  # this also fills Archmate's store
                if not re.search(r"\w/\w+\.\w+", run(tool).output):
                    sys.exit(f"{tool.command[0]} names no file that {options.symbol} affects.")
            compare(name, f"`impact {options.symbol}`, warm", *medians(tools, options.runs))


def time_scale(options):
    print("\n| Repository | Cold | One copy | Ten copies | Growth |\n|---|---|---|---|---|")
    for name in options.repositories or [SCALE_REPOSITORY]:
        with copies(options, name) as workspace:
            tenfold = ten_copies(workspace.ours)
            for command in ("graph", "check"):
                tools = [workspace.archmate(command), workspace.archmate(command)._replace(folder=tenfold)]
                sizes = list(zip(*([cold_run(tool) for tool in tools] for _ in range(options.runs)), strict=True))
                wall = [statistics.median(sample.seconds for sample in size) for size in sizes]
                cpu = [statistics.median(sample.cpu_seconds for sample in size) for size in sizes]
                compare(name, f"`{command}`, time", *wall)
                compare(name, f"`{command}`, CPU time", *cpu)
                compare(name, f"`{command}`, peak memory", *(tool.cold_megabytes() for tool in tools), "{:.0f} MB")


PARTS = {"graph": time_graph, "check": time_check, "impact": time_impact, "scale": time_scale}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("--codegraph", default="codegraph", metavar="PATH", help="CodeGraph's program")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS), metavar="PART")
    parser.add_argument("--repositories", nargs="+", metavar="NAME", help="in place of each part's own")
    parser.add_argument("--symbol", default="ConcurrentHashMapUtils", help="the target of `impact`")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    if program := shutil.which(options.codegraph):
        options.codegraph = os.path.abspath(program)
    elif options.only != ["scale"]:
        parser.error(f"{options.codegraph} is not a program")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed tool is compiled once, not at each start
    with tempfile.TemporaryDirectory() as bytecode:
        os.environ["PYTHONPYCACHEPREFIX"] = bytecode
        for part in options.only:
            PARTS[part](options)


if __name__ == "__main__":
    main()
