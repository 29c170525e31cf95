"""How a path is spelled. Only the part that the code chooses is looked at, and never a parameter's name.

rule: uri-verb
statement: no_verbs()
kind: uri

rule: uri-plural
statement: plural_collections()
kind: uri

rule: uri-case
statement: lowercase_hyphens()
kind: uri

rule: uri-extension
statement: no_file_extensions()
kind: uri

rule: uri-trailing-slash
statement: no_trailing_slash()
kind: uri

rule: uri-version
statement: versioned()
kind: uri
"""

import re
from collections.abc import Callable, Iterator
from itertools import pairwise

from archmate.analysis.finding import Unchecked
from archmate.analysis.rules import Check
from archmate.analysis.rules.facts import Api
from archmate.analysis.rules.house_style import is_habit, is_lenient, usual_style
from archmate.analysis.rules.outcomes import Outcome
from archmate.analysis.rules.pages import rest_endpoints
from archmate.analysis.rules.paths import PARAMETER, VERSION, at_endpoint, own_path, unseen, use_path
from archmate.analysis.rules.words import STYLES, plural, restyled, words_of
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
_CHANGES = ("update", "create", "delete", "edit", "reset", "change")
_BULK = frozenset({"bulk", "batch", "query", "many", "multiple"})
_ACTIONS = words_of(
    "search login logout verify confirm activate reset download upload export import preview view show redirect "
    "ping follow unfollow cancel send refresh unlock enable disable approve reject publish subscribe unsubscribe "
    "share ban"
)
_NOT_COLLECTIONS = words_of(
    "api rest me my self admin auth oauth sso public internal global static assets media ws sse web app blog "
    "recovery detail page callback proxy health status debug test missing lang access sync for of from to with id "
    "following pending multipart"
)
_PLURAL_AS_IT_IS = words_of(
    "people children men women data metadata criteria feedback information info content equipment staff news "
    "software hardware inventory stock history mail audio storage cache config weather music fish sheep "
    "sleep weight height temperature progress usage traffic billing shipping knowledge evidence research maintenance"
)
_IDENTIFIERS = frozenset({"id", "uuid", "uid", "pk", "slug", "key", "code", "no", "number", "name"})
_PEOPLE = ("user", "account", "profile", "member", "author")
_EXTENSION = re.compile(r"\.(json|xml|html?|do|action|php|jsp|aspx?|ya?ml|csv|txt)$", re.IGNORECASE)
_FIXED_BY_A_STANDARD = re.compile(
    r"/\.well-known/|/((robots|ads|security|humans|llms)\.txt|(sitemap|opensearch|rss|atom|feed)[^/]*\.xml|index\.html|manifest\.json)$"
    r"|/(openapi|swagger)|/(api-)?docs\.\w+$|/_+[a-z]"
)
_NOT_REST = Phrase(
    "{}: the preset leaves out web pages, examples and routes that are not REST.",
    "{}是网页、示例或非 REST 路由，预设规则不予检查。",
)
_OWN_CASE = Phrase(
    "Most paths are in {}, which is taken as the API's own style. State lowercase_hyphens() to forbid it.",
    "多数路径使用 {}，视为此 API 自己的风格。如要禁止，请声明 lowercase_hyphens()。",
)
_OWN_NUMBER = Phrase(
    "Most collections are singular, which is taken as the API's own style. State plural_collections() to forbid it.",
    "多数集合名是单数，视为此 API 自己的风格。如要禁止，请声明 plural_collections()。",
)
_OWN_ENDING = Phrase(
    "Most paths end in an extension, which is taken as the API's own style. State no_file_extensions() to forbid it.",
    "多数路径带有扩展名，视为此 API 自己的风格。如要禁止，请声明 no_file_extensions()。",
)
_LEAST_FOR_A_HABIT = 3
_NOT_A_CHOICE = re.compile(
    r"\.(txt|csv)$|\}\.\w+$|/compat/|/(?=[^/]*\d[^/]*\d)[A-Za-z0-9]{24,}(/|$)|/(export|download)/.*\.\w+$"
)
"""A file that is served under its name, a token, or a copy of another product's API."""

_Paths = list[tuple[Endpoint, str]]
_Naming = Callable[[list[str], str], str]


