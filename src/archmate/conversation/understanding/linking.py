"""Linking: the terms that name something in the repository become one `name`, with the noun that says its kind."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise, product

from archmate.context.search.glossary import translations
from archmate.conversation.model import Term, has
from archmate.conversation.understanding.lexicon import is_chinese
from archmate.conversation.understanding.names import TRAITS, Names, Readings

NOUNS = ("kind", "role", "tag", "ending")
KINDS_OF_NOUN = {
    "kind:service": ("service", "module", "type", "package"),
    "kind:module": ("module", "service", "package", "file", "type"),
    "kind:package": ("package", "module", "library"),
    "kind:file": ("file",),
    "kind:type": ("type", "entity", "file"),
    "kind:function": ("function",),
    "kind:endpoint": ("endpoint",),
    "kind:job": ("job", "type", "function"),
    "kind:consumer": ("type", "function", "job"),
    "kind:topic": ("topic", "type"),
    "kind:entity": ("entity", "type", "table"),
    "kind:table": ("table", "entity"),
    **dict.fromkeys(("kind:library", "cue:stack"), ("library",)),
    "cue:layers": ("package", "module"),
    **dict.fromkeys(("role:controller", "role:service", "role:repository"), ("type", "file")),
    **dict.fromkeys(("tag:interface", "tag:enum", "tag:abstract"), ("type",)),
}
"""What a name can be where the noun stands beside it."""
NEVER_IN_A_NAME = ("ordinal", "number", "pronoun", "rank", "join", "not", "method", "reference")
_MADE_WITH_A_LIBRARY = (
    "kind:entity",
    "kind:endpoint",
    "kind:job",
    "kind:topic",
    "kind:consumer",
    "role:controller",
    "kind:service",
)
_HEADS = ("kind:service", "role:controller", "role:repository")
_PLACES = ("service", "module", "package")
_BEFORE_A_BARE_NAME = (
    "grammar:aux", "grammar:in", "grammar:from", "grammar:by", "grammar:of", "relation", "cue:instead", "join:and",
    "cue:outside",
)  # fmt: skip
_WORDS_IN_A_NAME = ("show", "filler", "here")
_MAX_NAME_TERMS = 5
_MAX_TRANSLATIONS = 12


def linked(terms: Sequence[Term], names: Names | None) -> list[Term]:
    """With no `names`, as for a repository that is not cloned yet, a name is known by its spelling alone."""
    found: list[Term] = []
    at = 0
    while at < len(terms):
        term, at = next(_names_at(terms, at, found, names), (terms[at], at + 1))
        if term.category == "name" and (hinted := _with_noun_before(found, term)):
            term = hinted
        if term.concept == "name:area" and has(found[-1:], "name:area"):
            found.pop()  # as in "the Python backend"
        found.append(term)
    return _members_joined(found, names) if names else found


def is_singular(noun: Term) -> bool:
    return not noun.text.lower().endswith("s") or noun.text.lower().endswith("ss")


def is_spelt_like_code(text: str) -> bool:
    is_camel_case = text.isalpha() and not (text[1:].islower() or text.isupper())
    return " " not in text and text.isascii() and (is_camel_case or "." in text or "_" in text)


def narrowed(readings: Readings, noun: Term) -> Readings:
    fitting = {kind: readings[kind] for kind in KINDS_OF_NOUN.get(noun.concept, ()) if kind in readings}
    return fitting and fitting | {trait: readings[trait] for trait in TRAITS if trait in readings}


def is_incidental(term: Term) -> bool:
    """A plain word that only happens to be the name of a function, or part of a library's."""
    return term.value == "plain" and term.readings.keys() <= {"function", "file", "library", *TRAITS}


