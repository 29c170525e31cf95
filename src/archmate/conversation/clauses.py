"""Splitting a request into clauses that may be separate instructions."""

import re
from itertools import takewhile
from typing import NamedTuple

_LONGEST_PLAN = 1000
_VERB = r"""(?: (?:please|also)\s )? (?:
        check | verify | validate | run | apply | enforce | use | see | list | show | draw | introduce | describe
      | explain | tell | give | write | report | turn | convert | generate | draft | design | analy[sz]e | review
      | find | sum | summari[sz]e )\b
  | (?:请|帮我|给我)? (?:
        检查 | 校验 | 验证 | 列出 | 列一下 | 画 | 绘制 | 介绍 | 解释 | 展示 | 显示 | 看看 | 看一下 | 告诉 | 把 | 将
      | 用(?!户) | 拿 | 按 | 根据 | 对照 | 生成 | 设计 | 分析 | 总结 | 汇总 | 小结 | 给 | 做个 )"""
_THEN = r"""[,;.]? \s (?:and\s)? (?: then | after\sthat | afterwards | finally | next, ) ,? \s
  | [，,；;。]? \s? (?: 然后再? | 接着 | 最后再? | 之后再? | 再 )
  | [,;.，；。]? (?:\s|(?<=[，；。])) \d [.)、] \s?"""
_AND = r"[,;.]? \n | [,;.] \s (?:and\s)? | \s and \s | [，,；;。] \s? (?:并且?)? | 并且?"
_BREAK = re.compile(rf"(?: (?P<then>{_THEN}) | {_AND} ) (?={_VERB})", re.IGNORECASE | re.VERBOSE)
_FIRST = re.compile(r"\s*(?:first,?\s|首?先|1[.)、]\s?)?", re.IGNORECASE)
_PASTE = re.compile(rf"(?: :(?=\s) | ： | (?!(?:{_THEN}|\n)(?:{_VERB}))\n ) \s*", re.IGNORECASE | re.VERBOSE)
_LEAD = re.compile(rf"(?:(?:can|could)\syou\s)? (?:{_VERB}) (?:\sme\b|一?下)?", re.IGNORECASE | re.VERBOSE)
_JOINT = re.compile(r",? (?:and(?: also)?|as well as|plus|&|\+) |, |、|，?(?:以及|还有)|[和与及跟]", re.IGNORECASE)
_RELATES = re.compile(
    r"\b(?:between|how|why|where|whether|if|that|do|does)\b|之间|关系|区别|如何|怎么(?!样)|为什么|是否", re.IGNORECASE
)
_UNWANTED = re.compile(r"(?:but )?(?:not?|without|except|skip)\b|不[要用需含]", re.IGNORECASE)
_LONGEST_LIST = 200


class Clause(NamedTuple):
    start: int
    end: int
    ordered: bool
    """A word such as "then" comes before it."""


def clauses_of(request: str) -> list[Clause]:
    """Each clause after the first starts with a command, so "then the manager checks it" starts none."""
    if len(request) > _LONGEST_PLAN:
        return [Clause(0, len(request), False)]
    opening = _FIRST.match(request)
    clauses, start, ordered = [], opening.end() if opening else 0, False
    for found in _BREAK.finditer(request, start + 1):
        clauses.append(Clause(start, found.start(), ordered))
        start, ordered = found.end(), bool(found["then"])
    return [*clauses, Clause(start, len(request.rstrip()), ordered)]


def items_of(request: str) -> list[str]:
    """A request for each thing that one verb asks for: "show A and B" gives "show A" and "show B"."""
    if len(request) > _LONGEST_LIST or _RELATES.search(request):
        return [request]
    first, *others = _JOINT.split(request.strip())
    lead = found[0] + " " * found[0].isascii() if (found := _LEAD.match(first)) else ""
    wanted = takewhile(lambda other: not _UNWANTED.match(other), others)
    return [first, *(other if _LEAD.match(other) else lead + other for other in wanted)]


def split_off_paste(request: str) -> tuple[str, str]:
    """What comes before the first colon or line break, and what follows it."""
    found = _PASTE.search(request.strip(), 0, _LONGEST_PLAN)
    return (request.strip()[: found.start()], request.strip()[found.end() :]) if found else (request, "")