def _on_paths(check: Callable[[Rule, Api, _Paths], Iterator[Outcome]]) -> Check:
    """Leaves out paths that a standard dictates and, for a preset, routes that are not REST."""

    def check_all(rule: Rule, api: Api) -> Iterator[Outcome]:
        resources = api.endpoints
        if rule.file.startswith(PRESET):
            resources = [one for one in rest_endpoints(api) if not _NOT_A_CHOICE.search(one.path)]
        yield from unseen(rule, len(resources), len(api.endpoints), _NOT_REST)
        paths = [(endpoint, own_path(endpoint)) for endpoint in resources]
        yield from check(rule, api, [one for one in paths if not _FIXED_BY_A_STANDARD.search(one[1])])

    return check_all


def _for_each_path(check: Callable[[Rule, Endpoint, str], Iterator[Outcome]]) -> Check:
    return _on_paths(lambda rule, _, paths: (outcome for one in paths for outcome in check(rule, *one)))


def hyphenated(path: str) -> str:
    return _respelled(path, "KebabCase")


def _parts(path: str) -> list[str]:
    """A parameter is one part, and so is a custom method, as in `/users:batchGet`, which keeps its case."""
    return re.split(r"(\{[^{}/]*\}|:\w+$|[^\w{}-])", path)


def _respelled(path: str, style: str) -> str:
    """Only the words that are neither in that style nor in lower case with hyphens."""
    return "".join(
        restyled(part, style) if re.fullmatch(r"[\w-]*[A-Z_][\w-]*", part) and not STYLES[style](part) else part
        for part in _parts(path)
    )


@_on_paths
def lowercase_hyphens(rule: Rule, api: Api, paths: _Paths) -> Iterator[Outcome]:
    words = (part for _, path in paths for part in _parts(path) if part[:1].isalpha())
    style = (is_lenient(rule, api) and usual_style(words, _LEAST_FOR_A_HABIT)) or "KebabCase"
    fault = Phrase("is not lower case with hyphens", "未使用小写加连字符")
    if style != "KebabCase":
        fault = Phrase("is not in {} like most paths", "未像多数路径那样使用 {}").fill(style)
        yield Unchecked(rule.id, _OWN_CASE.fill(style))
    for endpoint, path in paths:
        if (better := _respelled(path, style)) != path:
            yield at_endpoint(rule, endpoint, fault, use_path(endpoint, better))


@_on_paths
def no_file_extensions(rule: Rule, api: Api, paths: _Paths) -> Iterator[Outcome]:
    endings = [(endpoint, found) for endpoint, path in paths if (found := _EXTENSION.search(path))]
    if is_lenient(rule, api) and is_habit(len(endings), len(paths) - len(endings), _LEAST_FOR_A_HABIT):
        yield Unchecked(rule.id, _OWN_ENDING)
        return
    for endpoint, found in endings:
        fault = Phrase("ends in the file extension {}", "以文件扩展名 {} 结尾").fill(found[0])
        yield at_endpoint(rule, endpoint, fault, use_path(endpoint, found.string[: found.start()]))


@_for_each_path
def no_trailing_slash(rule: Rule, endpoint: Endpoint, path: str) -> Iterator[Outcome]:
    if path.endswith("/") and path != "/":
        fault = Phrase("ends in a slash", "以斜杠结尾")
        yield at_endpoint(rule, endpoint, fault, use_path(endpoint, path.rstrip("/")))


@_for_each_path
def versioned(rule: Rule, endpoint: Endpoint, path: str) -> Iterator[Outcome]:
    if not any(map(VERSION.fullmatch, endpoint.path.split("/"))):
        better = re.sub(r"^(/api(?=/|$))?", r"\1/v1", path, count=1)
        yield at_endpoint(rule, endpoint, Phrase("has no version", "缺少版本号"), use_path(endpoint, better))


@_on_paths
def plural_collections(rule: Rule, api: Api, paths: _Paths) -> Iterator[Outcome]:
    if is_lenient(rule, api) and _prefers_singulars([path.split("/") for _, path in paths]):
        yield Unchecked(rule.id, _OWN_NUMBER)
        return
    for endpoint, path in paths:
        segments = path.split("/")
        singular = _singular_collections(segments)
        if rule.file.startswith(PRESET):
            singular = [at for at in singular if _is_surely_a_collection(endpoint.method, segments, at)]
        if singular:
            better = "/".join(plural(one) if at in singular else one for at, one in enumerate(segments))
            fault = Phrase("names the collection {} in the singular", "的集合名 {} 是单数").fill(segments[singular[0]])
            yield at_endpoint(rule, endpoint, fault, use_path(endpoint, better))


def _singular_collections(segments: list[str]) -> list[int]:
    return [at for at in range(1, len(segments) - 1) if _is_singular_collection(*segments[at - 1 : at + 3])]


