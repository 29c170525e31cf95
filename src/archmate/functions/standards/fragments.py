"""Rules as single statements, so that those of many clauses merge into one file with each block stated once."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from archmate.functions.standards.forms import default_selector
from archmate.spec import LAYERS, Group, parse, quote
from archmate.spec.formatting import formatted
from archmate.spec.tokens import Token, tokenize, unquote

_SHARED_BLOCKS = ("foundation", "rest_api", "layered", "layer", "dependency", "naming", "uri_construction")
_LIST = re.compile(r"(http_action|status_code)\((.*?)\)(.*)", re.DOTALL)
_DEPENDENCY = ("foundation", "layered", "dependency")
_NOT_FORBIDDEN = ("// No clause forbids this.",)


class Fragment(NamedTuple):
    around: tuple[str, ...]
    """The heads of the blocks that it stands in."""
    text: str
    comments: tuple[str, ...] = ()


def fragments_of(dsl: str, name: str) -> list[Fragment]:
    """Raises RulesError for text that does not parse."""
    fragments = _split(formatted(dsl, name), ())
    return [fragment for fragment in fragments if fragment.comments != _NOT_FORBIDDEN]


def merged(fragments: Iterable[Fragment]) -> list[Fragment]:
    """A repeated statement stands once, two lists become one, and a layer's stated place replaces its assumed one."""
    kept: dict[tuple[str, ...], Fragment] = {}
    for fragment in fragments:
        listed = _LIST.fullmatch(fragment.text)
        key = (*fragment.around, listed[1] if listed else fragment.text)
        if earlier := kept.get(key):
            text = _joined_lists(earlier.text, fragment.text) if listed else fragment.text
            fragment = Fragment(fragment.around, text, tuple(dict.fromkeys(earlier.comments + fragment.comments)))
        kept[key] = fragment
    placed = {part.around for part in kept.values() if part.text.startswith(("pattern(", "path(")) and part.comments}
    return [part for part in kept.values() if part.comments or not (part.around in placed and is_assumed(part))]


def is_assumed(fragment: Fragment) -> bool:
    """Whether it only says that a layer is the package of that name."""
    layer = re.fullmatch(r"layer\((.*)\)", fragment.around[-1]) if fragment.around else None
    return layer is not None and fragment.text == default_selector(unquote(layer[1]))


def written(fragments: Sequence[Fragment]) -> str:
    """The language forbids every use between layers that it does not allow, and a standard only those that it names."""
    layers = parse(_nested(fragments, 0), "draft").groups[LAYERS]
    free = [
        Fragment(_DEPENDENCY, f"{quote(user)} dependedOn listOf({', '.join(map(quote, used))})", _NOT_FORBIDDEN)
        for user in layers.layers
        if (used := _not_forbidden(user, layers))
    ]
    return formatted(_nested([*fragments, *free], 0))


def _not_forbidden(user: str, group: Group) -> list[str]:
    """A layer with stated arrows has no others, and no layer may use one whose arrows lead to it."""
    arrows = [pair for pair, allowed in group.allowed.items() if allowed]
    if any(start == user for start, _ in arrows):
        return []
    above = [user]
    for layer in above:
        above += [start for start, end in arrows if end == layer and start not in above]
    return [used for used in group.layers if used not in above and (user, used) not in group.allowed]


def _joined_lists(earlier: str, later: str) -> str:
    """Lists add up. One that has CONNECT stands for "all methods but these", and so takes away."""
    (name, first, rest), (_, second, _) = (_LIST.findall(text)[0] for text in (earlier, later))
    old, new = first.split(", "), second.split(", ")
    values = [value for value in old if value in new] if "CONNECT" in first + second else dict.fromkeys(old + new)
    return f"{name}({', '.join(values)}){rest}"


def _nested(fragments: Sequence[Fragment], depth: int) -> str:
    lines, blocks = [], dict[str, list[Fragment]]()
    for fragment in fragments:
        if len(fragment.around) > depth:
            blocks.setdefault(fragment.around[depth], []).append(fragment)
        else:
            lines += [*fragment.comments, fragment.text]
    heads = sorted(blocks, key=lambda head: head == "dependency")
    return "\n".join([*lines, *(f"{head} {{\n{_nested(blocks[head], depth + 1)}\n}}" for head in heads)])


def _split(text: str, around: tuple[str, ...]) -> Iterator[Fragment]:
    """A block with a comment, severity or reason of its own stays whole, since those hold for all that is in it."""
    for statement, comments in _statements(text):
        head, opens, inside = statement.partition(" {")
        is_shared = opens and head.partition("(")[0] in _SHARED_BLOCKS and not comments
        parts = list(_split(inside.removesuffix("}"), (*around, head))) if is_shared else []
        if parts and not any(part.text.startswith(("severity(", "because(")) for part in parts):
            yield from parts
        else:
            yield Fragment(around, statement, comments)


def _statements(text: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each with the comments above its line and after it."""
    depth, comments = 0, list[str]()
    line: list[list[Token]] = [[]]
    for token in tokenize(f"{text}\n"):
        depth += (token.kind in "{(") - (token.kind in "})")
        if depth or token.kind not in ("newline", ";", "comment"):
            line[-1].append(token)
        elif token.kind == "comment":
            comments.append(token.text)
        elif token.kind == ";":
            line.append([])
        elif line != [[]]:
            for tokens in filter(None, line):
                yield text[tokens[0].offset : tokens[-1].offset + len(tokens[-1].text)], tuple(comments)
            line, comments = [[]], []
    yield from ((comment, ()) for comment in comments)
