"""The name of the repository."""

from collections.abc import Iterator

from archmate.analysis.rules.facts import Facts
from archmate.analysis.rules.outcomes import Outcome, finding, keyed
from archmate.analysis.rules.words import STYLES, restyled
from archmate.phrase import Phrase, listed
from archmate.spec.model import Rule
from archmate.spec.patterns import matches


def name(rule: Rule, facts: Facts) -> Iterator[Outcome]:
    actual = facts.codebase.repository.name
    spellings = [actual, *(restyled(actual, style) for style in ("KebabCase", *STYLES))]
    fitting = [spelling for spelling in spellings if any(matches(pattern, spelling) for pattern in rule.values)]
    if actual in fitting:
        return
    message = Phrase("The project's name {} does not match {}", "项目名 {} 不符合 {}").fill(actual, listed(rule.values))
    if fitting:
        fix = Phrase("Rename the repository to {}.", "把仓库改名为 {}。").fill(fitting[0])
    else:
        fix = Phrase("Give it a name like {}.", "请改用类似 {} 的名称。").fill(rule.example or rule.values[0])
    # A checkout can have any name, so the baseline does not hold it.
    yield keyed(finding(rule, facts.stated_in(rule), rule.line, message, fix, ""), "project")
