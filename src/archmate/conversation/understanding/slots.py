"""The types of slot. Each takes its terms from a frame, sets arguments, and says whether it found any."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product

from archmate.conversation.model import Term, has
from archmate.conversation.understanding import relations
from archmate.conversation.understanding.frame import Frame
from archmate.conversation.understanding.lexicon import is_chinese
from archmate.conversation.understanding.linking import NOUNS
from archmate.conversation.understanding.purposes import is_request

Filler = Callable[[Frame, Sequence[str]], bool]
_DEFAULT_TOP = 10
_OF_A_LANGUAGE = ("service", "module", "package", "file", "type", "function", "symbol", "cycle")
_MEASURABLE = ("type", "function", "file", "module", "service", "package")
_COUNTED = {
    "kind:endpoint": "endpoints",
    "kind:field": "fields",
    "kind:function": "methods",
    "kind:type": "types",
    "kind:file": "files",
}
_COMMITS = re.compile("commit|提交")
_LARGE = re.compile("big|large|huge|long|.*[大长]")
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
    for at in frame.places("name"):
        term = frame.terms[at]
        if "within" in frame.arguments or (
            frame.places("cue:path") and (term.value in ("plain", "absent") or "path" in term.readings)
        ):
            return False
        if "name" in frame.arguments and "join:and" in (frame.before(at), frame.after(at)):
            continue  # it is one of two that are asked about
        allowed = kinds or ("service", "module", "package", "type", "file")
        if term.value == "absent" and not frame.is_scope(at) and term.text.islower() and len(term.readings) > 1:
            continue
        if term.value == "plain" and not (frame.is_scope(at) or (kinds and "name" not in frame.arguments)):
            allowed = [kind for kind in allowed if kind in ("service", "module")]
        elif term.value == "plain" and "path" in term.readings and frame.arguments.get("kind") == "endpoint":
            allowed = [kind for kind in allowed if kind in ("service", "module") and frame.has_services]
        fitting = [kind for kind in term.readings if kind in allowed]
        if fitting and not (frame.arguments.get("kind") == "endpoint" and "entity" in term.readings):
            frame.take(at)
            frame.arguments["within"] = term.readings[fitting[0]]
            return True
    return False


def _owner(frame: Frame, kinds: Sequence[str]) -> bool:
    """Of fields. A stored model is meant before a class of its name."""
    return _name("within", frame, [kind for kind in kinds if kind != "type"]) or _name("within", frame, kinds)


def _bare_name(argument: str, frame: Frame, kinds: Sequence[str]) -> bool:
    found = _name(argument, frame, kinds)
    if found and frame.arguments[argument].partition(":")[0] in kinds:
        frame.arguments[argument] = frame.arguments[argument].partition(":")[2]
    return found


def _defined(frame: Frame, kinds: Sequence[str]) -> bool:
    """A name whose own place is asked for. A plain word is left to the search of the code."""
    is_plain = (is_request(frame.terms) or not has(frame.terms, "word")) and not has(frame.terms, "cue:create")
    for at in frame.places("name") if is_plain else ():
        term = frame.terms[at]
        if term.value not in ("plain", "absent") and (kind := next(filter(kinds.__contains__, term.readings), None)):
            frame.take(at)
            frame.arguments |= {"kind": "symbol" if kind == "type" else kind, "within": term.readings[kind]}
            return True
    return False


def _measured(frame: Frame, _kinds: Sequence[str]) -> bool:
    """The one thing whose size is asked for."""
    for at in frame.places("name"):
        readings = frame.terms[at].readings
        if kind := next((kind for kind in readings if kind in _MEASURABLE), None):
            frame.take(at)
            frame.arguments |= {"kind": "symbol" if kind == "type" else kind, "within": readings[kind]}
            return True
    return False


def _outside(frame: Frame, _kinds: Sequence[str]) -> bool:
    for at, name in product(frame.places("cue:outside"), frame.places("name")):
        readings = frame.terms[name].readings
        is_beside = frame.before(name) == "cue:outside" or (name == at - 1 and is_chinese(frame.terms[at].text))
        if is_beside and (kind := next(filter(("service", "module", "package", "file").__contains__, readings), None)):
            frame.take(at, name)
            frame.arguments["outside"] = readings[kind]
            return True
    return False


def _field_name(frame: Frame, _kinds: Sequence[str]) -> bool:
    for at in frame.places("cue:field")[:1]:
        frame.take(at)
        frame.arguments["name"] = frame.terms[at].text.split()[0]
        return True
    return False


def _counted(frame: Frame, _kinds: Sequence[str]) -> bool:
    """What things are ranked by the number of: the noun that is nearest to "most"."""
    nouns = frame.places(*NOUNS)
    superlatives = frame.places("form:count") or frame.places("cue:most")
    if len(nouns) < 2 or not superlatives or frame.places("relation", "cue:change"):
        return False
    nouns = [at for at in nouns if frame.before(at) != "grammar:wh"] or nouns
    at = min(
        nouns if is_chinese(frame.terms[superlatives[0]].text) else nouns[::-1],
        key=lambda at: abs(at - superlatives[0]),
    )
    if rank := _COUNTED.get(frame.terms[at].concept):
        frame.take(at, *superlatives, *frame.places("rank:size"))
        frame.arguments["rank"] = rank
    return bool(rank)


def _as_written(frame: Frame, _kinds: Sequence[str]) -> bool:
    """The name of a library, which the query looks up itself."""
    names = [at for at in frame.places("name") if frame.terms[at].text.isascii()]
    places = [at for at in frame.places("name", "word") if not frame.is_scope(at) or len(names) == 1]
    places = [at for at in places if frame.terms[at].text.isascii() or at in frame.places("name")]
    declared = [at for at in names if "library" in frame.terms[at].readings and frame.terms[at].value != "absent"]
    if declared and not any(abs(at - declared[-1]) == 1 for at in names):
        places = sorted(declared, key=lambda at: next(iter(frame.terms[at].readings)) == "library")[-1:]
    run = [at for number, at in enumerate(places) if at == places[0] + number]
    if (
        len(run) == 1
        and (term := frame.terms[run[0]]).value == ""
        and "library" not in term.readings
        and "service" not in term.readings
    ):
        return False
    frame.take(*run)
    frame.arguments["name"] = " ".join(frame.terms[at].text for at in run)
    return bool(run)


def _library(frame: Frame, kinds: Sequence[str]) -> bool:
    """A name that is, if anything, a library's."""
    for at in frame.places("name")[:1]:
        term = frame.terms[at]
        is_foreign = term.value == "absent" and not term.text.isupper()  # initials may stand for any library
        is_foreign &= term.text[1:].islower() or _is_used_here(frame.terms[:at])
        others = term.readings.keys() - {"service", *["package"] * term.text.istitle()}
        if is_foreign or others == {"library"}:
            return _as_written(frame, kinds)
    return False


