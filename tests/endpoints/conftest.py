from typing import NamedTuple

import pytest

from archmate.extractors.gap_reasons import phrased
from archmate.phrase import Phrase


class Found(NamedTuple):
    endpoints: dict
    """By `METHOD /path`."""
    listed: list
    unresolved: list


@pytest.fixture
def routes(scan):
    def find(files):
        found = scan(files).routes
        assert all(isinstance(phrased(route.reason), Phrase) for route in found.unresolved), "a reason lacks Chinese"
        names = [f"{endpoint.method} {endpoint.path}" for endpoint in found.endpoints]
        return Found(dict(zip(names, found.endpoints, strict=True)), sorted(names), found.unresolved)

    return find


@pytest.fixture
def assert_access(routes):
    """Every route is resolved, and has the access that its path starts with."""

    def check(files):
        found = routes(files)
        assert found.endpoints and not found.unresolved
        assert {name: endpoint.access for name, endpoint in found.endpoints.items()} == {
            name: endpoint.path.split("/")[1] for name, endpoint in found.endpoints.items()
        }

    return check
