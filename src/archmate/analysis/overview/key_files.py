"""Choosing the files that a newcomer should read first."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from archmate.analysis.locations import stem_of
from archmate.analysis.overview.entry_points import EntryPoint
from archmate.analysis.overview.usage import uses_of
from archmate.analysis.recovery import Recovery
from archmate.extractors.deployment.model import folders_around
from archmate.extractors.http.endpoint import Endpoint
from archmate.extractors.storage import find_domain
from archmate.extractors.storage.model import Domain
from archmate.graph.algorithms import graph_of, page_rank
from archmate.graph.codebase import Codebase
from archmate.languages.facts import SourceFile
from archmate.languages.file_kinds import is_view
from archmate.languages.registry import LANGUAGES
from archmate.phrase import Phrase, counted

_PLUMBING = re.compile(
    r"(?i)util|helper|exception|error|constant|logg|example\.|result\.|\.gen\.|compat|(^|/)(ui|i18n|types?|common)/|"
    r"(^|/)(base\w*entity|types|doc|config|database|db|initiali[sz]e\w*)\.|(dto|vo|module|config|configuration|keys)\."
)
_OF_SIGNING_IN = re.compile(r"(?i)(token|credentials?|principal)([._-]?(model|entity))?\.\w+$")
_SUPPORTING = re.compile(
    r"(Id|[._-]id|(?i:events?|value[_-]?objects?|context))\.\w+$|(?i:(^|/)(shared|seedwork|(shared[_-]?)?kernel)/)"
)
"""Identifiers, events and base types are used more than the entities that they serve."""
_OF_A_STORED_TWIN = re.compile(r"^(Local|Db|Jpa)|((Jpa)?Entity|Po|PO|DO|Record|Row|Table)$")
"""`Task` is stored, if through a `LocalTask` or a `TaskEntity`."""
_WORKING_ROLES = ("service", "application", "usecase", "viewmodel", "presenter")
_MODEL_ROLES = ("model", "domain", "entity")
_MAX_SUGGESTIONS, _FEW_ENDPOINTS = 5, 3
_MIN_LINES_OF_A_PACKAGE, _SMALL_CODEBASE, _MIN_USERS = 500, 100, 5
_STARTS = Phrase("the program starts here", "程序从这里启动")
_LARGEST_STARTS = Phrase("the largest of its programs starts here", "其中最大的程序从这里启动")


class Suggestion(NamedTuple):
    file: str
    reason: Phrase


def read_first(
    codebase: Codebase,
    files: list[SourceFile],
    recovery: Recovery,
    entries: list[EntryPoint],
    endpoints: list[Endpoint],
    *,
    is_one_of_many: bool,
) -> list[Suggestion]:
    """In the order that a request travels: start, endpoints, logic, model. Then whatever else is central."""
    chosen: dict[str, Phrase] = {}
    if entries and entries[0].line:
        chosen[entries[0].file] = _LARGEST_STARTS if is_one_of_many else _STARTS
    written = {file.path for file in codebase.production}
    routes = dict.fromkeys((endpoint.handler_file or endpoint.file, *endpoint[:2]) for endpoint in endpoints)
    for path, number in Counter(path for path, *_ in routes if path in written).most_common(1):
        if number > _FEW_ENDPOINTS or number * _MAX_SUGGESTIONS >= len(endpoints):
            chosen[path] = Phrase("serves {}", "处理 {}").fill(counted(number, "endpoint", "个接口"))
    near = _built_with(entries[0].file, codebase, files) if entries and not recovery.layers else files
    for path, reason in _central(codebase, near, recovery):
        if len(chosen) < _MAX_SUGGESTIONS and not (endpoints and _is_of_a_page(path)):
            chosen.setdefault(path, reason)
    return list(map(Suggestion._make, chosen.items()))


def _built_with(start: str, codebase: Codebase, files: list[SourceFile]) -> list[SourceFile]:
    """The files of the program's own build, without a frontend or a bundled library, if they are much of the code."""
    homes = {manifest.folder for manifest in codebase.manifests}

    def home(path: str) -> str:
        return next((folder for folder in folders_around(path) if folder in homes), "")

    own = [file for file in files if home(file.path) == home(start)]
    return own if 4 * len(own) >= len(files) else files


