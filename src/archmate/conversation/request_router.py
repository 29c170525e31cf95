from dataclasses import replace

from archmate.functions.mentions import find_mentions
from archmate.functions.registry import ROUTED
from archmate.functions.routes import function_routes, off_topic_examples
from archmate.routing.expert import experts_of
from archmate.routing.router import Router


class _R(Router):
    def _decide(self, text):
        return super()._decide(find_mentions(text).neutral)


def request_router(job, corrections):
    routes = [
        replace(r, examples=(*r.examples, *corrections.get(r.name, ())))
        for r in [*function_routes(), *experts_of(job.settings)]
    ]
    return _R(routes, job.settings, off_topic=off_topic_examples(), tools={n: {"type": "object"} for n in ROUTED})
