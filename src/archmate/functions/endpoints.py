"""The HTTP endpoints that a repository declares."""

from dataclasses import dataclass

from archmate.extractors.http.endpoint import Endpoint, UnresolvedRoute
from archmate.functions.arguments import RepoArguments
from archmate.functions.job import Job
from archmate.scanning.sources import ScanCoverage

Arguments = RepoArguments


@dataclass
class Endpoints:
    name: str
    endpoints: list[Endpoint]
    unresolved: list[UnresolvedRoute]
    coverage: ScanCoverage


def run(arguments: Arguments, job: Job) -> Endpoints:
    codebase = job.codebase(arguments)
    routes = codebase.routes
    return Endpoints(codebase.repository.name, routes.endpoints, routes.unresolved, codebase.coverage)
