"""Whether an import that is not yet written would break a rule."""

import os
from dataclasses import dataclass

from archmate.analysis.checking import facts_for, would_break
from archmate.analysis.finding import Finding
from archmate.code.codebase import Codebase
from archmate.code.languages import BY_SUFFIX
from archmate.errors import UsageError
from archmate.functions.arguments import RepoArguments, argument
from archmate.functions.check import SPEC_HELP, codebase_for, spec_for
from archmate.functions.job import Job
from archmate.phrase import Phrase

_NO_RULE = Phrase("No rule covers this: {} is in no layer.", "没有规则约束它：{} 不属于任何层。")
_SAME_LAYER = Phrase("Both are in the layer {}.", "两者同属 {} 层。")
_ALLOWED = Phrase("{} may use {}.", "{} 可以依赖 {}。")
_LIBRARY = Phrase(
    "{} is no file of this repository, and no rule forbids it as a library.",
    "{} 不是本仓库的文件，也没有规则禁止这个库。",
)


@dataclass(kw_only=True)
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
    repository = job.repository(arguments.repo, arguments.ref)
    spec = spec_for(arguments.spec, repository, job)
    facts = facts_for(codebase_for(repository, spec), spec, "foundation")
    source = file_named(arguments.from_, facts.codebase)
    if source.rpartition(".")[2] not in BY_SUFFIX:
        raise UsageError(f"{arguments.from_} is not the path of a source file.")
    target = file_named(arguments.to, facts.codebase, source)
    is_own = target.rpartition(".")[2] in BY_SUFFIX or target in repository or bool(facts.codebase.files_at(target))
    user, used = (
        facts.membership().layer_of(source),
        min(filter(None, facts.membership().layers_at(target)), default=None),
    )
    findings = would_break(facts, source, target)
    reason: str
    if findings:
        first = findings[0]
        reason = " ".join(filter(None, [f"{first.message}.", first.because, first.fix]))
    elif not is_own:
        reason = _LIBRARY.fill(target)
    elif user is None or used is None:
        reason = _NO_RULE.fill(target if user else source)
    else:
        reason = _SAME_LAYER.fill(user) if user == used else _ALLOWED.fill(user, used)
    rule = findings[0].rule if findings else "layer-dependency" if is_own and user and used else None
    allowed = not any(finding.severity == "error" for finding in findings)
    return Permission(allowed, rule, reason, source, target, user, used if is_own else None, findings)


def file_named(name: str, codebase: Codebase, importer: str | None = None) -> str:
    """The path, or a Go package's folder, that a path or a qualified name stands for. Otherwise the name itself."""
    root, name = codebase.repository.root, name.strip().replace("\\", "/")
    path = os.path.relpath(os.path.join(root, name), root).replace(os.sep, "/")
    if codebase.files_at(path):
        return path
    seen_from = importer if importer in codebase.files else None
    if seen_from and (found := codebase.module(seen_from, name)) and found.file:
        return found.file.rpartition("/")[0] or "." if found.file.endswith(".go") else found.file
    if path.startswith("../"):
        raise UsageError(f"{name} is outside the repository.")
    package, _, last = name.rpartition(".")
    files = codebase.files.values()
    matches = [
        file.path for file in files if file.package == package and (last in file.declared or file.language == "python")
    ]
    matches = [file.path for file in files if file.package == name and "." in name] or matches
    if not matches and "/" not in name:
        matches = [
            file.path
            for file in files
            if file.path.endswith(f"/{name}") or (name[:1].isupper() and name in file.declared)
        ]
        if len(matches) > 1:
            raise UsageError(f"{name} could be any of these, so give its path: {', '.join(matches[:5])}.")
    return next(iter(matches), path)
