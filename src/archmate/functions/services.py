"""The service map of one repository or several."""

from collections import Counter
from dataclasses import dataclass, field

from archmate.analysis.diagram import Diagram
from archmate.analysis.services import ServiceLink, ServiceSummary, SystemStyle, service_diagram, summarize
from archmate.errors import RepositoryError, UsageError
from archmate.extractors.deployment.system import Member, System
from archmate.extractors.parts import Gap
from archmate.extractors.service_map import ServiceMap, TopicUse, service_map_of
from archmate.functions.arguments import argument
from archmate.functions.job import Job
from archmate.graph.codebase import Codebase
from archmate.phrase import Phrase
from archmate.repository.repository import Repository
from archmate.scanning.coverage import ScanCoverage


class Arguments:
    repo: str = argument(Phrase("A folder or a git URL", "文件夹或 git 地址"), ".", positional=True)
    more: tuple[str, ...] = argument(
        Phrase("Other repositories of the system", "该系统的其他仓库"), (), positional=True
    )
    ref: str | None = argument(Phrase("A branch, tag or commit", "分支、标签或提交"), None)


@dataclass
class Services:
    name: str
    style: SystemStyle
    services: list[ServiceSummary]
    links: list[ServiceLink]
    cycles: list[list[str]]
    topics: list[TopicUse]
    gaps: list[Gap]
    coverage: dict[str, ScanCoverage]
    """Of each repository that has code in a language that is read."""
    diagram: Diagram = field(repr=False)


def run(arguments: Arguments, job: Job) -> Services:
    opened = (job.repository(source, arguments.ref) for source in (arguments.repo, *arguments.more))
    repositories = list({repository.root: repository for repository in opened}.values())
    names = Counter(repository.name for repository in repositories)
    if twice := [name for name, count in names.items() if count > 1]:
        raise UsageError(f"Two of the repositories are called {twice[0]}, so their files could not be told apart.")
    codebases = {repository.name: _codebase(repository) for repository in repositories}
    members = [
        Member(
            found,
            codebase.graph.linking if (codebase := codebases[found.name]) else None,
            found.name * (len(names) > 1),
        )
        for found in repositories
    ]
    only = members[0].linking if len(members) == 1 else None
    found = only.shared(service_map_of) if only else ServiceMap(System(members))
    summary, name = summarize(found), ", ".join(names)
    return Services(
        name,
        summary.style,
        summary.services,
        summary.links,
        summary.cycles,
        [use for use in found.topic_uses() if use.service],
        sorted(found.deployment_gaps + found.request_gaps, key=lambda gap: (gap.kind, gap.file, gap.line)),
        {name: codebase.coverage for name, codebase in codebases.items() if codebase},
        service_diagram(name, summary),
    )


def _codebase(repository: Repository) -> Codebase | None:
    """A repository may hold only deployment files, or services in other languages."""
    try:
        return Codebase(repository, tests=False)
    except RepositoryError:
        if not repository.paths:
            raise
        return None
