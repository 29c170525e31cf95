"""Drafting a standard's rules section by section, each on top of those before."""

from collections.abc import Sequence
from typing import NamedTuple

from archmate.events import Progress, emit
from archmate.functions.drafting.attempts import FROM_A_FORM, drafted
from archmate.functions.drafting.dsl import dsl_in, finished_blocks
from archmate.functions.standards.clauses import Clause
from archmate.functions.standards.examples import ExampleResult, tried
from archmate.functions.standards.ledger import rules_for, stated_in, widenings
from archmate.functions.standards.prompt import NO_RULES, form_for, request_for
from archmate.llm.failure import UnusableReply
from archmate.llm.models import Models
from archmate.phrase import Phrase
from archmate.spec import Rule, Spec, parse

_DRAFTING = Phrase("Drafting rules", "正在起草规则")
_WIDENED = Phrase("A later clause widens a rule. {}", "后面的条款放宽了一条规则。{}")
_FAILED = Phrase(
    "Lines {} to {} have no rules, since no draft was valid: {}", "第 {} 至 {} 行没有规则，因为草稿均无效：{}"
)
_FAILURES_AT_THE_START = 3


class State(NamedTuple):
    dsl: str
    spec: Spec
    rules: dict[str, list[Rule]]
    """By clause."""


class Translation:
    def __init__(self, models: Models, budget: int) -> None:
        self._models, self._budget = models, budget
        self.state = State("", parse(""), {})
        self.notes: list[str] = []
        self.complete = True

    def draft(self, sections: Sequence[Sequence[Clause]]) -> None:
        """A section with no valid draft costs only its own rules, as long as others have one."""
        failures: list[UnusableReply] = []
        for number, section in enumerate(sections):
            emit(Progress(_DRAFTING, number, len(sections)))
            try:
                self._draft(section)
            except UnusableReply as failure:
                failures.append(failure)
                if len(failures) == min(len(sections), _FAILURES_AT_THE_START) == number + 1:
                    raise
                self.complete = False
                self.notes.append(_FAILED.fill(section[0].line, section[-1].line, failure.problem.partition("\n")[0]))
        self.notes += [_WIDENED.fill(widening) for widening in widenings(self.state.dsl)]

    def _draft(self, section: Sequence[Clause]) -> None:
        self.state, from_form = drafted(
            self._models,
            request_for(section, self.state.dsl, self._budget),
            lambda reply: self._with(reply, section),
            form_for(section),
            lambda state: [trial.complaint for trial in trials(section, state) if trial.outcome == "disagrees"],
            finished_blocks,
        )
        if from_form and FROM_A_FORM not in self.notes:
            self.notes.append(FROM_A_FORM)

    def _with(self, reply: str, section: Sequence[Clause]) -> State:
        new = dsl_in(reply)
        if not new and NO_RULES not in reply.upper():
            raise ValueError(f"It holds no foundation or rest_api block, and does not say {NO_RULES}.")
        earlier = self.state.dsl
        dsl = "\n".join(filter(None, [earlier, new]))
        spec = parse(dsl, "draft")
        widenings(dsl)
        stated = stated_in(dsl, len(earlier), spec)
        return State(dsl, spec, self.state.rules | {clause.id: rules_for(clause, stated) for clause in section})


def trials(clauses: Sequence[Clause], state: State) -> list[ExampleResult]:
    by_passage: dict[int, list[Rule]] = {}
    for clause in clauses:
        by_passage.setdefault(clause.passage, []).extend(state.rules.get(clause.id, ()))
    return [tried(example, by_passage[clause.passage], state.spec) for clause in clauses for example in clause.examples]
