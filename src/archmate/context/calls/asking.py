"""The symbols and endpoints that a question names."""

import re
from collections.abc import Iterable, Mapping

from archmate.context.calls.chains import CallGraph, Chains

ABOUT_CALLS = re.compile(r"(?i)\b(?:call(?:s|ed|ers?|ing)?|invokes?|invoked|uses|used|usages?|trace)\b|调用|用到|引用")
_ROUTE = re.compile(r"(?i)(?:(?<![a-z])(GET|POST|PUT|PATCH|DELETE)\s*|(?<![\w./~-]))(/[\w{}<>:./-]*)", re.ASCII)
_WORD = r"([a-z_][\w.]*\w)"
_CALLED = (
    rf"(?:\b(?:who|what|which \w+) (?:calls|invokes|uses)) (?:the )?{_WORD}",
    rf"\b(?:callers|usages|call chains?) (?:of|for) (?:the )?{_WORD}",
    rf"(?:谁调用了?|哪里调用了?) ?{_WORD}",
    rf"\b(?:is|does) {_WORD} (?:get )?(?:called|invoked|call)\b",
    rf"\b{_WORD} ?(?:的调用|调用了|[被在].{{0,6}}调用)",
)
_MAX_SYMBOLS = 4


def chains_asked_for(
    question: str, names: Iterable[str], graph: CallGraph, scores: Mapping[str, float]
) -> list[Chains]:
    """Of the `names` in it, one that could be plain English counts only in a question about calls, or in backquotes."""
    chains = []
    for method, path in _ROUTE.findall(question)[:_MAX_SYMBOLS]:
        chains += graph.of_endpoint(method.upper(), path) if method or len(path) > 1 else []
    words = _ROUTE.sub(" ", question)
    about_calls = ABOUT_CALLS.search(words)
    wanted = [name for name in names if about_calls or not (name.istitle() and name.isalpha()) or f"`{name}" in words]
    wanted += [name for pattern in _CALLED for name in re.findall(pattern, words, re.ASCII | re.IGNORECASE)]
    for name in dict.fromkeys(wanted):
        chains += graph.of_symbol(name, scores) if len(chains) < _MAX_SYMBOLS else []
    return chains