def _is_used_here(leading: Sequence[Term]) -> bool:
    """As in "do we use X" and 有没有用 X."""
    return has(leading, "grammar:here") or (has(leading, "relation") and not has(leading, "grammar:who", *NOUNS))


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
        method = frame.take_value("method")
        frame.arguments["tag" if method == "writing" else "method"] = method
        return bool(frame.arguments.setdefault("kind", "endpoint") == "endpoint")
    return False


def _route(frame: Frame, _kinds: Sequence[str]) -> bool:
    """One endpoint, or all that have a path in theirs."""
    if not _name("within", frame, ("endpoint",)):
        return False
    frame.take_all("relation:related")
    is_plural = has(frame.terms, "kind:endpoint", "grammar:in", "grammar:inside") or not has(frame.terms, "form:yes-no")
    if frame.arguments["within"].startswith("/") and (is_plural or "*" in frame.arguments["within"]):
        del frame.arguments["within"]
        path = next(term.text for term in frame.terms if "endpoint" in term.readings)
        path = path if path.startswith("/") else f"/{path}"
        is_anywhere = (
            frame.places("cue:path") and not frame.places("cue:starts") and not has(frame.terms, "grammar:inside")
        )
        frame.arguments["path"] = f"*{path}" if frame.places("cue:ends") else f"*{path}*" if is_anywhere else path
    return True


