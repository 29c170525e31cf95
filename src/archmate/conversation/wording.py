"""What the wording of a request says about its steps and about earlier turns."""

import re

_VERBS = (
    r"check|verify|validate|run|apply|list|show|draw|introduce|describe|explain|tell|give|turn|convert|generate|draft"
    r"|design|analy[sz]e|review|find|sum|summari[sz]e"
)
_CHINESE_VERBS = (
    r"检查|校验|验证|列出|列一下|画|绘制|介绍|解释|展示|显示|看看|看一下|把|将|用|按|生成|设计|分析|总结|汇总|给出"
)
_BREAK = re.compile(
    r"(?P<then>[,;.]?\s(?:and\s)?(?:then|after that|afterwards|finally),?\s|[，,；;。]?\s?(?:然后再?|接着|最后(?![一的])|之后再|(?<=[，,；;。])再))"
    rf"|(?:[,;]\s(?:and\s)?|\sand\s)(?:also\s)?(?=(?:{_VERBS})\b)|(?:[，,；;]\s?(?:并且?)?|并且?)(?={_CHINESE_VERBS})",
    re.IGNORECASE,
)
_SUMMARY = re.compile(
    r"(?:please |now )?(?:sum(?: it| them| that| everything)? up|summari[sz]e|(?:give me |write )?a summary(?: of)?)"
    r"(?: (?:it|them|that|everything|the (?:results?|findings)|what you (?:found|find)))?(?: for me)?"
    r"|(?:请|帮我|给我|做个?|给出)*(?:总结|汇总|小结)(?:一下|下)?(?:结果|结论|问题)?",
    re.IGNORECASE,
)
_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
_CHINESE_ORDINALS = "一二三四五六七八九十"
_THING = r"(?:one|finding|violation|error|issue|problem|warning|endpoint|result|item|entity|source)"
_ITEM = re.compile(
    rf"\b(?P<word>{'|'.join(_ORDINALS)}|last|\d{{1,4}}(?=st|nd|rd|th))(?:st|nd|rd|th)?(?: {_THING}\b|\W*$)"
    rf"|(?:#|\b(?:number|finding|violation|endpoint|item) #?)(?P<number>\d{{1,4}})\b"
    rf"|第\s?(?P<chinese>[{_CHINESE_ORDINALS}]|\d{{1,4}})\s?[个条项处]|(?P<last>最后一[个条项处])",
    re.IGNORECASE,
)
_LOOKS_BACK = re.compile(
    r"\b(?:it|its|that|these|those|them|they|above|why|fix)\b|这些|那些|那个|它|上面|上述|刚才|为什么|为啥|怎么[改修]",
    re.IGNORECASE,
)
_USES_RULES = re.compile(
    r"\b(?:check|verify|validate|run|apply)\b.{0,60}\b(?:them|(?:these|those|the new|the drafted) rules|(?:against|with) (?:it|that))\b"
    r"|(?:用|按照?|根据|拿)(?:它们?|这些|那些|新|刚才?|生成).{0,20}(?:检查|校验)",
    re.IGNORECASE,
)
_REFINES = re.compile(
    r"\W*(?:(?:now|also|please|and|can you) )*(?:add|remove|drop|rename|split|merge|change|refine|extend|include|make)\b"
    r"|\W*(?:请|再|另外|还要|帮我)*(?:加|增加|添加|补充|去掉|删除|删掉|改|修改|拆分|合并|细化|把.{1,20}(?:改|拆|删|去掉|合并))",
    re.IGNORECASE,
)
_LONGEST_PLAN_REQUEST = 1000


def clauses_of(request: str) -> tuple[list[str], bool]:
    """The parts that could each be a step, and whether a word such as "then" orders them."""
    if len(request) > _LONGEST_PLAN_REQUEST:
        return [request], False
    clauses, start, ordered = [], 0, False
    for found in _BREAK.finditer(request):
        clauses.append(request[start : found.start()])
        start, ordered = found.end(), ordered or bool(found["then"])
    return [clause.strip() for clause in [*clauses, request[start:]] if clause.strip()] or [request], ordered


def asks_for_summary(text: str) -> bool:
    return _SUMMARY.fullmatch(text.strip(" .!。！")) is not None


def item_number(text: str) -> int | None:
    """2 for "the second one", and -1 for "the last one"."""
    found = _ITEM.search(text)
    if not found:
        return None
    word = found[found.lastgroup or 0].lower()
    if word.isdecimal():
        return int(word)
    if word in _ORDINALS:
        return _ORDINALS.index(word) + 1
    return _CHINESE_ORDINALS.index(word) + 1 if found["chinese"] else -1


def looks_back(text: str) -> bool:
    return _LOOKS_BACK.search(text) is not None


def uses_drafted_rules(text: str) -> bool:
    return _USES_RULES.search(text) is not None


def refines(text: str) -> bool:
    return _REFINES.match(text) is not None
