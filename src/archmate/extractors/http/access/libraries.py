"""What the guards and the other middleware of common libraries do with an anonymous request."""

import re
from collections.abc import Callable
from functools import lru_cache

from archmate.extractors.http.access.guard import Request, agreed
from archmate.extractors.http.access.names import is_authentication, saying
from archmate.extractors.http.access.operations import any_of, builtin, constant
from archmate.extractors.http.access.state import Datum, is_plain
from archmate.extractors.http.endpoint import Access
from archmate.extractors.http.values import External, flat

_REFUSES = re.compile(
    # Python
    r"\.(?:(?:fresh_)?login_required|(?:fresh_)?jwt_(?:refresh_token_)?required|verify_jwt_in_request|auth_required"
    r"|auth_token_required|roles_(?:required|accepted)|permissions?_(?:required|accepted)\w*|staff_member_required"
    r"|(?:Login|Permission|Superuser|Staffuser|Group)RequiredMixin|LoginRequiredMiddleware|IsAuthenticated|IsAdminUser"
    r"|Django(?:Model|Object)Permissions|TokenHas\w+|HasAPIKey|OAuth2(?:Password|AuthorizationCode)Bearer|OpenIdConnect"
    r"|HTTP(?:Bearer|Basic|Digest)|APIKey(?:Header|Cookie|Query)|Password(?:Change|ChangeDone)View|UserDetailsView)$"
    r"|^fastapi_users\..*current_user$|^starlette\.authentication\.requires$|^apifairy\.authenticate$"
    # JavaScript
    r"|^(?:express-jwt|koa-jwt|express-basic-auth|koa-basic-auth)(?:\.expressjwt|\.jwt)?$|\.ensureLoggedIn$|\.jwtVerify$"
    r"|^express-oauth2-jwt-bearer\.|\.requiresAuth$|^@clerk/.*[rR]equireAuth$|^keycloak-connect.*\.protect$"
    r"|\.with(?:Api|Page)AuthRequired$|^supertokens-node.*\.verifySession$"
    # Go
    r"|/gin\.BasicAuth\w*$|/middleware\.(?:BasicAuth|KeyAuth|JWT)(?:WithConfig)?$|/jwtauth(?:/v\d+)?\.Authenticator$"
    r"|/(?:echo-jwt|basicauth|keyauth|gofiber/(?:contrib/)?(?:v\d+/)?jwt)(?:/v\d+)?\.\w+$|/gin-jwt.*\.MiddlewareFunc$"
    r"|^echojwt\.|^jwtware\.|\.CheckJWT$|(?i:auth|jwt)\w*\.MiddlewareFunc$"
    # Java
    r"|StpUtil\.check(?:Login|Role|Permission)\w*$"
)
_FRAMEWORKS = re.compile(
    r"(?:django|rest_framework|starlette|fastapi|flask|werkzeug|functools|typing|abc|contextlib|asgiref|express|net/http)\."
    r"|@nestjs/(?:common|core|platform-\w+)\.|next/server\.|golang\.org/x/|(?:node:)?http[s2]?\."
    r"|github\.com/(?:gin-gonic|gin-contrib|labstack/echo|go-chi|gofiber/fiber|gorilla)|(?:static|class)method$"
)
_names_other_work = saying(
    r"cors\w*|helmet|body\w*|parser|json|urlencoded|cookies?|sessions?|morgan|pino|winston|log(ger|ging|s)?|compress\w*|gzip\w*"
    r"|static|serve|favicon|limit\w*|ratelimit|throttl\w+|slow down|[cx]srf\w*|csurf|lusca|multer|\w*upload|multipart"
    r"|busboy|valid\w+|celebrate|sanitize\w*|xss|hpp|flash|override|timeout|response time|request id|trac\w+|sentry\w*"
    r"|raven|newrelic|datadog|rollbar|bugsnag|honeybadger"
    r"|otel\w*|prom\w*|metrics?|i|locale|cach\w+|nocache|etag|conditional|swagger\w*|openapi|spectacular|yasg|flasgger"
    r"|docs?|recover\w*|errors?|whitenoise|toolbar|csp|secure|useragent|ip|proxy|history|views|initialize|verifier"
    r"|wraps?|async|marshal\w*|expect|arguments|response|use (kw)?args|webargs|paginat\w+|allow any|htmx|allauth|axes"
    r"|babel|inject|exempt|not required|pprof|expvar|location|responses|webhook",
    unless="required",
)
_is_extension = saying(
    r"\w*(sql|alchem|mongo|redis|scheduler|test|error|profil|instrument|api)\w*|tortoise|peewee|db|migrate|alembic|rq"
    r"|mail\w*|celery|login manager|jwt ?manager|principal|oauth|bcrypt|marshmallow|moment|bootstrap\w*|assets|themes?"
    r"|pagedown|\w*editor|markdown|talisman|ssl\w*|socket ?io|ws|mangum|serverless|fix|cli|admin|mcp|dagger|koin"
    r"|^(fmt|reflect|object|sync|context|click|copy|super|importlib)",
    unless=r"auth|keys?|basic|protect\w*",
)
"""Of libraries that are handed an application for other ends than to guard its routes."""
_MAY_GUARD = re.compile(
    r"(?i)auth|login|passw|sso|oidc|saml|ldap|secur|jwt|token|key|acl|rbac|cas|perm|access|user|guard|protect|gate|shield"
)
_ONLY_LOADS = re.compile(
    r"\.(?:\w*AuthenticationMiddleware|SecurityMiddleware|initialize|session|Verifier|\w+Authentication|\w*csrf\w*"
    r"|login_not_required|(?:permission|authentication)_classes|Log(?:in|out)View|PasswordReset\w*View|ObtainAuthToken"
    r"|AllowAny|\w*RemoteUserMiddleware"
    r"|obtain_auth_token|Token[A-Z]\w+View|OAuth2PasswordRequestForm\w*)$"
)
_OPTIONAL = {
    "optional": True,
    "auto_error": False,
    "credentialsRequired": False,
    "passthrough": True,
    "sessionRequired": False,
    "ContinueOnIgnoredError": True,
}
_SKIPPERS = ("Skipper", "Next", "Filter", "custom")
_NOT_A_LOGIN = saying(r"jwt\w*|bearer|basic|token|api ?key|headerapikey|digest|access|refresh")


