"""Whether a change to an endpoint comes with the matching change to the repository's own pages."""

import re
from collections import Counter
from functools import cached_property

from archmate.analysis.recovery.clues import frontend_beside_a_backend
from archmate.analysis.rules.facts import Facts
from archmate.analysis.rules.paths import VERSION
from archmate.analysis.rules.rest_detection import main_endpoints, rest_endpoints
from archmate.extractors.http.endpoint import Endpoint
from archmate.graph.codebase import Codebase

_TEMPLATE = re.compile(r"\.(html?|gohtml|tmpl|tpl|jinja2?|j2|jsp|ftl|vm|hbs|mustache|ejs|pug|njk)$")
_WORD = re.compile(r"[\w-]+")


class OwnClients:
    """Templates and a frontend are released with their server, so a change that edits both sides breaks neither."""

    def __init__(self, facts: Facts, earlier: Codebase) -> None:
        self._facts, self._earlier = facts, earlier
        self.excused: dict[str, None] = {}

    def follow(self, was: Endpoint, field: str = "") -> bool:
        """Never for an API that has a version or an OpenAPI file, since those are promises to others."""
        segments = [segment for segment in was.path.split("/") if _WORD.fullmatch(segment)]
        is_promised = any(map(VERSION.fullmatch, segments)) or bool(self._earlier.declared_routes.documented)
        name = field.rpartition(".")[2] or "".join(segments[-1:])
        follows = was in self._pages_with_templates or (not is_promised and name in self._changed_words)
        if follows:
            self.excused[f"{was.method} {was.path}"] = None
        return follows

    @cached_property
    def _pages_with_templates(self) -> set[Endpoint]:
        old, new = self._earlier.repository, self._facts.codebase.repository
        templates = (path for path in old.paths if _TEMPLATE.search(path) and path not in old.unchanged)
        if not any(old.read(path) != new.read(path) for path in templates):
            return set()
        before = Facts(self._earlier, self._facts.spec)
        return {*main_endpoints(before)} - {*rest_endpoints(before)} if before.find_endpoints() else set()

    @cached_property
    def _changed_words(self) -> set[str]:
        """Those that the frontend now has more or less often. What is generated follows the server by itself."""

        def words(codebase: Codebase) -> Counter[str]:
            serving = {endpoint.handler_file or endpoint.file for endpoint in codebase.declared_routes.endpoints}
            frontend = frontend_beside_a_backend(codebase).difference(serving, self._earlier.repository.unchanged)
            written = (path for path in frontend if codebase.files[path].role == "production")
            return Counter(word for path in written for word in _WORD.findall(codebase.repository.read(path) or ""))

        old, new = words(self._earlier), words(self._facts.codebase)
        return {word for word in old | new if old[word] != new[word]}
