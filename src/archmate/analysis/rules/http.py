"""The paths, methods and status codes that a standard lists."""

import re
from collections.abc import Iterator

from archmate.analysis.rules.facts import Api
from archmate.analysis.rules.outcomes import Outcome
from archmate.analysis.rules.path_advice import advice_for
from archmate.analysis.rules.path_pattern import fits
from archmate.analysis.rules.paths import at_endpoint, own_path, unseen
from archmate.analysis.rules.rest_detection import rest_endpoints
from archmate.extractors.http.endpoint import Endpoint
from archmate.phrase import Phrase, listed
from archmate.spec.model import Rule

_STAND_INS = {"PATCH": "PUT", "PUT": "PATCH", "HEAD": "GET"}
_TAKES_ALL = Phrase("accepts every HTTP method", "接受所有 HTTP 方法")
_NAME_ONE = Phrase("Name the method that it is for, as with @{}Mapping.", "请指明它对应的方法，例如使用 @{}Mapping。")


def construction(rule: Rule, api: Api) -> Iterator[Outcome]:
    fault = Phrase("does not match {}", "不符合 {}").fill(listed(rule.values))
    plainly = Phrase("Use a path that matches {}.", "请改用符合 {} 的路径。").fill(listed(rule.values, " or ", " 或 "))
    if rule.example:
        plainly = Phrase("Use a path like {}.", "请改用类似 {} 的路径。").fill(rule.example)
    advice = advice_for(rule, api)
    for endpoint in api.endpoints:
        if not fits(rule, endpoint, own_path(endpoint)):
            yield advice.finding(rule, endpoint, fault, plainly)


def http_action(rule: Rule, api: Api) -> Iterator[Outcome]:
    endpoints = api.endpoints
    takes_all = {endpoint for endpoint in rest_endpoints(api) if _takes_every_method(endpoint, api)}
    known = [endpoint for endpoint in endpoints if endpoint.method != "ANY" or endpoint in takes_all]
    yield from unseen(rule, len(known), len(endpoints), Phrase("{}: no method is declared.", "{}没有声明方法。"))
    for endpoint in known:
        if endpoint in takes_all:
            yield at_endpoint(rule, endpoint, _TAKES_ALL, _NAME_ONE.fill("Post" if endpoint.request_type else "Get"))
        elif endpoint.method not in rule.values:
            options = [method for method in rule.values if method == _STAND_INS.get(endpoint.method)] or rule.values
            fix = Phrase("Use {}.", "改用 {}。").fill(listed(options, " or ", " 或 "))
            yield at_endpoint(rule, endpoint, Phrase("uses a method that is not allowed", "使用了不允许的方法"), fix)


def _takes_every_method(endpoint: Endpoint, api: Api) -> bool:
    """Elsewhere than in Spring, a handler commonly looks at the method itself. A proxy or an error page needs all."""
    if (endpoint.method, endpoint.framework) != ("ANY", "Spring") or "{wildcard}" in endpoint.path:
        return False
    return not re.search(r"\.getMethod\(\)|\b(request|req)\.method\b|ErrorController\b", api.read(endpoint.file))


def status_code(rule: Rule, api: Api) -> Iterator[Outcome]:
    endpoints = api.with_status_codes() or api.endpoints
    known = [endpoint for endpoint in endpoints if endpoint.status_codes]
    yield from unseen(rule, len(known), len(endpoints), Phrase("{}: no status code can be seen.", "{}看不出状态码。"))
    for endpoint in known:
        for code in map(str, endpoint.status_codes):
            if code not in rule.values:
                options = [allowed for allowed in rule.values if allowed[0] == code[0]] or rule.values
                fault = Phrase("returns {}, which is not allowed", "返回了不允许的状态码 {}").fill(code)
                fix = Phrase("Return one of: {}.", "改为返回以下之一：{}。").fill(listed(options))
                yield at_endpoint(rule, endpoint, fault, fix, code)
