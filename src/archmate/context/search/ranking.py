"""Scoring every file for a question: a weighted sum of a few signals."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from archmate.context.search.index import Index, Matches, Scores
from archmate.context.search.passages import ROUTE_FILES
from archmate.context.search.question import Concept
from archmate.graph.codebase import Codebase
from archmate.languages import file_kinds


class Signals(NamedTuple):
    passage: Scores
    """BM25 of the file's best passage."""
    breadth: Scores
    """The rarity of every concept that the file has at all."""
    topic: Scores
    """How much it dwells on the concepts, the repository's everyday ones too."""
    name: Scores
    folders: Scores
    declared: Scores
    size: Scores
    neighbours: Scores
    """How well the files match that it uses and is used by."""
    twin: Scores
    """How much better its test, interface or implementation matches."""
    siblings: Scores
    """The best match in its folder."""


# Fitted by softmax regression on the tuning share of benchmarks/retrieval.py.
_WEIGHTS = (1.5, 0.7, 2.7, 1.1, 0.7, 0.4, 0.25, 1.8, 2.7, 0.8)
_KIND_PENALTY = {"production": 0.0, "test": 0.5, "generated": 1.7, "supporting": 2.5}
_ASIDE_PENALTY = 4.5
_PROSE_AND_STYLES = (".md", ".rst", ".adoc", ".css", ".scss")
_FOCUS_BONUS = 0.6
_MAX_EXTRA_RARITY = 1.0
_SCALE_POWER = 0.7
_ASKS = re.compile(r"(?i)[?？吗呢]\s*$|^\W*(?:how|wh\w+|explain|find|show)\b|[哪谁]|怎[么样]|如何|什么")
_ABOUT_TESTS = re.compile(r"(?i)\btest|测试")
_VIEW_PENALTY = 2.0
_ABOUT_VIEWS = re.compile(
    r"(?i)\b(?:ui|front.?end|screen|page(?! ?view)|component|button|form|dialog|modal|menu|sidebar|chart|icon|theme"
    r"|click|display|shown|render|draw|drawn|drag)(?:s|ed|ing)?\b"
    r"|界面|前端|页面(?!浏览|访问)|组件|按钮|表单|弹窗|对话框|菜单|侧边栏|图表|图标|主题|点击|显示|展示|渲染|拖"
)
_TOOLS = re.compile(r"^(?:scripts|examples?|samples?)/|/seeds?/")
_ABOUT_TOOLS = re.compile(r"(?i)\b(?:script|seed|example|sample|build|releas|deploy)|脚本|示例|构建|发布|部署")


class Ranking:
    def __init__(self, codebase: Codebase, index: Index) -> None:
        self._index = index
        number = {path: place for place, path in enumerate(index.paths)}
        links = [
            (number[edge.source], number[file.path], len(files))
            for edge in codebase.edges
            for files in [codebase.files_at(edge.target)]
            for file in files
        ]
        self._sources, self._targets, sharing = np.array(links, np.intp).reshape(-1, 3).T
        self._strengths = 1 / sharing
        self._folders = _numbered([path.rpartition("/")[0] for path in index.paths])
        self._twins = _numbered(list(map(_twin_name, index.paths)))

    def scores(self, question: str, concepts: list[Concept], focus: Mapping[str, float]) -> Scores:
        """For each of the index's files. One that has no word of the question scores minus infinity."""
        signals = self.signals(concepts)
        scores = np.array(_WEIGHTS) @ np.array(signals) + self.leanings(question, focus)
        return np.where(signals.breadth + signals.name + signals.folders > 0, scores, -np.inf)

    def leanings(self, question: str, focus: Mapping[str, float]) -> Scores:
        """What is known of each file before any word is matched. Who asks how code works wants its logic.

        Tests, the screens that show the result and developers' scripts have the same words, so they give way.
        """
        asks = _ASKS.search(question)
        tests, views, tools = (
            bool(asks and not topic.search(question)) for topic in (_ABOUT_TESTS, _ABOUT_VIEWS, _ABOUT_TOOLS)
        )

        def penalty(path: str, kind: str) -> float:
            aside = (tests and kind == "test") or (tools and _TOOLS.search(path)) or path.endswith(_PROSE_AND_STYLES)
            is_view = views and file_kinds.is_view(path)
            return _KIND_PENALTY[kind] + _ASIDE_PENALTY * bool(aside) + _VIEW_PENALTY * is_view

        kinds = self._index.kinds.items()
        return np.array([_FOCUS_BONUS * focus[path] if path in focus else -penalty(path, kind) for path, kind in kinds])

    def signals(self, concepts: list[Concept]) -> Signals:
        index = self._index
        sums = [sum(column) for column in zip(*map(self._evidence, concepts), strict=True)]
        passages, text, breadth, topic, name, folders, declared = map(np.asarray, sums)
        passage = index.best_passages(passages)
        name = name / np.sqrt(np.maximum(index.name_lengths, 1))
        # Words weigh against the other signals alike in a short question and a long one.
        scale = ((text.max() + passage.max()) / 2 or 1) ** _SCALE_POWER
        match = ((text + passage + name) / ((text + passage + name).max() or 1)) ** 2
        by_words = [signal / scale for signal in (passage, breadth, topic, name, folders, declared)]
        size, neighbours = np.log1p(index.lengths), self._from_neighbours(match**2)
        twin, siblings = _best_in_group(match, self._twins) - match, _best_in_group(match, self._folders)
        return Signals._make([*by_words, size, neighbours, twin, siblings])

    def _evidence(self, concept: Concept) -> list[Scores]:
        """Each place counts a concept once, by whichever of its stems does best there."""
        found = [(sureness, self._index.matches(stem)) for stem, sureness in concept.stems.items()]
        # A rare stand-in must not outweigh the common word that was asked for.
        ceiling = rarity(found[0][1].text) + _MAX_EXTRA_RARITY if found[0][0] == 1 else np.inf
        rows = [[sureness * score for score in self._weighed(matches, ceiling)] for sureness, matches in found]
        return [concept.weight * np.max(column, axis=0) for column in zip(*rows, strict=True)]

    def _weighed(self, found: Matches, ceiling: float) -> list[Scores]:
        weight = min(rarity(found.text + found.name), ceiling)
        by_own_rarity = [field * rarity(field) for field in (found.name, found.folders, found.declared)]
        return [found.passages * weight, found.text * weight, np.sign(found.text) * weight, found.text, *by_own_rarity]

    def _from_neighbours(self, match: Scores) -> Scores:
        total = np.zeros(len(match))
        for here, there in ((self._sources, self._targets), (self._targets, self._sources)):
            degree = np.bincount(here, self._strengths, len(match))
            total += np.bincount(here, match[there] * self._strengths, len(match)) / np.sqrt(1 + degree)
        return np.sqrt(total)


def rarity(found: Scores) -> float:
    """The inverse document frequency of what has these scores, one for each file."""
    return float(np.log((len(found) + 1) / (np.count_nonzero(found) + 0.5)))


def _twin_name(path: str) -> str:
    file = path.rpartition("/")[2]
    return path if (file.rpartition(".")[0] or file) in ROUTE_FILES else file_kinds.subject_of(path)


def _numbered(keys: list[str]) -> list[int]:
    numbers: dict[str, int] = {}
    return [numbers.setdefault(key, len(numbers)) for key in keys]


def _best_in_group(scores: Scores, groups: list[int]) -> Scores:
    best = np.zeros(len(scores))
    np.maximum.at(best, groups, scores)
    return best[groups]
