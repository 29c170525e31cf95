"""A stored conversation in use: propose, correct, confirm. Each finished message is stored before it is shown."""

from collections.abc import Mapping
from threading import Lock

from archmate.conversation import store
from archmate.conversation.model import Conversation, Outcome, Turn
from archmate.conversation.planner import Planner
from archmate.conversation.runner import Report, Runner
from archmate.errors import UsageError
from archmate.functions.arguments import checked
from archmate.functions.job import Job
from archmate.functions.registry import FUNCTIONS
from archmate.llm.watching import watching
from archmate.phrase import Lang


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

    def correct(self, number: int, route: str) -> Turn:
        """Send a step of the waiting turn to another function or expert. Running it teaches the router."""
        turn = self._waiting(number)
        wrong = turn.steps[number]
        right = self._planning.planner.step_to(route, wrong.text, self.conversation)
        close = [wrong.function or wrong.expert, *wrong.alternatives]
        right.alternatives = [other for other in close if other and other != route]
        turn.steps[number] = right
        self._save()
        return turn

    def set_arguments(self, number: int, arguments: Mapping[str, object]) -> None:
        step = self._waiting(number).steps[number]
        step.arguments = checked(FUNCTIONS[step.function].offered_parameters if step.function else [], arguments)

    def choose_repository(self, repo: str | None, ref: str | None = None) -> None:
        self.conversation.repo, self.conversation.ref = repo, ref
        store.update_repository(self.conversation)

    def dismiss(self) -> None:
        self._waiting(0).status = "stopped"
        self._save()

    def run(self, report: Report) -> None:
        turn = self._waiting(0)
        for step in turn.steps:
            if step.decided_by == "user":
                store.remember_correction(self.conversation, step.text, step.function or step.expert or "")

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
            raise UsageError("No request is waiting to be confirmed.")
        if not 0 <= step < len(turns[-1].steps):
            raise UsageError(f"The request has no step {step + 1}.")
        return turns[-1]

    def _save(self) -> None:
        store.update_turn(self.conversation, self._number)
