"""The HTTP endpoints that a repository declares."""

from dataclasses import dataclass, field

from archmate.analysis.gateways import unjudged_gateways
from archmate.analysis.queries.answer import Caveat
from archmate.analysis.queries.query import Access, Method, fits
from archmate.errors import UsageError
from archmate.extractors.http.endpoint import Endpoint, UnresolvedRoute
from archmate.functions.arguments import RepoArguments, argument
from archmate.functions.job import Job
from archmate.graph.codebase import Codebase
from archmate.phrase import Phrase
from archmate.scanning.sources import ScanCoverage


class Arguments(RepoArguments):
    method: Method | None = argument(Phrase("Only those of this method", "只看该方法"), None)
    path: str | None = argument(
        Phrase("Only those whose path has this part, or fits this glob", "只看路径匹配的"), None
    )
    within: str | None = argument(Phrase("Only those whose file's path has this part", "只看文件路径匹配的"), None)
    access: Access | None = argument(Phrase("Only those with this access", "只看该访问级别"), None)


@dataclass
class Endpoints:
    name: str
    endpoints: list[Endpoint]
    unresolved: list[UnresolvedRoute]
    coverage: ScanCoverage
    gateways: list[Caveat] = field(default_factory=list)
    """Those in front of open endpoints."""


def run(arguments: Arguments, job: Job) -> Endpoints:
    codebase = Codebase(job.repository(arguments.repo, arguments.ref), tests=False, may_be_empty=True)
    routes = codebase.routes
    if not (routes.endpoints or routes.unresolved):  # an OpenAPI file alone is enough
        codebase.require_source()
    endpoints = [
        endpoint
        for endpoint in routes.endpoints
        if arguments.method in (None, endpoint.method)
        and arguments.access in (None, endpoint.access)
        and fits(arguments.path, endpoint.path)
        and fits(arguments.within, endpoint.file)
    ]
    if routes.endpoints and not endpoints:
        raise UsageError(f"None of the {len(routes.endpoints):,} endpoints that were found fits these filters.")
    unresolved = [route for route in routes.unresolved if fits(arguments.within, route.file)]
    gateways = unjudged_gateways(codebase, [endpoint.file for endpoint in endpoints if endpoint.access == "open"])
    return Endpoints(codebase.repository.name, endpoints, unresolved, codebase.coverage, gateways)
