"""Where new code belongs: beside the code that is named like it."""

import re
from collections import Counter, defaultdict
from math import log
from posixpath import basename, dirname
from typing import NamedTuple

from archmate.analysis.rules.facts import Facts
from archmate.analysis.rules.words import words_of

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
)
_KIND_OF = {word: row.split()[0] for row in _KINDS for word in row.split()}
_FILLER = frozenset(
    ["a", "an", "the", "new", "for", "of", "to", "in", "that", "and", "with", "class", "file", "src", "main"]
)


class Home(NamedTuple):
    folder: str
    layer: str | None
    like: list[str]
    """The files there that are most like it."""


def homes_for(description: str, facts: Facts) -> list[Home]:
    """Best first. What kind of thing it is, such as a controller, counts for more than what it is about."""
    wanted, head = set(_words(description)), _head_of(description)
    kind = _KIND_OF.get(head, head)
    folders = {folder: set(_words(folder)) for folder in {dirname(file.path) for file in facts.files}}
    names = {file.path: _words(_stem(file.path)) for file in facts.files}
    shared = {path: wanted & {*name, *folders[dirname(path)]} for path, name in names.items()}
    spread = Counter(word for words in shared.values() for word in words)
    homes: dict[tuple[str, str | None], list[tuple[float, str]]] = defaultdict(list)
    for path, name in names.items():
        folder, layer = dirname(path), facts.membership().layer_of(path)
        score = sum(log(1 + len(names) / spread[word]) * (2 if word in name else 1) for word in sorted(shared[path]))
        told = _words((layer or "").replace("application", "service"))
        for weight, words in ((100, name[-1:]), (60, told), (40, folders[folder])):
            # The very word counts for a little more than another word for the same kind.
            score += weight * ((kind in (_KIND_OF.get(word, word) for word in words)) + (head in words) / 2)
        if score:
            homes[folder, layer].append((-score, path))
    ranked = sorted(homes, key=lambda home: (min(homes[home])[0], -len(homes[home]), home[0]))
    return [Home(*home, [path for _, path in sorted(homes[home])[:_EXAMPLES]]) for home in ranked]


def likely_layer(path: str, facts: Facts) -> str | None:
    """The recovered layer of a file that is not yet written: that of its neighbours, or of those named like it."""
    folder = dirname(path)
    near = [file.path for file in facts.files if dirname(file.path) == folder]
    while folder and not near:
        near = [file.path for file in facts.files if file.path.startswith(f"{folder}/")]
        folder = dirname(folder)
    alike = [other for other in near if _words(_stem(other))[-1:] == _words(_stem(path))[-1:]]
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


def _stem(path: str) -> str:
    return basename(path).rpartition(".")[0]


def _words(text: str) -> list[str]:
    parts = re.split(r"[/\s.]", re.sub(r"(?i)use[ _-]?case", "Usecase", text))
    words = (_singular(word.lower()) for part in parts for word in words_of(part))
    return [word for word in words if word not in _FILLER]


def _singular(word: str) -> str:
    return f"{word[:-3]}y" if word.endswith("ies") else word if word.endswith("ss") else word.removesuffix("s")
