"""Telling authentication from other middleware, guards, decorators and dependencies, by name."""

import re
from collections.abc import Iterable

_AUTHENTICATION = (
    r"\b(o?auth(?!ors?\b)\w*|jwt\w*|bearer|passport|oidc|keycloak|casbin|rbac|acl|secured|security|protect(ed)?"
    r"|permissions?|roles?|logged in|signed in|api key|superuser|restrict to|current (active )?(user|admin)"
    r"|require[sd]? (login|user|admin|token|sign ?in)|(login|session|admin|token|user|staff|admins) (required|only)"
    r"|(is|ensure|verify|check|validate|only|must) (be )?(admin|token|access token|user|login|session))\b"
)
_NOT_A_GUARD = (
    r"\b(initialize|limit(er)?|schemas?|validat(ion|ors?)|headers|controller|anonymous|no auth\w*|permit all|helmet"
    r"|passport session|security (policy|middleware)|csrf|not required)\b"
)


def is_authentication(name: str) -> bool:
    words = " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)).lower()
    return bool(re.search(_AUTHENTICATION, words)) and not re.search(_NOT_A_GUARD, words)


def authentication_among(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(is_authentication, names)))
