"""A request as the features that its kind is learnt from. Names are masked, so that it holds for any repository."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

from archmate.conversation.model import Term
from archmate.conversation.understanding.lexicon import is_chinese

_GROUPS = {
    "type": "code", "function": "code", "file": "code", "service": "place", "module": "place", "package": "place",
    "table": "data", "entity": "data",
}  # fmt: skip
_BY_CATEGORY = ("word", "number", "ordinal", "reference", "method", "language", "role", "ending", "tag", "beyond")
_SILENT = ("grammar:filler", "grammar:the", "grammar:stop", "grammar:among")
_ASKING = ("grammar:wh", "grammar:who", "grammar:self", "grammar:here", "grammar:agent")
_STEM = 6
_MAX_PAIRED = 14


def features_of(terms: Sequence[Term]) -> set[str]:
    """Words and concepts, alone and in runs, and each ordered pair of the concepts that carry meaning."""
    symbols = ["^", *(_masked(term) for term in terms if term.concept not in _SILENT), "$"]
    words = ["^", *(word for term in terms for word in _words_of(term)), "$"]
    telling = [symbol for symbol in symbols[1:-1] if not symbol.startswith("grammar") or symbol in _ASKING]
    return {
        *words,
        *map(" ".join, pairwise(words)),
        *(f"={symbol}" for symbol in symbols),
        *(f"={name}" for term in terms for name in (term.category, symbol_of(term))),
        *(f"={term.concept}" for term in terms if term.category in ("role", "tag")),
        *(f"<{_GROUPS.get(kind, kind)}>" for term in terms for kind in term.readings if term.value != "absent"),
        *map("=".join, pairwise(symbols)),
        *map("=".join, zip(symbols, symbols[1:], symbols[2:], strict=False)),
        *map("<".join, combinations(telling[:_MAX_PAIRED], 2)),
        f"#{min(len(telling), _MAX_PAIRED) // 2}",
    }


def symbol_of(term: Term) -> str:
    """`plain` is an everyday word that may be a name."""
    if term.category != "name":
        return term.category if term.category in _BY_CATEGORY else term.concept
    if "endpoint" in term.readings:
        return "route"
    is_a_word = term.text.isalpha() and (term.text.islower() or term.text.isupper()) and len(term.readings) > 1
    return "plain" if term.value == "plain" or (term.value == "absent" and (is_a_word or " " in term.text)) else "name"


def _masked(term: Term) -> str:
    return "name" if (symbol := symbol_of(term)) == "plain" else symbol


def _words_of(term: Term) -> Iterator[str]:
    if (symbol := _masked(term)) in ("name", "route", "number", "ordinal", "reference", "method"):
        yield symbol.upper()
    elif term.concept != "grammar:stop":
        for word in re.findall(r"[a-z']+|[^\x00-\x7f]", term.text.lower()):
            yield word if is_chinese(word) else word[:_STEM]
