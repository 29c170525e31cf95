"""What names say, at the edge of the code that can be read: of requests, libraries and unresolved functions."""

import re
from collections.abc import Callable
from functools import lru_cache


@lru_cache(maxsize=20_000)
def _words(name: str) -> str:
    return " ".join(re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d{3}", name)).lower()


def saying(words: str, unless: str = "") -> Callable[[str], bool]:
    """A test of a name in any case style, by a pattern for its lower-case words."""

    @lru_cache(maxsize=20_000)
    def says(name: str) -> bool:
        spelled = _words(name)
        return bool(
            re.search(rf"\b(?:{words})\b", spelled) and not (unless and re.search(rf"\b(?:{unless})\b", spelled))
        )

    return says


_AUTH = r"o?auth(?!ors?\b)\w*"

is_authentication = saying(
    rf"{_AUTH}|jwt\w*|bearer|passport|oidc|sso|keycloak|casbin|rbac|acl|secured|security|protect(ed)?"
    r"|permissions?|roles?|logged in|signed in|api key|superuser|restrict to"
    r"|current (active )?(user|admin)|get admin user"
    r"|require[sd]? (login|user|admin|token|sign ?in)|(login|session|admin|token|user|staff|admins) (required|only)"
    r"|(is|ensure|verify|check|validate|only|must) (be )?(admin|token|access token|user|login|session)",
    unless=r"initialize|limit(er)?|schemas?|validat(ion|ors?)|headers|controller|anonymous|no auth\w*|permit all|helmet"
    r"|passport session|security (policy|middleware)|csrf|not required",
)
is_credential = saying(
    rf"{_AUTH}|tokens?|jwt\w*|bearer|sessions?|cookies?|user(id|name|info)?|uid|principal|identity|claims?|credentials?"
    r"|(api|access) ?key|secret|login|logged|signed in|account|admin|roles?|permissions?|superuser|staff|signature"
    r"|verified chains|(peer|client) cert\w*",
    unless=r"[cx]srf\w*|user agent|captcha|(en|dis)abled|(db|database|sql\w*|orm|async) session",
)
"""Of something that is read from a request."""
is_secret = saying(r"tokens?|jwt|(api|access) ?key|secret|auth", unless=r"[cx]srf\w*|captcha|(en|dis)abled")
"""Of something in a request's query or body, where a user's name is only data."""
is_csrf = saying(r"[cx]srf\w*", unless=_AUTH)
is_rate_limit = saying(r"rate ?limit\w*|throttl\w+", unless=rf"{_AUTH}|key|token|login")
is_optional = saying(r"optional(ly)?|maybe")
is_ambient_user = saying(
    r"current (\w+ )?(user|account|member|admin|identity)( id)?$|^has (any )?(role|permission|authority)"
    r"|^(get )?(login (user|id)( id)?|principal|authentication|subject|jwt( identity)?)$"
    r"|^(get|get server|flask|quart) session$"
    r"|^(is )?(authenticated|logged in|login|signed in|authed)$"
    r"|(session|context|holder|security utils?|thread local) (get )?(user|account|member)( id| name)?$",
    unless="set",
)
"""Of what libraries keep about the caller outside the request."""
is_holder = saying(r"(context|holder|thread local) get\b.*")
"""Of a function that gives what is kept for the request under way."""
is_exemption = saying(
    r"skip\w*|public|ignor\w+|exclu\w+|exempt|white ?list\w*|optional|required|(en|dis)abled?|needs?|should|bypass"
)
is_making = saying(r"^(new|create|generate|issue)")
is_opening = saying(r"permit all|anonymous|public|(no|skip|ignore|without) (auth\w*|login)|(auth|sa|token) ignore")
"""Of an annotation that asks the guards to let anyone through."""
is_login = saying(
    r"log ?in|sign ?(in|up)|authenticate|callback|refresh|register|activate|oidc|oauth"
    r"|(reset|verify|confirm) (password|email)|(password|email) (reset|verify|confirm)"
)
"""Of a path whose handler is there to be given credentials, by callers who have not logged in."""
is_logging = re.compile(r"(?i)(?:^|\.)(?:_?s?log(?:ger|ging|rus)?|console)\.\w+$|^(?:print\w*|log|debug)$").search
"""Of a dotted name that is called."""
is_off_switch = saying(
    r"(disabled?|bypass|skip|no) (auth|authentication|login|security|abort)|(auth|login|security) disabled|^disable"
)
"""Of a setting that is taken to be off unless the code says otherwise."""
is_emptiness = saying(r"empty|blank|null|nil|none|anonymous|guest|missing|unauthenticated", unless="not|non|of|or else")
is_verification = saying(
    r"verify|decode|parse|validate|authenticate|authorize|check|assert|require|ensure|throw|or fail"
)
is_failure = saying(r"^e$|err|errors?|errorf|exception")
is_input = saying(
    r"^(get )?(body|json|form|post|data|query|args|query params?|parameter|form value|files?|payload)$|^$"
    r"|^(get |default )?(post form|query)$|^form data$"
)
is_route_parameter = saying(r"^(path )?params?$|^(view args|vars|path value|url param|kwargs)$")
is_path = saying(
    r"^(get )?(path|pathname|path info|full path|(original )?url|request ur[il]|servlet path|uri|router path)$"
)
is_method = saying(r"^(get )?method( value)?$")
is_next = saying(
    r"^(next( handler| func)?|done|(filter )?chain|call next|get response|(proceeding )?join point|pjp)$"
    r"|^(next function|(web |gateway )?filter chain|proceeding join point|(\w+ )?handler?( func)?|[\w ]+ handler func)$"
)
"""Of a parameter or its type."""

_STATUSES = {
    401: saying(
        rf"401|un ?authori[sz]ed|unauthenticated|not (authenticated|log(ged )?in|authorized)|login required|no login"
        r"|un ?login|redirect to login|handle no permission"
        rf"|({_AUTH}|credentials?|login) (\w+ )?(error|exception|failed)"
    ),
    403: saying(r"403|forbidden|(permission|access) denied"),
    302: saying(r"redirect"),
    400: saying(r"400|422|bad request|unprocessable|500|server error"),  # any that is no refusal
    404: saying(r"404|not found"),
}


@lru_cache(maxsize=20_000)
def status_named(name: str) -> int:
    if re.search("未登[录陆]|请先?登[录陆]", name):
        return 401
    return next((status for status, says in _STATUSES.items() if says(name)), 0)


@lru_cache(maxsize=20_000)
def is_about_the_caller(name: str) -> bool:
    return is_ambient_user(name) or is_authentication(name) or status_named(name) in (401, 403)
