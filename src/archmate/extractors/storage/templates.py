"""What the templates of Django, Jinja and Thymeleaf read from their variables, and the tags and filters they use."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from archmate.extractors.linking import Linking
from archmate.extractors.storage.relations import shared

Chain = tuple[str, ...]
"""`a.b().c`, as its names."""

_COMMENT = re.compile(r"(?s)\{#.*?#\}|\{%\s*comment\b.*?endcomment\s*%\}")
_TAG = re.compile(r"(?s)\{\{(.*?)\}\}|\{%[-+]?(.*?)[-+]?%\}")
_THYMELEAF = re.compile(r"""(?:th:each=["']\s*(\w+)[\w\s,]*:\s*)?\$\{([^}]*)\}""")
_STRING = re.compile(r"""\"[^"]*"|'[^']*'""")
_NAMES = r"[A-Za-z_]\w*(?:(?:\(\))?\??\.[A-Za-z_]\w*|\.\d+|\[\d+\])*"
_CHAIN = re.compile(rf"(?<![\w.|])(?<!\| ){_NAMES}")
_BINDINGS = (
    re.compile(rf"\bfor\s+(?:\w+\s*,\s*)?(?P<name>\w+)\s+in\s+(?P<value>{_NAMES})"),
    re.compile(rf"\b(?P<name>\w+)\s*=\s*(?P<value>{_NAMES})"),
    re.compile(rf"\bwith\s+(?P<value>{_NAMES})\S*\s+as\s+(?P<name>\w+)"),
)
_CALL = re.compile(r"(\w+)\(([^()]*)")
_KEEPS_SUBJECT = frozenset({"all", "items", "object_list", "first", "last", "count", "exists", "content"})
"""Of a query or a page of rows."""
_OTHER_ENGINES = ("jsp", "ftl", "ftlh", "mustache", "vm", "jte", "peb")
_MAX_DEPTH = 6


class _Block(NamedTuple):
    """A template without its macros, or one macro."""

    chains: list[Chain]
    bindings: list[tuple[str, Chain]]
    templates: list[str]
    """Those that it extends or includes."""
    imported: list[str]
    calls: list[tuple[str, list[Chain]]]
    """Its functions, macros, tags and filters, with their arguments."""
    parameters: list[str]


class Shown(NamedTuple):
    chains: list[Chain]
    """With its own variables replaced by what they stand for."""
    names: list[str]
    """Of the functions, tags and filters."""


class Templates:
    def __init__(self, linking: Linking) -> None:
        self._repository = linking.sources.repository
        self._parsed: dict[str, dict[str, _Block]] = {}
        self._shown: dict[str, Shown] = {}

    def shown(self, name: str, near: str) -> Shown | None:
        """With all that the template extends and includes. None if it is not in the repository."""
        if (path := self._find(name, near)) and path not in self._shown:
            self._shown[path] = self._gather(path)
        return self._shown.get(path)

    def is_unread(self, name: str) -> bool:
        """A view of that name is written for another engine."""
        endings = tuple(f"/{name.removesuffix('.html')}.{engine}" for engine in _OTHER_ENGINES)
        return any(path.endswith(endings) for path in self._repository.paths)

    def _find(self, name: str, near: str) -> str:
        paths = (path for path in self._by_name.get(name.rpartition("/")[2], ()) if f"/{path}".endswith(f"/{name}"))
        ranks = {path: (path.endswith(f"templates/{name}"), shared(path.split("/"), near.split("/"))) for path in paths}
        return max(ranks, key=ranks.__getitem__, default="")

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for path in self._repository.paths:
            if "template" in path:
                found[path.rpartition("/")[2]].append(path)
        return found

    def _blocks(self, path: str) -> dict[str, _Block]:
        if path not in self._parsed:
            self._parsed[path] = _parse(self._repository.read(path) or "" if path else "")
        return self._parsed[path]

    def _gather(self, path: str) -> Shown:
        blocks, macros = [self._blocks(path)[""]], dict(self._blocks(path))
        bindings: dict[str, list[Chain]] = defaultdict(list)
        for block in blocks:
            for name in (*block.templates, *block.imported):
                macros |= self._blocks(self._find(name, path))
            reached = [self._blocks(self._find(name, path))[""] for name in block.templates]
            for name, chain in block.bindings:
                bindings[name].append(chain)
            for name, arguments in (call for call in block.calls if call[0] in macros):
                reached.append(macros[name])
                for parameter, chain in zip(macros[name].parameters, arguments, strict=False):
                    bindings[parameter].append(chain)
            for other in reached:
                blocks += [other] * all(other is not known for known in blocks)
        written = dict.fromkeys(chain for block in blocks for chain in block.chains)
        chains = dict.fromkeys(found for chain in written for found in _expanded(chain, bindings, ()))
        return Shown(list(chains), list(dict.fromkeys(name for block in blocks for name, _ in block.calls)))


def _expanded(chain: Chain, bindings: Mapping[str, list[Chain]], opened: Chain) -> Iterator[Chain]:
    yield chain
    if chain and chain[0] not in opened and len(opened) < _MAX_DEPTH:
        for value in dict.fromkeys(filter(None, bindings.get(chain[0], ()))):
            yield from _expanded((*value, *chain[1:]), bindings, (*opened, chain[0]))


def _parse(source: str) -> dict[str, _Block]:
    """By the name of each macro. The rest has none."""
    blocks = {"": (block := _Block([], [], [], [], [], []))}
    for name, value in _THYMELEAF.findall(source) if "th:" in source else ():
        chains = list(map(_chain, _CHAIN.findall(re.sub(r"\.get(\w)", lambda getter: f".{getter[1].lower()}", value))))
        block.chains.extend(chains)
        block.bindings.extend((name, chain) for chain in chains[:1] if name)
    for printed, statement in _TAG.findall(_COMMENT.sub("", source)):
        tag, strings = next(iter(statement.split()), ""), _STRING.findall(statement)
        code = _STRING.sub('""', printed or statement)
        if tag == "macro" and (call := _CALL.search(code)):
            block = blocks[call[1]] = _Block([], [], [], [], [], re.findall(r"(?:^|,)\s*(\w+)", call[2]))
            continue
        block = blocks[""] if tag == "endmacro" else block
        if tag in ("extends", "include", "import", "from"):
            (block.templates if tag in ("extends", "include") else block.imported).extend(s[1:-1] for s in strings[:1])
        block.chains.extend(map(_chain, _CHAIN.findall(code)))
        block.chains.append((*_chain(printed), "__str__"))
        block.bindings.extend((at["name"], _chain(at["value"])) for form in _BINDINGS for at in form.finditer(code))
        block.calls.extend((name, []) for name in filter(None, (tag, *re.findall(r"\|\s*(\w+)", code))))
        block.calls.extend((name, list(map(_chain, given.split(",")))) for name, given in _CALL.findall(code))
    return blocks


def _chain(written: str) -> Chain:
    names = re.findall(r"[A-Za-z_]\w*", written) if re.fullmatch(rf"\s*{_NAMES}\s*", written) else []
    return (*names[:1], *(name for name in names[1:] if name not in _KEEPS_SUBJECT))
