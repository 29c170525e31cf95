"""A request as terms: the concepts of `lexicon.txt`, names, and the words that are neither."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import groupby, zip_longest
from pathlib import Path
from string import ascii_lowercase
from typing import NamedTuple

from archmate.context.search.glossary import translations
from archmate.conversation.model import Term

_HAN = "\u3400-\u9fff"
_METHODS = "GET|POST|PUT|PATCH|DELETE|HEAD|OPTIONS"
_NUMERALS = "一二三四五六七八九十"
_TOKEN = re.compile(
    rf"""<(?P<mask>[a-z ]+)>
    | [`"“'‘「]? (?P<route>(?:(?<![A-Za-z])(?i:{_METHODS})\s*[`"]?|(?<![\w*}}]))
        /[\w{{:<*~.-][\w{{}}<>:*./-]*(?<![.:])) [`"”'’」]?
    | (?:[`"“「‘]|(?<!\w)') (?P<quoted>[^`"”」’'\s][^`"”」’'\n]{{0,120}}) [`"”」’']
    | (?P<reference>(?i:issue|ticket|bug|pr|pull\ request)\ ?\#\d+)
    | (?:\#|(?i:number|no\.)\ ?\#?)(?P<position>\d{{1,4}})\b | (?P<nth>\d{{1,4}})(?:st|nd|rd|th)\b
    | 第\s?(?P<chinese_nth>[{_NUMERALS}]|\d{{1,4}})\s?[个条项处张]?
    | (?P<number>\d{{1,4}}(?![\w.-]*[A-Za-z]) | (?:(?<=前)[两{_NUMERALS}]|[两{_NUMERALS[1:]}](?=[个张条大])))大?
    | (?P<word>'s\b | & | -+> | [@*]?[\w$]+(?:(?:[./:\#*-]|::)+[\w$]+)*(?:\*|\(\)|'(?:t|m|re|ve|d|ll)\b)?)
    | (?P<han>[{_HAN}](?:(?!第[{_NUMERALS}\d ]|(?<=前)[两{_NUMERALS}]|[两{_NUMERALS[1:]}][个张条大])[{_HAN}])*)
    | (?P<stop>[,;.?!:。、\n—]|\s-\s)""",
    re.VERBOSE | re.ASCII,
)
_LOWER_CASE_METHOD = re.compile(
    r"""(?<![\w/.#-]) (?:get|post|put|patch|delete)
        (?= \ ?(?:(?:endpoint|route|mapping|request|one|api|url)s\b|接口|请求|路由|的\W*$|类型|呢)
          | \ (?:and|or)\ (?:post|put|delete)\b )
    | (?:(?<=the\ )|(?<=only\ )|(?<=just\ )|(?<=and\ )|(?<=about\ )|(?<=are\ ))
        (?:gets|puts|patches|deletes) (?=\W*$)""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
"""These are everyday words too, so they are HTTP methods only before a noun that says so, or as nouns themselves."""
_VERB_NOT_VERB = re.compile(rf"([{_HAN}]{{1,2}})[不没]\1")
"""As in 依不依赖. It asks for a yes or a no, and so does a negation at the end."""
_OR_NOT = re.compile(r"(?:(?<![有没])没有?|不|,? or not)(?=[啊呀呢]?\s*(?:[,?.!。]|$))")
_FOREIGN = re.compile(rf"[^\W\0-\x7f{_HAN}]+")
_NAME = re.compile(r"[a-z\d][A-Z]|[A-Z]{2}[a-z]{2}|\w[_./:#-]+\w|\(\)|[@*$]|^_")
_ENDINGS = (("ies", "y"), ("ied", "y"), ("s", ""), ("es", ""), ("ed", "e"), ("ed", ""), ("ing", "e"), ("ing", ""))
_CAMEL_CASE_WORDS = ("TypeScript", "JavaScript", "NodeJS", "RESTful")
_MAX_PHRASE = 8
_MIN_MISSPELT = 6


class _Lexicon(NamedTuple):
    concepts: dict[tuple[str, ...], list[tuple[str, str]]]
    """By a phrase's words, or its Chinese characters."""
    beginnings: set[tuple[str, ...]]


def terms_of(text: str) -> list[Term]:
    """`<type>` stands for the name of a type, as in the examples of a kind of question."""
    text = unicodedata.normalize("NFKC", text).replace("’", "'")
    text = _OR_NOT.sub(" 吗", _VERB_NOT_VERB.sub(r"是否\1", text))
    text = _LOWER_CASE_METHOD.sub(
        lambda method: re.sub("E?S$" if method[0].lower() == "patches" else "S$", "", method[0].upper()), text
    )
    terms: list[Term] = []
    units: list[str] = []
    for token in _TOKEN.finditer(text):
        group = token.lastgroup or ""
        if group in ("word", "han"):
            units += token[group] if group == "han" else _units_of(token[group])
        else:
            terms += [*_segmented(units), _special(group, token[group])]
            units = []
    foreign = [Term("word", word, word) for word in _FOREIGN.findall(text)]
    return _with_question_form([*terms, *_segmented(units), *foreign])


def base_forms(word: str) -> list[str]:
    """The word, then what it may be an inflection of."""
    stems = [word[: -len(ending)] + base for ending, base in _ENDINGS if word.endswith(ending) and len(word) > 3]
    stems += [stem[:-1] for stem in stems if stem[-1:] == stem[-2:-1]]
    return [word, *(stem for stem in stems if len(stem) > 2)]


def is_chinese(text: str) -> bool:
    return "\u3400" <= text[:1] <= "\u9fff"


def _special(group: str, text: str) -> Term:
    match group:
        case "mask":
            return Term("name", text, text, dict.fromkeys(text.split(), text))
        case "route":
            return Term("name", "route", re.sub(r'^([A-Za-z]+)[\s`"]*', lambda verb: f"{verb[1].upper()} ", text))
        case "quoted":
            return Term("name", "", text)
        case "reference":
            return Term("beyond", "tracker", text)
        case "stop":
            return Term("join", "and", text) if text == "、" else Term("grammar", "stop", text)
    number = text if text.isdecimal() else str(_NUMERALS.find(text) + 1 or 2)
    return Term("number" if group == "number" else "ordinal", number, text)


def _units_of(word: str) -> list[str]:
    """ "auth-related" is two words, but "order-service" may be a name."""
    head, _, tail = word.rpartition("-")
    is_two = tail in ("related", "only", "level") or (tail in ("on", "upon") and head.endswith("ed"))
    return [head, tail] if head and is_two else [word]


def _segmented(units: list[str]) -> list[Term]:
    """The division into phrases that favours long ones."""
    best: list[tuple[float, list[Term]]] = [(-1.0 if at else 0.0, []) for at in range(len(units) + 1)]
    for start in range(len(units)):
        for length, worth, terms in _phrases_at(units, start):
            if best[start][0] + worth > best[start + length][0]:
                best[start + length] = best[start][0] + worth, best[start][1] + terms
    return _unknown_characters_joined(list(_modifiers_freed(best[-1][1])))


def _modifiers_freed(terms: list[Term]) -> Iterator[Term]:
    """ "the repository" is all the code, but "the repository package" is a part of it."""
    for term, following in zip_longest(terms, terms[1:]):
        article, _, noun = term.text.partition(" ")
        is_modifier = following and following.concept in ("kind:package", "kind:module", "cue:layers")
        if term.concept == "grammar:here" and article.lower() == "the" and is_modifier:
            yield from (Term("grammar", "the", article), *_segmented(noun.split()))
        else:
            yield term


def _unknown_characters_joined(terms: list[Term]) -> list[Term]:
    """Chinese has no spaces, so a run of characters that no phrase covers is taken for one word."""
    joined: list[Term] = []
    for is_unknown, run in groupby(terms, _is_unknown_character):
        members = list(run)
        text = "".join(term.text for term in members)
        joined += [Term("word", text, text)] if is_unknown else members
    return joined


def _is_unknown_character(term: Term) -> bool:
    return term.category == "word" and is_chinese(term.text) and not translations(term.text)


def _phrases_at(units: list[str], start: int) -> Iterator[tuple[int, float, list[Term]]]:
    lexicon, first = _lexicon(), units[start]
    yield 1, 0.0, [Term("name", "", first) if _NAME.search(first) else Term("word", first.lower(), first)]
    keys: list[tuple[str, ...]] = [()]
    for length, unit in enumerate(units[start : start + _MAX_PHRASE], 1):
        text = ("" if is_chinese(first) or is_chinese(unit) else " ").join(units[start : start + length])
        is_name = _NAME.search(unit) and not (unit[1:].islower() or unit in _CAMEL_CASE_WORDS)
        unit = unit[:-1] if re.fullmatch(f"(?:{_METHODS})s", unit) else unit
        forms = [unit] if is_name else dict.fromkeys([unit, *base_forms(unit.lower()), *_meant(unit.lower())])
        keys = [(*key, form) for key in keys for form in forms if (*key, form) in lexicon.beginnings]
        if concepts := next(filter(None, map(lexicon.concepts.get, keys)), None):
            yield length, length**1.5, [Term(*concept, "" if at else text) for at, concept in enumerate(concepts)]
        elif length > 1 and is_chinese(text) and translations(text):
            yield length, length**1.5 - 0.1, [Term("word", text, text)]
        if not (keys or is_chinese(unit)):
            return


def _meant(word: str) -> list[str]:
    """The long words of the lexicon that it is with two letters swapped or one left out."""
    if len(word) < _MIN_MISSPELT or (word,) in _lexicon().beginnings:
        return []
    swapped = (word[:at] + word[at + 1] + word[at] + word[at + 2 :] for at in range(1, len(word) - 1))
    completed = (
        word[:at] + letter + word[at:]
        for at in range(2, len(word))
        for letter in ascii_lowercase
        if len(word) > _MIN_MISSPELT
    )
    spellings = (form for spelling in (*swapped, *completed) for form in (spelling, spelling.removesuffix("s")))
    return [form for form in spellings if (form,) in _lexicon().concepts and len(form) >= _MIN_MISSPELT]


def _with_question_form(terms: list[Term]) -> list[Term]:
    """English asks for a yes or a no by starting with a verb. A question word outweighs that, in both languages."""
    asks = False
    for before, term in zip([None, *terms], terms, strict=False):
        opens = before is None or before.concept in ("grammar:stop", "join:and") or before.text.lower() in ("so", "ok")
        asks |= opens and (
            term.concept in ("grammar:aux", "grammar:be") or term.text.lower() in ("any", "anything", "anyone")
        )
        asks |= term.text.lower() == "if" and before is not None and before.text.lower() in ("me", "know", "check")
    if any(term.concept in ("grammar:wh", "form:count", "cue:same") or term.text in ("who", "谁") for term in terms):
        opening = next(
            term for term in terms if term.concept in ("grammar:wh", "form:count", "cue:same", "grammar:who")
        )
        if opening.text not in ("什么", "啥", "哪个") or not _asks_whether_there_is(terms, opening):
            return [term for term in terms if term.concept != "form:yes-no"]
    return [Term("form", "yes-no", ""), *terms] if asks else terms


def _asks_whether_there_is(terms: list[Term], word: Term) -> bool:
    """After 有没有, which is 是否有 by now, a question word means "any"."""
    at = terms.index(word)
    return [term.text for term in terms[max(at - 2, 0) : at]] == ["是否", "有"]


@cache
def _lexicon() -> _Lexicon:
    text = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8").replace("\n  ", " ")
    concepts = {}
    for line in text.splitlines():
        if line and not line.startswith("#"):
            meaning, _, phrases = line.partition(" = ")
            meant = [(category, value) for category, value in (concept.split(":") for concept in meaning.split())]
            for phrase in phrases.split(", "):
                concepts[tuple(re.findall(f"[{_HAN}]|'s|(?:(?!'s)[^ {_HAN}])+", phrase))] = meant
    return _Lexicon(concepts, {key[:length] for key in concepts for length in range(1, len(key) + 1)})
