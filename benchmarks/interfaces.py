"""Time each function that needs no model through the command line, Python, HTTP and MCP.

    python benchmarks/interfaces.py REPOSITORY... [--tenfold]

`--tenfold` adds ten copies of the last repository as one. A cold run starts with an empty cache; the others are the
best of a few warm runs. Memory is the peak of the cold command's largest process, so this needs a Unix.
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
from contextlib import contextmanager
from pathlib import Path

from mcp import Client, StdioServerParameters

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
QUESTION = "where is a request retried after a failure"
NAMES = ("introduce_system", "layered_style", "check", "list_endpoints", "domain_model", "dependencies", "explain_code")


def calls_for(repository):
    files = [file.path for file in archmate.scan(repository, tests=False).production]
    calls = {name: {"question": QUESTION} if name == "explain_code" else {} for name in NAMES}
    editing = {"from": files[len(files) // 3], "to": files[len(files) // 2]}
    return calls | {"may_import": editing, "where_does_it_belong": {"description": "RetryFilter"}}


async def best_of(runs, work):
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        if asyncio.iscoroutine(pending := work()):
            assert not (await pending).is_error
        times.append(time.perf_counter() - started)
    return f"{min(times):.3f}"


def command(name, arguments, repository, starter=()):
    where = [*arguments.values(), "--repo"] if arguments else []
    words = [*starter, *ARCHMATE, FUNCTIONS[name].command, *where, str(repository), "--format", "json"]
    finished = subprocess.run(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    assert finished.returncode in (0, 1), finished.stderr
    return finished.stderr


@contextmanager
def served(repository):
    words = [*ARCHMATE, "serve", str(repository), "--port", "0"]
    with subprocess.Popen(
        words, env=os.environ | {"ARCHMATE_TOKEN": TOKEN}, stdout=subprocess.PIPE, text=True
    ) as server:
        address = server.stdout.readline().split()[1].partition("/?")[0]

        def post(name, arguments):
            headers = {"authorization": f"Bearer {TOKEN}", "content-type": "application/json"}
            request = urllib.request.Request(f"{address}/api/functions/{name}", json.dumps(arguments).encode(), headers)
            return urllib.request.urlopen(request).read()

        try:
            yield post
        finally:
            server.terminate()


async def measure(repository, runs, home):
    print(f"\n{repository.name}\n\n| Function | Cold CLI, s | MB | CLI | Python | HTTP | MCP |\n|{'---|' * 7}")
    agent = StdioServerParameters(
        command=sys.executable, args=[*ARCHMATE[1:], "mcp", str(repository)], env=dict(os.environ)
    )
    async with Client(agent) as client:
        with served(repository) as post:
            for name, arguments in calls_for(repository).items():
                cells = (
                    await command_cells(name, arguments, repository, runs, home)
                    if FUNCTIONS[name].command
                    else ["-"] * 3
                )
                for work in (
                    lambda name=name, given=arguments: FUNCTIONS[name].run({**given, "repo": str(repository)}, Job()),
                    lambda name=name, given=arguments: post(name, given),
                    lambda name=name, given=arguments: client.call_tool(name, given),
                ):
                    cells.append(await best_of(runs, work))
                print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


async def command_cells(name, arguments, repository, runs, home):
    for cached in home.glob("cache/*"):
        if cached.name != "routing":  # the server fits its router in the background, which is not what is timed
            shutil.rmtree(cached, ignore_errors=True)
    memory = []
    cold = await best_of(1, lambda: memory.append(command(name, arguments, repository, [sys.executable, "-c", PEAK])))
    return [cold, memory[0].split()[-1], await best_of(runs, lambda: command(name, arguments, repository))]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("repositories", nargs="+", type=lambda name: Path(name).resolve())
    parser.add_argument("--tenfold", action="store_true")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["ARCHMATE_HOME"] = f"{scratch}/home"
        repositories = options.repositories
        if options.tenfold:
            tenfold = Path(scratch, f"{repositories[-1].name} x 10")
            for copy in range(10):
                shutil.copytree(repositories[-1], tenfold / f"copy{copy}", True, shutil.ignore_patterns(".git"))
            repositories = [*repositories, tenfold]
        for source in repositories:
            asyncio.run(measure(source, options.runs, Path(scratch, "home")))
