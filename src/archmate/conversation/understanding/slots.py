"""The types of slot. Each takes its terms from a frame, sets arguments, and says whether it found any."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product

from archmate.conversation.model import has
from archmate.conversation.understanding import relations
from archmate.conversation.understanding.frame import Frame
from archmate.conversation.understanding.linking import NOUNS

Filler = Callable[[Frame, Sequence[str]], bool]
_DEFAULT_TOP = 10
_OF_A_LANGUAGE = ("service", "module", "package", "file", "cycle")
_SEARCHING = ("find", "locate", "找", "找到", "查找")
_RULE_WORDS = {"cue:naming": "rule:nam", "cue:cycle": "rule:cycle", "cue:layers": "rule:layer"}


def filler_of(slot: str) -> Filler:
    """Any other slot is the argument of that name, and takes a name of one of the kinds given."""
    return _FILLERS.get(slot) or partial(_name, slot)


def _name(argument: str, frame: Frame, kinds: Sequence[str]) -> bool:
    places = sorted(frame.places("name"), key=lambda at: frame.terms[at].value == "plain")
    for at in places:
        readings = frame.terms[at].readings
        if kind := next((kind for kind in readings if kind in kinds), None):
            frame.take(at)
            frame.arguments[argument] = readings[kind]
            return True
    return False


def _within(frame: Frame, kinds: Sequence[str]) -> bool:
    """A plain word is a place only if it stands like one, or is the name of a service or a module."""
    is_declared = frame.arguments.get("kind") in ("library", "language", "request")
    for at in frame.places("name"):
        term = frame.terms[at]
        if (
            "within" in frame.arguments
            or frame.places("cue:path")
            or (frame.places("relation") and not (frame.is_scope(at) or is_declared))
        ):
            return False
        if not kinds and (_is_predicate(frame, at) or _does_something(frame, at)):
            continue
        allowed = kinds or ("service", "module", "package", "type", "file")
        if term.value == "absent" and not frame.is_scope(at) and term.text.islower() and len(term.readings) > 1:
            continue
        if term.value == "plain" and not (kinds or frame.is_scope(at)):
            allowed = [kind for kind in allowed if kind in ("service", "module")]
        elif term.value == "plain" and "path" in term.readings and frame.arguments.get("kind") == "endpoint":
            allowed = [kind for kind in allowed if kind in ("service", "module") and frame.has_services]
        fitting = [kind for kind in term.readings if kind in allowed]
        if fitting and not (frame.arguments.get("kind") == "endpoint" and "entity" in term.readings):
            frame.take(at)
            frame.arguments["within"] = term.readings[fitting[0]]
            return True
    return False


def _is_predicate(frame: Frame, at: int) -> bool:
    """As Gateway is in "which class is our Gateway". It is then no place to look in."""
    leading = [term for term in frame.terms[:at] if term.concept not in ("grammar:the", "grammar:here", "grammar:any")]
    is_last = frame.after(at) in ("", "grammar:stop")
    return is_last and has(leading[-1:], "grammar:be") and has(leading, "grammar:wh")


def _does_something(frame: Frame, at: int) -> bool:
    """In "which classes does Cart go through", the small words after the name are a verb, and not "have"."""
    following = [term for term in frame.terms[at + 1 :] if term.text.isascii()]
    is_subject = frame.before(at) == "grammar:aux"
    return is_subject and has(following, "grammar:show", "grammar:to", "grammar:with", "grammar:from")


def _embodied(frame: Frame, _kinds: Sequence[str]) -> bool:
    """An interface of the repository or of a library that something is said to be."""
    for at in frame.places("name"):
        term = frame.terms[at]
        if _is_predicate(frame, at) and ("abstract" in term.readings or term.value == "absent"):
            return _name("target", frame, ("type",))
    return False


def _bare_name(argument: str, frame: Frame, kinds: Sequence[str]) -> bool:
    found = _name(argument, frame, kinds)
    if found and frame.arguments[argument].partition(":")[0] in kinds:
        frame.arguments[argument] = frame.arguments[argument].partition(":")[2]
    return found


def _defined(frame: Frame, kinds: Sequence[str]) -> bool:
    """A name whose own place is asked for. A plain word is left to the search of the code."""
    for at in frame.places("name"):
        term = frame.terms[at]
        if term.value not in ("plain", "absent") and (kind := next(filter(kinds.__contains__, term.readings), None)):
            frame.take(at)
            frame.arguments |= {"kind": "symbol" if kind == "type" else kind, "within": term.readings[kind]}
            return True
    return False


def _sought(frame: Frame, kinds: Sequence[str]) -> bool:
    """As in "find Cart". "What is Cart" asks for more than its place."""
    is_search = any(term.text.lower() in _SEARCHING for term in frame.terms)
    return is_search and not has(frame.terms, "grammar:wh") and _defined(frame, kinds)


def _missing(frame: Frame, _kinds: Sequence[str]) -> bool:
    """The negation has to be in the clause of the endpoints."""
    pairs = product(frame.places("not"), frame.places("kind:endpoint"))
    return any(not has(frame.terms[min(pair) : max(pair)], "grammar:stop") for pair in pairs)


def _as_written(frame: Frame, _kinds: Sequence[str]) -> bool:
    """The name of a library, which the query looks up itself."""
    places = [at for at in frame.places("name", "word") if not frame.is_scope(at) or len(frame.places("name")) == 1]
    run = [at for number, at in enumerate(places) if at == places[0] + number]
    frame.take(*run)
    frame.arguments["name"] = " ".join(frame.terms[at].text for at in run)
    return bool(run)


def _library(frame: Frame, kinds: Sequence[str]) -> bool:
    """A name that is, if anything, a library's."""
    for at in frame.places("name")[:1]:
        term = frame.terms[at]
        if (term.value == "absent" and term.text[1:].islower()) or set(term.readings) - {"service"} == {"library"}:
            return _as_written(frame, kinds)
    return False


