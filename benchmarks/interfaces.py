"""Time every function and command through the command line, Python, HTTP and MCP.

    python benchmarks/interfaces.py REPOSITORY... [--tenfold] [--only NAME ...] [--through INTERFACE ...]

Each repository is copied, and starts with an empty cache. `--tenfold` puts ten copies of the last one in its place.
The first run of a function, on the command line, pays for the facts that no function above it has needed. The others
are warm, and the best of a few. Memory is the peak of the first run's largest process, so this needs a Unix.
Python is the function called in this process, as `archmate.check` calls it. A dash means that the interface does not
offer the function. The model is a stand-in on loopback that replies at once, so its rows are Archmate's own share.
`check --judge`, and what reads no repository, are timed on the first repository only.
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
from collections.abc import Callable
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple

from graph_speed import Editor, Workspace
from interface_calls import calls_about, left_out, write_inputs
from mcp import Client, StdioServerParameters
from scan_speed import row, ten_copies

import archmate
from archmate.functions.job import Job
from archmate.functions.registry import FUNCTIONS
from archmate.functions.results import exit_code
from archmate.ui.cli.commands import COMMANDS

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from fake_model import FakeModel, Say

ARCHMATE = [sys.executable, "-m", "archmate"]
# A child's peak starts at its parent's size, so a small process starts the command and reports on it.
PEAK = """import resource, subprocess, sys
code = subprocess.call(sys.argv[1:])
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(f"{usage.ru_utime + usage.ru_stime:.2f}", usage.ru_maxrss // 1024, file=sys.stderr)
sys.exit(code)"""
FIRST_RUN = ("First, s", "Its CPU, s", "MB", "Model calls")
INTERFACES = ("Command", "Python", "HTTP", "MCP")
TOKEN = "benchmark"
SECONDS_WORTH_REPEATING = 2.0
FIRST_OF_A_KEPT_SCAN = ("may_import", "impact")
"""A server loads what it keeps for these, and that run would be the only one on a large repository."""
CHARACTERS_IN_A_CHUNK = 16


class Servers(NamedTuple):
    request: Callable
    agent: Client
    model: FakeModel


def calls_for(repository):
    """Queries are about the file most imported."""
    codebase = archmate.scan(repository, tests=False)
    files = [file.path for file in codebase.production]
    [(target, _)] = Counter(edge.target for edge in codebase.edges).most_common(1)
    write_inputs(repository.parent, repository)
    return calls_about(files[len(files) // 3], codebase.files_at(target)[0].path, repository.parent)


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


def words_for(call):
    """Nothing where the command line does not offer it."""
    name, arguments = call.name, call.arguments
    if function := FUNCTIONS.get(name):
        alike = (other.command for other in FUNCTIONS.values() if other.module == function.module)
        name, arguments = next(filter(None, alike), None), {**arguments, **function.fixed}
    if name is None:
        return []
    usage, words = COMMANDS[name].parser().format_help(), name.split()
    for key, value in arguments.items():
        words += [f"--{key}"] if value is True else [f"--{key}={value}" if f"--{key} " in usage else value]
    return words


def command(words, repository, starter=()):
    quiet = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    finished = subprocess.run([*starter, *ARCHMATE, *words], cwd=repository, text=True, **quiet)
    assert finished.returncode in (0, 1), f"Exit code {finished.returncode}. {finished.stderr}"
    return finished.stderr


def in_process(function, arguments, repository):
    if any(parameter.name == "repo" for parameter in function.parameters):
        arguments = {**arguments, "repo": str(repository)}
    assert exit_code(function.run(arguments, Job())) in (0, 1)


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
            request("setup")
            yield request
        finally:
            server.terminate()


async def first_run(call, repository, model):
    """Its seconds, CPU seconds, megabytes and calls to the model."""
    model.default = lambda body: Say(call.reply(body), piece=CHARACTERS_IN_A_CHUNK)
    model.requests.clear()
    if not (words := words_for(call)):
        return ["-"] * len(FIRST_RUN)
    errors = []
    seconds = await timed(lambda: errors.append(command(words, repository, [sys.executable, "-c", PEAK])))
    assert bool(model.requests) == bool(call.reply), f"It made {len(model.requests)} calls to the model."
    return [f"{seconds:.2f}", *errors[0].split()[-2:], str(len(model.requests))]


async def cells_for(call, repository, servers, options):
    function, words = FUNCTIONS.get(call.name), words_for(call)
    is_tool = function and function.tool and call.arguments.keys() <= {p.name for p in function.offered_parameters}
    cells = await first_run(call, repository, servers.model)
    works = {
        "Command": words and partial(command, words, repository),
        "Python": function and partial(in_process, function, call.arguments, repository),
        "HTTP": is_tool and partial(servers.request, f"functions/{call.name}", call.arguments),
        "MCP": is_tool and partial(servers.agent.call_tool, call.name, call.arguments),
    }
    for work in map(works.get, options.through):
        if work and call.name in FIRST_OF_A_KEPT_SCAN:
            await timed(work)
        cells.append(await best_of(options.runs, work) if work else "-")
    return cells


async def measure(repository, model, options, is_first):
    """Whether every call worked."""
    calls = [call for call in calls_for(repository) if is_first or call.is_timed_on_each]
    words, edited, has_failed = [*ARCHMATE[1:], "mcp", str(repository)], "", False
    started = time.perf_counter()
    async with Client(StdioServerParameters(command=sys.executable, args=words, env=dict(os.environ))) as agent:
        connected = time.perf_counter()
        with served(repository) as request:
            starts = f"`mcp` starts in {connected - started:.2f} s, `serve` in {time.perf_counter() - connected:.2f} s"
            header = ("Function", *FIRST_RUN, *options.through)
            print(f"\n{repository.name}: {starts}.\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
            for call in (call for call in calls if not options.only or call.name in options.only):
                if call.name == "init" and not options.only:  # before there are rules, and two more files
                    impact = next(call.arguments for call in calls if call.name == "impact")
                    edited = await after_an_edit(repository, impact, agent, request)
                try:
                    cells = await cells_for(call, repository, Servers(request, agent, model), options)
                except (AssertionError, OSError, archmate.ArchmateError) as error:
                    cells, has_failed = [f"FAILED: {' '.join(str(error).split())}"], True
                row(f"`{f'{call.name} {call.variant}'.strip()}`", *cells)
    print(edited, flush=True)
    return not has_failed


async def after_an_edit(repository, impact, agent, request):
    editor = Editor(Workspace(repository, None, None))
    editor.add_function()
    query = await timed(partial(agent.call_tool, "impact", impact))
    editor.add_function()
    page = await timed(partial(request, "explorer", {"repo": str(repository)}))
    return f"\nAfter one edit: `impact` through MCP {query:.2f} s, the explorer's dataset {page:.2f} s."


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repositories", nargs="+", type=lambda name: Path(name).resolve())
    parser.add_argument("--tenfold", action="store_true")
    parser.add_argument("--only", nargs="+", choices=[call.name for call in calls_about("", "", "")], metavar="NAME")
    parser.add_argument("--through", nargs="+", choices=INTERFACES, default=INTERFACES)
    parser.add_argument("--runs", type=int, default=4)
    options = parser.parse_args()
    if missing := left_out():
        sys.exit(f"interface_calls.py has no call for {', '.join(missing)}.")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed tool is compiled once, not at each start
    os.environ.pop("OPENAI_API_KEY", None)
    worked = []
    with tempfile.TemporaryDirectory() as scratch, closing(FakeModel()) as model:
        os.environ |= {"ARCHMATE_HOME": f"{scratch}/home", "PYTHONPYCACHEPREFIX": f"{scratch}/bytecode"}
        os.environ |= {"ARCHMATE_MODEL": "stand-in", "OPENAI_BASE_URL": model.url}
        for number, source in enumerate(options.repositories, 1):
            copy = shutil.copytree(source, Path(scratch, str(number), source.name), symlinks=True)
            is_multiplied = options.tenfold and number == len(options.repositories)
            worked.append(
                asyncio.run(measure(ten_copies(copy) if is_multiplied else copy, model, options, number == 1))
            )
    return 0 if all(worked) else 1


if __name__ == "__main__":
    sys.exit(main())