def _names_at(terms: Sequence[Term], start: int, before: list[Term], names: Names | None) -> Iterator[tuple[Term, int]]:
    """The names that may start here, the best first, each with where it ends."""
    first = terms[start]
    if names and first.category in ("name", "word") and names.is_build_file(first.text):
        is_owner = has(terms[start + 1 : start + 2], "grammar:inside")
        yield Term("grammar", "filler", first.text), start + 1 + is_owner  # it only says where the answer is written
    if names and (sort := _sort_of_type(first, terms, start, names)):
        yield sort, start + 1
    is_a_pair = has(before[-1:], "grammar:wh", "form:count") and len(pair := terms[start : start + 2]) == 2
    if names and is_a_pair and not is_singular(pair[1]) and (ending := names.common_ending(pair[0].text, pair[1].text)):
        yield Term("ending", ending, ending), start + 2
    if names and (sort := _sort_by_place(terms, start, names)):
        yield sort, start + 1
    is_owned = has(before[-1:], "grammar:possessive") and has(terms[start + 1 : start + 2], "kind:field")
    if (is_owned or first.category in ("name", "word")) and first.text.isascii() and start + 1 < len(terms):
        yield from _as_modifier(first, terms[start + 1], start, names)
    if names and (route := _handled_route(terms, start, names)):
        yield Term("name", "route", first.text, {"endpoint": route}), start + 1
    if names and first.category == "name" and not first.readings and (noun := _noun_at(terms, start + 1)):
        whole = first.text + next(iter(translations(noun.text)), noun.text).title()
        if "type" in (readings := names.readings(whole)) and not names.readings(first.text):
            yield Term("name", "", whole, readings), start + 2  # as "the OrderPaid event" is OrderPaidEvent
    if first.category == "name":
        yield _with_noun_after(_written_name(first, names), terms, start + 1, names)
    if not _may_be_in_a_name(first) or not first.text:
        return
    is_tag = first.category == "language" and (
        has(terms, "kind:service", "cue:target") or has(terms[start + 1 : start + 3], *NOUNS)
    )
    if names and first.category in ("side", "language") and not (is_tag or has(terms, "cue:version")):
        folder = (names.folder_of_side if first.category == "side" else names.folder_of_language)(first.value)
        if folder and not narrowed(names.readings(first.text), _noun_at(terms, start + 1) or first):
            yield (
                Term("name", "area", first.text, {"package": f"package:{folder}", first.category: first.value}),
                start + 1,
            )
    for end in range(min(len(terms), start + _MAX_NAME_TERMS), start, -1) if names else ():
        span = terms[start:end]
        is_whole = end == len(terms) or bool(terms[end].text)
        if names and is_whole and all(_may_be_in_a_name(term) or _is_within_a_word(term, span) for term in span):
            yield from _spanning([term for term in span if term.text], terms, end, before, names)
    yield from _absent(terms, start, before)


def _handled_route(terms: Sequence[Term], at: int, names: Names) -> str | None:
    """ "which function handles login" means the one route that ends so."""
    is_object = has(terms[max(at - 1, 0) : at], "cue:handle") and all(
        t.concept == "grammar:stop" for t in terms[at + 1 :]
    )
    is_asked = has(terms[:at], "kind:function", "role:controller") and has(terms[at : at + 1], "word", "access")
    return names.route_ending_with(terms[at].text.lower()) if is_object and is_asked else None


def _as_modifier(word: Term, noun: Term, start: int, names: Names | None) -> Iterator[tuple[Term, int]]:
    """A field has no node of its own, and in "the Celery tasks" the library narrows nothing."""
    if noun.concept == "kind:field" and is_singular(noun):
        if not (names and names.readings(word.text).keys() & {"entity", "table"}):
            yield Term("cue", "field", f"{word.text} {noun.text}"), start + 2
    elif names and noun.concept in _MADE_WITH_A_LIBRARY and (noun.concept == "kind:job" or not word.text.islower()):
        kinds = names.readings(word.text).keys()
        if (
            kinds & {"library", "service"}
            and (kinds <= {"library", "service", "package", "file"} or noun.concept == "kind:job")
            and "-" not in word.text
            and (noun.concept != "kind:endpoint" or names.serves_with(word.text))
            and (noun.concept != "kind:service" or kinds == {"library"})
        ):
            yield Term("grammar", "filler", word.text), start + 1


