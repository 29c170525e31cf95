"""Classifying the segments of a URL path as verbs or collections, and restyling their words."""

import re
from functools import lru_cache
from itertools import pairwise

from archmate.analysis.rules.local_conventions import is_habit
from archmate.analysis.rules.paths import PARAMETER, VERSION
from archmate.analysis.rules.words import STYLES, restyled, words_of

MIN_FOR_A_HABIT = 3
METHOD_OF_VERB = {
    verb: method
    for method, verbs in {
        "GET": "get list find fetch retrieve",
        "POST": "create add insert save",
        "PUT": "update edit modify",
        "DELETE": "delete del remove",
    }.items()
    for verb in verbs.split()
}
_CHANGES = ("update", "create", "delete", "edit", "reset", "change")
_BULK = frozenset({"bulk", "batch", "query", "many", "multiple"})
_ACTIONS = words_of(
    "search login logout verify confirm activate reset download upload export import preview view show redirect "
    "ping follow unfollow cancel send refresh unlock enable disable approve reject publish subscribe unsubscribe "
    "share ban"
)
_COMMANDS = words_of("set unset toggle assign unassign bind unbind apply revoke submit generate validate execute")
"""Before another word these are verbs, so `/setDefaultBook/{id}` names no collection."""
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
EXTENSION = re.compile(r"\.(json|xml|html?|do|action|php|jsp|aspx?|ya?ml|csv|txt)$", re.IGNORECASE)


def hyphenated(path: str) -> str:
    return respelled(path, "KebabCase")


def path_parts(path: str) -> list[str]:
    """A parameter is one part, and so is a custom method, as in `/users:batchGet`, which keeps its case."""
    return re.split(r"(\{[^{}/]*\}|:\w+$|[^\w{}-])", path)


def respelled(path: str, style: str) -> str:
    """Only the words that are neither in that style nor in lower case with hyphens."""
    if path == path.lower() and "_" not in path:
        return path
    return "".join(
        restyled(part, style) if re.fullmatch(r"[\w-]*[A-Z_][\w-]*", part) and not STYLES[style](part) else part
        for part in path_parts(path)
    )


def singular_collections(segments: list[str]) -> list[int]:
    before_parameters = (at for at in range(1, len(segments) - 1) if "{" in segments[at + 1])
    return [at for at in before_parameters if _is_singular_collection(*segments[at - 1 : at + 3])]


def is_surely_a_collection(method: str, segments: list[str], at: int) -> bool:
    """Not a label, as in `/print/label/{id}`, nor a choice of command, as in `POST /action/{action}`."""
    before, parameter = segments[at - 1], lower_words(segments[at + 1].strip("{}"))
    if (method == "POST" and at + 2 == len(segments)) or lower_words(segments[at])[-1] in _CHANGES:
        return False
    if len(parameter) > 1 or before in ("", "api", "rest") or "{" in before or VERSION.fullmatch(before):
        return True
    return method in ("PUT", "PATCH", "DELETE")


def prefers_singulars(paths: list[list[str]]) -> bool:
    singular = {segments[at] for segments in paths for at in singular_collections(segments)}
    before_parameters = {
        segment for segments in paths for segment, after in pairwise(segments) if PARAMETER.fullmatch(after)
    }
    plurals = {segment for segment in before_parameters if segment.endswith("s") and is_plural(segment)}
    return is_habit(len(singular), len(plurals), MIN_FOR_A_HABIT)


def verb_at(method: str, segments: list[str], *, surely: bool) -> int | None:
    """The first segment that starts with a verb which an HTTP method says."""
    for at, segment in enumerate(segments):
        verb, *rest = lower_words(segment) or [""]
        is_noun = verb == "list" and (rest[0] in ("view", "item", "items") if rest else any(segments[at + 1 :]))
        if verb in METHOD_OF_VERB and not is_noun:
            return None if surely and _no_method_says_it(method, segments, at) else at
    return None


def _no_method_says_it(method: str, segments: list[str], at: int) -> bool:
    """A bulk change, a search with a body, or a question about a change such as `GET /update/check`."""
    verb, before, after = segments[at], segments[at - 1], segments[at + 1 :]
    if method == "GET":
        return verb in ("edit", "update", "fetch") and bool(after) and "{" not in after[0]
    is_bulk = not _BULK.isdisjoint(lower_words(before) + lower_words(verb))
    return method == "POST" and (
        is_bulk or (verb == "list" and is_plural(before)) or (verb in ("save", "fetch") and "{" in before)
    )


def lower_words(segment: str) -> list[str]:
    return list(_lower_words(segment))


@lru_cache(maxsize=10_000)
def _lower_words(segment: str) -> tuple[str, ...]:
    return () if "{" in segment else tuple(word.lower() for word in words_of(segment))


def _is_singular_collection(before: str, segment: str, after: str, further: str = "") -> bool:
    """A collection is a noun before the identifier of one of its items."""
    words, parameter = lower_words(segment), lower_words(after.strip("{}"))
    if not (words and parameter and PARAMETER.fullmatch(after) and segment.isascii() and words[-1].isalpha()):
        return False
    if VERSION.fullmatch(segment) or len(segment) < 3 or words[0] in (*METHOD_OF_VERB, *_ACTIONS) or "by" in words:
        return False
    if len(words) > 1 and words[0] in _COMMANDS:
        return False
    # In /reports/project/{id}/export, nothing says that the segment is more than a label.
    if further and len(parameter) == 1 and not (before in ("", "api") or "{" in before or VERSION.fullmatch(before)):
        return False
    if before in ("auth", "oauth", "health") and "id" not in parameter:
        return False
    if words[-1] in _NOT_COLLECTIONS or words[-1].endswith("ed") or is_plural(words[-1]):
        return False
    # In /orders/status/{status} and /orders/customer/{customerId}, the segment labels a filter.
    if parameter[: len(words)] == words and is_plural(before.lower()):
        return False
    # In /jobs/run/{id}, the parameter identifies a job.
    if len(parameter) == 1 and parameter != words and before.endswith("s") and is_plural(before):
        return False
    # In /catalog/{listingId}, the parameter identifies something else.
    is_its_own = len(parameter) == 1 or any(word.startswith(parameter[-2]) for word in words)
    identifies = parameter[-1] in _IDENTIFIERS or parameter[-1].endswith("id")
    identifies |= parameter == ["username"] and words[-1] in _PEOPLE
    return (identifies and is_its_own) or parameter == words


def is_plural(word: str) -> bool:
    ends_in_s = word.endswith("s") and not word.endswith(("ss", "status", "bus", "campus", "sis", "alias"))
    return ends_in_s or word in _PLURAL_AS_IT_IS
