"""How a path is spelled. Only the part that the code chooses is looked at, and never a parameter's name."""

import re
from collections.abc import Callable, Iterator

from archmate.analysis.rules import Check
from archmate.analysis.rules.facts import Api
from archmate.analysis.rules.outcomes import Outcome
from archmate.analysis.rules.pages import rest_endpoints
from archmate.analysis.rules.paths import PARAMETER, VERSION, at_endpoint, own_path, unseen, use_path
from archmate.analysis.rules.words import words_of
from archmate.code.endpoint import Endpoint
from archmate.phrase import Phrase
from archmate.spec.loading import PRESET
from archmate.spec.model import Rule

_METHOD_OF_VERB = {
    verb: method
    for method, verbs in {
        "GET": "get list find fetch retrieve",
        "POST": "create add insert save",
        "PUT": "update edit modify",
        "DELETE": "delete del remove",
    }.items()
    for verb in verbs.split()
}
_FILLERS = frozenset({"all", "by", "id", "one"})
_ACTIONS = words_of(
    "search login logout verify confirm activate reset download upload export import preview view show redirect "
    "ping follow unfollow cancel send refresh unlock enable disable approve reject publish subscribe unsubscribe"
)
_NOT_COLLECTIONS = words_of(
    "api rest me my self admin auth oauth sso public internal global static assets media ws sse web app blog "
    "recovery detail page callback proxy health status debug test missing lang access sync for of from to with id"
)
_PLURAL_AS_IT_IS = words_of(
    "people children men women data metadata criteria feedback information info content equipment staff news "
    "software hardware inventory stock history mail audio storage cache config weather music fish sheep"
)
_IRREGULAR = {"person": "people", "child": "children", "analysis": "analyses", "shelf": "shelves", "quiz": "quizzes"}
_IDENTIFIERS = frozenset({"id", "uuid", "uid", "pk", "slug", "key", "code", "no", "number", "name", "username"})
_EXTENSION = re.compile(r"\.(json|xml|html?|do|action|php|jsp|aspx?|ya?ml|csv|txt)$", re.IGNORECASE)
_FIXED_BY_A_STANDARD = re.compile(
    r"/\.well-known/|/(robots\.txt|ads\.txt|(sitemap|opensearch|rss|atom|feed)[^/]*\.xml|index\.html|manifest\.json)$"
    r"|/(openapi|swagger)[^/]*$|/_+[a-z]"
)
_NOT_REST = Phrase(
    "{}: the preset leaves out web pages and routes that are not REST.", "{}是网页或非 REST 路由，预设规则不予检查。"
)


def _for_each_path(check: Callable[[Rule, Endpoint, str], Iterator[Outcome]]) -> Check:
    """Leaves out paths that a standard dictates and, for a preset, routes that are not REST."""

    def check_all(rule: Rule, api: Api) -> Iterator[Outcome]:
        resources = rest_endpoints(api) if rule.file.startswith(PRESET) else api.endpoints
        yield from unseen(rule, len(resources), len(api.endpoints), _NOT_REST)
        for endpoint in resources:
            if not _FIXED_BY_A_STANDARD.search(path := own_path(endpoint)):
                yield from check(rule, endpoint, path)

    return check_all


def hyphenated(path: str) -> str:
    """A custom method, as in `/users:batchGet`, keeps its case."""
    parts = re.split(r"(\{[^{}/]*\}|:\w+$|[^\w{}])", path)
    return "".join("-".join(words_of(part)).lower() if re.fullmatch(r"\w*[A-Z_]\w*", part) else part for part in parts)


@_for_each_path
def case(rule: Rule, endpoint: Endpoint, path: str) -> Iterator[Outcome]:
    if (better := hyphenated(path)) != path:
        fault = Phrase("is not lower case with hyphens", "未使用小写加连字符")
        yield at_endpoint(rule, endpoint, fault, use_path(endpoint, better))


@_for_each_path
def extensions(rule: Rule, endpoint: Endpoint, path: str) -> Iterator[Outcome]:
    if found := _EXTENSION.search(path):
        fault = Phrase("ends in the file extension {}", "以文件扩展名 {} 结尾").fill(found[0])
        yield at_endpoint(rule, endpoint, fault, use_path(endpoint, path[: found.start()]))


@_for_each_path
def trailing_slashes(rule: Rule, endpoint: Endpoint, path: str) -> Iterator[Outcome]:
    if path.endswith("/") and path != "/":
        fault = Phrase("ends in a slash", "以斜杠结尾")
        yield at_endpoint(rule, endpoint, fault, use_path(endpoint, path.rstrip("/")))


