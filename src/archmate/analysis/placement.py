"""Suggesting a folder for new code, by its role, then its module, then the words of its name."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial
from math import log
from posixpath import basename, dirname
from typing import NamedTuple
from weakref import WeakKeyDictionary

from archmate.analysis.locations import build_folders, side_paths, stem_of
from archmate.analysis.queries.roles import roles_by_convention
from archmate.analysis.recovery.clues import frontend_beside_a_backend
from archmate.analysis.rules.facts import Facts
from archmate.analysis.rules.words import words_of
from archmate.languages.file_kinds import has_inline_markup
from archmate.languages.registry import language_at

_EXAMPLES = 3
_AGREEING = 0.6
# The first word of a row stands for the others.
_KINDS = (
    "controller endpoint handler route router resource api rest 控制器 接口",
    "repository repo dao mapper persistence storage database 仓储 持久化 数据库",
    "service usecase interactor business 服务 用例 业务",
    "entity model aggregate domain 实体 模型 聚合",
    "config configuration setting 配置",
    "exception error 异常",
    "dto request response 请求 响应",
    "middleware interceptor filter 中间件 拦截器",
    "component widget button dialog modal 组件 按钮",
    "page screen 页面 界面",
)
_KIND_OF = {word: row.split()[0] for row in _KINDS for word in row.split()}
_BACKEND = r"(?i)\b(back[ -]?end|server)\b|后端|服务端"
_FRONTEND = r"(?i)\b(front[ -]?end|client[ -]side|browser|ui|react|vue|angular)\b|前端"
_SHOWN_KINDS = ("component", "page")
_FILLER = frozenset(
    ["a", "an", "the", "new", "for", "of", "to", "in", "that", "and", "with", "class", "file", "src", "main"]
)


_ROLES = ("controller", "service", "repository", "entity")
_File = tuple[str, str, list[str]]
"""A path, its folder, and the words of its name."""
_Homes = dict[tuple[str, str | None], list[tuple[float, str]]]


class Destination(NamedTuple):
    folder: str
    layer: str | None
    like: list[str]
    """The files there that are most like it."""


class _Names:
    """The words of each file's name and of each folder."""

    def __init__(self, facts: Facts) -> None:
        self.files = [(file.path, dirname(file.path), _words(stem_of(file.path))) for file in facts.files]
        self.folders = {folder: frozenset(_words(folder)) for folder in {folder for _, folder, _ in self.files}}
        self.frontend = frontend_beside_a_backend(facts.codebase)
        self.modules = {file.path: "/".join(build_folders(file)) for file in facts.files}
        self.aside = side_paths(facts.codebase)
        self._facts = facts

    @cached_property
    def roles(self) -> dict[str, str]:
        """The layers' roles where they are known, and those that names and annotations show."""
        codebase = self._facts.codebase
        roles = roles_by_convention(codebase)
        for layer in (layer for layer in self._facts.recovered or () if layer.role in ("service", "repository")):
            roles |= dict.fromkeys(layer.files, layer.role)
        if handlers := {endpoint.handler_file or endpoint.file for endpoint in codebase.routes.endpoints}:
            others = {path: role for path, role in roles.items() if role != "controller"}
            return others | dict.fromkeys(handlers, "controller")
        return roles


_names: WeakKeyDictionary[Facts, _Names] = WeakKeyDictionary()


def homes_for(description: str, uses: Sequence[str], facts: Facts) -> list[Destination]:
    """Best first. What kind of thing it is, such as a controller, counts for more than what it is about."""
    if facts not in _names:
        _names[facts] = _Names(facts)
    names = _names[facts]
    wanted, head = set(_words(description)), _head_of(description)
    fits = _side_for(description, head, uses, names.frontend)
    files = [file for file in names.files if fits(file[0])]
    files = [file for file in files if file[0] not in names.aside] or files
    peers = (
        [file for file in files if names.roles.get(file[0]) == _KIND_OF[head]] if _KIND_OF.get(head) in _ROLES else []
    )
    files = _in_named_module(peers or files, _words(description), names.modules)
    if peers:
        return _among_peers(files, {word for word in wanted if word not in _KIND_OF}, names, facts)
    shared = [wanted.intersection(name) | wanted & names.folders[folder] for _, folder, name in files]
    spread = Counter(word for words in shared for word in words)
    rarity = {word: log(1 + len(shared) / number) for word, number in spread.items()}
    likeness = cache(partial(_likeness, head))
    homes: _Homes = defaultdict(list)
    for (path, folder, name), words in zip(files, shared, strict=True):
        layer = facts.membership().layer_of(path)
        score = sum(rarity[word] * (2 if word in name else 1) for word in sorted(words))
        if score := score + likeness("".join(name[-1:]), layer, names.folders[folder]):
            homes[folder, layer].append((-score, path))
    return _ranked(homes)


