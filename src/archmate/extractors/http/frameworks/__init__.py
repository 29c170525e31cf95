"""The table of web frameworks. A framework's module is imported only when a repository uses it."""

from typing import NamedTuple


class Entry(NamedTuple):
    module: str
    class_name: str
    libraries: tuple[str, ...]
    """Production code that imports one of these, or something under it, uses the framework."""


FRAMEWORKS = (
    Entry("chi", "Chi", ("github.com/go-chi/chi",)),
    Entry("django", "Django", ("django", "rest_framework")),
    Entry("echo", "Echo", ("github.com/labstack/echo",)),
    Entry("express", "Express", ("express", "express-promise-router", "express-serve-static-core")),
    Entry("fastapi", "FastApi", ("fastapi",)),
    Entry("fastify", "Fastify", ("fastify", "@fastify", "fastify-plugin", "fastify-autoload")),
    Entry("fiber", "Fiber", ("github.com/gofiber/fiber",)),
    Entry(
        "flask",
        "Flask",
        ("flask", "quart", "apiflask", "flask_restful", "flask_restx", "flask_restplus", "flask_smorest", "werkzeug"),
    ),
    Entry("gin", "Gin", ("github.com/gin-gonic/gin",)),
    Entry("gorilla", "Gorilla", ("github.com/gorilla/mux",)),
    Entry("httprouter", "HttpRouter", ("github.com/julienschmidt/httprouter",)),
    Entry("jaxrs", "JaxRs", ("jakarta.ws.rs", "javax.ws.rs")),
    Entry(
        "koa",
        "Koa",
        (
            "koa",
            "@koa/router",
            "koa-router",
            "koa-mount",
            "koa-compose",
            "koa-route",
            "koa-combine-routers",
            "koa-swagger-decorator",
            "lin-mizar",
        ),
    ),
    Entry("ktor", "Ktor", ("io.ktor.server", "io.ktor.routing", "io.ktor.application", "io.ktor.locations")),
    Entry("nestjs", "NestJS", ("@nestjs/common", "@nestjs/core")),
    Entry("nethttp", "NetHttp", ("net/http",)),
    Entry("nextjs", "NextJs", ("next",)),
    Entry(
        "router_functions",
        "RouterFunctions",
        (
            "org.springframework.web.reactive.function.server",
            "org.springframework.web.servlet.function",
            "org.springdoc.webflux.core.fn",
            "org.springdoc.webmvc.core.fn",
        ),
    ),
    Entry(
        "spring",
        "Spring",
        ("org.springframework.web", "org.springframework.http", "org.springframework.stereotype.Controller"),
    ),
)
