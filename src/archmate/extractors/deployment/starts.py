"""Where a file starts a server or a frontend, and which features its annotations switch on."""

import re
from collections import defaultdict
from functools import cache
from typing import TYPE_CHECKING

from archmate.extractors.library_calls import Libraries, LibraryCalls
from archmate.languages.registry import LANGUAGES

if TYPE_CHECKING:
    from archmate.scanning.sources import Sources
    from archmate.semantics.usages import Usages

_GO_ROUTERS = ("github.com/gin-gonic/gin", "github.com/labstack/echo", "github.com/gofiber/fiber")
_LISTENERS: dict[Libraries, str] = {
    ("net/http", "google.golang.org/grpc"): "ListenAndServe ListenAndServeTLS Serve",
    _GO_ROUTERS: "Run RunTLS Start StartTLS StartAutoTLS StartServer Listen ListenTLS",
}
"""Of several programs that share the code that makes a server, these tell which one runs it."""
_SERVERS: dict[Libraries, str] = {
    ("org.springframework",): "SpringBootApplication SpringCloudApplication runApplication SpringApplicationBuilder",
    ("org.springframework.boot.SpringApplication", "io.micronaut.runtime", "io.quarkus.runtime"): "run",
    ("jakarta.ws.rs", "javax.ws.rs"): "ApplicationPath",
    ("io.ktor.server",): "embeddedServer routing",
    ("io.grpc",): "forPort newServerBuilderForPort",
    ("org.apache.dubbo.config.spring",): "EnableDubbo",
    ("io.javalin.Javalin", "@nestjs/core"): "create createMicroservice",
    ("express", "fastify", "koa", "hono", "http", "https", "node:http", "@hapi/hapi", "restify"): "listen createServer",
    ("@grpc/grpc-js", "grpc"): "bindAsync server",
    ("fastapi", "flask", "sanic", "litestar", "starlette", "quart"): "FastAPI Flask Sanic Litestar Starlette Quart",
    ("django.core",): "get_wsgi_application get_asgi_application",
    ("aiohttp.web", "celery"): "run_app Celery",
    ("net/http",): "ListenAndServe ListenAndServeTLS Serve",
    _GO_ROUTERS: "Default New",
    ("google.golang.org/grpc",): "NewServer",
}
_FRONTENDS: dict[Libraries, str] = {
    ("react-dom",): "createRoot hydrateRoot render",
    ("vue",): "createApp Vue",
    ("@angular/platform-browser",): "bootstrapApplication platformBrowserDynamic",
}
_DIALECTS = "github.com/jinzhu/gorm/dialects/"
"""Importing one brings in a database's driver, which go.mod then lists only as indirect."""
_STARTS = [
    (kind, libraries, frozenset(names.split()))
    for kind, table in (("server", _SERVERS), ("frontend", _FRONTENDS), ("listens", _LISTENERS))
    for libraries, names in table.items()
]
_NAMES = frozenset(name for _, _, names in _STARTS for name in names)


def possible_starts(sources: "Sources") -> dict[str, list[tuple[str, int]]]:
    """More than `facts_in` finds, from imports and text alone, so that no call has to be resolved."""
    importers = defaultdict(set)
    for use in sources.external_imports:
        importers[use.name].add(use.file)
    text_of = cache(lambda path: sources.repository.read(path) or "")
    found = defaultdict(list)
    for kind, libraries, names in (start for start in _STARTS if start[0] != "listens"):
        called = re.compile(rf"\b(?:{'|'.join(names)})\b")
        related = (name for name in importers if name.startswith(libraries) or libraries[0].startswith(name))
        for path in sorted({path for name in related for path in importers[name]}):
            # An application is often made in one file, and told to listen in another.
            if sources.files[path].role == "production" and ("listen" in names or called.search(text_of(path))):
                found[path].append((kind, 1))
    for file in sources.production:
        if LANGUAGES[file.language].imports_folders and "func main(" in text_of(file.path):
            found[file.path].append(("main", 1))
    return found


def facts_in(usages: "Usages") -> list[tuple[str, int]]:
    """Each is `server`, `frontend`, `listens`, `main`, a dialect or an annotation, with its line."""
    module = usages.module
    if module.file.role != "production":
        return []
    calls = LibraryCalls.of(usages)
    found = {
        kind: site.call.line
        for site in calls.named(_NAMES)
        for kind, libraries, names in _STARTS
        if site.name in names and calls.is_from(site, libraries, or_untyped=site.name in ("listen", "bindAsync"))
    }
    for symbol in module.declared:
        if symbol.qualified == "main" and module.traits.package_scope:
            found["main"] = symbol.node.line
    found |= {f"@{name}": sites[0].call.line for name, sites in calls.by_name.items() if name.startswith("Enable")}
    found |= {used.module: used.line for used in module.file.imports if used.module.startswith(_DIALECTS)}
    return list(found.items())
