"""The slots that hold a relation. Word order and the kinds of the two ends tell "uses" from "is used by"."""

from collections.abc import Sequence

from archmate.conversation.model import Term, has
from archmate.conversation.understanding.frame import Frame
from archmate.conversation.understanding.linking import NOUNS, is_incidental

_INVERSES = {
    "uses": "used-by", "calls": "called-by", "implements": "implemented-by", "reads": "read-by",
    "writes": "written-by", "publishes": "published-by", "consumes": "consumed-by",
}  # fmt: skip
_OBJECTS = {"reads": "table", "writes": "table", "publishes": "topic", "consumes": "topic"}
_PASSIVE_KINDS = ("table", "topic", "library")
"""These are used, and use nothing."""
_PLACES = ("service", "module", "package")
_THINGS = (*_PLACES, *_PASSIVE_KINDS, "file", "type", "function", "entity", "endpoint", "job")
_WRITING_CUES = ("cue:change", "cue:remove", "cue:add", "cue:create")
_PREPOSITIONS = ("grammar:by", "grammar:from", "grammar:in", "grammar:to")


def asked(frame: Frame, kinds: Sequence[str]) -> bool:
    """The noun for what is to be listed. "Controller classes" are of a role and a kind at once."""
    nouns = frame.places(*NOUNS)
    led = [at for at in nouns if frame.before(at) in ("grammar:wh", "form:count")]
    if not nouns:
        return False
    start = end = (led or nouns)[0]
    while end + 1 in nouns and frame.terms[end].concept != frame.terms[end + 1].concept:
        end += 1
    arguments = {term.category: term.value for term in frame.terms[start : end + 1]}
    if place := frame.terms[start].readings.get("within"):
        arguments = {"kind": "symbol", "within": place}
    if "ending" in arguments:
        arguments["name"] = f"*{arguments.pop('ending')}"
    arguments.setdefault("kind", "file" if arguments.get("role") == "test" else "type")
    if [term.category for term in frame.terms[start:end]] == ["kind"]:
        if frame.terms[start].value not in ("service", "entity"):
            return False
        arguments["role"] = frame.terms[start].value
    if kinds and arguments["kind"] not in kinds:
        return False
    frame.take(*range(start, end + 1))
    frame.take_all(frame.terms[end].concept) if frame.terms[end].value in ("endpoint", "job") else None
    frame.arguments |= arguments
    return True


def related(frame: Frame, _kinds: Sequence[str]) -> bool:
    """`kind`, `relation` and `target` of a query, and `within` where a second name says where to look."""
    names, nouns = _names(frame), frame.places(*NOUNS)
    scopes = [at for at in names if frame.is_scope(at) and not frame.terms[at].readings.keys().isdisjoint(_THINGS[:8])]
    if scopes and (len(names) > 1 or len(nouns) > 1):
        scope = scopes[-1] if frame.before(scopes[-1]) == "grammar:in" else scopes[0]
        frame.arguments["within"] = _reading(frame.terms[scope], (*_PLACES, "type", "file"))[1]
        frame.take(scope)
    has_noun = asked(frame, ())
    if not has_noun and names and frame.take_all("cue:database"):
        has_noun, frame.arguments["kind"] = True, "table"
    ends = _names(frame) or frame.places(*NOUNS, "cue:database")
    if not ends or (verb := _verb(frame, ends[0])) is None:
        return False
    end, (relation, at) = ends[0], verb
    is_located = relation == "implements" and frame.places("cue:where") and "abstract" not in frame.terms[end].readings
    is_noun = (
        frame.places("cue:where")
        and frame.places("grammar:be")
        and not frame.terms[at].text.endswith(("ed", "ing", "en", "read", "sent", "to", "from", "of", "s"))
    )
    if (
        is_located
        or is_noun
        or not (has_noun or frame.terms[end].category == "name" or frame.places("grammar:who", "cue:where"))
    ):
        return False
    if not has_noun and _lacks_its_subject(frame, end, at):
        return False
    frame.take(end)
    kind = frame.arguments.get("kind")
    is_doer = _is_doer(frame, end, at)
    object_kinds = () if is_doer and kind not in ("endpoint", "job") else (_OBJECTS.get(relation, ""),)
    hierarchy = ("type", "function") if relation == "implements" else ()
    target_kind, target = _reading(frame.terms[end], (*object_kinds, *hierarchy, kind if kind in _PLACES else ""))
    if not target:
        return False
    if target == "service:*" and ("role" in frame.arguments or not frame.has_services):
        target_kind, target = "type", "role:service"
    if frame.terms[at].concept == "cue:remove" and target_kind in ("table", "entity") and _is_sole_verb(frame, at):
        if kind != "endpoint":
            return False  # the graph does not tell deleting from other writing
        frame.arguments["method"] = "DELETE"
    if target_kind in _PASSIVE_KINDS or (target_kind == "entity" and relation in _OBJECTS):
        is_doer = False
    elif kind in _PASSIVE_KINDS or (target_kind in ("endpoint", "job") and relation in _OBJECTS):
        is_doer = True
    if (target_kind == "table" and relation == "calls") or (target_kind == "library" and relation != "implements"):
        relation = "uses"
    is_messaging = "topic" in (kind, *frame.terms[end].readings) or frame.terms[end].category != "name"
    if relation == "consumes" and not (is_messaging or is_doer or frame.terms[end].value):
        relation = "uses"  # the consumers of a class are its users
    if relation in ("reads", "writes", "calls") and target_kind == "topic":
        relation = "consumes" if relation == "reads" else "publishes"
    if kind in _PASSIVE_KINDS and relation == "calls":
        relation = "uses"
    if kind == "endpoint" and relation == "implements" and frame.terms[at].text == "实现":
        frame.arguments["kind"] = kind = "type"  # 接口 is an interface too
    stored = ("table", "entity")
    has_no_table = kind not in stored and target_kind not in stored and (has_noun or not is_doer)
    is_plain = frame.terms[end].value == "plain"
    has_no_topic = "topic" not in (kind, target_kind) and not is_doer and (is_plain or target_kind == "function")
    if is_plain and is_doer and not has_noun and relation in _OBJECTS:
        return False  # "where is the upload logic written" is not about tables
    if {"table": has_no_table, "topic": has_no_topic}.get(_OBJECTS.get(relation, "")):
        return False
    if not has_noun:
        frame.arguments["kind"] = _default_kind(frame, relation, target_kind, is_doer)
    _settle_kind(frame, target_kind, "private" in frame.terms[end].readings)
    if frame.arguments["kind"] == "field":
        return False
    frame.arguments |= {"relation": _INVERSES[relation] if is_doer else relation, "target": target}
    return True