@_for_each_path
def versions(rule: Rule, endpoint: Endpoint, path: str) -> Iterator[Outcome]:
    if not any(map(VERSION.fullmatch, endpoint.path.split("/"))):
        better = re.sub(r"^(/api(?=/|$))?", r"\1/v1", path, count=1)
        yield at_endpoint(rule, endpoint, Phrase("has no version", "缺少版本号"), use_path(endpoint, better))


@_for_each_path
def plurals(rule: Rule, endpoint: Endpoint, path: str) -> Iterator[Outcome]:
    segments = path.split("/")
    singular = [at for at in range(1, len(segments) - 1) if _is_singular_collection(*segments[at - 1 : at + 3])]
    if singular:
        better = "/".join(_plural(one) if at in singular else one for at, one in enumerate(segments))
        fault = Phrase("names the collection {} in the singular", "的集合名 {} 是单数").fill(segments[singular[0]])
        yield at_endpoint(rule, endpoint, fault, use_path(endpoint, better))


@_for_each_path
def verbs(rule: Rule, endpoint: Endpoint, path: str) -> Iterator[Outcome]:
    segments = path.split("/")
    for at, segment in enumerate(segments):
        verb, *rest = _lower_words(segment) or [""]
        is_noun = verb == "list" and not rest and any(segments[at + 1 :])
        if verb in _METHOD_OF_VERB and not is_noun:
            fault = Phrase("has the verb {} in its path", "的路径中含有动词 {}").fill(verb)
            yield at_endpoint(rule, endpoint, fault, _without_verb(endpoint, segments, at))
            break


def _without_verb(endpoint: Endpoint, segments: list[str], at: int) -> Phrase:
    verb, *rest = _lower_words(segments[at])
    nouns = [word for word in rest[: rest.index("by") if "by" in rest else None] if word not in _FILLERS]
    noun = "-".join(nouns)
    if noun.rstrip("s") == segments[at - 1].lower().rstrip("s"):
        noun = ""
    better = "/".join([*segments[:at], *filter(None, [noun]), *segments[at + 1 :]]) or "/"
    method = endpoint.method if endpoint.method in ("PUT", "PATCH", "DELETE") else _METHOD_OF_VERB[verb]
    return use_path(endpoint, better, method)


def _lower_words(segment: str) -> list[str]:
    return [] if "{" in segment else [word.lower() for word in words_of(segment)]


def _is_singular_collection(before: str, segment: str, after: str, further: str = "") -> bool:
    """A collection is a noun before the identifier of one of its items."""
    words, parameter = _lower_words(segment), _lower_words(after.strip("{}"))
    if not (words and parameter and PARAMETER.fullmatch(after) and segment.isascii() and words[-1].isalpha()):
        return False
    if VERSION.fullmatch(segment) or len(segment) < 3 or words[0] in (*_METHOD_OF_VERB, *_ACTIONS) or "by" in words:
        return False
    # In /reports/project/{id}/export, nothing says that the segment is more than a label.
    if further and len(parameter) == 1 and not (before in ("", "api") or "{" in before or VERSION.fullmatch(before)):
        return False
    if before in ("auth", "oauth", "health") and "id" not in parameter:
        return False
    if words[-1] in _NOT_COLLECTIONS or words[-1].endswith("ed") or _is_plural(words[-1]):
        return False
    # In /orders/status/{status} and /orders/customer/{customerId}, the segment labels a filter.
    if parameter[: len(words)] == words and _is_plural(before.lower()):
        return False
    # In /catalog/{listingId}, the parameter identifies something else.
    is_its_own = len(parameter) == 1 or any(word.startswith(parameter[-2]) for word in words)
    identifies = parameter[-1] in _IDENTIFIERS or parameter[-1].endswith("id")
    return (identifies and is_its_own) or parameter == words


def _is_plural(word: str) -> bool:
    ends_in_s = word.endswith("s") and not word.endswith(("ss", "status", "bus", "campus", "sis", "alias"))
    return ends_in_s or word in _PLURAL_AS_IT_IS


def _plural(segment: str) -> str:
    if segment in _IRREGULAR:
        return _IRREGULAR[segment]
    if re.search(r"[^aeiou]y$", segment):
        return segment[:-1] + "ies"
    return segment + ("es" if segment.endswith(("s", "x", "z", "ch", "sh")) else "s")
