"""The facts that several kinds of risk share."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from functools import cache, cached_property

from archmate.analysis.erased_imports import is_erased
from archmate.analysis.locations import main_files, stem_of
from archmate.analysis.modules import Modules, modules_of
from archmate.analysis.queries.things import Catalogue
from archmate.analysis.review.churn import Churn, churn_of
from archmate.analysis.services import Summary, summarize
from archmate.extractors.service_map import service_map_of
from archmate.graph.codebase import Codebase
from archmate.graph.columns import EDGE, NODE, ROLES
from archmate.languages.facts import Edge, SourceFile
from archmate.languages.file_kinds import is_view
from archmate.languages.registry import LANGUAGES
from archmate.repository.commits import Log

_PRODUCTION = ROLES.index("production")
_COPIED = re.compile(r"(?i)(?:^|/)_?(?:vendor(?:s|ed)?|third[-_]?party|3rd[-_]?party|uni_modules)/")
_LIBRARY_BANNER = re.compile(r"/\*!|@license|@preserve|\bv?\d+\.\d+\.\d+\b|\btypeof define\b|(?i:\bMIT\b|\(c\))")
_SERVED_LIBRARY = re.compile(r"(?:^|/)(?:static|public|assets|webapp)/(?:.*/)?(?:libs?|plugins)/")
_DOCSTRING = re.compile(r''':\r?\n[ \t]*r?(""".*?""")''', re.DOTALL)
_BRANCH = re.compile(r"(?m)^[ \t}]*(?:if|elif|else|for|while|switch|case|when|try|return)\b|&&|\|\|")
_PAGE_ROUTE = re.compile(r"""\bpath ?[=:] ?["']""")
_MAX_LINES_A_BRANCH, _MIN_LINES_TO_TELL = 40, 300
_BANNER_LENGTH, _MAX_LINES_OF_A_SCRIPT = 1500, 5000
_MIN_CALLS, _MIN_ROUTES = 5, 10
_MOSTLY = 0.75
_DORMANT, _SELDOM = 0.6, 0.2


def own_files(codebase: Codebase) -> dict[str, SourceFile]:
    """The code that the team maintains: no tests, examples, migrations, generated code or copies of libraries."""
    linked = {path for edge in codebase.edges for path in edge[:2]}

    def is_copied_script(file: SourceFile) -> bool:
        if file.path in linked or not LANGUAGES[file.language].runs_in_browser:
            return False
        if _SERVED_LIBRARY.search(file.path) or file.lines > _MAX_LINES_OF_A_SCRIPT:
            return True
        return not file.imports and bool(
            _LIBRARY_BANNER.search(codebase.repository.read(file.path) or "", 0, _BANNER_LENGTH)
        )

    def is_in_copied_folder(file: SourceFile) -> bool:
        return not LANGUAGES[file.language].declares_packages and bool(_COPIED.search(file.path))

    return {
        file.path: file
        for file in main_files(codebase)
        if not (is_in_copied_folder(file) or is_copied_script(file))
        if stem_of(file.path) != "migrations"
    }


def folders_of(files: list[SourceFile]) -> Modules:
    """The modules that `layers` maps. Where it takes a folder's files one by one, the folder stands for them."""
    modules = modules_of(files)
    folders: Modules = defaultdict(list)
    for name, members in modules.items():
        folder, _, file_name = members[0].path.rpartition("/")
        folders[folder if name.rpartition("/")[2] == file_name else name] += members
    endings = Counter(name.rpartition("/")[2] for name in folders)
    return {
        ending if name not in modules and endings[ending] <= 1 else name: members
        for name, members in folders.items()
        for ending in [name.rpartition("/")[2] or "(root)"]
    }


