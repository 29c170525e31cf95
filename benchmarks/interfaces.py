"""Time each function that needs no model through the command line, Python, HTTP and MCP.

    python benchmarks/interfaces.py REPOSITORY... [--tenfold] [--only FUNCTION ...]

Each repository is copied, and starts with an empty cache. `--tenfold` puts ten copies of the last one in its place.
The first run of a function, on the command line, pays for the facts that no function above it has needed. The others
are warm, and the best of a few. Memory is the peak of the first run's largest process, so this needs a Unix.
"""

import argparse
import asyncio
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections import Counter
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from graph_speed import Editor, Workspace
from mcp import Client, StdioServerParameters
from scan_speed import row, ten_copies

import archmate
from archmate.functions.job import Job
from archmate.functions.registry import FUNCTIONS

ARCHMATE = [sys.executable, "-m", "archmate"]
# A child's peak starts at its parent's size, so a small process starts the command and reports on it.
PEAK = """import resource, subprocess, sys
code = subprocess.call(sys.argv[1:])
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024, file=sys.stderr)
sys.exit(code)"""
TOKEN = "benchmark"
SECONDS_WORTH_REPEATING = 2.0
FIRST_OF_A_KEPT_SCAN = ("may_import", "impact")
"""A server loads what it keeps for these, and that run would be the only one on a large repository."""


def calls_for(repository):
    """Each function with its arguments, by the facts that it needs. Queries are about the file most imported."""
    codebase = archmate.scan(repository, tests=False)
    files = [file.path for file in codebase.production]
    [(target, _)] = Counter(edge.target for edge in codebase.edges).most_common(1)
    used, user = codebase.files_at(target)[0].path, files[len(files) // 3]
    return [
        ("layered_style", {}),
        ("may_import", {"from": user, "to": used}),
        ("where_does_it_belong", {"description": "RetryFilter"}),
        ("dependencies", {}),
        ("check", {}),
        ("domain_model", {}),
        ("list_endpoints", {}),
        ("explain_code", {"question": "where is a request retried after a failure"}),
        ("graph", {}),
        ("services", {}),
        ("impact", {"target": used}),
        ("find", {"kind": "symbol", "relation": "uses", "target": used}),
        ("find", {"kind": "cycle"}),
        ("depends", {"source": user, "target": used}),
        ("split", {"target": used.rpartition("/")[0] or used}),
        ("trace", {"target": user}),
        ("introduce_system", {}),
        ("review", {}),
        ("export", {}),
    ]


async def timed(work):
    started = time.perf_counter()
    if asyncio.iscoroutine(pending := work()):
        assert not (reply := await pending).is_error, reply
    return time.perf_counter() - started


async def best_of(runs, work):
    times = [await timed(work)]
    while len(times) < runs and sum(times) * len(times) < SECONDS_WORTH_REPEATING:
        times.append(await timed(work))
    return f"{min(times):.3f}"


def command(name, arguments, repository, starter=()):
    words = [*starter, *ARCHMATE, FUNCTIONS[name].command, *arguments.values()]
    finished = subprocess.run(words, cwd=repository, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    assert finished.returncode in (0, 1), finished.stderr
    return finished.stderr


@contextmanager
def served(repository):
    words, environment = [*ARCHMATE, "serve", str(repository), "--port", "0"], os.environ | {"ARCHMATE_TOKEN": TOKEN}
    with subprocess.Popen(words, env=environment, stdout=subprocess.PIPE, text=True) as server:
        address = server.stdout.readline().split()[1].partition("/?")[0]

        def request(path, arguments=None):
            headers = {"authorization": f"Bearer {TOKEN}", "content-type": "application/json"}
            body = None if arguments is None else json.dumps(arguments).encode()
            return urllib.request.urlopen(urllib.request.Request(f"{address}/api/{path}", body, headers)).read()

        try:
            yield request
        finally:
            server.terminate()


async def first_run(name, arguments, repository):
    """Its seconds and megabytes."""
    if not FUNCTIONS[name].command:
        return ["-", "-"]
    errors = []
    seconds = await timed(lambda: errors.append(command(name, arguments, repository, [sys.executable, "-c", PEAK])))
    return [f"{seconds:.2f}", errors[0].split()[-1]]


async def measure(repository, options):
    print(f"\n{repository.name}\n\n| Function | First, s | MB | Command | Python | HTTP | MCP |\n|{'---|' * 7}")
    words = [*ARCHMATE[1:], "mcp", str(repository)]
    calls = [call for call in calls_for(repository) if call[0] in (options.only or FUNCTIONS)]
    async with Client(StdioServerParameters(command=sys.executable, args=words, env=dict(os.environ))) as agent:
        with served(repository) as request:
            for name, arguments in calls:
                function, cells = FUNCTIONS[name], await first_run(name, arguments, repository)
                for is_offered, work in (
                    (function.command, partial(command, name, arguments, repository)),
                    (True, partial(function.run, {**arguments, "repo": str(repository)}, Job())),
                    (function.tool, partial(request, f"functions/{name}", arguments)),
                    (function.tool, partial(agent.call_tool, name, arguments)),
                ):
                    if is_offered and name in FIRST_OF_A_KEPT_SCAN:
                        await timed(work)
                    cells.append(await best_of(options.runs, work) if is_offered else "-")
                row(f"`{' '.join([name, arguments.get('kind', '')]).strip()}`", *cells)
            if not options.only:
                await after_an_edit(repository, dict(calls)["impact"], agent, request)


async def after_an_edit(repository, impact, agent, request):
    editor = Editor(Workspace(repository, None, None))
    editor.add_function()
    query = await timed(partial(agent.call_tool, "impact", impact))
    editor.add_function()
    page = await timed(partial(request, "explorer", {"repo": str(repository)}))
    print(f"\nAfter one edit: `impact` through MCP {query:.2f} s, the explorer's dataset {page:.2f} s.", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repositories", nargs="+", type=lambda name: Path(name).resolve())
    parser.add_argument("--tenfold", action="store_true")
    parser.add_argument("--only", nargs="+", choices=FUNCTIONS, metavar="FUNCTION")
    parser.add_argument("--runs", type=int, default=4)
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed tool is compiled once, not at each start
    with tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"ARCHMATE_HOME": f"{scratch}/home", "PYTHONPYCACHEPREFIX": f"{scratch}/bytecode"}
        for source in options.repositories:
            copy = shutil.copytree(source, Path(scratch, source.name), symlinks=True)
            is_multiplied = options.tenfold and source == options.repositories[-1]
            asyncio.run(measure(ten_copies(copy) if is_multiplied else copy, options))


if __name__ == "__main__":
    main()
