"""`check --judge`: a model judges each `security` and `misc` rule for every endpoint."""

import asyncio
from collections.abc import Iterator, Sequence

from archmate.analysis.finding import Unchecked
from archmate.analysis.rules import PROSE_RULES, Check
from archmate.analysis.rules.facts import Facts
from archmate.analysis.rules.outcomes import NothingToCheck, Outcome
from archmate.analysis.rules.paths import at_endpoint
from archmate.context.assembly import Prompt
from archmate.errors import ModelError
from archmate.events import Progress, emit
from archmate.extractors.http.endpoint import Endpoint
from archmate.functions.job import Job
from archmate.functions.judging.evidence import Evidence, handler_place
from archmate.functions.judging.verdicts import PURPOSE, Verdict, prompt_for, remembered, verdict_on
from archmate.functions.privacy import audit_in
from archmate.functions.prompting import ShownPrompts, shown_prompts
from archmate.graph.codebase import Codebase
from archmate.llm.blocking import wait_for
from archmate.llm.failure import CallFailed
from archmate.phrase import Phrase, counted, listed
from archmate.spec import Rule, Spec

_AT_ONCE = 8
_FAILURES_IN_A_ROW = 16
_JUDGING = Phrase("Judging endpoints", "正在判断接口")
_UNSEEN = Phrase("its handler is private, or cannot be shown to the model", "其处理代码是私有的，或无法提供给模型")
_GIVEN_UP = Phrase("not asked, since the model kept failing", "模型连续失败，未再询问")
_UNJUDGED = Phrase('{} {} was not judged against "{}": {}', "{} {} 未按“{}”做出判断：{}")

Answer = Verdict | str
"""A verdict, or why there is none."""


def judge_for(job: Job) -> Check:
    """The `judge` that `analysis.checking.check` takes. With no model this raises at once, so call it first."""
    job.models.name_for(PURPOSE)
    return _Judge(job)


def judge_prompts(codebase: Codebase, spec: Spec | None, job: Job) -> ShownPrompts:
    """What judging would send, for `--show-prompt`."""
    judge = _Judge(job)
    rules = [(rule, Facts(codebase, spec)) for rule in spec.rules if rule.id in PROSE_RULES] if spec else []
    prompts = (judge.prompt(rule, endpoint, facts) for rule, facts in rules for endpoint in facts.find_endpoints())
    return shown_prompts((prompt.request for prompt in prompts if prompt), job)


class _Judge:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._evidence: dict[Codebase, Evidence] = {}
        self._failures = 0

    def __call__(self, rule: Rule, facts: Facts) -> Iterator[Outcome]:
        endpoints = facts.endpoints
        answers = wait_for(self._answers([self.prompt(rule, endpoint, facts) for endpoint in endpoints]))
        text = rule.prose
        for endpoint, answer in zip(endpoints, answers, strict=True):
            if isinstance(answer, str):
                yield Unchecked(rule.id, _UNJUDGED.fill(endpoint.method, endpoint.path, text, answer))
            elif answer.verdict == "unsure":
                unsure = Phrase("the model is unsure. {}", "模型无法确定。{}").fill(answer.reason)
                yield Unchecked(rule.id, _UNJUDGED.fill(endpoint.method, endpoint.path, text, unsure))
            elif answer.verdict == "fail":
                fault = Phrase("fails, as a model judges: {} (evidence: {})", "经模型判断不符合规则：{}（证据：{}）")
                fix = Phrase("Keep the rule: {}", "请遵守规则：{}").fill(text)
                yield at_endpoint(rule, endpoint, fault.fill(answer.reason, listed(answer.citations)), fix, text)
        if not any(isinstance(answer, Verdict) and answer.verdict != "unsure" for answer in answers):
            nothing = Phrase('"{}" got no verdict on any of {}.', "“{}”在全部 {}上都没有得到结论。")
            raise NothingToCheck(nothing.fill(text, counted(len(endpoints), "endpoint", "个接口")))

    def prompt(self, rule: Rule, endpoint: Endpoint, facts: Facts) -> Prompt | None:
        """None if the handler would not be in view."""
        if facts.codebase not in self._evidence:
            audit = audit_in(self._job, facts.codebase.repository.root)
            self._evidence[facts.codebase] = Evidence(facts.codebase, audit)
        evidence = self._evidence[facts.codebase]
        if evidence.is_private(endpoint):
            return None
        prompt = prompt_for(rule.values[0], evidence.sections(endpoint), self._job)
        file, line = handler_place(endpoint)
        return prompt if line in prompt.context.shown.get(file, ()) else None

    async def _answers(self, prompts: Sequence[Prompt | None]) -> list[Answer]:
        slots, done = asyncio.Semaphore(_AT_ONCE), 0

        async def answer(prompt: Prompt | None) -> Answer:
            nonlocal done
            async with slots:
                answer = await self._answer(prompt) if prompt else _UNSEEN
            emit(Progress(_JUDGING, done := done + 1, len(prompts)))
            return answer

        return await asyncio.gather(*map(answer, prompts))

    async def _answer(self, prompt: Prompt) -> Answer:
        if cached := remembered(prompt, self._job.models):
            return cached
        if self._failures >= _FAILURES_IN_A_ROW:
            return _GIVEN_UP
        try:
            verdict = await verdict_on(prompt, self._job.models)
        except ModelError as error:
            self._failures += isinstance(error, CallFailed)
            return str(error)
        self._failures = 0
        return verdict
