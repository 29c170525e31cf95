"""Endpoints that change data and that anonymous callers can reach."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from archmate.analysis.review.risk import Candidate, Evidence, Risk, first_of, scaled
from archmate.analysis.review.survey import Survey
from archmate.extractors.parts import Node
from archmate.graph.reach import Reach
from archmate.phrase import Phrase, counted

_CHANGING = ("PUT", "PATCH", "DELETE")
_PUBLIC_BY_NATURE = re.compile(
    r"(?i)log[-_]?(?:in|out)|sign[-_]?(?:in|up|out)|regist|auth(?!or(?!i))|token|session|passw|forgot|reset|verif|"
    r"recover|confirm|activat|captcha|invit|setup|sso|oidc|saml|callback|hook|notify|unsubscribe|public|"
    r"^POST \S*/(?:users?|accounts?)/?$"
)
"""Whoever signs up, signs in or calls back has no session yet, and proves who they are to the handler."""
_CHECKS_THE_CALLER = re.compile(
    r"(?i)_?(?:auth|authenticate\w*|authori[sz]e\w*|"
    r"(?:check|verify|require|validate)\w*(?:auth|permission|signature|token))"
)
_DECLARES_OPEN = re.compile(r"(?i)@\w*(?:permit|public|anonymous|(?:no|skip|ignore)_?auth|ignore$)")
_REFUSES = re.compile(r"(?i)unauthori[sz]ed|unauthenticated|forbidden|\b40[13]\b|[\"']authorization[\"']")
_SECRET_IN_THE_PATH = re.compile(r"(?i)\{\w*(?:code|key|secret|hash)\}")
_MAX_CALLS_TO_A_CHECK, _MAX_CALLS_TO_A_REFUSAL = 2, 1

_TITLE = Phrase("{}{} open to anonymous callers: {}", "{1}{0}允许匿名调用：{2}")
_UNGUARDED = Phrase("{}{} without a guard in the code: {}", "{1}{0}在代码中没有任何保护：{2}")
_IN = Phrase(" in {}", "{} 中 ")
_WRITES = Phrase("{} writes {}", "{} 写入 {}")
_WHY = Phrase(
    "Other endpoints here are guarded, but nothing before these handlers refuses a caller who has not signed in.",
    "这里的其他接口都有保护，而这些接口在进入处理函数之前不会拒绝未登录的调用方。",
)
_UNGUARDED_WHY = Phrase(
    "No endpoint of this code is seen to refuse anyone, so whoever can reach its port can change its data.",
    "未发现这部分代码的任何接口会拒绝调用方，能访问其端口的人都可以修改数据。",
)
_STEP = Phrase(
    "Guard {} like the others, unless it is meant to be public or its handler checks the caller itself.",
    "像其他接口一样保护 {}，除非它本应公开，或处理函数自己会校验调用方。",
)
_UNGUARDED_STEP = Phrase(
    "Confirm that a gateway or the network keeps strangers out. If not, require authentication by default.",
    "确认网关或网络已挡住外部调用方；否则应默认要求认证。",
)


class _Write(NamedTuple):
    endpoint: Node
    tables: list[str]
    is_declared: bool
    """An annotation says that it is meant to be open."""


def open_writes(survey: Survey) -> Iterator[Candidate]:
    """One risk for each application that guards other endpoints, and one for all that guard none."""
    applications = defaultdict(list)
    for endpoint in survey.graph.nodes("endpoint"):
        if endpoint.file in survey.files:
            applications[_detail(endpoint, "application")].append(endpoint)
    unguarded = []
    for _, endpoints in sorted(applications.items()):
        writes = list(filter(None, (_write(survey, endpoint) for endpoint in endpoints)))
        if writes and any(_detail(endpoint, "access") != "open" for endpoint in endpoints):
            yield _candidate(survey, writes, is_guarded=True)
        elif writes:
            unguarded += writes
    if unguarded:
        candidate = _candidate(survey, unguarded, is_guarded=False)
        has_gateway = any(service.kind == "gateway" for service in survey.system.services)
        yield candidate._replace(weight=candidate.weight * (0.5 if has_gateway else 1))


def _write(survey: Survey, endpoint: Node) -> _Write | None:
    """A POST may be a search, so it counts only if it is seen to write, or if no storage is known at all."""
    method = _detail(endpoint, "method")
    if _detail(endpoint, "access") != "open" or method not in (*_CHANGING, "POST", "ANY"):
        return None
    names_its_target = method in _CHANGING and re.search(r"(?i)\{\w*(?:id|name)\}", endpoint.name)
    if _PUBLIC_BY_NATURE.search(endpoint.name) and not names_its_target:
        return None
    if method not in _CHANGING and _SECRET_IN_THE_PATH.search(endpoint.name):
        return None
    graph = survey.codebase.graph
    handlers = [node for edge in graph.outgoing(endpoint.id, "handles") if (node := graph.node(edge.target))]
    reach = Reach(graph, [node.id for node in handlers or [endpoint]], tests=False)
    for function in reach.of_kind("function"):
        calls_down = len(reach.path(function.id)) - 1
        if 0 < calls_down <= _MAX_CALLS_TO_A_CHECK and _CHECKS_THE_CALLER.fullmatch(function.name):
            return None
        if calls_down <= _MAX_CALLS_TO_A_REFUSAL and _REFUSES.search(_text_of(function, survey)):
            return None
    tables = [table.name for edge in reach.edges("writes") if (table := graph.node(edge.target))]
    is_declared = any(_DECLARES_OPEN.match(tag) for handler in handlers for tag in handler.tags)
    return _Write(endpoint, list(dict.fromkeys(tables)), is_declared) if tables or method in _CHANGING else None


def _text_of(function: Node, survey: Survey) -> str:
    lines = (survey.codebase.repository.read(function.file) or "").split("\n")
    return "\n".join(lines[function.line - 1 : function.end_line])


def _candidate(survey: Survey, writes: list[_Write], *, is_guarded: bool) -> Candidate:
    def gravity(write: _Write) -> tuple[bool, bool, bool, bool]:
        method = _detail(write.endpoint, "method")
        return method == "DELETE" or not write.is_declared, bool(write.tables), method == "DELETE", method in _CHANGING

    writes = sorted(writes, key=gravity, reverse=True)
    evidence = [
        Evidence(
            endpoint.file, endpoint.line, _WRITES.fill(endpoint.name, first_of(tables)) if tables else endpoint.name
        )
        for endpoint, tables, _ in writes
    ]
    names = list(dict.fromkeys(write.endpoint.name for write in writes))
    files = (write.endpoint.file for write in writes if _detail(write.endpoint, "application"))
    places = list(dict.fromkeys(service.name for file in files for service in survey.catalogue.services_at(file)[:1]))
    number = counted(len(writes), "endpoint that changes data", "个修改数据的接口", "endpoints that change data")
    where = _IN.fill(first_of(places)) if places else Phrase("", "")
    where = Phrase(f"{where} {'is' if len(writes) == 1 else 'are'}", where.zh)
    title = (_TITLE if is_guarded else _UNGUARDED).fill(number, where, first_of(names, 2))
    why, step = (_WHY, _STEP.fill(names[0])) if is_guarded else (_UNGUARDED_WHY, _UNGUARDED_STEP)
    is_surprising, has_table, _, alters = gravity(writes[0])
    weight = scaled(len(writes), 1, 20, 0.85, 1) * (1 if is_guarded else 0.8) * (1 if alters else 0.7)
    weight *= (1 if has_table else 0.8) * (1 if is_surprising else 0.5)
    return Candidate(Risk("open-write", title, evidence, why, step, places), weight)


def _detail(endpoint: Node, name: str) -> str:
    return str((endpoint.details or {})[name])
