"""The code that the judge is shown for an endpoint: handler, route, guards and security configuration."""

import re
from collections.abc import Sequence
from functools import cached_property
from os.path import commonpath

from archmate.config.settings import AuditSettings
from archmate.context.assembly import Form, Part, Section
from archmate.context.material import Material
from archmate.context.outline import declared_in
from archmate.extractors.http.endpoint import Endpoint
from archmate.graph.codebase import Codebase
from archmate.syntax.nodes import Declarations, Function

_CONFIGURES_SECURITY = re.compile(
    r"\b(?:Server)?HttpSecurity\b(?!;|$)|\baddInterceptors\b|ShiroFilterFactoryBean\("
    r"|ContainerRequestFilter\b(?!;|$)|DEFAULT_(?:PERMISSION|AUTHENTICATION)_CLASSES|^MIDDLEWARE\b"
    r"|provide: APP_GUARD|useGlobalGuards|consumer\s*\.apply"
    r"|install\(Authentication|\bauthentication \{|before_(?:app_)?request|OAuth2PasswordBearer\(|passport\.use\("
    r"|(?i:\.(?:use|add_middleware|addHook|register)\([^\n]{0,80}(?:auth(?!or\b)|jwt|casbin|session))",
    re.MULTILINE,
)
_MAX_CONFIGURATIONS = 4
_ABOVE = 6
"""Lines above a declaration's name, where its annotations are."""


class Evidence:
    def __init__(self, codebase: Codebase, audit: AuditSettings) -> None:
        self._codebase, self._audit = codebase, audit
        self._material = Material(codebase, audit)
        self._code: dict[tuple[str, tuple[int, ...]], Section] = {}

    def is_private(self, endpoint: Endpoint) -> bool:
        return any(self._audit.is_private(path) for path in (endpoint.file, endpoint.handler_file) if path)

    def sections(self, endpoint: Endpoint) -> list[Section]:
        file, line = handler_place(endpoint)
        facts = [
            f"{endpoint.method} {endpoint.path}",
            f"handler: {endpoint.handler or '(inline)'} at {file}:{line}",
            f"guards that static analysis saw, perhaps not all: {', '.join(endpoint.authentication) or 'none'}",
        ]
        places = {file: self._anchors(file, line)}
        for more in ({endpoint.file: (endpoint.line,)}, self._guards(endpoint), self._configurations_of(endpoint)):
            places |= {path: (*places.get(path, ()), *lines) for path, lines in more.items()}
        handler, *security = (self._near(path, lines) for path, lines in places.items())
        return [
            Section("endpoint", [[Form("\n".join(facts))]]),
            Section("handler", handler, 0.5),
            Section("route and security configuration", [part for parts in security for part in parts], 0.5),
        ]

    def _near(self, path: str, lines: tuple[int, ...]) -> Sequence[Part]:
        if (path, lines) not in self._code:
            self._code[path, lines] = self._material.code({path: lines})
        return self._code[path, lines].parts

    def _anchors(self, path: str, line: int) -> tuple[int, ...]:
        """Lines that keep the whole handler in view, with the annotations on it and on its class."""
        declared = self._codebase.declarations_of(path) if path in self._codebase.files else Declarations()
        around = [
            declaration
            for _, declaration in declared_in(declared)
            if declaration.line - _ABOVE <= line <= declaration.end_line
        ]
        annotations = [call.line for declaration in around for call in declaration.annotations if call.line]
        bodies = [
            number
            for declaration in around
            if isinstance(declaration, Function)
            for number in range(line, declaration.end_line, 20)
        ]
        return tuple(sorted({line, *annotations, *bodies}))

    def _guards(self, endpoint: Endpoint) -> dict[str, tuple[int, ...]]:
        """Where the repository itself defines them."""
        places: dict[str, tuple[int, ...]] = {}
        for path, line, _ in endpoint.middleware:
            places[path] = (*places.get(path, ()), line)
        for path in {endpoint.file, endpoint.handler_file} & self._codebase.files.keys():
            for guard in endpoint.authentication:
                symbol = self._codebase.locate(path, guard.lstrip("@"))
                if symbol and symbol.file in self._codebase.files:
                    declared = self._codebase.declarations_of(symbol.file)
                    lines = [
                        declaration.line
                        for declaration in (*(member for _, member in declared_in(declared)), *declared.variables)
                        if declaration.name in symbol.name
                    ]
                    places |= {symbol.file: (*places.get(symbol.file, ()), *lines)} if lines else {}
        return {path: tuple(sorted({*lines})) for path, lines in sorted(places.items())}

    def _configurations_of(self, endpoint: Endpoint) -> dict[str, tuple[int, ...]]:
        nearest = sorted(self._configurations, key=lambda path: -len(commonpath([path, endpoint.file])))
        return {path: self._configurations[path] for path in nearest[:_MAX_CONFIGURATIONS]}

    @cached_property
    def _configurations(self) -> dict[str, tuple[int, ...]]:
        places = {}
        for file in self._codebase.production:
            text = self._codebase.repository.read(file.path) or ""
            if lines := {text.count("\n", 0, found.start()) + 1 for found in _CONFIGURES_SECURITY.finditer(text)}:
                places[file.path] = tuple(sorted(lines))
        return places


def handler_place(endpoint: Endpoint) -> tuple[str, int]:
    return endpoint.handler_file or endpoint.file, endpoint.handler_line or endpoint.line
