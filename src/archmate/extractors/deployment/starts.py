"""Where a file starts a server or a frontend, and which features its annotations switch on."""

from typing import TYPE_CHECKING

from archmate.extractors.library_calls import Libraries, LibraryCalls

if TYPE_CHECKING:
    from archmate.semantics.usages import Usages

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
    ("github.com/gin-gonic/gin", "github.com/labstack/echo", "github.com/gofiber/fiber"): "Default New",
    ("google.golang.org/grpc",): "NewServer",
}
_FRONTENDS: dict[Libraries, str] = {
    ("react-dom",): "createRoot hydrateRoot render",
    ("vue",): "createApp Vue",
    ("@angular/platform-browser",): "bootstrapApplication platformBrowserDynamic",
}
_STARTS = [
    (kind, libraries, frozenset(names.split()))
    for kind, table in (("server", _SERVERS), ("frontend", _FRONTENDS))
    for libraries, names in table.items()
]
_NAMES = frozenset(name for _, _, names in _STARTS for name in names)


def facts_in(usages: "Usages") -> list[tuple[str, int]]:
    """Each is `server`, `frontend`, `main` or an annotation such as `@EnableZuulProxy`, with its line."""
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
    return list(found.items())
