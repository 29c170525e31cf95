from typing import NamedTuple

import pytest


class Found(NamedTuple):
    endpoints: dict
    """By `METHOD /path`."""
    listed: list
    unresolved: list


@pytest.fixture
def routes(scan):
    def find(files):
        found = scan(files).routes
        names = [f"{endpoint.method} {endpoint.path}" for endpoint in found.endpoints]
        return Found(dict(zip(names, found.endpoints, strict=True)), sorted(names), found.unresolved)

    return find