def _language(frame: Frame, _kinds: Sequence[str]) -> bool:
    if language := frame.take_value("language"):
        frame.arguments["name"] = language
    return bool(language)


def _written_in(frame: Frame, _kinds: Sequence[str]) -> bool:
    """The language that narrows a list."""
    if frame.arguments.get("kind") in _OF_A_LANGUAGE and (language := frame.take_value("language")):
        frame.take_all("cue:target")
        frame.arguments["tag"] = language
        return True
    return False


def _method(frame: Frame, _kinds: Sequence[str]) -> bool:
    for at in frame.places("method")[:1]:
        frame.take_all("kind:function") if frame.after(at) == "kind:function" else None
        frame.arguments["method"] = frame.take_value("method")
        return bool(frame.arguments.setdefault("kind", "endpoint") == "endpoint")
    return False


def _route(frame: Frame, _kinds: Sequence[str]) -> bool:
    """One endpoint, or all that have a path in theirs."""
    if not _name("within", frame, ("endpoint",)):
        return False
    is_plural = has(frame.terms, "kind:endpoint", "grammar:in", "grammar:inside")
    if frame.arguments["within"].startswith("/") and (is_plural or "*" in frame.arguments["within"]):
        frame.arguments["path"] = frame.arguments.pop("within")
    return True


def _access(frame: Frame, _kinds: Sequence[str]) -> bool:
    """Each negation turns it round: "not callable without a login"."""
    values = {frame.terms[at].value for at in frame.places("access")}
    if not values or frame.arguments.setdefault("kind", "endpoint") != "endpoint":
        return False
    negations = len(frame.places("not"))
    is_open = ("protected" not in values) != bool(negations % 2) if len(values) == 1 else True
    frame.take_all("access", "not", "cue:need", "cue:callable", "cue:check", "relation:calls", "relation:uses")
    frame.arguments["access"] = "open" if is_open else "protected"
    return True


def _about(frame: Frame, _kinds: Sequence[str]) -> bool:
    """ "the order endpoints" are those with the word in their path."""
    if frame.places("cue:path") and (words := frame.places("name", "word")):
        frame.take(words[0], *frame.places("cue:path", "cue:named"))
        frame.arguments["path"] = frame.terms[words[0]].text
        return True
    found = not frame.places("relation:uses", "relation:calls") and _name("name", frame, ("path",))
    frame.take_all("relation:related", "cue:handle") if found else None
    return found


def _named(frame: Frame, _kinds: Sequence[str]) -> bool:
    for at in frame.places("name", "word"):
        term = frame.terms[at]
        is_called = frame.before(at) == "relation:calls" and frame.terms[at - 1].text == "called"
        starts, ends = frame.places("cue:starts"), frame.places("cue:ends")
        if "endpoint" not in term.readings and (
            is_called or starts or ends or frame.places("cue:named") or "pattern" in term.readings
        ):
            frame.take(at, *([at - 1] if is_called else []))
            frame.take_all("cue:named", "cue:starts", "cue:ends")
            frame.arguments["name"] = "*" * bool(ends) + term.text + "*" * bool(starts)
            return True
    return False


def _annotated(frame: Frame, _kinds: Sequence[str]) -> bool:
    if not _name("tag", frame, ("annotation",)):
        return False
    frame.take_all("cue:annotated", "relation:uses")
    return True