def _spanning(
    words: list[Term], terms: Sequence[Term], end: int, before: list[Term], names: Names
) -> Iterator[tuple[Term, int]]:
    """Words of the lexicon make a name only where a noun, a capital or their place in the sentence says so."""
    text = ("" if is_chinese(words[0].text) else " ").join(term.text for term in words)
    is_plain, has_own_word = all(term.category == "word" for term in words), has(words, "word")
    noun, is_single = _noun_at(terms, end), len(words) == 1
    is_title = is_single and text.istitle() and _is_inside(terms, before) and not has(words, "role", "language")
    is_title = is_title and not (has(words, *NOUNS) and has(before[-1:], "grammar:wh", "form:count"))
    is_headed = not is_single and has(words[-1:], *_HEADS) and _may_modify(words[0], before)
    is_bare = is_single and not has_own_word and noun is None and _stands_bare(words[0], terms, before, end)
    if (
        is_single
        and not has_own_word
        and has(before[-1:], "grammar:from", "grammar:to", "relation:writes", "relation:reads")
        and noun is None
        and names.is_table(text)
    ):
        yield Term("name", "", text, {"table": f"table:{text}"}), end
    if is_single and noun is None and has(words, *NOUNS, "cue", "access") and _is_imported(before):
        places = {kind: name for kind, name in names.readings(text).items() if kind in ("package", "file", "library")}
        yield from [(Term("name", "", text, places), end)] if places else ()
    is_about = is_single and _is_topic_of_endpoints(words[0], terms, before, end)
    if not (has_own_word or is_title or is_headed or is_bare or is_about or (noun and _may_modify(words[0], before))):
        return
    readings = next(filter(None, map(names.readings, _spellings(words))), {})
    if "annotation" in readings:
        yield Term("name", "", text, readings), end
    if has_own_word and is_chinese(text):
        yield from _described(text, readings, terms, end, names)
    if not is_single and words[0].text.istitle() and has(words[1:], "cue") and is_chinese(words[1].text):
        return  # Post 表结构 is about Post, though a class may be called PostSchema
    may_be_deployed = has(words[1:][-1:], "kind:service") and "service" not in readings and names.has_services
    if may_be_deployed and any("service" in names.readings(spelling) for spelling in _spellings(words[:-1])):
        return  # "the order service" is the one that is deployed, though a class may be called OrderService
    if is_plain and names.is_this_repository(text) and not (noun and narrowed(readings, noun)) and not is_title:
        yield Term("grammar", "here", text), end
    if is_title and readings.keys() == {"path"} and not has(terms, "kind:endpoint"):
        return
    if is_about and "path" in readings:
        yield Term("name", "plain", text, readings), end
    if is_bare and not is_title and names.is_main_part(text):
        yield Term("name", "", text, {kind: readings[kind] for kind in readings if kind in _PLACES}), end
    if not (has_own_word or (noun and noun.concept == "kind:library")):
        readings = {kind: name for kind, name in readings.items() if kind not in ("library", "path")}
    if not is_single and words[-1].category in NOUNS:
        readings = narrowed(readings, words[-1]) if is_singular(words[-1]) else {}
        if has(words[-1:], "kind:module") and readings.keys().isdisjoint(_PLACES):
            return  # "the comment module" is a folder, though a class may be called CommentModule
    name, after = _with_noun_after(Term("name", "" if is_title else "plain", text, readings), terms, end, names)
    is_named = is_title and any(value.partition(":")[2] == text for value in readings.values())
    is_compound = (has_own_word or is_headed) and not readings.keys() <= {"function", "file", *TRAITS}
    if readings and (after > end or is_plain or is_named or is_compound):
        yield name if is_single or is_chinese(text) else replace(name, value=""), after


def _described(
    text: str, translated: Readings, terms: Sequence[Term], end: int, names: Names
) -> Iterator[tuple[Term, int]]:
    """Where the glossary finds no name of the kind that the noun says, the code's comments may."""
    nouns = [term for term in terms[end : end + _MAX_NAME_TERMS] if not has([term], "grammar", "relation:related")]
    is_served = has(nouns[:1], "kind:endpoint") and translated.keys().isdisjoint(("path", "type", *_PLACES))
    if is_served and (readings := names.described_as(text, "kind:endpoint")):
        yield Term("name", "plain", text, readings), end
    is_stored = has(terms[end : end + 1], "kind:table", "kind:entity") and not narrowed(translated, terms[end])
    if is_stored and (readings := narrowed(names.described_as(text, "kind:entity"), terms[end])):
        yield Term("name", "", text, readings), end + 1


def _is_imported(before: list[Term]) -> bool:
    """With no article, "imports models" names a file, a folder or a library."""
    return has(before[-1:], "cue:import")


def _is_topic_of_endpoints(word: Term, terms: Sequence[Term], before: list[Term], end: int) -> bool:
    """As "auth" is in "the auth endpoints" and "routes for auth", but not in "which endpoints need auth"."""
    is_placed = has(terms[end : end + 1], "kind:endpoint") or (
        has(before[-1:], "grammar:of") and has(before, "kind:endpoint")
    )
    is_noun = has([word], "kind", "access:protected", "cue:callable", "grammar:here") and word.value != "endpoint"
    return is_placed and is_noun and not has(terms, "cue:need", "not")


def _may_modify(word: Term, before: list[Term]) -> bool:
    """Whether a word of the lexicon before a noun may be a name, as in "the auth service"."""
    last = [term for term in before if term.text][-1:]
    if has(last, "grammar:wh", "grammar:any", "form:count") or (
        has([word], "grammar", "relation", "depth") and is_chinese(word.text)
    ):
        return False
    is_introduced = has(last, "grammar:the") or any(is_chinese(term.text) for term in last)
    return is_introduced or not (
        word.category == "grammar" or (word.category == "relation" and not word.text.endswith("er"))
    )


