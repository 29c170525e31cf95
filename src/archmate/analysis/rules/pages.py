"""Telling a REST API from the web pages and remote procedures that the same server has."""

import re
from collections import Counter
from functools import cache

from archmate.analysis.rules.facts import Api
from archmate.analysis.rules.paths import VERSION
from archmate.code.endpoint import Endpoint

_RENDERS_PAGES = re.compile(
    r"\brender\(\s*request|render_template\(|TemplateResponse\(|\btemplate_name\b|@Render\("
    r"|\bModelAndView\b|springframework\.ui\.Model|\"redirect:"
    r"|(?<!\brender)\.[Rr]ender\w*\(|respond(Html|Template)|(FreeMarker|Thymeleaf)Content|permanentRedirect\("
    r"|\.ExecuteTemplate\(|\.HTML\(|django\.views\.generic|(?s:\A(?!.*Response(Body|Entity)).*@Controller\s)"
)


def rest_endpoints(api: Api) -> list[Endpoint]:
    renders = cache(lambda path: _RENDERS_PAGES.search(api.read(path)) is not None)
    doubtful = [one for one in api.endpoints if not _says_api(one.path)]
    pages = {one for one in doubtful if one.path.endswith(".html") or renders(one.handler_file or one.file)}
    # The handlers of a site's forms only redirect, but they are routed beside its pages.
    routes, shown = Counter(one.file for one in doubtful), Counter(one.file for one in pages)
    pages |= {one for one in doubtful if 3 * shown[one.file] >= routes[one.file] or _is_procedure(one, api)}
    return [one for one in api.endpoints if one not in pages]


def _says_api(path: str) -> bool:
    return any(segment in ("api", "rest") or VERSION.fullmatch(segment) for segment in path.split("/"))


def _is_procedure(endpoint: Endpoint, api: Api) -> bool:
    """It gives the method no meaning, and nothing else calls it REST."""
    return endpoint.method == "ANY" and "@RestController" not in api.read(endpoint.file)
