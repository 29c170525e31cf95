"""Styles whose layers are folders or build modules around a domain: DDD, hexagonal, clean and onion."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from archmate.analysis.locations import word_set
from archmate.analysis.readme import readme_of
from archmate.analysis.recovery.clues import Clues, normal
from archmate.analysis.recovery.mvc_styles import mvc_roles
from archmate.analysis.recovery.styles import TITLES, Placement, Style, StyleMatch, roles_by_word
from archmate.graph.codebase import Codebase
from archmate.languages.file_kinds import is_injection_module
from archmate.phrase import Phrase, listed

_CERTAIN = roles_by_word(
    domain="domain domainservices domainmodel enterprisebusinessrules",
    application="application applicationservices servicelayer applicationbusinessrules",
    usecase="usecase usecases interactor interactors",
    port="port ports",
    adapter="adapter adapters adaptor adaptors interfaceadapters",
    infrastructure="infrastructure infra infrastructures frameworksdrivers",
    inbound="presentation entrypoint entrypoints userinterface",
)
"""Words that name a ring wherever they stand."""
_BESIDE_A_RING = roles_by_word(
    domain="core domains entity entities model models",
    application="app",
    storage="persistence repository repositories repo database data dataprovider dataproviders gateway gateways",
    infrastructure="frameworks framework drivers",
    inbound="interfaces interface api apis ui web rest graphql grpc http controller controllers delivery handler "
    "handlers transport trigger facade presenter presenters",
)
"""Words that name a ring only next to a certain one."""
_ROLES: dict[Style, dict[str, str]] = {
    "ddd": roles_by_word(
        interface="inbound adapter",
        application="application usecase port",
        domain="domain",
        infrastructure="infrastructure storage",
    ),
    "hexagonal": roles_by_word(
        adapter="inbound adapter infrastructure storage",
        application="application usecase",
        port="port",
        domain="domain",
    ),
    "clean": roles_by_word(
        framework="infrastructure",
        adapter="inbound adapter storage",
        usecase="application usecase port",
        entity="domain",
    ),
    "onion": roles_by_word(
        presentation="inbound",
        infrastructure="adapter infrastructure storage",
        application="application usecase port",
        domain="domain",
    ),
}
_NAMED: dict[Style, str] = {
    "onion": r"\bonion|洋葱",
    "hexagonal": r"\bhexagon|ports (and|&) adapters|六边形",
    "clean": r"\bclean[ _-]?(arch|template)|整洁架构",
    "ddd": r"\bddd|domain[ -]driven|领域驱动",
}
_SEE_THROUGH = frozenset(("src", "internal", "lib"))
_SHARED = word_set("common commons shared libs kernel sharedkernel")
_WIRING = word_set("di ioc wire module container bootstrap main")
_WEB_FOLDERS = word_set("api rest web http graphql controller controllers")
_CONTRACTS = word_set("port ports contract contracts interface interfaces abstraction abstractions")
_INTERFACES = Phrase("interfaces kept beside their implementations", "与实现放在一起的接口")
_MIN_SHARE = 0.3
"""Of the files, in a ring. Half of that will do if the project names its style."""

_Parent = tuple[str, ...]


class _Ring(NamedTuple):
    kind: str
    word: str
    parent: _Parent


def read(files: list[Clues], codebase: Codebase) -> StyleMatch | None:
    rings = _Folders(files).rings()
    siblings: defaultdict[_Parent, set[str]] = defaultdict(set)
    for ring in rings.values():
        siblings[ring.parent].add(ring.kind)
    if not any("domain" in kinds or len(kinds) > 2 for kinds in siblings.values()):
        return None
    named = _named_style(codebase)
    hubs = {parent for parent, kinds in siblings.items() if _is_hub(kinds, named)}
    words = Counter(ring.word for ring in rings.values() if ring.parent in hubs and ring.word)
    kinds = {ring.kind for ring in rings.values()}
    min_kinds, min_share = (2, _MIN_SHARE / 2) if named else (3, _MIN_SHARE)
    if len(kinds) < min_kinds or len(rings) < min_share * len(files) or 4 * words.total() < len(rings):
        return None
    spelled = set(map(normal, words))
    style = _style(kinds if spelled & {"port", "ports"} else kinds - {"port"}, spelled, named)
    roles = _ROLES[style]
    if style == "ddd" and not _adapters_are_inbound(files, rings):
        roles = roles | {"adapter": "infrastructure"}
    placements = _outside_the_rings(files, rings, roles) | {
        path: Placement(roles[ring.kind], ring.word, f"{ring.word}/" if ring.word else _INTERFACES)
        for path, ring in rings.items()
    }
    reasons = [Phrase("The code is divided into {}.", "代码划分为 {}。").fill(listed(sorted(words)[:8]))]
    if style == named:
        reasons.append(Phrase("Its name or documents say {}.", "项目名称或文档提到了{}。").fill(TITLES[style]))
    return StyleMatch(style, dict(sorted(placements.items())), reasons, _two_sided(placements, rings))


class _Folders:
    """Finds the folder that puts each file in a ring. The outermost one counts: `domain/repository` is domain."""

    def __init__(self, files: list[Clues]) -> None:
        modules = {clues.module for clues in files}
        self._files = files
        by_place = {(clues.module, clues.folders): clues for clues in files}
        chains = {place: _chain(clues, modules) for place, clues in by_place.items()}
        self._chains = {clues.path: chains[clues.module, clues.folders] for clues in files}
        self._children: defaultdict[_Parent, set[str]] = defaultdict(set)
        self._facing: set[_Parent] = set()
        # In Python and TypeScript, `interfaces` often holds type definitions.
        is_compiled = files[0].language.is_compiled
        self._textbook_words = word_set("apis web ui" + " interfaces interface" * is_compiled)
        for folders, faces in {(self._chains[clues.path], _faces_users(clues)) for clues in files}:
            chain = tuple(map(normal, folders))
            for depth, word in enumerate(chain):
                self._children[chain[:depth]].add(word)
                if faces:
                    self._facing.add(chain[: depth + 1])

    def rings(self) -> dict[str, _Ring]:
        found = {chain: self._ring(chain) for chain in set(self._chains.values())}
        implemented = _implemented_below(self._files)
        rings = {}
        for clues in self._files:
            ring = found[self._chains[clues.path]]
            if ring and not _is_wiring(clues) and not (ring.kind == "adapter" and _holds_its_port(clues)):
                is_port = ring.kind == "storage" and _is_contract(clues)
                is_port |= ring.kind in ("storage", "infrastructure") and clues.path in implemented
                rings[clues.path] = ring._replace(kind="port", word="") if is_port else ring
        return rings

    def _ring(self, folders: tuple[str, ...]) -> _Ring | None:
        chain = tuple(map(normal, folders))
        for depth in range(len(chain)):
            if kind := self._kind(chain[:depth], chain[depth]):
                inner, kind = self._inner(kind, chain, depth)
                return _Ring(kind, folders[inner], chain[:depth])
        return None

    def _inner(self, kind: str, chain: _Parent, depth: int) -> tuple[int, str]:
        """The few rings that nest: ports, controllers or the domain in the application, and use cases in the domain."""
        rest = chain[depth + 1 :]
        wanted = {"application": ["port"], "domain": ["usecase"]}.get(kind, [])
        if kind == "application" and "domain" not in self._children[chain[:depth]] and "service" not in rest:
            wanted.append("domain")
        for inner, word in enumerate(rest, depth + 1):
            if _CERTAIN.get(word) in wanted:
                return inner, _CERTAIN[word]
            if kind == "domain" and word == "service" and "interactor" in self._children[chain[:inner]]:
                return inner, "usecase"
            if kind == "application" and word in _WEB_FOLDERS and chain[: inner + 1] in self._facing:
                return inner, "inbound"
        return depth, kind

    def _kind(self, parent: _Parent, word: str) -> str | None:
        here = (*parent, word)
        if kind := _CERTAIN.get(word):
            if self._holds_rings(here) and kind in ("application", "domain"):
                return None
            return "inbound" if kind == "port" and here in self._facing else kind
        kind = _BESIDE_A_RING.get(word)
        beside = {_CERTAIN.get(sibling) for sibling in self._children[parent]} - {None}
        if not _SHARED.isdisjoint(parent[-1:]) and "domain" not in beside:
            return None  # a shared kernel's `api` or `persistence` holds types that every ring uses
        if not beside or not kind or (kind != "inbound" and "domain" in self._children[here] and kind != "storage"):
            return None
        if kind == "inbound":
            is_textbook = word in self._textbook_words and {"domain", "application"} <= beside
            return kind if (is_textbook or here in self._facing) and not self._holds_rings(here) else None
        if kind == "domain":
            is_centre = "usecase" in beside or ("application" in beside and len(beside) > 1)
            return kind if is_centre and "domain" not in beside else None
        if kind == "application":
            return kind if "domain" in beside and len(beside) > 1 and here not in self._facing else None
        return kind

    def _holds_rings(self, folder: _Parent) -> bool:
        """Whether this is a feature, or a folder of features, that is merely named like a ring."""
        for place in (folder, *((*folder, child) for child in self._children[folder])):
            words = self._children.get(place, set())
            if words & {"domain", "service"} and words & {"infrastructure", "infra", "controller", "adapter"}:
                return True
        return False


def _chain(clues: Clues, modules: set[tuple[str, ...]]) -> tuple[str, ...]:
    """A build module named for a ring, such as `shop-domain`, stands for all that is in it."""
    if clues.module:
        *outer, name = clues.module
        product, _, word = name.rpartition("-")
        cores = (f"{product}-{core}".lstrip("-") for core in ("domain", "infrastructure"))
        if any((*outer, core) in modules for core in cores):
            return (":".join((*outer, product, "")), word, *clues.folders)
    folders = [folder for folder in clues.folders if folder not in _SEE_THROUGH]
    return tuple(
        folder
        for folder, following in zip(folders, [*folders[1:], ""], strict=False)
        if folder != "core" or not (normal(following) in _CERTAIN or following in ("entity", "entities"))
    )


def _faces_users(clues: Clues) -> bool:
    return clues.serves or clues.shows or clues.words[-1] in ("controller", "resolver")


def _is_wiring(clues: Clues) -> bool:
    by_name = clues.words[-1] in _WIRING and (len(clues.words) == 1 or is_injection_module(clues.path))
    by_name |= clues.serves and clues.words[-1] == "application"
    return (
        by_name
        or clues.injects
        or any(normal(folder) in ("di", "ioc", "dependencyinjection") for folder in clues.folders)
    )


def _is_contract(clues: Clues) -> bool:
    """An interface that is kept beside its implementations, for the inner rings to use."""
    return clues.words[-1] in _CONTRACTS or not _CONTRACTS.isdisjoint(clues.folders[-1:])


def _implemented_below(files: list[Clues]) -> set[str]:
    """Repositories that have a namesake in a subfolder, as `store/user.repository.ts` has in `store/sql/`."""
    paths = [clues.path for clues in files if clues.words[-1] == "repository"]
    parts = [path.split("/") for path in paths]
    return set(paths) & {
        "/".join([*segments[:depth], segments[-1]]) for segments in parts for depth in range(len(segments) - 1)
    }


def _holds_its_port(clues: Clues) -> bool:
    """A Python module of adapters that also defines their abstract base is on both sides of the boundary."""
    return any(used.module == "abc" for used in clues.file.imports)


def _is_hub(kinds: set[str], named: Style | None) -> bool:
    """`domain` beside only controllers and repositories is the model of MVC, unless the project says otherwise."""
    own = kinds & {"application", "usecase", "port", "adapter", "infrastructure"}
    if "domain" not in kinds:
        return len(own) > 1
    return bool(own) or (named is not None and len(kinds) > 2)


def _named_style(codebase: Codebase) -> Style | None:
    text = f"{readme_of(codebase.repository)[1][:2500]}\n{codebase.repository.name}".lower()
    if "docs/architecture.md" in codebase.repository:
        text += (codebase.repository.read("docs/architecture.md") or "")[:1000].lower()
    said = [(found.start(), style) for style, pattern in _NAMED.items() if (found := re.search(pattern, text))]
    # DDD is a way of modelling too, so it is often named beside the style that gives the layers.
    return min(said, key=lambda mention: (mention[1] == "ddd", mention[0]))[1] if said else None


def _style(kinds: set[str], words: set[str], named: Style | None) -> Style:
    if named == "onion" or "domainservices" in words:
        return "onion"
    if {"adapter", "port"} <= kinds or ("adapter" in kinds and not kinds & {"infrastructure", "usecase"}):
        return "clean" if named == "clean" and ("port" not in kinds or "usecase" in kinds) else "hexagonal"
    if {"inbound", "application", "domain", "infrastructure"} <= kinds and named != "clean" and "port" not in kinds:
        return "ddd"
    return named or ("hexagonal" if "port" in kinds else "clean" if "usecase" in kinds else "ddd")


def _adapters_are_inbound(files: list[Clues], rings: dict[str, _Ring]) -> bool:
    kinds = {rings[clues.path].kind for clues in files if clues.serves and clues.path in rings}
    return "adapter" in kinds and any(ring.kind == "infrastructure" for ring in rings.values())


def _two_sided(placements: dict[str, Placement], rings: dict[str, _Ring]) -> tuple[str, ...]:
    kinds: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for path, placement in placements.items():
        kinds[placement.role][rings[path].kind if path in rings else "inbound"] += 1
    sides = {"inbound", "storage"}
    return tuple(role for role, held in kinds.items() if sides <= set(held) and held.most_common(1)[0][0] in sides)


def _outside_the_rings(files: list[Clues], rings: dict[str, _Ring], roles: dict[str, str]) -> dict[str, Placement]:
    """Controllers and services outside the rings. A few services beside a real application ring are something else."""
    outside = mvc_roles([clues for clues in files if clues.path not in rings and not _is_wiring(clues)])
    missing = {"controller": "inbound"}
    services = sum(found.role == "service" for found in outside.values())
    if services >= sum(ring.kind in ("application", "usecase") for ring in rings.values()) / 2:
        missing["service"] = "application"
    return {
        path: found._replace(role=roles[missing[found.role]])
        for path, found in outside.items()
        if found.role in missing and (found.role == "controller" or not found.sign.endswith("/"))
    }
