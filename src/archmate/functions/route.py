"""Where requests would be routed, and how well the routes do on labelled requests."""

from collections.abc import Callable
from dataclasses import dataclass

from archmate.errors import UsageError
from archmate.events import Progress, emit
from archmate.files import read_user_file
from archmate.functions.arguments import argument
from archmate.functions.job import Job
from archmate.functions.request_router import request_router
from archmate.phrase import Phrase
from archmate.routing.local.evaluation import Evaluation, evaluate, read_labelled
from archmate.routing.route import Candidate, Decision, Neighbour
from archmate.routing.router import Router

_ROUTING = Phrase("Routing", "正在路由")
_SHOWN_CHARACTERS = 200


class Arguments:
    text: str | None = argument("A request", None, positional=True)
    batch: str | None = argument("A file with one request a line", None)
    evaluate: str | None = argument("A file of `route<TAB>request` lines to score the routes on", None)
    experts: bool = argument("Choose among the configured experts, not the functions", False)
    local: bool = argument("Never call a model", False)


@dataclass
class RoutedRequest:
    route: str | None
    confidence: float
    decided_by: str
    off_topic: bool
    candidates: list[Candidate]
    nearest: list[Neighbour]
    text: str
    """The request, or the end of a long one."""


@dataclass
class RoutingReport:
    requests: list[RoutedRequest]


def run(arguments: Arguments, job: Job) -> RoutingReport | Evaluation:
    if [arguments.text, arguments.batch, arguments.evaluate].count(None) != 2:
        raise UsageError("Give one of these: a request, --batch FILE or --evaluate FILE.")
    router = _router(arguments, job)

    def decide(text: str) -> Decision:
        return router.route(text, local=arguments.local)

    if arguments.evaluate is not None:
        labelled = read_labelled(job.path(arguments.evaluate), [route.name for route in router.routes])
        return evaluate(labelled, _each([request.text for request in labelled], decide))
    texts = [arguments.text or ""] if arguments.batch is None else _lines(read_user_file(job.path(arguments.batch)))
    return RoutingReport(list(map(_routed, texts, _each(texts, decide))))


def _router(arguments: Arguments, job: Job) -> Router:
    if not arguments.experts:
        return request_router(job.settings)
    if not job.settings.experts:
        raise UsageError("No experts are configured. Add an [experts.NAME] table to archmate.toml.")
    return Router(None, job.settings)


def _lines(text: str) -> list[str]:
    """Only a newline ends a request, and a blank line is one too, so that answers line up with the file."""
    return text.removesuffix("\n").split("\n") if text else []


def _each(texts: list[str], decide: Callable[[str], Decision]) -> list[Decision]:
    decisions = []
    for done, text in enumerate(texts):
        if done % 50 == 49:
            emit(Progress(_ROUTING, done, len(texts)))
        decisions.append(decide(text))
    return decisions


def _routed(text: str, decision: Decision) -> RoutedRequest:
    shown = "…" * (len(text) > _SHOWN_CHARACTERS) + " ".join(text[-_SHOWN_CHARACTERS:].split())
    explanation = list(decision.candidates), list(decision.nearest)
    return RoutedRequest(
        decision.route, decision.confidence, decision.decided_by, decision.off_topic, *explanation, shown
    )
