"""Parsing a question into concepts, each with the repository's words that match it."""

import math
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from archmate.context.search.glossary import synonyms, translations
from archmate.context.search.index import Index
from archmate.context.search.meaning import Meaning
from archmate.context.search.words import TOKEN, is_chinese, parts_of, stems_of, words_in

_EMPTY_ENGLISH = """
a about after all also always an and another any are as at based be been before being between bug but by can chore
code codebase could did do does done each explain feat fix fixed fixes for from get gets happen happens has have here
how i if implement implemented in instead into is issue it its logic made make many me my of on or our out please
project refactor repo repository responsible same should show so some tell than that the their them then there these
they this those to too us use used uses using was we were what when where whether which while who whom whose why will
with work works would you your
"""
_EMPTY_CHINESE = """
一下 一个 一批 一篇 上 下 与 个 中 为什么 之间 了 什么 什么时候 从 代码 会 使用 做 到 原理 发生 可以 各种 后
吗 呢 和 哪个 哪些 哪儿 哪段 哪里 在 在哪 在哪儿 在哪里 处理 如何 实现 对 工作 怎么 怎么样 怎样 我 我们 或 把
按 按照 时 时候 是 是否 有 有没有 来 根据 每个 用 的 给 被 要 解释 说明 请问 谁 负责 还 这 这个 这些 这里
进行 逻辑 那 那个 都 里
"""
_ASKED_FOR = re.compile(r"(?i)\bwh(?:ich|at) (?:file|class|function|method)(?:e?s)?\b|哪[个些](?:文件|类|函数|方法)")
"""The form of the answer, which says nothing of its subject."""
_MAX_CHINESE_WORD_LENGTH = 4
_MAX_CONCEPTS = 80
_MIN_ABBREVIATION_LENGTH = 4

# What a concept weighs beside a word of the question.
_PAIR, _WHOLE_NAME, _ACRONYM, _CHARACTER_PAIR, _PART_OF_A_WORD = 0.3, 0.7, 0.7, 0.5, 0.5
# How surely another word stands for the one that was written.
_SYNONYM, _ABBREVIATION, _LATER_TRANSLATION, _NEIGHBOUR, _ONLY_NEIGHBOUR = 0.6, 0.65, 0.8, 0.6, 0.9
_PLAINLY = 0.4


class Concept(NamedTuple):
    weight: float
    stems: dict[str, float]
    """How surely each stem stands for it, up to 1."""


def concepts_of(question: str, index: Index, meaning: Meaning | None) -> list[Concept]:
    """Only those that the repository has a word for, and each once."""
    concepts: dict[tuple[str, ...], Concept] = {}
    for weight, words in _readings(question, index, meaning):
        stems: dict[str, float] = {}
        for stem, sureness in words:
            if stem in index.stems:
                stems[stem] = max(sureness, stems.get(stem, 0))
        if stems:
            concepts.setdefault(tuple(stems), Concept(weight, stems))
        if len(concepts) == _MAX_CONCEPTS:
            break
    return list(concepts.values())


def words_present(question: str, index: Index, meaning: Meaning | None) -> dict[str, bool]:
    """For each word that says something, whether the repository has it or a word that plainly stands for it."""

    def has(words: list[tuple[str, float]]) -> bool:
        return any(stem in index.stems and sureness >= _PLAINLY for stem, sureness in words)

    empty, present = set(_EMPTY_ENGLISH.split()), {}
    for token in TOKEN.findall(_ASKED_FOR.sub(" ", question)):
        if is_chinese(token):
            for word in _segmented(token, meaning):
                as_written = [(pair, 1.0) for pair in words_in(word)]
                present[word] = has(as_written + _chinese(word, meaning))
            continue
        for part in parts_of(token):
            if part not in empty and len(part) > 1:
                # The encoder finds neighbours for any string of letters, and they mean something only for a word.
                present[part] = has(_english(part, index, meaning if meaning and meaning.is_word(part) else None))
    return present


_Reading = tuple[float, list[tuple[str, float]]]