def _central(codebase: Codebase, files: list[SourceFile], recovery: Recovery) -> Iterator[tuple[str, Phrase]]:
    paths = {file.path for file in files}
    domain = find_domain(codebase) if recovery.layers else Domain([], [])
    stored = _stored(domain)
    pairs = uses_of(codebase, files)
    uses, users = graph_of(pairs), Counter(target for _, target in pairs)
    ranks = page_rank(uses)
    layered = {path for layer in recovery.layers for path in layer.files}
    worthy = [path for path in layered or paths if path in ranks and not _is_plumbing(codebase.files[path])]

    def weight(path: str) -> tuple[float, str]:
        # What is much used and itself uses much is the heart of a system; what is only much used is a utility.
        lines = codebase.files[path].lines
        return -ranks[path] * users[path] ** 0.5 * (1 + len(uses.get(path, ()))) * lines**0.5, path

    def used_by(path: str, wording: Phrase) -> tuple[str, Phrase]:
        number = counted(users[path], "file", "个文件")
        if LANGUAGES[codebase.files[path].language].imports_folders:
            number = Phrase("{} outside its package", "包外的 {}").fill(number)
        return path, wording.fill(number)

    by_role = defaultdict(list)
    role_of = {path: layer.role for layer in recovery.layers for path in layer.files}
    for path in (ordered := sorted(worthy, key=weight)):
        by_role[role_of.get(path)].append(path)
    for role in _WORKING_ROLES:
        if working := [path for path in by_role[role] if path in uses]:
            path = max(working, key=lambda path: len(uses[path]) * codebase.files[path].lines)
            wording = Phrase("the busiest business logic, with {}", "最繁重的业务逻辑，有 {}")
            yield path, wording.fill(counted(len(uses[path]), "dependency", "条依赖", "dependencies"))
    twins = {plain for path in stored if (plain := _OF_A_STORED_TWIN.sub("", stem_of(path))) != stem_of(path)}

    def standing(path: str) -> tuple[bool, bool, int, int]:
        return path in stored or stem_of(path) in twins, not _SUPPORTING.search(path), users[path], stored.get(path, 0)

    schemas = codebase.repository.named("schema.prisma")
    if len(schemas) == 1:
        yield schemas[0], Phrase("the data model", "数据模型")
    is_elsewhere = schemas or (domain.unread and not stored)
    for role in () if is_elsewhere else _MODEL_ROLES:
        if used := [path for path in by_role[role] if users[path] and not _OF_SIGNING_IN.search(path)]:
            if all(users[path] == 1 for path in used):  # as when the tables are kept outside the layer of models
                used += [path for path in stored if users[path]]
            core = max(used, key=standing)
            if users[core] > 1 or len(files) < _SMALL_CODEBASE:
                yield used_by(core, Phrase("the core model, used by {}", "核心模型，被 {}使用"))
    least = 2 if len(files) < _SMALL_CODEBASE else _MIN_USERS
    central = Phrase("central, used by {}", "处于核心位置，被 {}使用")
    yield from (used_by(path, central) for path in ordered if users[path] >= least)


def _is_of_a_page(path: str) -> bool:
    return is_view(path) or bool(re.search(r"(^|/)(components|mixins)/.*\.[jt]s$", path))


def _stored(domain: Domain) -> dict[str, int]:
    """The files whose entities a database keeps, each with the number of relations that those take part in."""
    ends = Counter(end for relation in domain.relations for end in (relation.source, relation.target))
    stored: Counter[str] = Counter()
    for entity in domain.entities:
        if entity.persistence not in ("", "SQL") and entity.kind == "entity":
            stored[entity.file] += ends[entity.id]
    return stored


def _is_plumbing(file: SourceFile) -> bool:
    only_gathers = stem_of(file.path) in ("index", "__init__") and file.lines < _MIN_LINES_OF_A_PACKAGE
    return only_gathers or bool(_PLUMBING.search("/".join(file.path.replace("/src/", "/").split("/")[-2:])))
