"""Helpers that the endpoint rules share."""

import re
from collections.abc import Iterator

from archmate.analysis.finding import Finding, Unchecked
from archmate.analysis.rules.outcomes import NothingToCheck, finding
from archmate.extractors.http.endpoint import Endpoint
from archmate.phrase import Phrase, counted
from archmate.spec.model import Rule

PARAMETER = re.compile(r"\{[^{}/]*\}")
VERSION = re.compile(r"v[0-9]+(\.[0-9]+)*((alpha|beta)[0-9]*)?|v\{\w+\}|\{(api_?)?version\}", re.IGNORECASE)
_USE = Phrase("Use {}.", "改为 {}。")


def own_path(endpoint: Endpoint) -> str:
    """The part of the path that the code chooses, and not the deployment."""
    return endpoint.path.removeprefix(endpoint.base_path.rstrip("/")) or "/"


def shape(path: str) -> str:
    return PARAMETER.sub("{}", path)


def use_path(endpoint: Endpoint, own: str, method: str = "") -> Phrase:
    return _USE.fill(f"{method} {endpoint.base_path.rstrip('/')}{own}".lstrip())


def at_endpoint(rule: Rule, endpoint: Endpoint, fault: str, fix: str, detail: str = "") -> Finding:
    message = Phrase("{} {} {}", "{} {} {}").fill(endpoint.method, endpoint.path, fault)
    subject = f"{endpoint.method} {shape(own_path(endpoint))} {detail}".rstrip()
    return finding(rule, endpoint.file, endpoint.line, message, fix, subject)


def unseen(rule: Rule, seen: int, total: int, wording: Phrase) -> Iterator[Unchecked]:
    """Says how many endpoints the rule could not look at."""
    reason = wording.fill(counted(total - seen, "endpoint", "个接口"))
    if not seen:
        raise NothingToCheck(reason)
    if seen < total:
        yield Unchecked(rule.id, reason)
