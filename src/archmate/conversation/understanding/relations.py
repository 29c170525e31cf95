"""The slots that hold a relation. Word order and the kinds of the two ends tell "uses" from "is used by"."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from archmate.conversation.model import Term, has
from archmate.conversation.understanding.frame import Frame
from archmate.conversation.understanding.lexicon import is_chinese
from archmate.conversation.understanding.linking import NOUNS, is_incidental

_INVERSES = {
    "uses": "used-by", "calls": "called-by", "implements": "implemented-by", "reads": "read-by",
    "writes": "written-by", "publishes": "published-by", "consumes": "consumed-by",
    "imports": "imported-by", "holds": "held-by",
}  # fmt: skip
_OBJECTS = {"reads": "table", "writes": "table", "publishes": "topic", "consumes": "topic"}
_PASSIVE_KINDS = ("table", "topic", "library")
"""These are used, and use nothing."""
_PLACES = ("service", "module", "package")
_FOLDERS = ("module", "package")
_THINGS = (*_PLACES, *_PASSIVE_KINDS, "file", "type", "function", "entity", "endpoint", "job")
_HOLDERS = {"table": ("table", "entity", "database"), "topic": ("topic",)}
_COPULAS = ("是", "为", "as")
_ASKING = ("grammar:wh", "form:count")
_PREPOSITIONS = ("grammar:by", "grammar:from", "grammar:in", "grammar:to")


def asked(frame: Frame, kinds: Sequence[str]) -> bool:
    """The noun for what is to be listed. "Controller classes" are of a role and a kind at once."""
    nouns = frame.places(*NOUNS)
    led = [at for at in nouns if _is_asked_for(frame, at)]
    if not nouns:
        return False
    start = end = (led or nouns)[0]
    while start - 1 in nouns and frame.terms[start - 1].category != "kind":
        start = end = start - 1
    while end + 1 in nouns and frame.terms[end].concept != frame.terms[end + 1].concept:
        end += 1
    arguments = {term.category: term.value for term in frame.terms[start : end + 1]}
    if place := frame.terms[start].readings.get("within"):
        arguments = {"kind": "symbol", "within": place}
    is_a_layer = frame.terms[end].text.lower() == "service" and any(is_chinese(term.text) for term in frame.terms)
    if is_a_layer and not any("service" in term.readings for term in frame.terms if term.value != "absent"):
        arguments = {"role": "service"}  # in Chinese, one that is deployed is a 服务
    if frame.terms[end].text.lower() in ("app", "apps") and frame.has_apps:
        arguments["kind"] = "package"
    if frame.terms[end].text.lower().removesuffix("s") in ("package", "包", "子包") and frame.has_workspaces:
        arguments["kind"] = "module"
    if arguments.get("role") in ("repository", "service") and frame.terms[end].text == "接口":
        arguments["kind"] = "type"  # it is an interface too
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


def asked_for(frame: Frame, kinds: Sequence[str]) -> bool:
    """Only a noun that a question word leads."""
    return any(_is_asked_for(frame, at) for at in frame.places(*NOUNS)) and asked(frame, kinds)


def related(frame: Frame, expected: Sequence[str]) -> bool:
    """`kind`, `relation` and `target` of a query, and `within` where a second name says where to look.

    `expected` is a relation, and whether the target is its `subject` or its `object`.
    """
    is_doer, has_names = expected[1] == "subject", bool(_names(frame))
    _take_scope(frame, is_doer)
    has_noun = asked(frame, ())
    if not has_noun and has_names and frame.take_all("cue:database"):
        has_noun, frame.arguments["kind"] = True, "table"
    ends = _names(frame) or frame.places(*NOUNS, "cue:database")
    if not ends or not (has_noun or has([frame.terms[ends[0]]], "name") or frame.places("grammar:who", "cue:where")):
        return False
    end, term, kind = ends[0], frame.terms[ends[0]], frame.arguments.get("kind")
    relation, verb = _verb(frame, expected[0], {kind, term.value, *term.readings})
    if relation == "consumes" and verb is None and has(frame.terms, "relation:calls"):
        return False  # to call or trigger a topic is to publish to it
    if verb is not None and not has_noun and _lacks_its_subject(frame, end, verb):
        return False
    frame.take(end)
    if verb is None and relation != "implements" and not _has_a_verb(frame, end, kind, relation):
        return False
    is_undirected = has(frame.terms[end : end + 2], "grammar:possessive") and term.readings.keys().isdisjoint(
        _PASSIVE_KINDS
    )
    frame.is_inferred = verb is None and (relation != "uses" or is_undirected)
    target_kind, target = _reading(term, _kinds_of_target(term, relation, kind, is_doer))
    if not target or _has_other_direction(frame, end, verb, is_doer, target_kind, relation):
        return False
    if target == "service:*" and ("role" in frame.arguments or not frame.has_services):
        target_kind, target = "type", "role:service"
    relation = _as_the_graph_has_it(relation, kind, target_kind, target, is_doer)
    if not _fits_its_ends(frame, term, relation, target_kind, is_doer):
        return False
    if not has_noun:
        is_a_task = target_kind == "topic" and "function" in term.readings
        frame.arguments["kind"] = "function" if is_a_task else _default_kind(frame, relation, target_kind, is_doer)
    _settle_kind(frame, target_kind, "private" in term.readings)
    if relation == "uses":
        relation = _way_of_use(frame, target_kind, is_doer)
    frame.arguments |= {"relation": _INVERSES[relation] if is_doer else relation, "target": target}
    return bool(frame.arguments["kind"] != "field")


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
    if len(names) != 2 or has(frame.terms, "grammar:who"):
        return False
    frame.take(*names)
    are_places = all(
        not frame.terms[at].readings.keys().isdisjoint(_PLACES) and frame.terms[at].text.islower() for at in names
    )
    kind, frame.arguments["source"] = _reading(frame.terms[names[0]], _PLACES if are_places else ())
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
    elif relation in ("implements", "imports"):
        frame.arguments |= {"kind": "file" if relation == "imports" else "symbol", "within": source}
    else:
        frame.arguments |= {"kind": _OBJECTS[relation], "relation": _INVERSES[relation], "target": source}
        frame.arguments["name"] = target.rpartition(":")[2]
    return True


def _ends(frame: Frame, relations: Sequence[str]) -> tuple[tuple[str, str], tuple[str, str], str] | None:
    names = _names(frame)
    if len(names) != 2 or frame.places("form:count") or has(frame.terms[names[0] : names[1]], "join:and"):
        return None
    first, second = names
    is_its_object = any(first < at for at in frame.places("party:done"))
    stated = [frame.terms[at].value for at in frame.places("relation")]
    relation, verb = _verb(frame, "uses", {*frame.terms[second].readings})
    if stated[:1] == ["depends"] or frame.places("cue:path", "cue:trace", "cue:how"):
        relation = "depends"
    if frame.places("cue:import") and all(_may_be_deployed(frame, frame.terms[at]) for at in names):
        relation = "imports"  # for `depends`, a request would do
    if relation not in relations or (verb is None and frame.before(second) == "grammar:in"):
        return None
    if verb is None and any(_is_an_everyday_word(frame.terms[at]) for at in names):
        return None
    is_passive = has(frame.terms[first:second], "grammar:agent")
    if is_passive or is_its_object or (verb is not None and first < verb < second and _is_passive(frame, verb)):
        first, second = second, first
    frame.take(first, second, *frame.places("cue:import", "cue:inject"))
    target = _reading(frame.terms[second], (_OBJECTS.get(relation, ""),))
    is_a_word = frame.terms[second].value == "plain" and relation in ("depends", "uses")
    is_a_place = is_a_word or (target[0] == "function" and relation != "calls")
    if relation == "imports":
        return _reading(frame.terms[first], _FOLDERS), _reading(frame.terms[second], _FOLDERS), relation
    if is_a_place and _reading(frame.terms[first], ())[0] in _PLACES:
        target = _reading(frame.terms[second], _PLACES)  # a package imports `config`, and not a method of that name
    source = _reading(frame.terms[first], (target[0] if target[0] in _PLACES else "",))
    if source[0] in _PLACES and target[0] in _PLACES:
        target = _reading(frame.terms[second], (source[0],))
    return source, target, relation


def _take_scope(frame: Frame, is_doer: bool) -> None:
    names = _names(frame)
    holders = (*_PLACES, "type", "file")
    scopes = [at for at in names if frame.is_scope(at) and not frame.terms[at].readings.keys().isdisjoint(holders)]
    has_another_end = len({frame.terms[at].text for at in names}) > 1 or (len(frame.places(*NOUNS)) > 1 and not is_doer)
    if scopes and has_another_end:
        scope = scopes[-1] if frame.before(scopes[-1]) == "grammar:in" else scopes[0]
        frame.arguments["within"] = _reading(frame.terms[scope], holders)[1]
        frame.take(scope)


def _kinds_of_target(term: Term, relation: str, kind: str | None, is_doer: bool) -> list[str]:
    """Those to prefer among a name's readings."""
    objects = () if is_doer and kind not in ("endpoint", "job") else _HOLDERS.get(_OBJECTS.get(relation, ""), ())
    is_a_task = is_doer and next(iter(term.readings), "") == "topic"  # it has a topic of its name
    code = ("type", "function") if relation == "implements" or is_a_task else ()
    is_a_library = "library" in term.readings and (kind == "service" or term.text.istitle())
    places = [kind or "", *_FOLDERS * (relation == "uses" and not is_a_library)] if kind in _PLACES else []
    places += ["module", "library"] if kind == "service" and is_a_library and "package" in term.readings else []
    return [*objects, *code, *places]


