"""Drafting a standard's rules section by section, each on top of those before."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from archmate.errors import ModelError, UsageError, describe
from archmate.events import Progress, emit
from archmate.functions.drafting.attempts import FROM_A_FORM, drafted
from archmate.functions.drafting.dsl import dsl_in, finished_blocks
from archmate.functions.standards.clauses import Clause
from archmate.functions.standards.examples import ExampleResult, tried
from archmate.functions.standards.ledger import rules_for, stated_in, widenings
from archmate.functions.standards.prompt import NO_RULES, form_for, request_for
from archmate.llm.failure import NoAttempt, UnusableReply
from archmate.llm.models import Models
from archmate.phrase import Phrase
from archmate.spec import Rule, Spec, parse

_DRAFTING = Phrase("Drafting rules", "正在起草规则")
_WIDENED = Phrase("A later clause widens a rule. {}", "后面的条款放宽了一条规则。{}")
_FAILED = Phrase(
    "Lines {} to {} have no rules, since no draft was valid: {}", "第 {} 至 {} 行没有规则，因为草稿均无效：{}"
)
_BROKE_OFF = Phrase("Drafting broke off at line {}. {}", "起草在第 {} 行中断。{}")
_NOTHING_LEFT = Phrase(
    "The earlier rules name no lines that are still to be drafted.", "已有的规则中没有标出尚待起草的行。"
)
_GAP = re.compile(r"^// Not drafted yet: lines (\d{1,9}) to (\d{1,9})\s*\n", re.MULTILINE)
_FAILURES_AT_THE_START = 3


class State(NamedTuple):
    dsl: str
    spec: Spec
    rules: dict[str, list[Rule]]
    """By clause."""


class Translation:
    def __init__(self, models: Models, budget: int, clauses: Sequence[Clause], previous: str = "") -> None:
        """`previous` is an earlier `dsl` of the same standard, which is taken up where it says that it has gaps."""
        self._models, self._budget, self._clauses = models, budget, clauses
        self.notes: list[str] = []
        gaps = [range(int(first), int(last) + 1) for first, last in _GAP.findall(previous)]
        if previous and not gaps:
            raise UsageError(_NOTHING_LEFT)
        self.pending = [clause for clause in clauses if not previous or any(clause.line in gap for gap in gaps)]
        """The clauses that are still to be drafted."""
        dsl = _GAP.sub("", previous)
        spec = parse(dsl, "The earlier rules")
        stated = stated_in(dsl, 0, spec)
        self.state = State(dsl, spec, {clause.id: rules_for(clause, stated) for clause in self.finished})

    @property
    def finished(self) -> list[Clause]:
        pending = {clause.id for clause in self.pending}
        return [clause for clause in self._clauses if clause.id not in pending]

    @property
    def dsl(self) -> str:
        """The rules, under a comment for each run of lines that is still to be drafted."""
        pending = {clause.id for clause in self.pending}
        runs = [list(run) for is_gap, run in groupby(self._clauses, lambda clause: clause.id in pending) if is_gap]
        return "".join(f"// Not drafted yet: lines {run[0].line} to {run[-1].line}\n" for run in runs) + self.state.dsl

    def draft(self, sections: Sequence[Sequence[Clause]]) -> None:
        """A section with no valid draft costs only its own rules. A call that fails ends the work, which is kept."""
        for number, section in enumerate(sections):
            emit(Progress(_DRAFTING, number, len(sections)))
            try:
                self._draft(section)
                self.pending = [clause for clause in self.pending if clause not in section]
            except UnusableReply as failure:
                hopeless = isinstance(failure, NoAttempt) or number + 1 == min(len(sections), _FAILURES_AT_THE_START)
                if hopeless and not self.finished:
                    raise
                problem = failure.problem if isinstance(failure, NoAttempt) else failure.problem.partition("\n")[0]
                self.notes.append(_FAILED.fill(section[0].line, section[-1].line, problem))
            except ModelError as failure:
                if not self.finished:
                    raise
                self.notes.append(_BROKE_OFF.fill(section[0].line, describe(failure)))
                break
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