def pair(frame: Frame, relations: Sequence[str]) -> bool:
    """`source` and `target`, for whether one named thing uses another."""
    ends = _ends(frame, relations)
    if ends is None:
        return False
    (source_kind, source), (target_kind, target), relation = ends
    is_followed = source_kind in ("endpoint", "job") or target_kind in ("table", "topic")
    is_direct = frame.take_all("depth:direct") or (relation != "depends" and not is_followed)
    frame.arguments |= {"source": source, "target": target}
    if not frame.take_all("depth:transitive") and is_direct:
        frame.arguments["direct"] = True
    return True


def either_way(frame: Frame, _kinds: Sequence[str]) -> bool:
    """Two names with no direction between them."""
    names = _names(frame)
    if len(names) != 2:
        return False
    frame.take(*names)
    kind, frame.arguments["source"] = _reading(frame.terms[names[0]], ())
    frame.arguments["target"] = _reading(frame.terms[names[1]], (kind,))[1]
    return True


def pair_as_query(frame: Frame, relations: Sequence[str]) -> bool:
    """The same for a relation that `depends` does not tell apart, such as writing."""
    ends = _ends(frame, relations)
    if ends is None:
        return False
    (kind, source), (_, target), relation = ends
    frame.arguments |= {"relation": relation, "target": target}
    if kind == "endpoint":
        frame.arguments |= {"kind": kind, "within": source}
    elif relation == "implements":
        frame.arguments |= {"kind": "symbol", "within": source}
    else:
        frame.arguments |= {"kind": _OBJECTS[relation], "relation": _INVERSES[relation], "target": source}
        frame.arguments["name"] = target.rpartition(":")[2]
    return True


def _ends(frame: Frame, relations: Sequence[str]) -> tuple[tuple[str, str], tuple[str, str], str] | None:
    names = _names(frame)
    if (
        len(names) != 2
        or frame.places("grammar:wh", "form:count")
        or any(term.text in ("who", "谁") for term in frame.terms)
    ):
        return None
    parties = [frame.terms[at].value for at in frame.places("party")]
    is_kinship = bool(frame.places("relation:implements")) and has(frame.terms[: names[0]], "grammar:be")
    if (parties and not is_kinship) or has(frame.terms[names[0] : names[1]], "join:and"):
        return None
    stated = [frame.terms[at].value for at in frame.places("relation")]
    if (verb := _verb(frame, names[1])) is None:
        return None
    relation, at = verb
    relation = "depends" if stated[:1] == ["depends"] else relation
    if relation not in relations or frame.before(names[1]) == "grammar:in":
        return None
    first, second = names
    is_passive = second < at and "grammar:agent" in (term.concept for term in frame.terms[first:second])
    if is_passive or parties == ["done"] or (first < at < second and _is_passive(frame, at)):
        first, second = second, first
    frame.take(first, second)
    target = _reading(frame.terms[second], (_OBJECTS.get(relation, ""),))
    if target[0] == "function" and relation != "calls" and _reading(frame.terms[first], ())[0] in _PLACES:
        target = _reading(frame.terms[second], _PLACES)  # a package imports `config`, and not a method of that name
    alike = target[0] if target[0] in _PLACES else ""
    return _reading(frame.terms[first], (alike,)), target, relation


def _is_sole_verb(frame: Frame, verb: int) -> bool:
    return not has([*frame.terms[:verb], *frame.terms[verb + 1 :]], "relation:writes", *_WRITING_CUES)


