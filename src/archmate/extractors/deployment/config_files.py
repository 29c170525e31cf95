"""Settings from files that are neither YAML nor properties, and addresses in code that is not read."""

import re
from collections.abc import Iterator

from archmate.extractors.deployment.addresses import UNKNOWN
from archmate.extractors.deployment.model import Setting

PROXY_ROUTE = "proxy.route"
"""The start of the key of a proxy's route. The path that it takes follows, after a space."""
LITERAL = "literal"
"""The key of a string in a language that is not read."""
_MAX_LINE = 500
_PASSES = ("proxy_pass", "grpc_pass", "uwsgi_pass", "fastcgi_pass")
_ELEMENT = re.compile(
    r"<(destination|remoteHost|host|url)>([^<]++)<|<dubbo:(\w++)[^>]*?\b(?:interface|address)=\"([^\"]++)"
)
_JSON_ENTRY = re.compile(r'"([^"\n]++)"\s*+:\s*+"([^"\n]++)"')
_LITERAL = re.compile(r"""["']([^"'\n]*?(?:://|[a-z]:\d\d|(?i:server|host)=)[^"'\n]*+)["']""")


def directives(text: str, file: str) -> Iterator[Setting]:
    """Of nginx, Apache httpd, HAProxy, Caddy, Logstash and the like: a word, and the rest of its statement."""
    upstreams = dict.fromkeys(re.findall(r"\bupstream\s++(\S++)\s*+\{", text), UNKNOWN)
    upstreams |= dict(re.findall(r"\bupstream\s++(\S++)\s*+\{[^}]*?\bserver\s++([^\s;]++)", text))
    location = "/"
    for number, line in _lines(text):
        for statement in re.split(r";|(?<= )\{", line):
            word, *values = statement.replace("=>", " ").split() or [""]
            if word == "location" and values:
                location = values[-1].lstrip("^")
            elif word in _PASSES and values:
                scheme, _, rest = values[0].rpartition("://")
                host, slash, path = rest.partition("/")
                target = f"{scheme or 'http'}://{upstreams.get(host, host)}{slash}{path}"
                yield Setting(f"{PROXY_ROUTE} {location}", target, file, number)
            elif word == "ProxyPass" and len(values) > 1:
                yield Setting(f"{PROXY_ROUTE} {values[0].strip(chr(34))}", values[1].strip('"'), file, number)
            elif values and not word.startswith(("add_header", "proxy_set_header", "return", "rewrite")):
                yield Setting(word, " ".join(values).lstrip("=: ").strip('"'), file, number)


def xml_settings(text: str, file: str) -> Iterator[Setting]:
    """Where a log is sent, and what Dubbo provides and refers to."""
    uncommented = re.sub(r"(?s)<!--.*?(?:-->|$)", lambda found: "\n" * found[0].count("\n"), text)
    for found in _ELEMENT.finditer(uncommented):
        line = uncommented.count("\n", 0, found.start()) + 1
        yield Setting(found[1] or f"dubbo:{found[3]}", (found[2] or found[4]).strip(), file, line)


def json_settings(text: str, file: str) -> Iterator[Setting]:
    """By line, since such files often have comments."""
    for number, line in _lines(text):
        yield from (Setting(key, value, file, number) for key, value in _JSON_ENTRY.findall(line))


def literals(text: str, file: str) -> Iterator[Setting]:
    for number, line in _lines(text):
        if ":" in line or "=" in line:
            yield from (Setting(LITERAL, literal, file, number) for literal in _LITERAL.findall(line))


def _lines(text: str) -> Iterator[tuple[int, str]]:
    lines = ((number, line.strip()) for number, line in enumerate(text.split("\n"), 1) if len(line) < _MAX_LINE)
    return ((number, line) for number, line in lines if line and not line.startswith(("#", "//", "*", "/*", "--")))
