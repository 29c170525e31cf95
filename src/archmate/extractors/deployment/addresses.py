"""Network addresses in the values of settings. An address keeps no user, password or query."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

UNKNOWN = "…"
"""As `semantics.constants` writes what is computed. That module loads the whole semantic layer."""
_MAX_ROUNDS = 8
_MAX_LENGTH = 4000
_PLACEHOLDER = re.compile(r"\$\{([^${}:?]++)(?::?\?[^${}]*+|:-?([^${}]*+))?\}|\$\((\w++)\)|\$([A-Z_][A-Z\d_]*+)")
_HOST = r"[a-zA-Z\d…][\w.…-]*+"
_URL = re.compile(r"(?<![\w:+.-])([a-zA-Z][\w:+.-]{0,40}?):(?:///?|@/{0,2})([^\s'\"<>]*+)")
_AUTHORITY = re.compile(rf"({_HOST})(?::([\d…]++))?(?=$|[/?#;,)\]])")
_HOST_AND_PORT = re.compile(rf"(?<![\w./@:…-])({_HOST}):(\d{{2,5}}|…)(?![\w.:@-])")
_NAMED_HOST = re.compile(rf"(?i)(?:^|[\s;{{-])(?:server|hosts?|data source|join) ?(?:=>?)[ \[\"']*({_HOST})")
_HOST_KEY = re.compile(
    r"(host(name)?|addr(ess)?|addresses|server|url|uri|endpoint|service(\.?id)?|node|broker|connect(ion)?|upstream"
    r"|target|backend|destination|app\.?config|contact\.?point|default\.?zone|pass)s?(\.\d+)?$"
)
_INBOUND_KEY = re.compile(
    r"(^|\.)(advertised?|listen(ers?)?|bind|cors|origins?|allow(ed)?|whitelist|trusted|redirect|public\.url|callback|logout|no\.proxy"
    r"|excluded?|ignored?|instance|image|virtual|ingress|server\.name|swagger|springdoc|description|info(?=\.[^.]*$)(?!\.ur))(\.|$)"
    r"|discovery\.host|(?<!user\.)\binfo\."
)
_SECRET_KEY = re.compile(r"(^|\.)(password|passwd|pwd|(?<!proxy\.)pass|secret|token|key|credentials?|user(name)?)$")
_LOCAL = re.compile(r"localhost|host\.\w+\.internal|\d+(\.\d+){3}")


class Address(NamedTuple):
    scheme: str
    host: str
    """In lower case."""
    port: str = ""
    path: str = ""

    @property
    def is_local(self) -> bool:
        """It names a machine and not a service."""
        return _LOCAL.fullmatch(self.host) is not None


def fill(text: str, value_of: Callable[[str], str | None]) -> str:
    """Placeholders as Spring, compose, Kubernetes and shells write them. One with no value becomes `UNKNOWN`."""

    def replacement(found: re.Match[str]) -> str:
        value = value_of(found[1] or found[3] or found[4])
        return value if value is not None else UNKNOWN if found[2] is None else found[2]

    for _ in range(_MAX_ROUNDS):
        text, count = _PLACEHOLDER.subn(replacement, text[:_MAX_LENGTH]) if "$" in text else (text, 0)
        if not count:
            break
    return _PLACEHOLDER.sub(UNKNOWN, text[:_MAX_LENGTH])


@lru_cache(maxsize=8192)
def words_of(key: str) -> str:
    """`spring.rabbitmq.host` for `SPRING_RABBITMQ_HOST`, and `service.id` for `serviceId`."""
    return re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", ".", key).lower().strip(".")


def is_secret(key: str) -> bool:
    return _SECRET_KEY.search(words_of(key)) is not None


def is_outbound(key: str) -> bool:
    """False for the address at which a service is itself reached, and for those that it lets in."""
    return _INBOUND_KEY.search(words_of(key)) is None


def names_a_host(key: str) -> bool:
    return _HOST_KEY.search(words_of(key)) is not None


def parse_url(text: str) -> Address | None:
    """None unless it starts with a scheme and a host."""
    found = _URL.match(text)
    return next(_of_url(found[1], found[2]), None) if found else None


def addresses_in(key: str, value: str) -> Iterator[Address]:
    """URLs, `host:port`, the host of a connection string and, where the key asks for a host, a bare name."""
    for found in _URL.finditer(value):
        yield from _of_url(found[1], found[2])
    rest = re.sub(r"\S*@(?:tcp\()?", " ", _URL.sub(" ", value))
    rest = re.sub(r"(?i)\b(password|pwd) ?=[^;\s]*", " ", rest)
    yield from (Address("", host.lower(), port) for host, port in _HOST_AND_PORT.findall(rest))
    yield from (Address("", host.lower()) for host in _NAMED_HOST.findall(rest))
    if names_a_host(key):
        yield from (Address("", name.lower()) for name in re.split(r", *", rest.strip()) if re.fullmatch(_HOST, name))


def _of_url(scheme: str, rest: str) -> Iterator[Address]:
    """A password may hold any character, so all up to the last `@` goes, unless that is plainly in a web path."""
    scheme = scheme.lower()
    rest = re.sub(rf"((?:^|@){_HOST}(?::\d+)?(?:/[\w./-]*)?)[?;]\w+=.*", r"\1", rest, count=1)
    if not (scheme.startswith("http") and re.match(rf"{_HOST}(:\d+)?/", rest) and "." in rest.partition("/")[0]):
        rest = rest.rpartition("@")[2]
    authority, slash, path = re.split(r"[?#;]", rest)[0].partition("/")
    for part in authority.split(","):
        if found := _AUTHORITY.match(part):
            yield Address(scheme, found[1].lower(), found[2] or "", slash + path)