def _lacks_its_subject(frame: Frame, end: int, verb: int) -> bool:
    """In "does X use Cart", a word before the verb is the subject, even if it was not recognised as a name."""
    leading = frame.terms[:verb]
    is_pair = end > verb and has(leading, "grammar:aux") and has(leading, "form:yes-no")
    return is_pair and not has(leading, "grammar:who", "grammar:here", "grammar:any", "grammar:self", "name")


def _names(frame: Frame) -> list[int]:
    """A plain word that happens to name a function counts only if there is no other name."""
    names = [at for at in frame.places("name") if not frame.terms[at].readings.keys().isdisjoint(_THINGS)]
    firm = [at for at in names if not is_incidental(frame.terms[at]) or set(frame.terms[at].readings) == {"library"}]
    return firm or names


def _verb(frame: Frame, end: int) -> tuple[str, int] | None:
    """Takes the relation. Beside a particular one, "use" says nothing more."""
    places = [at for at in frame.places("relation") if frame.terms[at].value not in ("related", "owns")]
    term = frame.terms[end]
    is_stored = "table" in (*term.readings, term.value, frame.arguments.get("kind")) or term.value == "database"
    is_stored = is_stored and not has(
        frame.terms[: max(frame.places(*_WRITING_CUES), default=0)], "grammar:here", "grammar:self"
    )
    if is_stored and all(frame.terms[at].value == "calls" for at in places) and (cues := frame.places(*_WRITING_CUES)):
        frame.take(*cues, *places)
        return "writes", cues[0]
    if not places and next(iter(term.readings), "") == "topic" and (cues := frame.places("cue:handle")):
        frame.take(*cues)
        return "consumes", cues[0]
    if not places:
        needs = frame.places("cue:need") if term.category == "name" and not frame.places("access") else []
        frame.take(*needs)
        return ("uses", needs[0]) if needs else None
    values = [frame.terms[at].value.replace("depends", "uses") for at in places]
    relation = min(values, key=lambda value: (value == "uses", value == "calls"))
    vaguer = ("uses", "calls") if relation in _OBJECTS else ("uses",)
    frame.take(*(at for at, value in zip(places, values, strict=True) if value == relation or value in vaguer))
    frame.take_all(*_WRITING_CUES) if relation == "writes" else None
    at = places[values.index(relation)]
    frame.take_all("party")
    return relation, at


def _is_doer(frame: Frame, end: int, verb: int) -> bool:
    terms = frame.terms
    if party := next((term.value for term in terms if term.category == "party"), None):
        return party == "done"
    if end > verb:
        return _is_passive(frame, verb)
    between = terms[end + 1 : verb]
    asks = ("grammar:wh", "grammar:who", "grammar:agent", "cue:where", "form:count")
    if any(term.concept in asks or term.category in NOUNS for term in between):
        return False
    return not _is_passive(frame, verb)


def _is_passive(frame: Frame, verb: int) -> bool:
    is_participle = frame.terms[verb].text.lower().endswith(("ed", "en", "sent", "read"))
    has_be = any(term.concept == "grammar:be" or term.text in ("get", "got", "have") for term in frame.terms[:verb])
    return is_participle and (has_be or frame.after(verb) in _PREPOSITIONS)


def _reading(term: Term, preferred: Sequence[str | None]) -> tuple[str, str]:
    """The kind of an end, and how a query writes it. A noun stands for anything of its kind."""
    if term.category == "role":
        return "type", term.concept
    if term.category == "ending":
        return "", ""
    if term.category != "name":
        kind = {"database": "table"}.get(term.value, term.value if term.category == "kind" else "type")
        return kind, f"{kind}:*"
    kinds = [kind for kind in (*preferred, *term.readings) if kind in term.readings and kind in _THINGS]
    return kinds[0], term.readings[kinds[0]]


def _default_kind(frame: Frame, relation: str, target: str, is_doer: bool) -> str:
    if relation in _OBJECTS and is_doer:
        return _OBJECTS[relation]
    if relation == "implements":
        return "function" if target == "function" else "type"
    if target in _PLACES:
        return "file" if target == "package" and frame.places("cue:where") else target
    if target == "topic":
        return "service" if frame.has_services else "function"
    if target in ("library", "file"):
        return "file"
    return "symbol" if target in ("type", "entity") and relation == "uses" else "function"


def _settle_kind(frame: Frame, target: str, is_private: bool) -> None:
    """In a single application a "service" is a class, and in some languages a "module" is a file."""
    arguments = frame.arguments
    if not frame.has_services and any(term.text.lower() == "apps" for term in frame.terms):
        arguments["kind"] = "package"  # as Django calls them
    elif arguments["kind"] == "service" and target not in (*_PLACES, "endpoint"):
        if (is_private and target in ("type", "function")) or not frame.has_services:
            arguments |= {"kind": "type", "role": "service"}
    elif arguments["kind"] == "module" and target not in ("service", "module") and not frame.has_modules:
        arguments["kind"] = "file"
