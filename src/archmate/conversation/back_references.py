"""Detecting a request's references to earlier steps and turns."""

import re


def _wording(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.VERBOSE)


_POLITE = r"(?: (?:please|now|and|ok,?|can\syou)\s | 请 | 帮我 | 现在 | 那 | 再 )*"
_RESULTS = r"""(?: it | them | that | everything | what\syou\s(?:found|find)
    | (?:the|these|those)\s(?:results?|findings|outcome|problems|violations) (?:\sabove)? )"""
_SUMMARY = _wording(rf"""{_POLITE} (?:
      (?: sum (?:\s{_RESULTS})? \sup | summari[sz]e
        | (?:(?:give|write)\s(?:me\s)?)? (?:an?\s)? (?:(?:short|brief|quick)\s)? summary (?:\sof)?
      ) (?:\s{_RESULTS})? (?:\s(?:for\sme|briefly|please))?
    | (?: tell\sme | report ) \s {_RESULTS}
    | (?:给我?|给出|做|简单|简要)* 一?个? (?:总结|汇总|小结) 一?下? (?:检查|上面|以上)?的? (?:结果|结论|问题)?
    | 告诉我 (?:检查)? (?:结果|结论) )""")
_AGAIN = _wording(rf"""{_POLITE} (?:
      (?:(?:do|run|try|check)\s(?:(?:it|that)\s)?)? again | (?:do\s)?(?:the\s)?same (?:\s(?:for|with|on)\s\S+)?
    | (?:来|试|跑|查|检查)一[次遍] | 重试 )""")
_WHOLE_CHECK = _wording(rf"""{_POLITE} (?:
      check\s (?: everything | (?:the|this|my|our)\s(?:whole\s)?(?:repo|repository) ) | run\sall\s(?:the\s)?checks
    | (?:全部|全面)检查一?下? | 检查一?下? (?:这个|整个)? 仓库 )""")
_CHECKS = _wording(r"\b(?:check|verify|validate|run|apply|enforce|compl(?:y|ies))\b | 检查 | 校验 | 验证 | 符合")
_THE_DRAFT = _wording(r"""\b(?: them | (?:these|those|the|new|drafted)\srules | (?:against|with)\s(?:it|that) )\b
    | (?:用|按照?|根据|拿|对照) (?:它|这些|那些|新|刚|生成|上面|规则)""")
_THE_CODE = _wording(r"\b(?:repo|repository|code|codebase|project)\b | 仓库 | 代码 | 项目")
_AGAINST = _wording(r"\b(?:against|with|follows?|according\sto)\s | 按 | 根据 | 对照 | 符合")
_NAMES_A_JOB = _wording(r"""\b(?:apis?|openapi|endpoints?|layer\w*|rules|architecture|domain\smodel)\b
    | API | 接口 | 分层 | 架构 | 领域模型""")
_FLOW = _wording(r"\b(?:where|that|which|who|so|to|users?)\b | [:：，,] | 用户")
_DRAFTS = _wording(rf"{_POLITE} (?: (?:design|generate|draft|create)\b | 设计 | 生成 )")
_REFINES = _wording(rf"""{_POLITE} (?:
      (?:also|add|remove|drop|rename|split|merge|change|refine|extend|include|support|allow|let|make)\b
    | [\w\s]{{1,40}} \s (?:should|must|can|needs?) \s (?:also|be\sable)\b
    | 另外 | 还[需要得] | 加 | 增加 | 添加 | 补充 | 支持 | 去掉 | 删 | 改 | 修改 | 拆分 | 合并 | 细化
    | 把 .{{1,20}} (?:改|拆|删|去掉|合并) )""")
_LOOKS_BACK = _wording(r"""\b(?:it|its|that|these|those|them|they|above|why|fix)\b
    | 这些 | 那些 | 那个 | 它 | 上面 | 上述 | 刚才 | 为什么 | 为啥 | 怎么[改修]""")

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_CHINESE_ORDINALS = "一二三四五六七八九十"
_NUMBERS = {word: at for words in (_ORDINALS, _CHINESE_ORDINALS) for at, word in enumerate(words, 1)}
# "The first error handled at login" and "第一个订单" are in the code, not in a result.
_ITEM = _wording(rf"""
      \b(?:the|explain|show|fix)\s ({"|".join(_ORDINALS)}|last|\d{{1,4}}) (?:st|nd|rd|th)?
      (?: \s(?:one|finding|violation)\b
        | (?:\s(?:error|issue|problem|warning|endpoint|result|item|entity|source))?
          (?: \s(?:wrong|bad|an?\s\w+|mean|do|about|again) )? \W*$ )
    | (?: \# | \b(?:number|finding|violation|endpoint|item)\s\#? ) (\d{{1,4}})\b
    | (?: 第\s?([{_CHINESE_ORDINALS}]|\d{{1,4}})\s? | (最后)一 ) [个条项处]
      (?= \W | $ | [是为怎的有在错呢不哪什啥] | 问题 | 违规 | 发现 | 警告 | 接口 | 实体 | 结果 )""")
_ENDS = " .!?。！？"


def asks_for_summary(text: str) -> bool:
    return bool(_SUMMARY.fullmatch(text.strip(_ENDS)))


def asks_again(text: str) -> bool:
    return bool(_AGAIN.fullmatch(text.strip(_ENDS)))


def asks_for_whole_check(text: str) -> bool:
    return bool(_WHOLE_CHECK.fullmatch(text.strip(_ENDS)))


def checks_with_draft(text: str) -> bool:
    """As in "apply those rules"."""
    return bool(_CHECKS.search(text) and _THE_DRAFT.search(text))


def checks_the_code(text: str) -> bool:
    return bool(_CHECKS.search(text) and _THE_CODE.search(text))


def checks_against_something(text: str) -> bool:
    return bool(_CHECKS.search(text) and _AGAINST.search(text))


def names_a_job(text: str) -> bool:
    """Whether it speaks of what Archmate makes or checks, and so is no part of a requirement."""
    return bool(_NAMES_A_JOB.search(text))


def describes_a_flow(text: str) -> bool:
    return bool(_FLOW.search(text))


def refines(text: str) -> bool:
    return bool(_REFINES.match(text.strip())) and not names_a_job(text)


def looks_back(text: str) -> bool:
    return bool(_LOOKS_BACK.search(text))


def item_number(text: str) -> int | None:
    """2 for "the second one", and -1 for "the last one"."""
    found = None if _DRAFTS.match(text) else _ITEM.search(text)
    if found is None:
        return None
    word = found[found.lastindex or 0].lower()
    return int(word) if word.isdecimal() else _NUMBERS.get(word, -1)
