"""A stored conversation in use: propose, correct, confirm. Each finished message is stored before it is shown."""

from collections.abc import Mapping
from dataclasses import replace
from threading import Lock

from archmate.conversation import store
from archmate.conversation.memory import CHECKS, DRAFTS_RULES
from archmate.conversation.model import Conversation, Outcome, Step, Turn
from archmate.conversation.planner import DEFAULT_MODEL, MAX_STEPS, Planner
from archmate.conversation.retry import unfinished_steps
from archmate.conversation.runner import Report, Runner
from archmate.errors import UsageError
from archmate.functions.arguments import Parameter, RepoArguments, checked, parameters_of
from archmate.functions.job import Job
from archmate.functions.registry import FUNCTIONS
from archmate.llm.watching import watching
from archmate.phrase import Lang, Phrase

_CARRIED = ("repo", "ref")
_TOO_MANY_STEPS = Phrase("A plan can have at most {} steps.", "一个计划最多有 {} 个步骤。")


class SharedPlanner:
    """The planner that a program's conversations share. It is fitted again when the corrections change."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._lock = Lock()
        self._fitted: tuple[object, Planner] | None = None

    @property
    def planner(self) -> Planner:
        with self._lock:
            corrections = store.corrections()
            if self._fitted is None or self._fitted[0] != corrections:
                self._fitted = corrections, Planner(self.job, corrections)
            return self._fitted[1]


class Session:
    def __init__(self, conversation: Conversation, planning: SharedPlanner, lay_out: Report) -> None:
        """`lay_out` fills in an outcome's `view`."""
        self.conversation = conversation
        self._planning, self._lay_out = planning, lay_out
        self._number = len(conversation.turns) - 1

    def propose(self, request: str, lang: Lang) -> Turn:
        turn = Turn(request, lang, [], "stopped")
        with watching() as sent:
            try:
                turn.steps, turn.status = self._planning.planner.steps_for(request, self.conversation), "proposed"
            finally:
                if turn.steps or sent:
                    turn.sent = [call.shown for call in sent]
                    self.conversation.turns.append(turn)
                    self._number = store.add_turn(self.conversation)
        return turn

    def retry(self, number: int) -> Turn:
        """Propose what an earlier turn left unfinished."""
        earlier = self.conversation.turns[number]
        if not (steps := unfinished_steps(earlier)):
            return self.propose(earlier.request, earlier.lang)
        self.conversation.turns.append(Turn(earlier.request, earlier.lang, steps))
        self._number = store.add_turn(self.conversation)
        return self.conversation.turns[-1]

    def plan_again(self) -> None:
        """Read the waiting request anew, as when it has only now got a repository."""
        turn = self._waiting(0)
        turn.steps = self._planned(turn.request, turn)
        self._save()

    def add_step(self, request: str) -> None:
        turn = self._waiting(0)
        steps = turn.steps + self._planned(request, turn)
        for step in steps[len(turn.steps) :]:
            if step.function in CHECKS and "spec" not in step.arguments:
                step.uses_draft |= any(earlier.function == DRAFTS_RULES for earlier in turn.steps)
        if len(steps) > MAX_STEPS:
            raise UsageError(_TOO_MANY_STEPS.fill(MAX_STEPS))
        turn.steps, turn.request = steps, f"{turn.request}\n{request}"
        self._save()

    def drop_step(self, number: int) -> None:
        """Dropping the only step cancels the turn."""
        turn = self._waiting(number)
        if len(turn.steps) == 1:
            return self.dismiss()
        dropped = turn.steps.pop(number)
        if dropped.function == DRAFTS_RULES and not self.conversation.last_result(DRAFTS_RULES):
            for step in turn.steps:
                step.uses_draft &= step.function not in CHECKS
        return self._save()

    def _planned(self, request: str, turn: Turn) -> list[Step]:
        before = replace(self.conversation, turns=self.conversation.turns[:-1])
        with watching() as sent:
            try:
                return self._planning.planner.steps_for(request, before)
            finally:
                turn.sent += [call.shown for call in sent]
                self._save()

    def correct(self, number: int, route: str) -> Turn:
        """Send a step of the waiting turn to another function or expert. Running it teaches the router."""
        turn = self._waiting(number)
        wrong = turn.steps[number]
        # A step that repeats an earlier request has that request's words, which are not what is being corrected.
        text = wrong.text if wrong.text in turn.request else turn.request
        right = self._planning.planner.step_to(route, text, self.conversation)
        taken = [parameter.name for parameter in parameters_of_step(right)]
        right.arguments |= {
            name: wrong.arguments[name] for name in _CARRIED if name in wrong.arguments and name in taken
        }
        close = [wrong.function or wrong.expert, *wrong.alternatives]
        right.alternatives = [other for other in close if other and other != route]
        turn.steps[number] = right
        self._save()
        return turn

    def set_arguments(self, number: int, arguments: Mapping[str, object]) -> None:
        step = self._waiting(number).steps[number]
        step.arguments = checked(parameters_of_step(step), arguments)

    def choose_repository(self, repo: str | None, ref: str | None = None) -> None:
        self.conversation.repo, self.conversation.ref = repo, ref
        store.update_repository(self.conversation)

    def dismiss(self) -> None:
        self._waiting(0).status = "stopped"
        self._save()

    def run(self, report: Report) -> None:
        turn = self._waiting(0)
        for step in turn.steps:
            if step.decided_by == "user" and (len(turn.steps) == 1 or step.text != turn.request):
                store.remember_correction(self.conversation, step.text, step.function or step.expert or DEFAULT_MODEL)

        def keep_and_report(outcome: Outcome, result: object) -> None:
            self._lay_out(outcome, result)
            self._save()
            report(outcome, result)

        turn.status = "running"
        self._save()
        try:
            Runner(self.conversation, self._planning.job.speaking(turn.lang), keep_and_report).run()
        finally:
            self._save()

    def _waiting(self, step: int) -> Turn:
        turns = self.conversation.turns
        if not turns or turns[-1].status != "proposed":
            raise UsageError(Phrase("No request is waiting to be confirmed.", "没有等待确认的请求。"))
        if not 0 <= step < len(turns[-1].steps):
            raise UsageError(Phrase("The request has no step {}.", "请求中没有第 {} 步。").fill(step + 1))
        return turns[-1]

    def _save(self) -> None:
        store.update_turn(self.conversation, self._number)


def parameters_of_step(step: Step) -> list[Parameter]:
    """What the user may set before it runs."""
    if step.function:
        return FUNCTIONS[step.function].offered_parameters
    return parameters_of(RepoArguments) if step.kind == "inquiry" else []