def _in_named_module(files: list[_File], words: list[str], modules: dict[str, str]) -> list[_File]:
    """Those of the build modules that the first telling word names, as `portal` names apollo-portal."""
    names = {module: _words(module) for module in {modules[path] for path, _, _ in files}}
    for word in (word for word in words if word not in _KIND_OF):
        named = {module for module, own in names.items() if word in own}
        if 0 < len(named) < len(names):
            return [file for file in files if modules[file[0]] in named]
    return files


def _among_peers(peers: list[_File], subject: set[str], names: _Names, facts: Facts) -> list[Destination]:
    """They all have its role, so what it is about decides. With no word in common, the folder with most of them."""
    shared = [subject & {*name, *names.folders[folder]} for _, folder, name in peers]
    spread = Counter(word for words in shared for word in words)
    homes: _Homes = defaultdict(list)
    for (path, folder, _), words in zip(peers, shared, strict=True):
        weights = ((2 if word in _words(basename(folder)) else 1, word) for word in sorted(words))
        score = sum(weight * log(len(peers) / spread[word]) for weight, word in weights)
        homes[folder, facts.membership().layer_of(path)].append((-score, path))
    return _ranked(homes)


def _ranked(homes: _Homes) -> list[Destination]:
    best = {home: sorted(alike) for home, alike in homes.items()}
    ranked = sorted(best, key=lambda home: (best[home][0][0], -len(best[home]), home[0]))
    return [Destination(*home, [path for _, path in best[home][:_EXAMPLES]]) for home in ranked]


def _likeness(head: str, last_word: str, layer: str | None, folders: frozenset[str]) -> float:
    """How much a file's name, its layer and its folders say that it is this kind of thing."""
    kind, layer_words = _KIND_OF.get(head, head), _words((layer or "").replace("application", "service"))
    # The very word counts for a little more than another word for the same kind.
    scores = [
        weight * ((kind in (_KIND_OF.get(word, word) for word in words)) + (head in words) / 2)
        for weight, words in ((100, [last_word]), (60, layer_words), (40, folders))
        if head
    ]
    # Code is gathered by the well-known kinds. A factory or a parser mostly stands beside its subject.
    return sum(scores) if head in _KIND_OF else max(scores, default=0)


def _side_for(description: str, head: str, uses: Sequence[str], frontend: set[str]) -> Callable[[str], bool]:
    """Which files it could stand beside: those of its language where that is said, and of its side of the system."""
    if family := _family(description.strip()):
        has_markup = has_inline_markup(description.strip())
        return lambda path: _family(path) == family and (path in frontend or not (frontend and has_markup))
    if not frontend:
        return lambda path: True
    if uses:
        in_front = not frontend.isdisjoint(uses)
    elif re.search(_BACKEND, description):
        in_front = False
    elif re.search(_FRONTEND, description) or _KIND_OF.get(head) in _SHOWN_KINDS:
        in_front = True
    elif head and head not in _KIND_OF:
        return lambda path: True  # a LoginForm is recognised by the names that end like it
    else:
        in_front = False
    return lambda path: (path in frontend) == in_front


def _family(path: str) -> str | None:
    language = language_at(path)
    return language.family if language else None


def likely_layer(path: str, facts: Facts) -> str | None:
    """The recovered layer of a file that is not yet written: that of its neighbours, or of those named like it."""
    folder = dirname(path)
    near = [file.path for file in facts.files if dirname(file.path) == folder]
    while folder and not near:
        near = [file.path for file in facts.files if file.path.startswith(f"{folder}/")]
        folder = dirname(folder)
    alike = [other for other in near if _words(stem_of(other))[-1:] == _words(stem_of(path))[-1:]]
    layer_of = {file: layer.name for layer in facts.recovered or () for file in layer.files}
    votes = Counter(map(layer_of.get, alike or near))
    return next((layer for layer, count in votes.items() if count > _AGREEING * votes.total()), None)


def _head_of(description: str) -> str:
    """The word that says what it is: the last of a name or a Chinese phrase, and the first kind in an English one."""
    if chinese := [word for word in _KIND_OF if not word.isascii() and word in description]:
        return _KIND_OF[max(chinese, key=description.rfind)]
    words = _words(re.sub(r"\.(?:java|kt|py|go|[jt]sx?)$", "", description.strip()))
    if " " not in description.strip():
        return "".join(words[-1:])
    return next((word for word in words if word in _KIND_OF), "")


def _words(text: str) -> list[str]:
    parts = re.split(r"[/\s.]", re.sub(r"(?i)use[ _-]?case", "Usecase", text))
    words = (_singular(word.lower()) for part in parts for word in words_of(part))
    return [word for word in words if word not in _FILLER]


def _singular(word: str) -> str:
    return f"{word[:-3]}y" if word.endswith("ies") else word if word.endswith("ss") else word.removesuffix("s")