def _stands_bare(word: Term, terms: Sequence[Term], before: list[Term], end: int) -> bool:
    """A word of the lexicon with no article may be a name, as in "does model import database"."""
    if not (word.text.isascii() and word.text.islower()) or has([word], "language"):
        return False
    if word.category == "relation":
        return any(term.text.lower() in ("does", "in") for term in before[-1:])
    if word.category == "access" and has(before, "cue:need", "not"):
        return False
    if not all(term.text.isascii() for term in terms):
        return not has(before[-1:], "grammar:wh")
    last = [term for term in before if term.text and term.concept != "grammar:the"][-1:]
    if has(last, "cue:between") and has([word], *NOUNS) and not has(terms[end:], "join:and"):
        return False
    if has(last, "join:and") and has(before, "cue:between"):
        return True
    is_end = is_singular(word) and has([term for term in before if term.text][-1:], *_BEFORE_A_BARE_NAME)
    is_end |= any(term.text.lower() == "does" for term in last)
    is_end |= word.concept == "cue:callable" and is_singular(word) and has(last, *_BEFORE_A_BARE_NAME)
    return (is_end or has(last, "cue:between")) and not has(terms[end : end + 1], *NOUNS)


def _sort_of_type(term: Term, terms: Sequence[Term], at: int, names: Names) -> Term | None:
    """ "which validators" asks for the types whose names end so."""
    if not (term.text.isascii() and has([term], "word", "name", "cue:handle", "cue:callable", "cue:stack")) or has(
        terms[at + 1 : at + 2], "name", "word"
    ):
        return None
    is_asked = has(terms[max(at - 1, 0) : at], "grammar:wh", "form:count")
    is_listed = not is_singular(term) and has(terms[:at], "grammar:show") and not has(terms, *NOUNS, "name")
    is_class = has(terms[at + 1 : at + 2], "kind:type") and not is_singular(terms[at + 1])
    if has(terms[at + 1 : at + 2], *NOUNS) and not is_class:
        return None
    is_asked = is_asked and not (term.category == "cue" and is_singular(term))
    if term.concept == "cue:stack" and not is_class:
        return None
    ending = names.common_ending(term.text) if is_asked or is_listed or is_class else None
    return Term("ending", ending, term.text) if ending and not has(terms, "cue:version") else None


def _sort_by_place(terms: Sequence[Term], at: int, names: Names) -> Term | None:
    """ "which views use Cart" asks for what the folder or the file of that name declares. It is never a verb."""
    term = terms[at]
    is_asked = has(terms[max(at - 1, 0) : at], "grammar:wh") and has(terms[at + 1 : at + 2], "relation")
    if not (is_asked and has([term], "word", "grammar:show", "cue:handle") and not is_singular(term)):
        return None
    readings = names.readings(term.text)
    if place := readings.get("package") or readings.get("file"):
        return Term("ending", "", term.text, {"within": place})
    return Term("word", term.text.lower(), term.text) if term.category == "grammar" else None


def _absent(terms: Sequence[Term], start: int, before: list[Term]) -> Iterator[tuple[Term, int]]:
    """ "the billing service" is a name even if nothing bears it. The query then says so, and offers the nearest."""
    end = start
    while end < len(terms) and terms[end].category == "word" and terms[end].text.isascii():
        end += 1
    titled = next((at for at in range(start, end) if terms[at].text.islower()), end)
    end = titled if titled > start and _is_inside(terms, before) else end
    text, noun = " ".join(term.text for term in terms[start:end]), _noun_at(terms, end)
    is_introduced = not before or before[-1].concept == "grammar:the" or not (noun and noun.text.isascii())
    if text and noun and is_introduced and (kinds := KINDS_OF_NOUN[noun.concept]) != ("endpoint",):
        yield Term("name", "absent", text, {kinds[0]: f"{kinds[0]}:{text}"}), end + 1
    elif text and (
        ((text.istitle() or text.isupper()) and _is_inside(terms, before))
        or not all(term.text.isascii() for term in terms)
    ):
        yield Term("name", "absent", text, _guessed(text)), end


