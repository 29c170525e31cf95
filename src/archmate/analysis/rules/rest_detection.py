"""Separating REST endpoints from web pages and remote procedure calls."""

import re
from collections import Counter
from functools import cache

from archmate.analysis.locations import side_paths
from archmate.analysis.rules.facts import Api, Facts
from archmate.analysis.rules.paths import VERSION
from archmate.extractors.http.endpoint import Endpoint

_RENDERS_PAGES = {
    "ender": r"\brender\(\s*request|render_\w*template\w*\(|@Render\(|(?<!\brender)\.[Rr]ender\w*\(",
    "emplate": r"TemplateResponse\(|\btemplate_name\b|respondTemplate|\.ExecuteTemplate\(",
    "Model": r"\bModelAndView\b|springframework\.ui\.Model",
    "edirect": r"\"redirect:|permanentRedirect\(",
    "Html": r"respondHtml|\.Html\(",
    "HTML": r"\.HTML\(",
    "Content": r"(FreeMarker|Thymeleaf)Content",
    "django": r"django\.views\.generic",
    "@Controller": r"(?s)\A(?!.*Response(Body|Entity)).*@Controller\s",
}
"""Each pattern is tried only on a text that has its key, which is many times faster."""
_HEADER_LINES = 5
_SHOWS_A_FORM = re.compile(r"/(new|add|\{\w+\}/edit)/?$")
_TAKES_A_FORM = re.compile(r"\}/(edit|delete)/?$")


def rest_endpoints(api: Api) -> list[Endpoint]:
    return api.shared("REST endpoints", lambda: _rest_endpoints(api))


def _renders_pages(text: str) -> bool:
    return any(word in text and re.search(pattern, text) for word, pattern in _RENDERS_PAGES.items())


def _rest_endpoints(api: Api) -> list[Endpoint]:
    renders = cache(lambda path: _renders_pages(api.read(path)))
    endpoints = main_endpoints(api)
    doubtful = [endpoint for endpoint in endpoints if not _says_api(endpoint.path)]
    pages = {
        endpoint
        for endpoint in doubtful
        if _is_form_or_page(endpoint, api) or renders(endpoint.handler_file or endpoint.file)
    }
    # The handlers of a site's forms only redirect, but they are routed beside its pages.
    routes, shown = Counter(endpoint.file for endpoint in doubtful), Counter(page.file for page in pages)
    pages |= {
        endpoint
        for endpoint in doubtful
        if 3 * shown[endpoint.file] >= routes[endpoint.file] or _is_procedure(endpoint, api)
    }
    return [endpoint for endpoint in endpoints if endpoint not in pages]


def main_endpoints(api: Api) -> list[Endpoint]:
    """Without those of examples, benchmarks and mock servers, and once however many applications serve one."""
    return api.shared("main endpoints", lambda: _main_endpoints(api))


def _main_endpoints(api: Api) -> list[Endpoint]:
    aside = side_paths(api.codebase) if isinstance(api, Facts) else frozenset()
    return list({endpoint[:4]: endpoint for endpoint in api.endpoints if endpoint.file not in aside}.values())


def _is_form_or_page(endpoint: Endpoint, api: Api) -> bool:
    if endpoint.method == "POST" and _TAKES_A_FORM.search(endpoint.path):
        return "redirect" in api.read(endpoint.handler_file or endpoint.file).lower()
    if endpoint.framework == "Spring" and _returns_a_view(endpoint, api):
        return True
    return endpoint.path.endswith(".html") or (endpoint.method == "GET" and bool(_SHOWS_A_FORM.search(endpoint.path)))


def _returns_a_view(endpoint: Endpoint, api: Api) -> bool:
    """In a plain @Controller, a String names a template unless the handler says @ResponseBody."""
    text = api.read(endpoint.file)
    if (
        not api.shared(("@Controller", endpoint.file), lambda: re.search(r"@Controller\b", text))
        or "@ResponseBody" in text.partition(" class ")[0]
    ):
        return False
    header = "\n".join(text.split("\n")[max(0, endpoint.line - 2) :][:_HEADER_LINES])
    return "@ResponseBody" not in header and re.search(r"\bString \w+\(", header) is not None


def _says_api(path: str) -> bool:
    return any(segment in ("api", "rest") or VERSION.fullmatch(segment) for segment in path.split("/"))


def _is_procedure(endpoint: Endpoint, api: Api) -> bool:
    """It gives the method no meaning, and nothing else calls it REST."""
    return endpoint.method == "ANY" and not (endpoint.request_type or "@RestController" in api.read(endpoint.file))
