"""Doubting the answers for a whole application, where together they say that one of its guards was misread.

A guard that is missed or misjudged is wrong for every route behind it, which no single route can show.
"""

from collections import defaultdict

from archmate.extractors.http.access.names import saying
from archmate.extractors.http.endpoint import Endpoint

_MIN_ENDPOINTS = 12
"""A smaller application may well be all of one kind."""
_MIN_BEHIND_A_GATEWAY = 3
"""So many applications often leave the asking to a gateway, which is not counted."""
_MOST, _NEARLY_ALL = 0.75, 0.9
_is_way_in = saying(r"^(do |user |admin )?(log ?in|sign ?in)$")
_is_session = saying(r"log ?(in|out)|sign ?(in|out)")


def without_implausible_access(endpoints: list[Endpoint]) -> list[Endpoint]:
    by_application = defaultdict(list)
    for endpoint in endpoints:
        by_application[endpoint.application].append(endpoint)
    doubted = set()
    for own in (own for own in by_application.values() if len(own) >= _MIN_ENDPOINTS):
        doubted.update(_protected_like_the_login(own))
        doubted.update(_open_despite_a_login(own) if len(by_application) < _MIN_BEHIND_A_GATEWAY else ())
    return [endpoint._replace(access="unknown") if endpoint in doubted else endpoint for endpoint in endpoints]


def _open_despite_a_login(endpoints: list[Endpoint]) -> list[Endpoint]:
    """Nobody builds a login for an application that asks nothing of those who have not used it."""
    rest = [endpoint for endpoint in endpoints if not _is_session(_last_part(endpoint))]
    opened = [endpoint for endpoint in rest if endpoint.access == "open"]
    writes = [endpoint for endpoint in rest if endpoint.method in ("PUT", "PATCH", "DELETE", "POST")]
    if any(endpoint.access == "protected" for endpoint in rest):
        is_doubtful = _are_open(rest, _NEARLY_ALL) and _are_open(writes, _NEARLY_ALL)
    else:
        is_doubtful = _are_open(rest, _MOST)
    return opened if is_doubtful and len(rest) < len(endpoints) else []


def _are_open(endpoints: list[Endpoint], share: float) -> bool:
    return sum(endpoint.access == "open" for endpoint in endpoints) >= share * len(endpoints)


def _protected_like_the_login(endpoints: list[Endpoint]) -> list[Endpoint]:
    """If the guards of nearly every route also refuse every login, nobody could get in, so they may refuse nobody."""
    logins = [endpoint for endpoint in endpoints if _is_way_in(_last_part(endpoint))]
    if not logins or any(login.access != "protected" for login in logins):
        return []
    suspects = set.intersection(*(set(login.authentication) for login in logins))
    behind = [endpoint for endpoint in endpoints if suspects.intersection(endpoint.authentication)]
    is_everywhere = len(behind) >= _NEARLY_ALL * len(endpoints)
    return [endpoint for endpoint in behind if suspects.issuperset(endpoint.authentication)] if is_everywhere else []


def _last_part(endpoint: Endpoint) -> str:
    return endpoint.path.rstrip("/").rpartition("/")[2]
