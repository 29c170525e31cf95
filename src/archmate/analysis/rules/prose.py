"""`security` and `misc`, which only a model can judge."""

from collections.abc import Iterator

from archmate.analysis.rules.facts import Api
from archmate.analysis.rules.outcomes import NothingToCheck, Outcome
from archmate.phrase import Phrase
from archmate.spec.model import Rule

_QUOTED_CHARACTERS = 80


def unjudged(rule: Rule, api: Api) -> Iterator[Outcome]:
    text = rule.prose
    start = text if len(text) <= _QUOTED_CHARACTERS else f"{text[:_QUOTED_CHARACTERS]}..."
    reason = Phrase(
        '"{}" is prose, which only a model can judge (--judge).', "“{}”是文字规则，需由模型判断（--judge）。"
    )
    raise NothingToCheck(reason.fill(start))