def _as_the_graph_has_it(relation: str, kind: str | None, target_kind: str, target: str, is_doer: bool) -> str:
    if relation in ("calls", "writes", "reads") and target_kind == "topic":
        return "consumes" if relation == "reads" else "publishes"
    if relation == "calls" and (target_kind in _PASSIVE_KINDS or kind in _PASSIVE_KINDS or target.startswith("role:")):
        return "uses"  # a repository's methods may all be a library's
    if relation == "reads" and target_kind in ("type", "function") and not is_doer and kind != "table":
        return "uses"  # as settings are read
    return relation


def _fits_its_ends(frame: Frame, term: Term, relation: str, target: str, is_doer: bool) -> bool:
    """It may settle the kind or the method on the way."""
    kind = frame.arguments.get("kind")
    if relation == "implements":
        frame.arguments |= {"kind": "type"} if kind == "endpoint" else {}  # 接口 is an interface too
        return "abstract" in term.readings or not frame.places("cue:where")
    if relation in _OBJECTS and term.value == "plain" and frame.places("cue:where"):
        return False  # "where are emails sent" is not about a topic
    if relation == "writes" and not is_doer and _only_deletes(frame):
        if kind != "endpoint":
            return False  # the graph does not tell deleting from other writing
        frame.arguments["method"] = "DELETE"
    if relation not in _OBJECTS or not {kind, target}.isdisjoint(_HOLDERS[_OBJECTS[relation]]):
        return True
    is_a_broker = _OBJECTS[relation] == "topic" and target == "service" and not is_doer
    is_unfit = (
        term.value == "plain"
        or bool(frame.places("cue:where"))
        or (kind is not None and (is_doer or _OBJECTS[relation] == "table"))
    )
    return is_a_broker or not is_unfit