class Survey:
    def __init__(self, codebase: Codebase, log: Log) -> None:
        self.codebase, self.log = codebase, log
        self.catalogue = Catalogue(codebase)
        self.graph = codebase.packed
        self.files = own_files(codebase)
        self.docstring_lines = cache(self._docstring_lines)

    @cached_property
    def modules(self) -> Modules:
        return folders_of(list(self.files.values())) if self.files else {}

    @cached_property
    def module_of(self) -> dict[str, str]:
        return {file.path: name for name, files in self.modules.items() for file in files}

    @cached_property
    def system(self) -> Summary:
        return summarize(self.codebase.graph.linking.shared(service_map_of))

    @cached_property
    def churn(self) -> dict[str, Churn]:
        return churn_of(self.log, self.files)

    @cached_property
    def calls(self) -> dict[str, dict[str, int]]:
        """For each file, the other files whose code it calls, with the line of a call."""
        graph, calls = self.graph, defaultdict[str, dict[str, int]](dict)
        for edge in self.catalogue.edges_of_kind("calls"):
            target = graph.edge_targets[edge]
            user, used = graph.paths[graph.edge_files[edge]], graph.file(target)
            is_sure = graph.roles[target] == _PRODUCTION and not graph.guessed[edge]
            source = graph.edge_sources[edge]
            is_middleware = graph.kinds[source] == NODE["endpoint"] and graph.edge_lines[edge] == graph.lines[source]
            if is_sure and not is_middleware and user != used and user in self.files and used in self.files:
                calls[user].setdefault(used, graph.edge_lines[edge])
        return dict(calls)

    @cached_property
    def type_imports(self) -> set[Edge]:
        return {edge for edge in self.codebase.edges if edge.source in self.files and is_erased(edge, self.codebase)}

    def has_logic(self, path: str) -> bool:
        """False for constants, routes, styles, markup, translations or re-exports, which change often at no risk."""
        text = self.codebase.repository.read(path) or ""
        if len(_BRANCH.findall(text)) * _MAX_LINES_A_BRANCH < self.files[path].lines > _MIN_LINES_TO_TELL:
            return False
        graph, numbers = self.graph, self.graph.in_file(path)
        functions = (number for number in numbers if graph.kinds[number] == NODE["function"])
        edges = (edge for number in numbers for edge in graph.out_of(number))
        called = {graph.edge_targets[edge] for edge in edges if graph.edge_kinds[edge] == EDGE["calls"]}
        lines = sum(graph.end_lines[number] - graph.lines[number] for number in functions)
        is_a_script = len(called) >= _MIN_CALLS and not LANGUAGES[self.files[path].language].is_compiled
        return (is_a_script or lines >= self.files[path].lines / 4) and path not in self.route_tables

    @cached_property
    def route_tables(self) -> set[str]:
        endpoints = self.codebase.declared_routes.endpoints
        elsewhere = Counter(endpoint.file for endpoint in endpoints if endpoint.handler_file != endpoint.file)
        handling = Counter(endpoint.handler_file for endpoint in endpoints)
        screens = Counter(edge.source for edge in self.codebase.edges if is_view(edge.target))
        return {path for path, count in elsewhere.items() if count >= _MIN_ROUTES * max(1, handling[path] / 2)} | {
            path
            for path, count in screens.items()
            if count >= _MIN_ROUTES <= len(_PAGE_ROUTE.findall(self.codebase.repository.read(path) or ""))
        }

    def _docstring_lines(self, path: str) -> set[int]:
        text = self.codebase.repository.read(path) or ""
        spans = ((text.count("\n", 0, found.start(1)) + 1, found[1].count("\n")) for found in _DOCSTRING.finditer(text))
        return {line for first, more in spans for line in range(first, first + more + 1)}

    def is_own(self, number: int) -> bool:
        return self.graph.roles[number] == _PRODUCTION and self.graph.file(number) in self.files

    def activity(self, paths: Collection[str]) -> float:
        """Less than 1 where a busy history shows that hardly anyone works on these files, as on a copy of a library."""
        if self.log.extent == "shallow" or len(self.churn) < len(self.files) / 4:
            return 1
        changes = sum(self.churn[path].changes for path in paths if path in self.churn)
        usual = sum(found.changes for found in self.churn.values()) / sum(file.lines for file in self.files.values())
        return _DORMANT if changes < _SELDOM * usual * sum(self.files[path].lines for path in paths) else 1

    def is_undeployed(self, path: str) -> bool:
        """Whether it is in no service, though nearly all the code is."""
        return self._is_mostly_deployed and not self.catalogue.services_at(path)

    @cached_property
    def _is_mostly_deployed(self) -> bool:
        return sum(bool(self.catalogue.services_at(path)) for path in self.files) >= _MOSTLY * len(self.files)

    def label(self, path: str) -> str:
        """A file's name, with as many folders as tell it from its namesakes."""
        parts = path.split("/")
        others = [other for other in self._by_name[parts[-1]] if other != path]
        endings = ("/".join(parts[start:]) for start in reversed(range(len(parts))))
        return next((end for end in endings if not any(f"/{other}".endswith(f"/{end}") for other in others)), path)

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for path in self.files:
            by_name[path.rpartition("/")[2]].append(path)
        return by_name
