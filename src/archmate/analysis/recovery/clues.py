"""Evidence of a file's role, from its path, name and imports. A syntax tree is seldom needed."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from archmate.analysis.locations import build_folders, main_files, package_folders, word_set
from archmate.graph.codebase import Codebase
from archmate.languages.facts import SourceFile
from archmate.languages.file_kinds import component_framework
from archmate.languages.registry import LANGUAGES, Language

WHEN_SERVING = word_set(
    "api apis web rest resource resources route routes router routers handler handlers view views viewsets "
    "endpoint endpoints"
)
"""Words that name controllers only where the code takes requests."""
_SERVERS = (
    *("org.springframework.web.", "org.springframework.stereotype.Controller", "org.springframework.graphql"),
    *("javax.ws.rs", "jakarta.ws.rs", "javax.servlet", "jakarta.servlet", "io.ktor.server", "io.ktor.application"),
    *("io.ktor.routing", "io.micronaut.http", "io.javalin", "io.vertx.ext.web", "com.netflix.graphql", "play.mvc"),
    *("express", "koa", "@koa/", "fastify", "hono", "@hapi/", "@nestjs/", "routing-controllers", "egg", "@adonisjs/"),
    *("inversify-express", "tsoa", "@midwayjs/", "fastapi", "flask", "django", "rest_framework", "starlette", "ninja"),
    *("aiohttp", "sanic", "tornado", "litestar", "net/http", "github.com/gin-gonic/", "github.com/labstack/echo"),
    *("github.com/go-chi/", "github.com/gofiber/", "github.com/gorilla/mux", "google.golang.org/grpc"),
    *("github.com/beego/", "github.com/astaxie/beego", "github.com/cloudwego/hertz", "github.com/gogf/"),
)
_SCREENS = (
    *("android.app.", "android.view.", "android.widget.", "androidx.appcompat", "androidx.fragment"),
    *("androidx.compose.foundation", "androidx.compose.material", "javafx.scene", "javax.swing"),
    "org.jetbrains.compose.web",
    *("react", "vue", "@angular/", "svelte", "PyQt", "PySide", "tkinter"),
)
_INJECTORS = (
    *("org.koin.", "dagger.", "me.tatarka.inject.annotations.Provides", "me.tatarka.inject.annotations.Component"),
    *("com.google.inject.AbstractModule", "org.springframework.context.annotation.Bean"),
)
_GO_STORES = (
    *("database/sql", "gorm.io/", "github.com/jinzhu/gorm", "xorm.io/", "github.com/go-xorm/", "go.mongodb.org/"),
    *("github.com/jmoiron/sqlx", "github.com/jackc/pgx", "github.com/uptrace/bun", "entgo.io/"),
)
_LIKE_A_ROUTE = r"""(?i)@[\w.]+\(\s*["']["'/]|\.(?:\w*route|get|post|put|patch|delete|all|add_url_rule)\(\s*["'`]/"""
_WORD = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+"
_TRAILING_NOISE = frozenset(("impl", "v", "implementation"))
_MIN_SHARE_OF_A_LANGUAGE = 0.25
_MIN_SHARE_OF_SCREENS = 0.2


class Clues(NamedTuple):
    file: SourceFile
    module: tuple[str, ...]
    folders: tuple[str, ...]
    """Below the folders that all of the application shares."""
    words: tuple[str, ...]
    """Of the file's name, in lower case and without `Impl` or a version. Never empty."""
    serves: bool
    """It imports a web framework, or declares endpoints on a router that it is given."""
    shows: bool
    """It imports a user interface toolkit."""

    @property
    def language(self) -> Language:
        return LANGUAGES[self.file.language]

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def injects(self) -> bool:
        """It tells a dependency injector how to build the application."""
        named = self.words[-1] in ("module", "modules", "component", "config", "configuration")
        return named and any(used.module.startswith(_INJECTORS) for used in self.file.imports)

    @property
    def stores(self) -> bool:
        """It is Go that imports a database library."""
        return any(used.module.startswith(_GO_STORES) for used in self.file.imports)

    @property
    def suffix_sign(self) -> str:
        """The name's last word as a glob would spell it: `*Controller`, `*.service` or `views`."""
        stem = self.path.rpartition("/")[2].rpartition(".")[0]
        start = stem.lower().rfind(self.words[-1])
        word = stem[start : start + len(self.words[-1])]
        return word if start <= 0 else f"*{stem[start - 1].strip()}{word}" if stem[start - 1] in "._-" else f"*{word}"


def normal(folder: str) -> str:
    return folder.lower().replace("_", "").replace("-", "")


def applications(codebase: Codebase) -> list[list[Clues]]:
    """The files of each language that matters here. A frontend counts only where there is no backend."""
    serving, showing = _serving_and_showing(codebase)
    families = defaultdict(list)
    for file in main_files(codebase):
        families[LANGUAGES[file.language].family].append(file)
    scripts = [file for files in families.values() for file in files if LANGUAGES[file.language].runs_in_browser]
    frontend = _frontend(scripts, codebase, serving, showing)
    backends = [[file for file in files if file.path not in frontend] for files in families.values()]
    groups = backends if serving - frontend else list(families.values())
    if serving - frontend:
        serving |= _declaring([file for files in groups for file in files if file.path not in serving], codebase)
    least = _MIN_SHARE_OF_A_LANGUAGE * max(map(len, groups), default=0)
    return [_clues(files, serving, showing) for files in groups if files and len(files) >= least]


def frontend_beside_a_backend(codebase: Codebase) -> set[str]:
    """Empty unless the repository has both."""
    serving, showing = _serving_and_showing(codebase)
    scripts = [file for file in codebase.files.values() if LANGUAGES[file.language].runs_in_browser]
    frontend = _frontend(scripts, codebase, serving, showing)
    return frontend if serving - frontend else set()


def clients_beside_a_backend(codebase: Codebase) -> set[str]:
    """The files of the JVM build modules that hold or launch screens. Empty unless another module serves."""
    serving, showing = _serving_and_showing(codebase)
    if not serving or not showing:
        return set()
    modules = defaultdict(set)
    for file in main_files(codebase):
        if LANGUAGES[file.language].declares_packages:
            modules[tuple(build_folders(file))].add(file.path)
    others = [paths for paths in modules.values() if paths.isdisjoint(serving)]
    if len(others) == len(modules):
        return set()
    clients = {path for group in others if len(group & showing) >= _MIN_SHARE_OF_SCREENS * len(group) for path in group}
    launchers = {edge.source for edge in codebase.edges if edge.target in clients}
    return clients.union(*(paths for paths in others if not paths.isdisjoint(launchers)))


def _serving_and_showing(codebase: Codebase) -> tuple[set[str], set[str]]:
    names = {use.name for use in codebase.external_imports if not use.name.startswith("reactor.")}  # not React
    servers, screens = ({name for name in names if name.startswith(kind)} for kind in (_SERVERS, _SCREENS))
    return (
        {use.file for use in codebase.external_imports if use.name in servers},
        {use.file for use in codebase.external_imports if use.name in screens},
    )


def _declaring(files: list[SourceFile], codebase: Codebase) -> set[str]:
    """Those named for serving that declare endpoints. Finding endpoints is slow, so the text must suggest one first."""
    likely = {
        file.path
        for file in files
        if not LANGUAGES[file.language].declares_packages
        and not WHEN_SERVING.isdisjoint(re.split("[/._-]", file.path.lower()))
        and re.search(_LIKE_A_ROUTE, codebase.repository.read(file.path) or "")
    }
    return likely and likely & {endpoint.file for endpoint in codebase.declared_routes.endpoints}


def _frontend(files: list[SourceFile], codebase: Codebase, serving: set[str], showing: set[str]) -> set[str]:
    """The scripts of every npm or Nx package that shows more than it serves, and those that a server only hands out."""
    roots = {path.rpartition("/")[0] for path in codebase.repository.named("package.json", "project.json")}
    root_of = {}
    balance: Counter[str] = Counter()
    for file in files:
        folder = file.path
        while (folder := folder.rpartition("/")[0]) and folder not in roots:
            pass
        root_of[file.path] = folder
        balance[folder] += (file.path in serving) - (file.path in showing or bool(component_framework(file.path)))
    is_node_server = any(number > 0 for number in balance.values())
    frontend = {path for path, root in root_of.items() if balance[root] < 0 or not is_node_server}
    return frontend - _servers_among(frontend, root_of, serving, showing)


def _servers_among(frontend: set[str], root_of: dict[str, str], serving: set[str], showing: set[str]) -> set[str]:
    """A package with a web framework and controllers holds a backend too: its folders that have no screens."""
    roots = {root_of[path] for path in frontend & serving}
    folder_of = {
        path: (root, path.removeprefix(root).lstrip("/").removeprefix("src/").partition("/")[0])
        for path in frontend
        if (root := root_of[path]) in roots
    }
    screens = {folder for path, folder in folder_of.items() if path in showing or component_framework(path)}
    rest = {path for path, folder in folder_of.items() if folder not in screens}
    backends = {root_of[path] for path in rest if "/controllers/" in f"/{path}"}
    return {path for path in rest if root_of[path] in backends}


def _clues(files: list[SourceFile], serving: set[str], showing: set[str]) -> list[Clues]:
    packages = [package_folders(file) for file in files]
    shared = next((depth for depth, names in enumerate(zip(*packages, strict=False)) if len(set(names)) > 1), None)
    start = min(map(len, packages)) if shared is None else shared
    words_in = re.compile(_WORD).findall
    clues = []
    for file, package in zip(files, packages, strict=True):
        words = [word.lower() for word in words_in(file.path.rpartition("/")[2].rpartition(".")[0])]
        while words and words[-1] in _TRAILING_NOISE:
            words.pop()
        module, folders = tuple(build_folders(file)), tuple(package[start:])
        clues.append(Clues(file, module, folders, tuple(words or [""]), file.path in serving, file.path in showing))
    return clues