def _is_asked_for(frame: Frame, noun: int) -> bool:
    """As in "which endpoints" and 接口有哪些."""
    is_last = not has(frame.terms[noun + 1 :], *NOUNS, "name", "relation")
    return frame.before(noun) in _ASKING or (frame.after(noun) in _ASKING and is_last)


def _may_be_deployed(frame: Frame, term: Term) -> bool:
    is_a_place = next(iter(term.readings), "") in _PLACES and frame.has_services
    return is_a_place or "service" in term.readings or term.value == "area"


def _is_an_everyday_word(term: Term) -> bool:
    return term.value == "plain" and term.readings.keys().isdisjoint(("service", "module"))


def _has_a_verb(frame: Frame, end: int, kind: str | None, relation: str) -> bool:
    """One that the lexicon lacks. "The tables of orders" needs none, but "the Cart classes" says nothing of use."""
    term = frame.terms[end]
    if term.value == "plain" and frame.places("cue:where") and not has(frame.terms, "relation"):
        return False  # it asks where that is
    if term.value == "plain" and is_chinese(term.text) and not frame.places("cue:change", "cue:add", "cue:remove"):
        return False
    if any(verb.text == "是" and word.concept == "grammar:wh" for verb, word in pairwise(frame.terms[end:])):
        return not set(term.readings).isdisjoint(_PASSIVE_KINDS) or kind in _PASSIVE_KINDS or relation != "uses"
    if relation != "uses" and has(frame.terms, "relation"):
        return True
    is_evident = kind in (None, *_PASSIVE_KINDS) or term.concept == "cue:database"
    is_evident |= not term.readings.keys().isdisjoint(_PASSIVE_KINDS)
    return (
        is_evident
        or bool(frame.places("word", "cue", "name"))
        or has(frame.terms, "grammar:with", "grammar:show", "grammar:to")
    )


def _way_of_use(frame: Frame, target: str, is_doer: bool) -> str:
    """A type can be used with no import, and a function can be given one with no field to hold it."""
    is_imported, is_injected = frame.take_all("cue:import"), frame.take_all("cue:inject")
    if is_imported and {target, frame.arguments["kind"]} <= {"package", "file"}:
        return "imports"
    return "holds" if is_injected and is_doer and target == "type" else "uses"


def _only_deletes(frame: Frame) -> bool:
    return has(frame.terms, "cue:remove") and not has(
        frame.terms, "relation:writes", "cue:change", "cue:add", "cue:create"
    )


