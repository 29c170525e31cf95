"""What the code calls a thing in Chinese: the comments and annotations that stand at its declaration.

Names in code are Latin, so a Chinese word that no glossary has can still be looked up there.
"""

import re
from collections.abc import Iterable
from itertools import takewhile

from archmate.analysis.queries.texts import text_of
from archmate.analysis.queries.things import Catalogue
from archmate.graph.columns import NONE

_CHINESE = re.compile("[\u3400-\u9fff]+")
_LINES_ABOVE, _LINES_BELOW = 15, 8


def is_a_description(name: str) -> bool:
    return len(name) > 1 and bool(_CHINESE.fullmatch(name))


def best_described(catalogue: Catalogue, words: str, numbers: Iterable[int]) -> list[int]:
    """Those with the shortest phrase that holds the words: 订单 is sooner 订单表 than 订单退货记录."""
    lengths = {
        number: min(map(len, phrases))
        for number in numbers
        if (phrases := [phrase for phrase in _phrases_at(catalogue, number) if words in phrase])
    }
    return [number for number, length in lengths.items() if length == min(lengths.values())]


def endpoints_described(catalogue: Catalogue, words: str, endpoints: Iterable[int]) -> list[int]:
    """Those of the classes that the words describe or, if there are none, those that they describe themselves."""
    graph = catalogue.graph
    handlers = {endpoint: next(iter(catalogue.linked(endpoint, "handles")), endpoint) for endpoint in endpoints}
    classes = best_described(catalogue, words, {graph.owners[handler] for handler in handlers.values()} - {NONE})
    return [endpoint for endpoint, handler in handlers.items() if graph.owners[handler] in classes] or [
        endpoint
        for endpoint, handler in handlers.items()
        if any(words in phrase for phrase in _phrases_at(catalogue, handler))
    ]


def _phrases_at(catalogue: Catalogue, number: int) -> list[str]:
    graph, texts = catalogue.graph, catalogue.lines
    if (file := graph.file(number)) not in texts:
        texts[file] = (text_of(catalogue.codebase.repository, file) or "").splitlines()
    at = max(graph.lines[number] - 1, 0)
    above = takewhile(str.strip, texts[file][max(at - _LINES_ABOVE, 0) : at][::-1])
    below = texts[file][at : at + _LINES_BELOW]
    named = next((count for count, line in enumerate(below, 1) if graph.names[number] in line), 1)
    docstring = [line for line in below[named : named + 1] if line.lstrip().startswith(('"""', "'''"))]
    return _CHINESE.findall("\n".join([*above, *below[:named], *docstring]))
