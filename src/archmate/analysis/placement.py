"""Where new code belongs: beside the code that is named like it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from math import log
from typing import NamedTuple

from archmate.analysis.rules.facts import Facts
from archmate.analysis.rules.words import words_of

_EXAMPLES = 3
# The first word of a row stands for the others.
_KINDS = (
    "controller endpoint handler route router resource api rest 控制器 接口",
    "repository repo dao mapper persistence storage database query 仓储 持久化 数据库",
    "service usecase interactor 服务 用例",
    "entity model aggregate 实体 模型 聚合",
    "config configuration setting 配置",
    "exception error 异常",
    "dto request response 请求 响应",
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
    wanted = _terms(description) | {
        kind for word, kind in _KIND_OF.items() if not word.isascii() and word in description
    }
    last = _terms("".join(words_of(description)[-1:])) if " " not in description.strip() else set()
    kinds = last or wanted & set(_KIND_OF.values())
    named = {file.path: _terms(file.path.rpartition("/")[2].rpartition(".")[0]) & wanted for file in facts.files}
    folders = {folder: _terms(folder) & wanted for folder in {path.rpartition("/")[0] for path in named}}
    terms = {path: own | folders[path.rpartition("/")[0]] for path, own in named.items()}
    spread = Counter(term for found in terms.values() for term in found)
    weight = {term: log(1 + len(terms) / count) for term, count in spread.items()}
    homes: dict[tuple[str, str | None], list[tuple[float, str]]] = defaultdict(list)
    for path, found in terms.items():
        if found:
            score = sum(weight[term] * (2 if term in named[path] else 1) for term in sorted(found))
            score += 100 * bool(found & kinds) + 50 * bool(named[path] & kinds)
            homes[path.rpartition("/")[0], facts.membership().layer_of(path)].append((-score, path))
    ranked = sorted(homes, key=lambda home: (min(homes[home])[0], -len(homes[home]), home[0]))
    return [Home(*home, [path for _, path in sorted(homes[home])[:_EXAMPLES]]) for home in ranked]


def _terms(text: str) -> set[str]:
    words = set(_singular(word.lower() for part in text.replace("/", " ").split() for word in words_of(part))) - _FILLER
    return words | {_KIND_OF[word] for word in words if word in _KIND_OF}


def _singular(words: Iterable[str]) -> Iterable[str]:
    return (
        f"{word[:-3]}y" if word.endswith("ies") else word if word.endswith("ss") else word.removesuffix("s")
        for word in words
    )
