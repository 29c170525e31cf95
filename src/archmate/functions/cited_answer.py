"""A model's answer in words, whose citations are verified as it streams."""

from collections.abc import Container, Mapping

from archmate.context.citations import Citation, citations_in, marked, settled
from archmate.events import Streamed, emit
from archmate.functions.job import Job
from archmate.llm.failure import NoAttempt
from archmate.llm.request import Reply, Request
from archmate.phrase import Phrase, translate

_UNVERIFIED = Phrase(" (line {}, unverified)", "（第 {} 行，未经核实）")


class CitedAnswer:
    """What has come stays here when the call fails or is stopped."""

    def __init__(self, shown: Mapping[str, Container[int]], job: Job) -> None:
        self._shown, self._job = shown, job
        self._written = ""

    @property
    def text(self) -> str:
        """A citation of a line that the model was not shown is rewritten in it, and says so."""
        return self._marked().strip()

    @property
    def citations(self) -> list[Citation]:
        return citations_in(self._written, self._shown)

    def ask(self, request: Request) -> Reply:
        reply = self._job.models.complete(request, self._settle)
        streamed, self._written = len(self._marked()), reply.text
        emit(Streamed("answer", self._marked()[streamed:]))
        if not (reply.text.strip() or reply.tool_calls):
            raise NoAttempt(reply.model, "")
        return reply

    def discard(self) -> None:
        self._written = ""

    def _settle(self, written: str) -> Streamed:
        """What may be the start of a citation is held back until it can be verified."""
        self._written = settled(written)
        return Streamed("answer", self._marked())

    def _marked(self) -> str:
        return marked(self._written, self._shown, translate(_UNVERIFIED, self._job.lang))
