"""Runs one router, in its own process and environment, on the jobs that routing.py writes."""

import json
import sys
import time
from functools import cache
from pathlib import Path


def archmate_router(job):
    from archmate.routing.local.router import LocalRouter
    from archmate.routing.local.statistics import load_statistics
    from archmate.routing.route import Route

    routes = [Route(name, examples=examples) for name, examples in job["routes"].items()]
    router = LocalRouter(routes, statistics=load_statistics(Path(job["statistics"])))

    def decide(text):
        decision = router.decide(text)
        return decision.route, decision.confidence

    return decide


def peer_router(job):
    """semantic-router on Archmate's own encoder. It gives its best route, and routing.py applies the threshold."""
    from semantic_router import IndexedRouter, Route
    from semantic_router.encoders import DenseEncoder, TfidfEncoder

    encode = _encode if job["timed"] else _encode_once

    class Shared(DenseEncoder):
        def __call__(self, docs):
            return [encode(text) for text in docs]

    routes = [Route(name=name, utterances=examples) for name, examples in job["routes"].items()]
    hybrid = {"sparse_encoder": TfidfEncoder(), "alpha": job["alpha"]} if job["alpha"] < 1 else {}
    router = IndexedRouter(Shared(name="shared"), routes, aggregation=job["aggregation"], **hybrid)
    if not job["timed"]:
        router.fit(*zip(*job["extra"], strict=True))

    def decide(text):
        choice = router(text, threshold=-1)
        return choice.name, choice.confidence

    return decide


@cache
def _encoder():
    from archmate.embedding.encoder import load_encoder

    return load_encoder()


def _encode(text):
    return _encoder().sentence_vectors([text])[0].tolist()


_encode_once = cache(_encode)

if __name__ == "__main__":
    results = []
    for job in json.load(sys.stdin):
        decide = {"archmate": archmate_router, "peer": peer_router}[sys.argv[1]](job)
        for text in job.get("warm_up", ()):
            decide(text)
        started = time.process_time()
        choices = [decide(text) for text, _ in job["requests"]]
        results.append({"choices": choices, "seconds": (time.process_time() - started) / len(choices)})
    json.dump(results, sys.stdout)
