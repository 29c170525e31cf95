"""Matching clauses to rule statements by keyword."""

import re
from functools import partial

from archmate.spec.grammar import CHOICES
from archmate.spec.statements import Statement

CODES = re.compile(r"(?<![\d.])[1-5]\d\d(?!\d)")
METHODS = re.compile(rf"\b(?:{'|'.join(CHOICES['method'])})\b", re.ASCII)
_PATH = r"(?=.*(?:\bur[il]s?\b|path|route|endpoint|resource|segment|collection|\bapis?\b|路径|接口|资源|地址))"
TOPICS = {
    "no_cycles": r"cycl|circular|循环|成环",
    "lowercase_hyphens": rf"{_PATH}.*(?:lower|hyphen|kebab|小写|连字符|中划线|短横)",
    "plural_collections": rf"{_PATH}.*(?:plural|复数)",
    "no_verbs": rf"{_PATH}.*(?:verb|动词)",
    "no_file_extensions": rf"{_PATH}.*(?:extension|扩展名|后缀)",
    "no_trailing_slash": r"trailing slash|end\w* (?:in|with) a slash|(?:斜杠|/`?) ?结尾|(?:结尾|末尾).*斜杠",
    "versioned": rf"{_PATH}.*(?:version|版本)",
    "no_duplicate_routes": rf"{_PATH}.*(?:duplicate|重复)",
    "no_entities": r"(?=.*(?:entit|实体)).*(?:expose|return|respon|暴露|返回)",
    "matches_openapi": r"openapi|swagger",
}
"""The statements that need no argument."""
_OTHER_TOPICS = {
    "project_name": r"(?:project|repository|service) name|项目名|工程名|仓库名|项目命名",
    "uri_construction": rf"{_PATH}.*(?:/\w|pattern|prefix|start|begin|format|格式|前缀|开头)",
    "every_file_in_a_layer": r"(?:every|each|all) .*layer|(?:每个|所有).*层",
    "independent": r"independen|each other|one another|相互|互相|独立",
    "public_files": r"public|index|entry|入口|公开",
}
_LEVELS = {
    "class_level": r"class|type|interface|类|接口",
    "function_level": r"method|function|方法|函数",
    "field_level": r"field|variable|member|propert|字段|变量|属性",
    "constant_level": r"constant|常量",
    "package_level": r"package|folder|包|目录",
}
_STYLES = r"case\b|upper|lower|驼峰|大写|小写|下划线"
_LAYERS_IN_CHINESE = {
    "domain": "领域",
    "application": "应用",
    "infrastructure": "基础设施",
    "interface": "接口",
    "controller": "控制",
    "service": "服务|业务",
    "repository": "仓储|持久|数据访问",
}
_DEPENDS = r"depend|import|call|\buse|access|reach|依赖|调用|引用|访问|使用"
_SHARED_TEXT = 0.6


def mentions(clause: str, pattern: str) -> bool:
    return re.search(pattern, clause, re.IGNORECASE | re.ASCII) is not None


def speaks_of(clause: str, path: tuple[Statement, ...]) -> bool:
    """`path` is a statement after the blocks around it."""
    says = partial(mentions, clause)
    name, values = path[-1].name, path[-1].values
    match name:
        case "status_code" | "http_action":
            named = set((CODES if name == "status_code" else METHODS).findall(clause))
            topic = r"status|codes|状态码|响应码" if name == "status_code" else r"methods|verbs|only|方法|动词|只|仅"
            return bool(named & set(values)) and (says(topic) or named == set(values))
        case "security" | "misc":
            return _shared(values[0], clause) >= _SHARED_TEXT
        case "style":
            return says(_STYLES) and says(_LEVELS[path[-2].name])
        case "dependedOn" | "notDependedOn" | "neverReaches":
            named = {
                value
                for value in values
                if value.lower() in clause.lower() or says(_LAYERS_IN_CHINESE.get(value, "$^"))
            }
            return says(_DEPENDS) and (values[0] in named or len(named) > 1)
        case "shouldBe" | "shouldNotBe" | "forbid_library":
            return any(value in clause for value in values)
    return says((TOPICS | _OTHER_TOPICS).get(name, "$^"))


def _shared(left: str, other: str) -> float:
    """The share of the second text's words that the first has. Each Chinese character is a word."""
    first, second = ({*re.findall(r"[a-z0-9]{3,}|[\u4e00-\u9fff]", text.lower())} for text in (left, other))
    return len(first & second) / max(len(second), 1)