def _readings(question: str, index: Index, meaning: Meaning | None) -> Iterator[_Reading]:
    empty = set(_EMPTY_ENGLISH.split())
    sequence: list[list[str]] = []
    for token in TOKEN.findall(_ASKED_FOR.sub(" ", question)):
        if is_chinese(token):
            for word in _segmented(token, meaning):
                sequence.append(translations(word))
                yield 1.0, _chinese(word, meaning)
            yield from (
                (_CHARACTER_PAIR, [(pair, 1.0)]) for pair in words_in(token) if pair not in _EMPTY_CHINESE.split()
            )
            continue
        parts = parts_of(token)
        sequence += [[part] for part in parts]
        if len(parts) > 1:
            yield _WHOLE_NAME, _stemmed([("".join(parts), 1.0)])
        # Where the code writes `clickhouse`, ClickHouse has little to do with clicks or houses.
        weight = _PART_OF_A_WORD if len(parts) > 1 and token.lower() in index.vocabulary else 1.0
        yield from ((weight, _english(part, index, meaning)) for part in parts if part not in empty and len(part) > 1)
    yield from _joined(sequence, empty)


def _joined(sequence: list[list[str]], empty: set[str]) -> Iterator[_Reading]:
    """Neighbouring words as one name, and as initials. Each place in `sequence` holds a word's English forms."""
    for before, after in pairwise(sequence):
        pairs = [(a, b) for a in before for b in after if a not in empty and b not in empty]
        yield _PAIR, _stemmed([(joined, 1.0) for a, b in pairs for joined in (a + b, b + a)])
    initials = "".join(words[0][0] if words else " " for words in sequence)
    for size in (3, 4):
        for start in range(len(sequence) - size + 1):
            if not any(set(words) & empty for words in sequence[start : start + size]):
                yield _ACRONYM, [(initials[start : start + size], 1.0)]


def _english(word: str, index: Index, meaning: Meaning | None) -> list[tuple[str, float]]:
    [stem] = stems_of([word])
    others = [(synonym, _SYNONYM) for synonym in synonyms(stem)]
    others += [(word[:size], _ABBREVIATION) for size in range(_MIN_ABBREVIATION_LENGTH, len(word) - 2)]
    if len(stem) >= _MIN_ABBREVIATION_LENGTH:
        others += [(longer, _ABBREVIATION) for longer in index.vocabulary if longer.startswith(stem)][:8]
    if meaning:
        others += [(near, _NEIGHBOUR * likeness) for near, likeness in meaning.nearest(word)]
    return [(stem, 1.0), *_stemmed(others)]


def _chinese(word: str, meaning: Meaning | None) -> list[tuple[str, float]]:
    english = [(other, _LATER_TRANSLATION if number else 1.0) for number, other in enumerate(translations(word))]
    if meaning:
        trust = _NEIGHBOUR if english else _ONLY_NEIGHBOUR
        english += [(near, trust * likeness) for near, likeness in meaning.nearest(word)]
    return _stemmed(english)


def _stemmed(words: list[tuple[str, float]]) -> list[tuple[str, float]]:
    return list(zip(stems_of([word for word, _ in words]), (sureness for _, sureness in words), strict=True))


def _segmented(text: str, meaning: Meaning | None) -> list[str]:
    """The likeliest division into words, without those that only make it a question."""
    empty = set(_EMPTY_CHINESE.split())

    def worth(word: str) -> float:
        """A listed word beats one that the encoder knows, which beats any two characters, which beat two apart."""
        if translations(word) or word in empty:
            return math.pow(len(word), 1.5) + 0.2
        if len(word) == 1:
            return 0.5
        if meaning and meaning.is_word(word):
            return len(word) * 1.2
        return 1.3 if len(word) == 2 else -1

    best: list[tuple[float, list[str]]] = [(0.0, [])]
    for end in range(1, len(text) + 1):
        starts = range(max(end - _MAX_CHINESE_WORD_LENGTH, 0), end)
        best.append(max((best[at][0] + worth(text[at:end]), [*best[at][1], text[at:end]]) for at in starts))
    return [word for word in best[-1][1] if word not in empty and (len(word) > 1 or translations(word))]