def _written_name(term: Term, names: Names | None) -> Term:
    if term.readings:
        return term
    if term.value == "route" or re.match(r"([A-Z]+ )?/", term.text):
        whole = names.route_ending_with(term.text) if names else None
        return replace(term, value="route", readings={"endpoint": whole or term.text})
    if term.text.startswith("@") and "/" not in term.text:
        return replace(term, readings={"annotation": term.text})
    if "*" in term.text:
        return replace(term, readings={"pattern": term.text})
    text = term.text.removesuffix("()")
    readings = names.readings(text) if names else {}
    if names and not readings and (meant := names.misspelt_as(text)):
        return replace(term, text=meant, readings=names.readings(meant))
    if (
        readings.keys() <= {"function", "path", *TRAITS}
        and names
        and "/" in text
        and (route := names.route_ending_with(text))
    ):
        return replace(term, value="route", readings={"endpoint": route})
    if names and names.is_this_repository(text) and readings.keys() <= {"service", "module", "package", "library"}:
        return Term("grammar", "here", text)
    return replace(term, readings=readings) if readings else Term("name", "absent", text, _guessed(text))


def _guessed(text: str) -> Readings:
    kinds = ["type", "entity"] if text.rpartition(".")[2][:1].isupper() else ["function", "table", "topic"]
    places = ["service", "module", "package", "library", "file"]
    return dict.fromkeys([*places, *kinds] if re.search("[-/]", text) else [*kinds, *places], text)


def _with_noun_after(name: Term, terms: Sequence[Term], end: int, names: Names | None) -> tuple[Term, int]:
    if name.category != "name" or (noun := _noun_at(terms, end)) is None:
        return name, end
    readings = narrowed(name.readings, noun)
    if noun.text == "接口" and "type" in name.readings and (not names or "abstract" in name.readings):
        readings = narrowed(name.readings, Term("kind", "type", ""))
    if name.value == "absent" and noun.category != "cue" and noun.concept != "kind:endpoint":
        readings = readings or {KINDS_OF_NOUN[noun.concept][0]: name.text}
    if name.value == "plain" and has([noun], "kind:service", "role"):
        readings.pop("type", None)  # "the order service" is not the class Order
    if not readings.keys() - set(TRAITS):
        return name, end
    return replace(name, value="" if name.value == "plain" else name.value, readings=readings), end + 1


def _with_noun_before(before: list[Term], name: Term) -> Term | None:
    """As in "table orders", which takes the noun off `before`. In "which class Foo extends" it is what is asked for."""
    noun = _noun_at(before, len(before) - 1) if before else None
    asked = any(term.concept in ("grammar:wh", "grammar:any", "form:count") for term in before[-2:-1])
    if noun is None or asked or not (readings := narrowed(name.readings, noun)):
        return None
    before.pop()
    return replace(name, value="" if name.value == "plain" else name.value, readings=readings)


def _members_joined(terms: list[Term], names: Names) -> list[Term]:
    """ "the cancel method of OrderService" is one name."""
    places = [at for at, term in enumerate(terms) if term.category == "name"]
    for start, end in pairwise(places):
        joints = {term.value for term in terms[start + 1 : end]}
        for owner, member in ((terms[start], terms[end]), (terms[end], terms[start])):
            holder = owner.readings.get("type") or owner.readings.get("file")
            if (
                holder
                and "function" in member.readings
                and joints <= {"of", "in", "inside", "possessive", "the", "from"}
            ):
                name = member.readings["function"].removeprefix("function:")
                found = names.member(holder, name)
                if found or (next(iter(member.readings)) == "function" and member.value != "plain"):
                    text = found or f"{owner.text}.{name}"
                    joined = Term("name", "" if found else "absent", text, {"function": text})
                    return _members_joined([*terms[:start], joined, *terms[end + 1 :]], names)
    return terms


def _spellings(words: Sequence[Term]) -> Iterator[str]:
    choices = [translations(term.text) if is_chinese(term.text) else [term.text] for term in words]
    return map(" ".join, islice(product(*choices), _MAX_TRANSLATIONS))


def _noun_at(terms: Sequence[Term], at: int) -> Term | None:
    return terms[at] if at < len(terms) and terms[at].concept in KINDS_OF_NOUN and is_singular(terms[at]) else None


def _is_inside(terms: Sequence[Term], before: list[Term]) -> bool:
    """Whether a capital here is more than the start of an English sentence."""
    written = [term for term in before if term.text]
    return bool(written and written[-1].concept != "grammar:stop") or not all(term.text.isascii() for term in terms)


def _is_within_a_word(term: Term, span: Sequence[Term]) -> bool:
    """As 到 is in 签到记录. Chinese has no spaces to say so."""
    is_inner = term is not span[-1] and all(is_chinese(other.text) for other in span)
    return is_inner and has([term], "grammar:to", "grammar:at", "grammar:from")


def _may_be_in_a_name(term: Term) -> bool:
    if term.category == "grammar":
        return term.value in _WORDS_IN_A_NAME
    if term.category == "form":
        return bool(translations(term.text))
    return term.category not in (*NEVER_IN_A_NAME, "name")
