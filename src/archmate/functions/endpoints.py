"""The HTTP endpoints that a repository declares."""

from dataclasses import dataclass

from archmate.extractors.http.endpoint import Endpoint, UnresolvedRoute
from archmate.functions.arguments import RepoArguments
from archmate.functions.job import Job
from archmate.graph.codebase import Codebase
from archmate.scanning.sources import ScanCoverage

Arguments = RepoArguments


@dataclass
class Endpoints:
    name: str
    endpoints: list[Endpoint]
    unresolved: list[UnresolvedRoute]
    coverage: ScanCoverage


def run(arguments: Arguments, job: Job) -> Endpoints:
    codebase = Codebase(job.repository(arguments.repo, arguments.ref), tests=False, may_be_empty=True)
    routes = codebase.routes
    if not (routes.endpoints or routes.unresolved):  # an OpenAPI file alone is enough
        codebase.require_source()
    return Endpoints(codebase.repository.name, routes.endpoints, routes.unresolved, codebase.coverage)
