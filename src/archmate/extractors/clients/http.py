"""A file's HTTP requests: calls of client libraries, declared clients such as Feign's, and calls of wrappers."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from archmate.extractors.clients.request import VERBS, Request
from archmate.extractors.library_calls import Libraries, LibraryCalls, functions_of, library_of
from archmate.semantics.calls import CallSite
from archmate.semantics.constants import UNKNOWN, Written
from archmate.semantics.symbols import FunctionSymbol, Symbol, TypeSymbol
from archmate.semantics.types import FOREIGN, name_of
from archmate.semantics.usages import Usages
from archmate.syntax import nodes
from archmate.syntax.helpers import dotted, last_name


class _Client(NamedTuple):
    libraries: Libraries
    names: str
    url: tuple[int | str, ...] = (0, "url")
    method: tuple[int | str, ...] = ()
    """Where the method is given, if the name of the call does not say it."""


_LOWER, _UPPER = "get post put patch delete head options", "Get Post Put Patch Delete Head PostForm"
_SPRING = ("org.springframework.web.client", "org.springframework.security.oauth2.client")
_FLUENT = ("org.springframework.web.client", "org.springframework.web.reactive.function.client", "java.net.http")
_SCRIPTS = (
    "axios",
    "@nestjs/axios",
    "@angular/common/http",
    "got",
    "ky",
    "superagent",
    "request",
    "node-fetch",
    "ofetch",
)
_PYTHON = ("requests", "httpx", "aiohttp")
_CLIENTS = (
    _Client(_SPRING, "getForObject getForEntity postForObject postForEntity postForLocation patchForObject put delete"),
    _Client(_SPRING, "exchange execute", method=(1,)),
    _Client(_FLUENT, "uri newBuilder"),
    _Client(("okhttp3",), "url"),
    _Client(("org.apache.http", "org.apache.hc"), "HttpGet HttpPost HttpPut HttpPatch HttpDelete"),
    _Client(("io.ktor.client", "cn.hutool.http", *_SCRIPTS, *_PYTHON), _LOWER),
    _Client(_SCRIPTS, "request axios got ky", ("url", 0), ("method",)),
    _Client(_PYTHON, "request", (1, "url"), (0, "method")),
    _Client(("urllib.request",), "urlopen Request", method=("method",)),
    _Client(("http", "https", "node:http", "node:https"), "get"),
    _Client(("net/http", "github.com/go-resty"), _UPPER),
    _Client(("net/http",), "NewRequest", (1,), (0,)),
    _Client(("net/http",), "NewRequestWithContext", (2,), (1,)),
)
_BY_NAME: dict[str, list[_Client]] = {}
for _client in _CLIENTS:
    for _name in _client.names.split():
        _BY_NAME.setdefault(_name, []).append(_client)
_WITH_OPTIONS = _Client((), "", ("url", 0), ("method", "type"))
_GLOBAL = re.compile(
    r"(window\.)?fetch|\$fetch|useFetch|(\$|jQuery)\.(ajax|get|getJSON|post)|(this\.)?\$(http|axios)(\.\w+)?"
)
_GLOBAL_NAMES = ("fetch", "$fetch", "useFetch", "ajax", "getJSON", "$http", "$axios")
_BASES = ("baseUrl", "rootUri", "SetBaseURL")
_LOOK_UPS = ("choose", "getInstances", "getNextServerFromEureka", "RibbonClient")
_REGISTRIES = ("org.springframework.cloud.client", "org.springframework.cloud.netflix", "com.netflix.discovery")
_GATEWAY = ("org.springframework.cloud.gateway",)
_BASE_OPTIONS = ("baseURL", "base_url", "prefixUrl")
_DECLARED_CLIENTS = ("FeignClient", "HttpExchange", "RegisterRestClient")
_EXCHANGES = ("HttpExchange", *(f"{verb.title()}Exchange" for verb in VERBS))
_MAX_CHAIN = 12


def facts_in(usages: Usages) -> list[tuple[object, ...]]:
    if usages.module.file.role == "test":
        return []
    calls = LibraryCalls.of(usages)
    found = [*_declared(calls), *filter(None, (_request(site, calls) for site in _candidates(usages)))]
    return [tuple(request) for request in (*found, *_set_ups(calls))]


def _set_ups(calls: LibraryCalls) -> Iterator[Request]:
    """A client's base URL, a gateway's route that is written as code, and a look-up in a registry."""
    for site in calls.named((*_BASES, *_LOOK_UPS, "uri")):
        if site.name in _BASES:
            is_set_up = library_of(site) is not None
        else:
            is_set_up = calls.is_from(site, _GATEWAY if site.name == "uri" else _REGISTRIES, or_untyped=True)
        if is_set_up and (urls := calls.texts(site.call, site.caller, 0, "name", "value")):
            urls = [f"lb://{name}" for name in urls] if site.name in _LOOK_UPS else urls
            yield Request(site.caller.id, site.call.line, "", urls, is_base=True)


def _candidates(usages: Usages) -> Iterator[CallSite]:
    for site in usages.calls:
        given = site.call.arguments or [*site.call.keywords.values()]
        if given and (site.name in _BY_NAME or site.name in _GLOBAL_NAMES or _is_like_url(given[0])):
            yield site


def _is_like_url(node: nodes.Expression) -> bool:
    if type(node) is nodes.Constant:
        return isinstance(node.value, str) and node.value.startswith(("/", "http:", "https:"))
    if type(node) is nodes.Concatenation:
        return any(map(_is_like_url, node.parts))
    return type(node) is nodes.Record and "url" in node.entries


def _has_path_second(site: CallSite) -> bool:
    """As in `client.get(environment, "apps/{id}")`."""
    second = site.call.arguments[1] if site.call.arguments[1:] and _verb(site.name) else None
    return isinstance(second, nodes.Constant) and re.fullmatch(r"[\w{}.-]*/\S+", str(second.value)) is not None


def _is_given_path(site: CallSite, calls: LibraryCalls) -> bool:
    """As in `api.get(routes.recipe(slug))`, where paths are kept in a table."""
    given = site.call.arguments[0]
    is_member = isinstance(given.callee if isinstance(given, nodes.Call) else given, nodes.Attribute)
    may_be = is_member and calls.module.traits.infers_results and site.name in _LOWER and not library_of(site)
    return may_be and calls.text(site.call, site.caller, 0).startswith("/")


def _request(site: CallSite, calls: LibraryCalls) -> Request | None:
    call, source = site.call, library_of(site)
    is_like_url = bool(call.arguments) and (_is_like_url(call.arguments[0]) or _is_given_path(site, calls))
    if isinstance(site.target, FunctionSymbol) and source is None:
        if not is_like_url and _has_path_second(site):
            return _read(site, calls, _Client((), "", (1,)))._replace(wrapper=site.target.id)
        return _read(site, calls, _WITH_OPTIONS)._replace(wrapper=site.target.id) if is_like_url else None
    if any(isinstance(given, nodes.Function) for given in call.arguments[:1]):
        return None
    client = next((row for row in _BY_NAME.get(site.name, ()) if calls.is_from(site, row.libraries)), None)
    is_global = _GLOBAL.fullmatch(dotted(call.callee)) is not None
    if client is None and (is_global or (is_like_url and name_of(site.result).split(".")[0] in _SCRIPTS)):
        client = (
            _WITH_OPTIONS
            if not (site.name in _BY_NAME and _verb(site.name))
            else _BY_NAME[site.name][0]._replace(url=(0,))
        )
        client = client if is_global or isinstance(call.callee, nodes.Name) else None
    if client:
        request = _read(site, calls, client)
        is_derived = site.receiver is not None and site.receiver.head == FOREIGN and site.name.lower() == "get"
        if is_derived or (source or "").endswith(("Header", "Headers", "Values", "Params")):  # it may be a map
            request = request._replace(is_sure=any("/" in url for url in request.urls))
        return request if any(re.search(f"[/${UNKNOWN}]", url) for url in request.urls) else None
    is_untyped = not source and site.name in _LOWER.split() and isinstance(call.callee, nodes.Attribute)
    if is_untyped and is_like_url and not any(isinstance(given, nodes.Function) for given in call.arguments):
        return _read(site, calls, _WITH_OPTIONS)._replace(is_sure=False)
    return None


def _read(site: CallSite, calls: LibraryCalls, client: _Client) -> Request:
    call, inside = site.call, site.caller
    urls = calls.texts(call, inside, *client.url) or [UNKNOWN]
    given = calls.argument(call, inside, *client.method)
    stated = [last_name(given.node), calls.text(call, inside, *client.method)] if given else []
    chained = [last_name(link) for link in _links(call.callee)] if site.name in ("uri", "url") else []
    method = next(filter(None, map(_verb, [site.name, *stated, *chained])), "")
    if not (method or given) and site.name.endswith(("etch", "ajax", "axios")) and len(call.arguments) == 1:
        method = "GET"
    if not any("://" in url or url.startswith("$") for url in urls):
        client_object = call.callee.owner if isinstance(call.callee, nodes.Attribute) else call.callee
        bases = _base_urls(Written(client_object, inside), calls, _MAX_CHAIN) if library_of(site) else []
        urls = [_under(base, url) for base in bases for url in urls] or urls
    return Request(inside.id, call.line, method, urls)


def _verb(word: str) -> str:
    """`GET` for `get`, `getForObject`, `HttpGet`, `MethodGet` and `GetMapping`."""
    found = re.fullmatch(r"(?:Http|Method|\$)?([A-Za-z]+?)(?:For\w+|Form|JSON|Mapping|Exchange)?", word)
    return found[1].upper() if found and found[1].upper() in VERBS else ""


def _links(node: nodes.Expression) -> Iterator[nodes.Call]:
    """The calls of a chain, last first."""
    while isinstance(node, nodes.Attribute | nodes.Call):
        if isinstance(node, nodes.Call):
            yield node
        node = node.owner if isinstance(node, nodes.Attribute) else node.callee


def _base_urls(client: Written, calls: LibraryCalls, steps: int) -> list[str]:
    """Follow a client back to where it was made."""
    for source in calls.constants.sources(client, client.inside) if steps else ():
        if isinstance(call := source.node, nodes.Call):
            is_factory = last_name(call) in _BASES or dotted(call.callee).endswith("Client.create")
            if base := calls.argument(call, source.inside, *((0,) if is_factory else _BASE_OPTIONS)):
                return calls.constants.texts(base._replace(bound=source.bound), source.inside)
            if isinstance(call.callee, nodes.Attribute):
                return _base_urls(source._replace(node=call.callee.owner), calls, steps - 1)
    return []


def _under(base: str, path: str) -> str:
    return base.rstrip("/") + ("" if path.startswith(("/", UNKNOWN)) or not path else "/") + path


def _declared(calls: LibraryCalls) -> Iterator[Request]:
    """Each method of an interface that a library turns into a client, with those that it inherits."""
    for site in calls.named(_DECLARED_CLIENTS):
        if isinstance(interface := site.caller, TypeSymbol) and interface.node.kind == "interface":
            url = calls.text(site.call, interface, "url", "baseUri")
            name = calls.text(site.call, interface, "name", "value", "serviceId", 0)
            if site.name == "FeignClient":
                bases = [url if "//" in url or "$" in url else f"http://{url}"] if url else []
                bases += [f"lb://{name or UNKNOWN}"] if not url or url.startswith("$") else []
                bases = [_under(base, calls.text(site.call, interface, "path")) for base in bases]
            else:
                bases = [url or UNKNOWN]
            requests = list(_methods(interface, bases, site.call.line, calls))
            for request in requests or [Request(interface.id, site.call.line, "", bases, is_base=True)]:
                yield request._replace(has_fallback=len(bases) > 1)
    marked = {site.caller for site in calls.named(_DECLARED_CLIENTS)}
    for owner in dict.fromkeys(site.caller.owner for site in calls.named(_EXCHANGES)):  # Spring needs no mark on it
        if isinstance(owner, TypeSymbol) and owner.node.kind == "interface" and owner not in marked:
            yield from _methods(owner, [UNKNOWN], owner.node.line, calls)


def _methods(interface: TypeSymbol, bases: list[str], line: int, calls: LibraryCalls) -> Iterator[Request]:
    for owner in calls.program.hierarchy.lineage(interface):
        calls.program.inputs.read_content(owner.module.path)
        prefix = _mapping(owner, owner.node.annotations, calls)[1]
        for function in functions_of(owner):
            method, path = _mapping(function, function.node.annotations, calls)
            if method or path:
                urls = [_under(_under(base, prefix), path) for base in bases]
                yield Request(function.id, function.node.line if owner is interface else line, method or "GET", urls)


def _mapping(inside: Symbol, annotations: list[nodes.Call], calls: LibraryCalls) -> tuple[str, str]:
    method, path = "", ""
    for annotation in annotations:
        name = last_name(annotation)
        if name.endswith(("Mapping", "Exchange")) or name in ("Path", "RequestLine", *VERBS):
            given = annotation.keywords.get("method")
            stated = given.items[0] if isinstance(given, nodes.Items) and given.items else given
            first, _, text = calls.text(annotation, inside.owner or inside, 0, "value", "path", "url").rpartition(" ")
            method, path = _verb(name) or _verb(last_name(stated)) or _verb(first) or method, text or path
    return method, path
