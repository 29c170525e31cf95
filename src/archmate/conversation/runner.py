"""Carrying out a turn's steps. A step that fails ends the turn, and what is done stays."""

from collections.abc import Callable, Container, Mapping
from contextlib import closing
from dataclasses import replace
from typing import Any

from archmate.analysis.queries.answer import UnknownNameError
from archmate.context.citations import Citation, citations_in
from archmate.conversation.history import history_of
from archmate.conversation.inquiry import PURPOSE, Inquiry
from archmate.conversation.lookups import Lookup
from archmate.conversation.memory import CHECKS, DRAFTS_RULES
from archmate.conversation.model import FAILED, Conversation, Outcome, Step, Turn
from archmate.conversation.narration import narration
from archmate.conversation.planner import lacks_standard
from archmate.conversation.replies import Declined, Guidance, detail_of, narrowed, summary_of
from archmate.errors import ArchmateError, Stopped, UsageError, describe
from archmate.events import Event, Notice, Partial, emit, overhearing
from archmate.functions.job import Job
from archmate.functions.privacy import audit_in
from archmate.functions.registry import FUNCTIONS, Function
from archmate.functions.results import exit_code, plain
from archmate.llm.failure import CallFailed, NoAttempt
from archmate.llm.request import Message, Request
from archmate.llm.watching import Sent, decided_by, watching
from archmate.phrase import Phrase
from archmate.repository.address import without_credentials
from archmate.routing.expert import Expert, experts_of

Report = Callable[[Outcome, object], None]
"""Called with each outcome as it is finished, and for a result with the typed result too."""

_DRAFTS = {**dict.fromkeys(CHECKS, (DRAFTS_RULES, "rules")), "design_system": ("design_system", "previous")}
_WHICH_STANDARD = Phrase(
    'Which standard? Name its file, as in "turn standard.md into rules", or paste it after a colon.',
    "要转换哪份规范？请给出文件名，如“把 standard.md 转成规则”，或在冒号后粘贴内容。",
)
_NO_NARRATION = Phrase("The result stands, but it was not put into words. {}", "结果仍然有效，但未能生成解说。{}")
_NO_TOOLS = Phrase(
    "The model cannot call functions, so the code was searched instead.", "该模型不能调用函数，因此改为搜索代码。"
)
_NO_FACTS = Phrase(
    "The model looked nothing up in the repository for this answer.", "模型给出此回答时没有从仓库中查到任何内容。"
)


