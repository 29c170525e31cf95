"""Prompt sections about a repository, for `assembly`. Private files are excluded."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

from archmate.analysis.readme import readme_of
from archmate.config.settings import AuditSettings
from archmate.context.assembly import Form, Part, Section
from archmate.context.changes import changed_files
from archmate.context.listing import Listing
from archmate.context.outline import declared_in
from archmate.graph.algorithms import graph_of, page_rank
from archmate.graph.codebase import Codebase
from archmate.syntax.nodes import Declarations, Function

_OPEN_WEIGHT, _CHANGED_WEIGHT = 3.0, 1.0
_MAX_PARTS = 120
_MEMBERS_SHOWN = 8
_WHOLE_FILE_LINES = 150
_AROUND = (60, 20, 6, 1)
_DOCUMENT_PART_LINES = 25
_PATH = re.compile(r"[\w@+$./-]*[\w]", re.ASCII)


class Material:
    """Each method gives one section. `share` is the fraction of the budget that it may take while others want room."""

    def __init__(self, codebase: Codebase, audit: AuditSettings, opened: Sequence[str] = ()) -> None:
        self.codebase, self.opened = codebase, opened
        self.audit = audit

    @cached_property
    def focus(self) -> dict[str, float]:
        """The files that the user has changed or has open, and how much each counts."""
        changed = dict.fromkeys(changed_files(self.codebase.repository), _CHANGED_WEIGHT)
        return changed | dict.fromkeys(self.opened, _OPEN_WEIGHT)

    def readme(self, share: float = 0.15, most: int = _MAX_PARTS) -> Section:
        path, text = readme_of(self.codebase.repository)
        whole = self.document("readme", path, "" if self.audit.is_private(path) else text, share)
        return whole._replace(parts=whole.parts[:most], more=len(whole.parts[most:]))

    def rules(self, text: str | None = None, share: float = 0.2) -> Section:
        """The text of some rules, by default the repository's own."""
        path = "archmate.rules"
        if text is None and not self.audit.is_private(path):
            text = self.codebase.repository.read(path)
        return self.document("rules", path, text or "", share)

    def document(self, name: str, path: str, text: str, share: float = 1.0) -> Section:
        return document_section(name, path, self._without_private_names(text), self.audit, share)

    def dependencies(self, share: float = 0.08) -> Section:
        libraries = {
            library.name: f"{library.name} {library.version}".strip()
            for manifest in self.codebase.manifests
            if not self.audit.is_private(manifest.file)
            for library in manifest.libraries
            if not library.development
        }
        return Section("dependencies", [[Form(line)] for line in libraries.values()], share)

    def repository_map(self, share: float = 0.2, near: Iterable[str] = (), most: int = _MAX_PARTS) -> Section:
        """The files that the dependency graph ranks highest, seen from `near` and from the user's files."""
        files = {file.path for file in self.codebase.production if not self.audit.is_private(file.path)}
        graph = graph_of(
            (edge.source, file.path)
            for edge in self.codebase.edges
            if edge.source in files
            for file in self.codebase.files_at(edge.target)
            if file.path in files
        )
        favoured = dict.fromkeys(near, _CHANGED_WEIGHT) | self.focus
        ranks = page_rank({path: graph.get(path, []) for path in files}, favoured)
        users = {path: len(targets) for path, targets in graph_of((b, a) for a in graph for b in graph[a]).items()}
        best = sorted(files, key=lambda path: (-favoured.get(path, 0), -ranks[path], -users.get(path, 0), path))
        parts = [
            [Form(f"{path}: {'; '.join(names)}"), Form(path)] if (names := list(_outline(declared))) else [Form(path)]
            for path, declared in self.codebase.declarations(best[:most]).items()
        ]
        return Section("repository map", parts, share, len(files) - len(parts))

    def domain_model(self, share: float = 0.2, first: Iterable[str] = ()) -> Section:
        """The entities named in `first`, and those in the user's files, lead."""
        from archmate.extractors.storage import find_domain

        domain, named = find_domain(self.codebase), {name.lower() for name in first}
        public = {entity.id: entity for entity in domain.entities if not self.audit.is_private(entity.file)}
        parts = []
        for entity in sorted(
            public.values(), key=lambda entity: (entity.name.lower() not in named, self._far(entity.file))
        ):
            head = f"{entity.name} ({entity.file}:{entity.line})"
            details = [f"{field.name}: {field.type}".rstrip(": ") for field in entity.fields]
            details += [
                f"{relation.kind} {public[relation.target].name}"
                for relation in domain.relations
                if relation.source == entity.id and relation.target in public
            ]
            parts.append([Form(text, entity.file, [entity.line]) for text in (f"{head} {', '.join(details)}", head)])
        return Section("domain model", parts, share)

    def endpoints(self, share: float = 0.2, first: Iterable[str] = ()) -> Section:
        """Those whose path holds a word of `first`, and those in the user's files, lead."""
        words, parts = [word.lower() for word in first], []
        found = self.codebase.routes.endpoints
        for endpoint in sorted(
            found, key=lambda endpoint: (not any(w in endpoint.path.lower() for w in words), self._far(endpoint.file))
        ):
            if not any(self.audit.is_private(path) for path in (endpoint.file, endpoint.handler_file) if path):
                route = f"{endpoint.method} {endpoint.path}"
                parts.append(
                    [
                        Form(
                            f"{route} {endpoint.handler} ({endpoint.file}:{endpoint.line})",
                            endpoint.file,
                            [endpoint.line],
                        ),
                        Form(route),
                    ]
                )
        return Section("endpoints", parts, share)

    def code(self, places: Mapping[str, Sequence[int]], share: float = 0.7, name: str = "code") -> Section:
        """Numbered source, by file in the order given, condensed towards the given lines. No lines mean the file."""
        return Section(name, [part for path, lines in places.items() if (part := self._code(path, lines))], share)

    def open_files(self, share: float = 0.3) -> Section:
        return self.code(dict.fromkeys(self.opened, ()), share, "open files")

    def _code(self, path: str, lines: Sequence[int]) -> Part:
        text = None if self.audit.is_private(path) else self.codebase.repository.read(path)
        if not text:
            return []
        listing = Listing(path, self._without_private_names(text), self.audit.patterns)
        declared = self.codebase.declarations_of(path) if path in self.codebase.files else Declarations()
        heads = [declaration.line for _, declaration in declared_in(declared)]
        whole = [range(1, len(listing.lines) + 1)] if not lines or len(listing.lines) <= _WHOLE_FILE_LINES else []
        if not lines:
            return [listing.form(numbers) for numbers in (*whole, heads or range(1, 41), heads[:10] or [1])]
        owners = [
            declaration.line
            for _, declaration in declared_in(declared)
            if any(declaration.line <= line <= declaration.end_line for line in lines)
        ]
        nearby = [[*owners, *(n for line in lines for n in range(line - far // 4, line + far + 1))] for far in _AROUND]
        return [listing.form(numbers) for numbers in (*whole, *nearby)]

    def _far(self, path: str) -> float:
        return -self.focus.get(path, 0)

    def _without_private_names(self, text: str) -> str:
        def public(found: re.Match[str]) -> str:
            path = found[0].removeprefix("./").lstrip("/")
            return "(private)" if path in self.codebase.repository and self.audit.is_private(path) else found[0]

        return _PATH.sub(public, text) if self.audit.private_paths else text


def document_section(name: str, path: str, text: str, audit: AuditSettings, share: float = 1.0) -> Section:
    """Prose or rules, in parts that start at a heading or a paragraph. A condensed part keeps its first lines."""
    if not text.strip():
        return Section(name, [], share)
    listing = Listing(path, text, audit.patterns)
    groups: list[list[int]] = [[]]
    for number, line in enumerate(listing.lines, 1):
        at_paragraph = not listing.lines[number - 2].strip()
        if groups[-1] and (line.startswith("#") or len(groups[-1]) >= _DOCUMENT_PART_LINES * (2 - at_paragraph)):
            groups.append([])
        if line.strip():
            groups[-1].append(number)
    parts = [
        [_paragraphs(listing, group, size, titled=group is groups[0]) for size in (len(group), 4, 2)]
        for group in groups
        if group
    ]
    return Section(name, parts, share)


def _paragraphs(listing: Listing, numbers: list[int], size: int, *, titled: bool) -> Form:
    form = listing.form(range(numbers[0], numbers[:size][-1] + 1), titled=titled)
    return form._replace(text=f"{form.text}\n...") if size < len(numbers) else form


def _outline(declared: Declarations) -> Iterator[str]:
    for type_ in declared.types[:_MEMBERS_SHOWN]:
        yield f"{type_.kind} {type_.name} {_names(type_.functions)}".rstrip()
    if len(declared.types) > _MEMBERS_SHOWN:
        yield f"{len(declared.types) - _MEMBERS_SHOWN} more types"
    if functions := _names(declared.functions):
        yield functions


def _names(functions: Sequence[Function]) -> str:
    names = list(
        dict.fromkeys(
            f"{function.name}()" for function in functions if not {"private", "constructor"} & {*function.modifiers}
        )
    )
    more = [f"and {len(names) - _MEMBERS_SHOWN} more"] if len(names) > _MEMBERS_SHOWN else []
    return " ".join(names[:_MEMBERS_SHOWN] + more)
