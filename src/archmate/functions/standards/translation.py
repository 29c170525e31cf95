"""Drafting a standard's rules clause by clause, each on top of those before."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import groupby

from archmate.errors import ModelError, UsageError, describe
from archmate.events import Progress, Streamed, emit
from archmate.functions.drafting.attempts import drafted
from archmate.functions.drafting.dsl import dsl_in
from archmate.functions.standards.clauses import Clause
from archmate.functions.standards.examples import ExampleResult, tried
from archmate.functions.standards.forms import FORMS, WARNING, Filled
from archmate.functions.standards.fragments import Fragment, fragments_of, is_assumed, merged, written
from archmate.functions.standards.ledger import is_marked, rules_by_clause
from archmate.functions.standards.prompt import request_for
from archmate.functions.standards.slots import Schema, chosen_in
from archmate.llm.failure import NoAttempt, UnusableReply
from archmate.llm.models import Models
from archmate.phrase import Phrase
from archmate.spec import LAYERS, Rule, Spec, parse, quote

_DRAFTING = Phrase("Drafting rules", "正在起草规则")
_CHANGED = Phrase("Line {} changes {} from {} to {}.", "第 {} 行把 {} 从 {} 改为 {}。")
_FAILED = Phrase("Line {} has no rule, since no reply was valid: {}", "第 {} 行没有规则，因为回复均无效：{}")
_BROKE_OFF = Phrase("Drafting broke off at line {}. {}", "起草在第 {} 行中断。{}")
_NOTHING_LEFT = Phrase(
    "The earlier rules name no lines that are still to be drafted.", "已有的规则中没有标出尚待起草的行。"
)
_GAP = re.compile(r"^// Not drafted yet: lines (\d{1,9}) to (\d{1,9})\s*\n", re.MULTILINE)
_FAILURES_AT_THE_START = 3
_MAX_QUOTED_CHARACTERS = 200
_ONE_OF_A_KIND = ("http-action", "status-code", "uri-construction", "project-name")


class Draft:
    def __init__(self, fragments: Sequence[Fragment]) -> None:
        self.fragments = merged(fragments)
        self.dsl = written(self.fragments)
        self.spec = parse(self.dsl, "draft")

    @cached_property
    def rules(self) -> dict[str, list[Rule]]:
        """By clause."""
        return rules_by_clause(self.dsl, self.spec)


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
        self.draft = Draft(fragments_of(_GAP.sub("", previous), "The earlier rules"))

    @property
    def finished(self) -> list[Clause]:
        pending = {clause.id for clause in self.pending}
        return [clause for clause in self._clauses if clause.id not in pending]

    @property
    def dsl(self) -> str:
        """The rules, under a comment for each run of lines that is still to be drafted."""
        pending = {clause.id for clause in self.pending}
        runs = [list(run) for is_gap, run in groupby(self._clauses, lambda clause: clause.id in pending) if is_gap]
        return "".join(f"// Not drafted yet: lines {run[0].line} to {run[-1].line}\n" for run in runs) + self.draft.dsl

    def run(self) -> None:
        """A clause with no valid reply costs only its own rule. A call that fails ends the work, which is kept."""
        clauses = list(self.pending)
        for number, clause in enumerate(clauses):
            emit(Progress(_DRAFTING, number, len(clauses)))
            try:
                self._add(clause)
                self.pending.remove(clause)
            except UnusableReply as failure:
                hopeless = isinstance(failure, NoAttempt) or number + 1 == min(len(clauses), _FAILURES_AT_THE_START)
                if hopeless and not self.finished:
                    raise
                problem = failure.problem if isinstance(failure, NoAttempt) else failure.problem.partition("\n")[0]
                self.notes.append(_FAILED.fill(clause.line, problem))
            except ModelError as failure:
                if not self.finished:
                    raise
                self.notes.append(_BROKE_OFF.fill(clause.line, describe(failure)))
                break

    def trials(self, clauses: Sequence[Clause], draft: Draft) -> list[ExampleResult]:
        """The clauses of a paragraph share its examples."""
        results = []
        for clause in (clause for clause in clauses if clause.examples):
            paragraph = (other for other in self._clauses if other.passage == clause.passage)
            own = [rule for other in paragraph for rule in draft.rules.get(other.id, ())]
            results += [tried(example, own, draft.spec) for example in clause.examples]
        return results

    def _add(self, clause: Clause) -> None:
        request = request_for(clause, self.draft.spec, self._budget)
        draft = drafted(
            self._models,
            request,
            lambda reply: self._with(_rules_in(reply, clause, request.schema or {}), clause),
            None,
            lambda draft: [trial.complaint for trial in self.trials([clause], draft) if trial.outcome == "disagrees"],
        ).value
        self.notes += [_CHANGED.fill(clause.line, *change) for change in _changes(self.draft.spec, draft.spec)]
        added = [part.text for part in draft.fragments if part.comments and part not in self.draft.fragments]
        emit(Streamed("dsl", "".join(f"{text}\n" for text in added)))
        self.draft = draft

    def _with(self, dsl: str, clause: Clause) -> Draft:
        if not dsl:
            return self.draft
        quoted = " ".join(clause.text.split())
        mark = f"// {clause.id}: {quoted[:_MAX_QUOTED_CHARACTERS]}{'...' * (len(quoted) > _MAX_QUOTED_CHARACTERS)}"
        new = [
            part
            if is_assumed(part) or is_marked("\n".join([*part.comments, part.text]))
            else part._replace(comments=(*part.comments, mark))
            for part in fragments_of(dsl, "draft")
        ]
        draft = Draft([*self.draft.fragments, *new])
        _refuse_losses(self.draft, draft)
        return draft


def _rules_in(reply: str, clause: Clause, schema: Schema) -> str:
    """A server that ignores the schema may let a model write the rules language outright."""
    if '"rule"' not in reply and (dsl := dsl_in(reply)):
        return dsl
    rules, is_advice = chosen_in(reply, schema)
    severity = WARNING if is_advice else ""
    return "\n".join(filter(None, (FORMS[rule["rule"]].write(Filled(rule, clause.text, severity)) for rule in rules)))


def _refuse_losses(earlier: Draft, later: Draft) -> None:
    """No clause may undo an earlier one. Only a list of methods can lose a value, which makes it stricter."""
    for rule in earlier.spec.rules:
        kept = (other for other in later.spec.rules if (other.id, other.scope) == (rule.id, rule.scope))
        if not any(rule.id == "http-action" or {*rule.values} <= {*other.values} for other in kept):
            raise ValueError(f"That would undo the {rule.id} rule of an earlier clause: {', '.join(rule.values)}")
    stated = {part.text for part in later.fragments}
    for user, used in later.spec.groups[LAYERS].allowed:
        if {f"{quote(user)} {arrow} {quote(used)}" for arrow in ("dependedOn", "notDependedOn")} <= stated:
            raise ValueError(f"{user} would be both allowed and forbidden to use {used}.")


def _changes(earlier: Spec, later: Spec) -> list[tuple[str, str, str]]:
    before = {rule.id: rule.values for rule in earlier.rules if rule.id in _ONE_OF_A_KIND}
    changed = (rule for rule in later.rules if before.get(rule.id, rule.values) != rule.values)
    return [(rule.id, ", ".join(before[rule.id]), ", ".join(rule.values)) for rule in changed]