def _access(frame: Frame, _kinds: Sequence[str]) -> bool:
    """Each negation turns it round: "not callable without a login"."""
    values = {frame.terms[at].value for at in frame.places("access")}
    if not values or frame.arguments.setdefault("kind", "endpoint") != "endpoint":
        return False
    last = max(frame.places("access"))
    negations = len(
        [
            at
            for at in frame.places("not")
            if values != {"open"} or not has(frame.terms[at:last], "name", "grammar:stop")
        ]
    )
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
    if not _bare_name(
        "tag", frame, ("annotation", "function", "type") if frame.places("cue:annotated") else ("annotation",)
    ):
        return False
    frame.take_all("cue:annotated", "relation:uses")
    return True


def _rank(frame: Frame, _kinds: Sequence[str]) -> bool:
    rank = frame.arguments.get("rank") or frame.take_value("rank")
    if rank is None:
        if frame.take_all("cue:change") or any(_COMMITS.match(term.text) for term in frame.terms):
            rank = "changes"
        elif (
            frame.places("cue:lines")
            or (frame.places("cue:most", "cue:top") and frame.places("grammar:here"))
            or any(_LARGE.fullmatch(term.text) for term in frame.terms)
        ):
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
        if frame.arguments.get("kind") == "module" and frame.places("language:python"):
            frame.arguments["kind"] = "file"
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
    is_apart = bool(frame.places("cue:bypass")) or any(
        has(frame.terms[min(at, verb) : max(at, verb)], "grammar:stop") for at in frame.places("not")
    )
    return not is_apart and has(frame.terms, *NOUNS, "grammar:who") and _flag("negate", "not", frame, kinds)


def _keyed(frame: Frame, _kinds: Sequence[str]) -> bool:
    """A foreign key has a direction. The name after the words for it is the one that is pointed to."""
    for at in frame.places("cue:key")[:1]:
        frame.take(at)
        is_target = has([frame.terms[other] for other in frame.taken if other > at], "name")
        frame.arguments["relation"] = "points-to" if is_target else "pointed-to-by"
        return True
    return False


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
    places = frame.places("name", "word", "side", "method", "role", *_RULE_WORDS)
    terms = [frame.terms[at] for at in places]
    frame.take(*places)
    words = [
        _RULE_WORDS.get(term.concept) or (term.concept if term.category in ("side", "method", "role") else term.text)
        for term in terms
    ]
    # "Drop everything but the PUTs" keeps them.
    hide = bool(len([at for at in frame.places("cue:hide", "cue:remove", "not") if frame.terms[at].text]) % 2)
    frame.take_all("cue:hide", "cue:remove", "not")
    frame.arguments |= {"severity": frame.take_value("severity"), "words": words, "hide": hide}
    return bool(words or frame.arguments["severity"] or frame.places("form:count"))


_FILLERS: dict[str, Filler] = {
    "asked": relations.asked,
    "related": relations.related,
    "either way": relations.either_way,
    "pair": relations.pair,
    "pair as query": relations.pair_as_query,
    "within": _within,
    "owner": _owner,
    "other": partial(_name, "within"),
    "module": partial(_bare_name, "module"),
    "entity": partial(_bare_name, "entity"),
    "defined": _defined,
    "asked for": relations.asked_for,
    "noun": lambda frame, concepts: frame.take_all(*concepts),
    "one name": lambda frame, _: len(frame.places("name")) <= 1,
    "outside": _outside,
    "measured": _measured,
    "field name": _field_name,
    "counted": _counted,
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
    "with tests": partial(_flag, "tests", "cue:with-tests"),
    "keyed": _keyed,
    "unaffirmed": lambda frame, _: (
        not has(frame.terms, "grammar:wh") or has(frame.terms, "not", "cue:untested", "cue:need")
    ),
    "level": _level,
    "item": _item,
    "findings": _findings,
}