class Runner:
    """Runs the last turn of a conversation."""

    def __init__(self, conversation: Conversation, job: Job, report: Report) -> None:
        self._conversation, self._job, self._report = conversation, job, report
        self._turn: Turn = conversation.turns[-1]
        self._number = 0
        self._sent: list[Sent] = []
        self._notices: list[str] = []
        self._partial: Partial | None = None

    def run(self) -> None:
        """Raises only when the user stops it."""
        turn = self._turn
        turn.status = "running"
        try:
            for self._number, step in enumerate(turn.steps):
                with watching() as self._sent, decided_by(step.decided_by), overhearing(self._hear):
                    self._perform(step)
                if step.kind in ("unsure", "off_topic") or self._has_failed():
                    break
            turn.status = "failed" if self._has_failed() else "done"
        except (Stopped, KeyboardInterrupt):
            turn.status = "stopped"
            turn.sent += (request.shown for request in self._sent)
            raise
        except BrokenPipeError:
            raise
        except Exception as error:
            turn.status = "failed"
            self._add(Outcome(0, "error", text=without_credentials(describe(error)), exit_code=FAILED))

    def _hear(self, event: Event) -> None:
        if isinstance(event, Partial):
            self._partial = event
        elif isinstance(event, Notice) and event.lasting and event.text not in self._notices:
            self._notices.append(event.text)

    def _has_failed(self) -> bool:
        return any(outcome.failed for outcome in self._turn.outcomes)

    def _perform(self, step: Step) -> None:
        match step.kind:
            case "function":
                self._call(step)
            case "answer":
                self._consult(step)
            case "inquiry":
                self._inquire(step)
            case "follow_up":
                self._follow_up(step)
            case "summary":
                self._sum_up(step)
            case "declined":
                self._add_result(None, Declined(step.reason))
            case _:
                self._add_result(None, Guidance(step.alternatives if step.kind == "unsure" else []))

    def _call(self, step: Step) -> None:
        function, arguments = FUNCTIONS[step.function or ""], dict(step.arguments)
        if lacks_standard(step):
            raise UsageError(_WHICH_STANDARD)
        if step.uses_draft:
            drafter, argument = _DRAFTS[function.name]
            arguments[argument] = self._last_result(drafter)[1].result["dsl"]
        try:
            result = self._run_keeping_partial(function, arguments)
        except UnknownNameError as error:
            self._add_result(None, Declined(error.headline))
            return
        if "repo" in arguments:
            self._conversation.repo, self._conversation.ref = arguments["repo"], arguments.get("ref")
        outcome = self._add_result(function.name, result)
        if function.narrated and not any(later.kind == "summary" for later in self._turn.steps[self._number :]):
            self._narrate(function.name, step, {function.name: outcome.result}, [])

    def _run_keeping_partial(self, function: Function, arguments: Mapping[str, object]) -> object:
        self._partial = None
        try:
            return function.run(arguments, self._job)
        except BaseException:
            self._keep_partial()
            raise

    def _keep_partial(self) -> None:
        if self._partial:
            function, result = self._partial
            self._add(Outcome(0, "result", function, plain(result, self._job.lang), whole=False), result)

    def _inquire(self, step: Step) -> None:
        def report(lookup: Lookup) -> None:
            result = plain(lookup.result, self._job.lang)
            self._add(
                Outcome(0, "lookup", lookup.function, result, lookup.error, arguments=lookup.arguments), lookup.result
            )

        audit = audit_in(self._job, *self._conversation.repos)
        inquiry = Inquiry(step, self._conversation.turns[:-1], audit, self._job)
        answer = Outcome(0, "answer", whole=False)
        try:
            inquiry.pursue(report)
            answer.whole = True
            if not any(outcome.kind == "lookup" and outcome.result for outcome in self._turn.outcomes):
                emit(Notice(_NO_FACTS, lasting=True))
        except CallFailed as failure:
            if not failure.refuses("tool") or any(outcome.step == self._number for outcome in self._turn.outcomes):
                raise
            emit(Notice(_NO_TOOLS, lasting=True))
            self._call(replace(step, function=PURPOSE, arguments=step.arguments | {"question": step.text}))
        finally:
            if inquiry.answer.text:
                self._add(replace(answer, text=inquiry.answer.text, unverified=_unverified(inquiry.answer.citations)))

    def _consult(self, step: Step) -> None:
        experts = {expert.name: expert for expert in experts_of(self._job.settings)}
        expert = experts.get(step.expert or "", Expert("default"))
        question = {"role": "user", "content": step.rewritten or step.text}
        self._answer(Request(expert.name, expert.prompted([*self._history(expert.name), question])), None)

    def _follow_up(self, step: Step) -> None:
        _, outcome = self._last_result()
        purpose, facts = outcome.function or "", outcome.result
        if step.selection:
            reply = (detail_of if "position" in step.selection else narrowed)(
                step.selection, self._conversation, self._job
            )
            facts = self._add_result(None, reply).result
            if "item" not in facts:
                return
        self._narrate(purpose, step, {purpose: facts}, self._history(purpose))

    def _sum_up(self, step: Step) -> None:
        self._last_result()
        summary = summary_of(self._conversation)
        self._add_result(None, summary)
        results = {outcome.function or "": outcome.result for outcome in summary.outcomes}
        self._narrate(summary.functions[-1], step, results, [])

    def _narrate(self, purpose: str, step: Step, results: Mapping[str, Any], history: list[Message]) -> None:
        if not self._job.models.available:
            return
        audit = audit_in(self._job, *self._conversation.repos)
        try:
            self._answer(*narration(purpose, step.text, results, history, audit, self._job))
        except ArchmateError as error:
            if not any(outcome.kind == "result" for outcome in self._turn.outcomes):
                raise
            self._add(Outcome(0, "error", text=_NO_NARRATION.fill(describe(error))))

    def _answer(self, request: Request, shown: Mapping[str, Container[int]] | None) -> None:
        answer = Outcome(0, "answer", whole=False)
        try:
            with closing(self._job.models.stream(request)) as pieces:
                for piece in pieces:
                    emit(piece)
                    answer.text += piece.text if piece.kind == "answer" else ""
            answer.whole = True
        finally:
            answer.unverified = [] if shown is None else _unverified(citations_in(answer.text, shown))
            if answer.text.strip():
                self._add(answer)
        if not answer.text.strip():
            raise NoAttempt(self._sent[-1].model or "", "")

    def _history(self, purpose: str) -> list[Message]:
        tokens = self._job.models.prompt_budget(purpose) // 2
        return history_of(self._conversation.turns[:-1], tokens, audit_in(self._job, *self._conversation.repos))

    def _last_result(self, *functions: str) -> tuple[Step, Outcome]:
        if last := self._conversation.last_result(*functions):
            return last
        raise UsageError(Phrase("There is no earlier result for this step to use.", "没有可供此步骤使用的先前结果。"))

    def _add_result(self, function: str | None, result: object) -> Outcome:
        outcome = Outcome(0, "result", function, plain(result, self._job.lang), exit_code=exit_code(result))
        return self._add(outcome, result)

    def _add(self, outcome: Outcome, result: object = None) -> Outcome:
        sent = [request.shown for request in self._sent]
        outcome = replace(outcome, step=self._number, sent=sent, notices=self._notices)
        self._sent.clear()
        self._notices = []
        self._turn.outcomes.append(outcome)
        self._report(outcome, result)
        return outcome


def _unverified(citations: list[Citation]) -> list[str]:
    return [f"{citation.file}:{citation.line}" for citation in citations if not citation.verified]