def _rank(frame: Frame, _kinds: Sequence[str]) -> bool:
    rank = frame.take_value("rank")
    if rank is None and frame.places("cue:most", "cue:top"):
        if frame.take_all("cue:change"):
            rank = "changes"
        elif frame.places("cue:lines"):
            rank = "size"
        elif verbs := frame.places("relation:uses", "relation:depends", "relation:calls"):
            if frame.arguments.get("kind") in ("endpoint", "job", "table", "topic") and _is_of_frequency(frame):
                return False
            party = next((frame.terms[at].value for at in frame.places("party")), None)
            is_used = "ed" in frame.terms[verbs[0]].text or bool(frame.places("grammar:agent"))
            rank = "users" if party == "doer" or (party is None and is_used) else "uses"
            frame.take(*verbs, *frame.places("party", "depth:direct"))
    if rank:
        frame.take_all("cue:most", "cue:lines")
        frame.arguments["rank"] = rank
        if frame.arguments.get("kind") == "service" and not frame.has_services:
            frame.arguments |= {"kind": "type", "role": "service"}
        nouns = [term for term in frame.terms if term.category in NOUNS]
        is_one = (
            bool(nouns)
            and (not nouns[0].text.endswith("s") or nouns[0].text.endswith("ss"))
            and nouns[0].text.isascii()
        )
        is_one |= any(term.text in ("哪个", "哪一个") for term in frame.terms)
        if not _top(frame, ()):
            frame.arguments["top"] = 1 if is_one else _DEFAULT_TOP
    return bool(rank)


def _is_of_frequency(frame: Frame) -> bool:
    """How often something is called is known only at run time."""
    return any(re.search("often|frequent|频繁|常", frame.terms[at].text) for at in frame.places("cue:most"))


def _top(frame: Frame, _kinds: Sequence[str]) -> bool:
    frame.take_all("cue:top")
    if number := frame.take_value("number"):
        frame.arguments["top"] = max(int(number), 1)
    return bool(number)


def _form(frame: Frame, forms: Sequence[str]) -> bool:
    if not frame.places(*(f"form:{form}" for form in forms or ("count", "yes-no"))):
        return False
    frame.arguments["answer"] = frame.take_value("form")
    return True


def _flag(argument: str, concept: str, frame: Frame, _kinds: Sequence[str]) -> bool:
    if found := frame.take_all(concept):
        frame.arguments[argument] = True
    return found


def _negate(frame: Frame, kinds: Sequence[str]) -> bool:
    """Only in the clause of the relation itself."""
    verb = max((at for at, term in enumerate(frame.terms) if term.category == "relation"), default=0)
    is_apart = any(has(frame.terms[min(at, verb) : max(at, verb)], "grammar:stop") for at in frame.places("not"))
    return not is_apart and _flag("negate", "not", frame, kinds)


def _level(frame: Frame, _kinds: Sequence[str]) -> bool:
    """What a cycle is among."""
    for at in frame.places("kind:service", "kind:module", "kind:package", "kind:file", "kind:type")[:1]:
        frame.take_all(frame.terms[at].concept)
        level = frame.terms[at].value
        is_class = level == "type" or not {"service": frame.has_services, "module": frame.has_modules}.get(level, True)
        frame.arguments["level"] = "file" if is_class else level
        return True
    return False


def _item(frame: Frame, _kinds: Sequence[str]) -> bool:
    for at in frame.places("reference")[:1]:
        frame.take_all("reference")
        frame.arguments |= {"position": int(frame.terms[at].value or 0), "sort": frame.terms[at].text}
        return True
    return False


def _findings(frame: Frame, _kinds: Sequence[str]) -> bool:
    """A severity, and words to look for in a finding's rule or path."""
    places = frame.places("name", "word", "side", "method", *_RULE_WORDS)
    terms = [frame.terms[at] for at in places]
    frame.take(*places)
    words = [
        _RULE_WORDS.get(term.concept) or (term.concept if term.category in ("side", "method") else term.text)
        for term in terms
    ]
    hide = frame.take_all("cue:hide", "cue:remove", "not")
    frame.arguments |= {"severity": frame.take_value("severity"), "words": words, "hide": hide}
    return bool(words or frame.arguments["severity"] or frame.places("form:count"))


_FILLERS: dict[str, Filler] = {
    "asked": relations.asked,
    "related": relations.related,
    "either way": relations.either_way,
    "pair": relations.pair,
    "pair as query": relations.pair_as_query,
    "within": _within,
    "other": partial(_name, "within"),
    "module": partial(_bare_name, "module"),
    "entity": partial(_bare_name, "entity"),
    "defined": _defined,
    "sought": _sought,
    "missing": _missing,
    "embodied": _embodied,
    "as written": _as_written,
    "library": _library,
    "language": _language,
    "written in": _written_in,
    "method": _method,
    "route": _route,
    "access": _access,
    "about": _about,
    "named": _named,
    "annotated": _annotated,
    "rank": _rank,
    "top": _top,
    "form": _form,
    "negate": _negate,
    "transitive": partial(_flag, "transitive", "depth:transitive"),
    "level": _level,
    "item": _item,
    "findings": _findings,
}