@lru_cache(maxsize=20_000)
def refuses(name: str) -> bool:
    return bool(_REFUSES.search(name))


@lru_cache(maxsize=20_000)
def is_harmless(name: str) -> bool:
    """Whether something of a library's is known to let an anonymous request through."""
    is_own = _FRAMEWORKS.match(name) and not is_authentication(name.rpartition(".")[2])
    is_named_so = _names_other_work(name.removeprefix("github.com/")) and not is_authentication(name)
    return bool(_ONLY_LOADS.search(name) or is_own or is_named_so) and not re.search(r"(?i)passes_?test", name)


def may_add_a_guard(name: str) -> bool:
    """Of a library's function that is handed a router. A name with no module is the language's own."""
    is_other_extension = name.startswith(("flask_", "fastapi_", "quart_")) and not _MAY_GUARD.search(name)
    return "." in name.replace("-", ".") and not (is_harmless(name) or _is_extension(name) or is_other_extension)


def library_access(guard: External, request: Callable[[], Request], ask: Callable[[Datum], bool | None]) -> Access:
    """`ask` answers a callback of the guard's. `request` is called only if the route matters."""
    if guard.simple_name == "unless" and guard.owner:
        exempt = _is_exempt(guard.arguments[0] if guard.arguments else None, request(), ask)
        return _unless(exempt, library_access(guard.owner, request, ask))
    if guard.simple_name == "AuthGuard" or re.search(r"passport\S*\.authenticate$", guard.name):
        return _passport(flat(*guard.arguments[:1]))
    if guard.simple_name.endswith(("OrReadOnly", "OrAnonReadOnly")):
        return "open" if request().method in ("GET", "HEAD", "OPTIONS") else "protected"
    if not refuses(guard.name):
        return "open" if is_harmless(guard.name) else "unknown"
    options = dict(guard.keywords)
    for argument in guard.arguments:
        options |= (
            argument.keywords if isinstance(argument, External) else argument if isinstance(argument, dict) else {}
        )
    optional = [
        options[key] == value if is_plain(options[key]) else None for key, value in _OPTIONAL.items() if key in options
    ]
    skipped = [ask(options[key]) for key in _SKIPPERS if key in options]
    is_unread = "WithConfig" in guard.name and not options
    return _unless(None if is_unread else any_of(optional + skipped), "protected")


def _unless(is_exempt: bool | None, access: Access) -> Access:
    return "open" if is_exempt else access if is_exempt is False else agreed(["open", access])


def _passport(strategies: list[Datum]) -> Access:
    """One that takes a password or goes to a provider is a way to log in, which is not judged."""
    names = [strategy if isinstance(strategy, str) else "" for strategy in strategies]
    if "anonymous" in names or names == ["session"]:
        return "open"
    return "protected" if all(map(_NOT_A_LOGIN, names)) else "unknown"


def _is_exempt(options: Datum, request: Request, ask: Callable[[Datum], bool | None]) -> bool | None:
    """By the options of express-unless and koa-unless."""
    if not isinstance(options, dict):
        return ask(options)
    answers = [ask(options["custom"])] if "custom" in options else []
    answers += [_has_method(options["method"], request)] if "method" in options else []
    for entry in flat(options.get("path", [])):
        rule = entry if isinstance(entry, dict) else {"url": entry}
        url, methods = rule.get("url"), rule.get("methods", rule.get("method", request.method))
        matches = url == request.path if isinstance(url, str) else builtin("test", [url, request.path])
        answers.append(matches and _has_method(methods, request))
    return any_of(answers)


def _has_method(methods: Datum, request: Request) -> bool | None:
    return any_of([method == request.method if is_plain(method) else None for method in map(constant, flat(methods))])
