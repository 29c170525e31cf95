"""Whether an import that is not yet written would break a rule."""

from dataclasses import dataclass

from archmate.analysis.finding import Finding
from archmate.analysis.imports import file_named, is_source
from archmate.analysis.new_import import would_break
from archmate.analysis.placement import likely_layer
from archmate.analysis.rules.facts import Facts
from archmate.errors import UsageError
from archmate.functions.arguments import RepoArguments, argument
from archmate.functions.check import SPEC_HELP
from archmate.functions.current_facts import current_facts
from archmate.functions.job import Job
from archmate.phrase import Phrase, listed
from archmate.spec.model import MODULES

_SENTENCE = Phrase("{}.", "{}。")
_NO_RULE = Phrase("No rule covers this: {} is in no layer.", "没有规则约束它：{} 不属于任何层。")
_SAME_LAYER = Phrase("Both are in the layer {}.", "两者同属 {} 层。")
_ALLOWED = Phrase("{} may use {}.", "{} 可以依赖 {}。")
_EXEMPT = Phrase(
    "{} may not use {}, but `check` would not report this import: the file is exempt, or its layer is in doubt.",
    "{} 不能依赖 {}，但 check 不会报告此依赖：该文件不受检查，或其所属层存疑。",
)
_LIBRARY = Phrase(
    "{} is no file of this repository, and no rule forbids it as a library.",
    "{} 不是本仓库的文件，也没有规则禁止这个库。",
)


class Arguments(RepoArguments):
    from_: str = argument("The path of the importing file, which need not exist yet")
    to: str = argument("What it would import: a path, a qualified class or module name, or a library")
    spec: str | None = argument(SPEC_HELP, None)


@dataclass
class Permission:
    allowed: bool
    rule: str | None
    reason: str
    from_: str
    to: str
    from_layer: str | None
    to_layer: str | None
    findings: list[Finding]


def run(arguments: Arguments, job: Job) -> Permission:
    with current_facts(arguments, arguments.spec, job) as facts:
        source = file_named(arguments.from_, facts.codebase)
        if not is_source(source):
            raise UsageError(f"{arguments.from_} is not the path of a source file.")
        target = file_named(arguments.to, facts.codebase, source)
        for path in (source, target):
            if facts.recovered and is_source(path) and path not in facts.codebase.files:
                facts = _placed(path, facts)
        return _permission(source, target, facts)


def _placed(path: str, facts: Facts) -> Facts:
    """Recovered layers list their files, so a new one has to be put into one."""
    name, layers = likely_layer(path, facts), facts.recovered or ()
    layers = [layer._replace(files=[*layer.files, path]) if layer.name == name else layer for layer in layers]
    return Facts(facts.codebase, facts.spec, layers)


def _permission(source: str, target: str, facts: Facts) -> Permission:
    is_own = is_source(target) or target in facts.codebase.repository or bool(facts.codebase.files_at(target))
    user = facts.membership().layer_of(source)
    used = min(filter(None, facts.membership().layers_at(target)), default=None) if is_own else None
    findings = would_break(facts, source, target)
    reason: str
    modules = _modules(source, target, facts) if is_own and not (user and used and user != used) else None
    if findings:
        reason = _told(findings[0])
    elif not is_own:
        reason = _LIBRARY.fill(target)
    elif modules:
        reason = (_ALLOWED if facts.membership(MODULES).may_use(*modules) else _EXEMPT).fill(*modules)
    elif user is None or used is None:
        reason = _NO_RULE.fill(target if user else source)
    elif user == used:
        reason = _SAME_LAYER.fill(user)
    else:
        reason = (_ALLOWED if facts.membership().may_use(user, used) else _EXEMPT).fill(user, used)
    rule = findings[0].rule if findings else "module-dependency" if modules else None
    rule = rule or ("layer-dependency" if user and used else None)
    allowed = not any(finding.severity == "error" for finding in findings)
    return Permission(allowed, rule, reason, source, target, user, used, findings)


def _modules(source: str, target: str, facts: Facts) -> tuple[str, str] | None:
    """Those of the two files, if the import would cross from one to another."""
    if MODULES not in facts.spec.groups:
        return None
    user, used = facts.membership(MODULES).layer_of(source), facts.membership(MODULES).only_layer_at(target)
    return (user, used) if user and used and user != used else None


def _told(finding: Finding) -> Phrase:
    return listed(filter(None, [_SENTENCE.fill(finding.message), finding.because, finding.fix]), " ", "")
