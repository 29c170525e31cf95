"""The local router beside semantic-router, with the same encoder.

    python benchmarks/routing.py accuracy INTENTS [--peer PYTHON] [--statistics FOLDER] [--unnamed]
    python benchmarks/routing.py speed INTENTS --peer PYTHON

INTENTS holds clinc150.tsv, banking77.tsv and hwu64.tsv (`label<TAB>text`). PYTHON is the interpreter of an
environment with semantic-router, onnxruntime and tokenizers. docs/routing.md describes the method.
"""

import argparse
import json
import os
import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from archmate.embedding.store import prepare
from archmate.routing.local.statistics import SHIPPED

HERE = Path(__file__).parent
SEEDS, ROUTES, EXAMPLES, OUTSIDE_SHARE = 10, 10, 10, 0.2
CHINESE = ("chinese", "chinese_services")
PEER_SETTINGS = [{"alpha": alpha, "aggregation": how} for alpha in (1, 0.8, 0.6) for how in ("max", "mean")]
PEER_THRESHOLDS = (0.3, 0.4, 0.5, 0.6, 0.7)


def data_sets(folder, unnamed=False):
    for path in (
        folder / "clinc150.tsv",
        folder / "banking77.tsv",
        *(HERE / "routing_data" / f"{name}.tsv" for name in CHINESE),
    ):
        intents = {}
        for line in path.read_text(encoding="utf-8").splitlines():
            if not line.startswith(("#", "oos\t")):
                label, text = line.split("\t")
                intents.setdefault(label, []).append(text)
        yield path.stem, {f"route{at}" if unnamed else name: intents[name] for at, name in enumerate(intents)}


def job_of(intents, seed):
    """Ten routes, requests of which a fifth belong to other intents, and extra labels that only the peer gets."""
    chance = random.Random(seed)
    texts = {name: chance.sample(intents[name], len(intents[name])) for name in chance.sample([*intents], len(intents))}
    chosen, others = [*texts][:ROUTES], [*texts][ROUTES:]
    inside, extra = [], []
    for name in chosen:
        rest = texts[name][EXAMPLES:]
        spare = min(10, len(rest) // 3)
        extra += [(text, name) for text in rest[:spare]]
        inside += [(text, name) for text in rest[spare : spare + 30]]
    outside = [(text, None) for name in others for text in texts[name]]
    chance.shuffle(outside)
    ratio = OUTSIDE_SHARE / (1 - OUTSIDE_SHARE)
    return {
        "routes": {name: texts[name][:EXAMPLES] for name in chosen},
        "requests": inside + outside[: round(len(inside) * ratio)],
        "extra": extra + outside[-round(len(extra) * ratio) :],
        "statistics": str(SHIPPED),
        "timed": False,
    }


def work(python, router, jobs, home):
    environment = os.environ | {"ARCHMATE_HOME": str(home), "PYTHONPATH": str(HERE.parent / "src")}
    environment |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    command = [python, "-P", HERE / "routing_worker.py", router]
    done = subprocess.run(command, input=json.dumps(jobs), stdout=subprocess.PIPE, text=True, env=environment)
    done.check_returncode()
    return json.loads(done.stdout)


def scores(jobs, results, threshold=0.0):
    """Total error, wrong among local decisions, and decided locally, in percent."""
    pairs = [
        (truth, route if confidence >= threshold else None)
        for job, result in zip(jobs, results, strict=True)
        for (_, truth), (route, confidence) in zip(job["requests"], result["choices"], strict=True)
    ]
    wrong, decided = np.array([(truth != route, route is not None) for truth, route in pairs]).T
    return 100 * np.array([wrong.mean(), wrong[decided].mean() if decided.any() else 0, decided.mean()])


def statistics_without(name, options, home):
    path = (options.statistics or home) / f"without-{name}.npz"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        script = HERE.parent / "scripts" / "build_routing_statistics.py"
        subprocess.run([sys.executable, script, options.intents, "--without", name, "--out", path], check=True)
    return str(path)


def peer_at_its_best(jobs, python, home):
    """The settings and the threshold are chosen in hindsight, for the lowest error on this very set."""
    results = work(python, "peer", [job | settings for settings in PEER_SETTINGS for job in jobs], home)
    runs = [results[start : start + len(jobs)] for start in range(0, len(results), len(jobs))]
    return min((scores(jobs, run, threshold) for run in runs for threshold in PEER_THRESHOLDS), key=lambda row: row[0])


def accuracy(options, home):
    rows = {}
    for name, intents in data_sets(options.intents, options.unnamed):
        statistics = statistics_without(name, options, home)
        jobs = [job_of(intents, seed) | {"statistics": statistics} for seed in range(SEEDS)]
        rows.setdefault("archmate", {})[name] = scores(jobs, work(sys.executable, "archmate", jobs, home))
        if options.peer:
            rows.setdefault("semantic-router", {})[name] = peer_at_its_best(jobs, options.peer, home)
    print(f"{'':34}{'error':>8}{'wrong':>8}{'local':>8}")
    for router, sets in rows.items():
        chinese = np.mean([sets[name] for name in CHINESE], axis=0)
        mean = np.mean([sets["clinc150"], sets["banking77"], chinese], axis=0)
        for name, row in (sets | {"mean": mean}).items():
            print(f"{router:17}{name:17}" + "".join(f"{value:7.1f}%" for value in row))


def children_cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def speed(options, home):
    """CPU time on one thread. The peer runs with TF-IDF and max aggregation, and is spared the time of its `fit()`."""
    sets = data_sets(options.intents)
    settings = {"timed": True, "alpha": 0.8, "aggregation": "max"}
    jobs = [job_of(intents, seed) | settings for _, intents in sets for seed in range(2)]
    routers = (sys.executable, "archmate"), (options.peer, "peer")

    def start(job, request, folder):
        def seconds(python, router):
            started = children_cpu_seconds()
            work(python, router, [job | {"requests": [request]}], folder)
            return children_cpu_seconds() - started

        return [seconds(*router) for router in routers]

    def request(job):
        warmed = job | {"warm_up": [text for text, _ in job["extra"]]}
        return [work(*router, [warmed], home)[0]["seconds"] for router in routers]

    rows = {
        "a request, mean": [request(job) for job in jobs],
        "start, typical request": [start(job, job["requests"][0], home) for job in jobs],
        "start, encoder needed": [start(job, job["requests"][-1], home) for job in jobs],
        "start, encoder needed, new routes": [
            start(job, job["requests"][-1], home / str(number)) for number, job in enumerate(jobs)
        ],
    }
    print(f"{'':36}{'archmate':>12}{'peer':>12}{'ratio':>8}")
    for name, times in rows.items():
        ours, theirs = np.mean(times, axis=0) * 1000
        print(f"{name:36}{ours:9.2f} ms{theirs:9.2f} ms{theirs / ours:7.1f}x")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=("accuracy", "speed"))
    parser.add_argument("intents", type=Path)
    parser.add_argument("--peer", help="the peer's Python")
    parser.add_argument("--statistics", type=Path, help="a folder that keeps the statistics built without each set")
    parser.add_argument("--unnamed", action="store_true", help="number the routes, so that their names tell nothing")
    options = parser.parse_args()
    if options.measure == "speed" and not options.peer:
        parser.error("speed needs --peer")
    prepare()
    with tempfile.TemporaryDirectory() as folder:
        {"accuracy": accuracy, "speed": speed}[options.measure](options, Path(folder))