def _has_other_direction(frame: Frame, end: int, verb: int | None, is_doer: bool, target: str, relation: str) -> bool:
    """Whether the kinds of the two ends, or else the order of the words, show that the target is at the other end."""
    if target in _PASSIVE_KINDS or (target == "entity" and relation in _OBJECTS):
        return is_doer
    if frame.arguments.get("kind") in _PASSIVE_KINDS or (target in ("endpoint", "job") and relation in _OBJECTS):
        return not is_doer
    return verb is not None and _is_doer(frame, end, verb) is (not is_doer)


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


def _verb(frame: Frame, expected: str, ends: Collection[str | None]) -> tuple[str, int | None]:
    """Takes the relation and gives its place. With none in the lexicon, it is the expected one.

    "Read" and "send" are relations of their own only where a table or a topic is among the kinds of the `ends`.
    """
    fitting = {"implements", *(name for name, kind in _OBJECTS.items() if set(_HOLDERS[kind]) & set(ends))}
    wanted = {"uses", "calls", *(fitting if expected == "uses" else [expected])}
    values = {at: frame.terms[at].value.replace("depends", "uses") for at in frame.places("relation")}
    values = {at: value for at, value in values.items() if value in wanted}
    if not values:
        return expected, None
    verb = min(values, key=lambda at: (values[at] == "uses", values[at] == "calls"))
    frame.take(
        *(at for at, value in values.items() if value in ("uses", "calls", values[verb])), *frame.places("party")
    )
    return (values[verb], verb) if expected in ("uses", values[verb]) else (expected, None)


def _is_doer(frame: Frame, end: int, verb: int) -> bool | None:
    """None where the order of the words leaves it open."""
    terms = frame.terms
    between = terms[min(end, verb) + 1 : max(end, verb)]
    if party := next((term.value for term in terms if term.category == "party"), None):
        is_predicate = has(between, "grammar:be", "grammar:who", "grammar:any", *NOUNS) or any(
            term.text in _COPULAS for term in terms[1:]
        )
        is_apart = end < verb and any(term.concept != "grammar:possessive" for term in between)
        return None if is_predicate or is_apart else party == "done"
    is_put_into = has(terms, "cue:inject") and not terms[verb].text.endswith("s")
    if is_put_into or has(between, "grammar:possessive", "grammar:of", "grammar:to", "join:and"):
        return None
    if end > verb:
        return True if has(between, "grammar:by") else None if _is_passive(frame, verb) else False
    if has(between, "grammar:agent", "grammar:who", "cue:where") or _is_passive(frame, verb):
        return False
    if end == verb - 1 and terms[verb].text.endswith("s") and has(terms[:end], *_ASKING):
        return True  # as in "which mapper it injects"
    return True if not has(between, *_ASKING, *NOUNS) and has(terms[verb + 1 : verb + 3], *_ASKING, *NOUNS) else None


def _is_passive(frame: Frame, verb: int) -> bool:
    is_participle = frame.terms[verb].text.lower().endswith(("ed", "en", "wn", "sent", "read"))
    has_be = any(
        term.concept == "grammar:be" or term.text in ("get", "got", "have", "has") for term in frame.terms[:verb]
    )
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
    built = ["module"] if term.readings.get("module") == f"module:{term.text}" and "-" in term.text else []
    first = next(iter(term.readings), "")
    kinds = [
        kind
        for kind in (*preferred, *built * (first == "package"), *term.readings)
        if kind in term.readings and kind in _THINGS
    ]
    return kinds[0], term.readings[kinds[0]]


def _default_kind(frame: Frame, relation: str, target: str, is_doer: bool) -> str:
    if relation in _OBJECTS and is_doer:
        return _OBJECTS[relation]
    if relation == "implements":
        return "function" if target == "function" else "type"
    if target == "topic" or relation in ("publishes", "consumes"):
        return "service" if frame.has_services else "function"
    if target in _PLACES:
        return "file" if target == "package" and frame.places("cue:where") else target
    if target in ("library", "file"):
        return "file"
    return "symbol" if target in ("type", "entity") and relation == "uses" else "function"


def _settle_kind(frame: Frame, target: str, is_private: bool) -> None:
    """In a single application a "service" is a class, and in some languages a "module" is a file."""
    arguments = frame.arguments
    if arguments["kind"] == "service" and target not in (*_PLACES, "endpoint"):
        if (is_private and target in ("type", "function")) or not frame.has_services:
            arguments |= {"kind": "type", "role": "service"}
    elif arguments["kind"] == "service" and target == "package" and not frame.has_services:
        arguments["kind"] = "module"
    elif arguments["kind"] == "module" and target not in ("service", "module") and not frame.has_modules:
        arguments["kind"] = "file"