def _is_surely_a_collection(method: str, segments: list[str], at: int) -> bool:
    """Not a label, as in `/print/label/{id}`, nor a choice of command, as in `POST /action/{action}`."""
    before, parameter = segments[at - 1], _lower_words(segments[at + 1].strip("{}"))
    if (method == "POST" and at + 2 == len(segments)) or _lower_words(segments[at])[-1] in _CHANGES:
        return False
    if len(parameter) > 1 or before in ("", "api", "rest") or "{" in before or VERSION.fullmatch(before):
        return True
    return method in ("PUT", "PATCH", "DELETE")


def _prefers_singulars(paths: list[list[str]]) -> bool:
    singular = {segments[at] for segments in paths for at in _singular_collections(segments)}
    before_parameters = {one for segments in paths for one, after in pairwise(segments) if PARAMETER.fullmatch(after)}
    plurals = {one for one in before_parameters if one.endswith("s") and _is_plural(one)}
    return is_habit(len(singular), len(plurals), _LEAST_FOR_A_HABIT)


@_on_paths
def no_verbs(rule: Rule, api: Api, paths: _Paths) -> Iterator[Outcome]:
    split = [path.split("/") for _, path in paths]
    in_use = {tuple(segments[: at + 1]) for segments in split for at in range(len(segments))}
    wants_plurals = not _prefers_singulars(split)

    def collection(parent: list[str], noun: str) -> str:
        """Spelled as its siblings spell it, and else as most collections are."""
        forms = [noun] if _is_plural(noun.rpartition("-")[2]) else [plural(noun), noun]
        if wants_plurals and rule.file.startswith(PRESET):  # which asks the siblings to be plural too
            return forms[0]
        return next((form for form in forms if (*parent, form) in in_use), forms[0] if wants_plurals else noun)

    for endpoint, path in paths:
        yield from _verb_in(rule, endpoint, path, collection)


def _verb_in(rule: Rule, endpoint: Endpoint, path: str, collection: _Naming) -> Iterator[Outcome]:
    path = _EXTENSION.sub("", path)
    segments = path.rstrip("/").split("/")
    for at, segment in enumerate(segments):
        verb, *rest = _lower_words(segment) or [""]
        is_noun = verb == "list" and (rest[0] in ("view", "item", "items") if rest else any(segments[at + 1 :]))
        if verb in _METHOD_OF_VERB and not is_noun:
            if not (rule.file.startswith(PRESET) and _no_method_says_it(endpoint.method, segments, at)):
                fault = Phrase("has the verb {} in its path", "的路径中含有动词 {}").fill(verb)
                yield at_endpoint(rule, endpoint, fault, _without_verb(endpoint, path.split("/"), at, collection))
            break


def _no_method_says_it(method: str, segments: list[str], at: int) -> bool:
    """A bulk change, a search with a body, or a question about a change such as `GET /update/check`."""
    verb, before, after = segments[at], segments[at - 1], segments[at + 1 :]
    if method == "GET":
        return verb in ("edit", "update", "fetch") and bool(after) and "{" not in after[0]
    is_bulk = not _BULK.isdisjoint(_lower_words(before) + _lower_words(verb))
    return method == "POST" and (
        is_bulk or (verb == "list" and _is_plural(before)) or (verb in ("save", "fetch") and "{" in before)
    )


def _without_verb(endpoint: Endpoint, segments: list[str], at: int, collection: _Naming) -> Phrase:
    verb, *rest = _lower_words(segments[at])
    nouns = [word for word in rest[: rest.index("by") if "by" in rest else None] if word not in _FILLERS]
    noun = "-".join(nouns)
    if noun.rstrip("s") == segments[at - 1].lower().rstrip("s"):
        noun = ""
    if noun and (_METHOD_OF_VERB[verb] == "POST" or verb == "list" or "{" in "".join(segments[at + 1 : at + 2])):
        noun = collection(segments[:at], noun)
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
    # In /jobs/run/{id}, the parameter identifies a job.
    if len(parameter) == 1 and parameter != words and before.endswith("s") and _is_plural(before):
        return False
    # In /catalog/{listingId}, the parameter identifies something else.
    is_its_own = len(parameter) == 1 or any(word.startswith(parameter[-2]) for word in words)
    identifies = parameter[-1] in _IDENTIFIERS or parameter[-1].endswith("id")
    identifies |= parameter == ["username"] and words[-1] in _PEOPLE
    return (identifies and is_its_own) or parameter == words


def _is_plural(word: str) -> bool:
    ends_in_s = word.endswith("s") and not word.endswith(("ss", "status", "bus", "campus", "sis", "alias"))
    return ends_in_s or word in _PLURAL_AS_IT_IS
