"""Recognising MVC, MVVM and MVP from the role of each file."""

from collections import Counter, defaultdict

from archmate.analysis.locations import word_set
from archmate.analysis.recovery.clues import WHEN_SERVING, Clues, clients_beside_a_backend, normal
from archmate.analysis.recovery.storage import storage_and_logic, without_false_repositories
from archmate.analysis.recovery.styles import Placement, Style, StyleMatch, roles_by_word
from archmate.graph.codebase import Codebase
from archmate.languages.registry import import_unit
from archmate.phrase import Phrase, listed

_ANNOTATIONS = roles_by_word(
    controller="RestController Controller",
    service="Service",
    repository="Repository Mapper",
    model="Entity MappedSuperclass Embeddable Document TableName",
)
_ANNOTATORS = ("org.springframework.", "javax.persistence", "jakarta.persistence", "org.apache.ibatis", "com.baomidou")
_SUFFIXES = roles_by_word(
    controller="controller controllers",
    service="service services facade facades",
    repository="repository repositories repo dao crud",
    model="entity entities models",
)
_FOLDERS = _SUFFIXES | roles_by_word(repository="repos daos dal persistence", model="model domain pojo po dataobject")
_PLAIN = word_set(
    "dto dtos vo bo request requests response responses req resp param params form forms schemas serializers "
    "exception exceptions error errors enum enums constant constants types util utils helper helpers config "
    "configuration properties module di middleware middlewares deps dependencies convert converter init info "
    "admin apps urls validators"
)
"""Words for what every layer may share, or for wiring, which may use every layer."""
_PLAIN_FOLDERS = _PLAIN - {"module", "init", "info", "admin", "apps"} | {"management"}
_HANDLERS = word_set("handler handlers controller controllers")
_HELPERS = word_set("helper helpers util utils")
_TECHNICAL = word_set(
    "service cache redis prisma database db config logger logging password security hash hashing crypto encryption "
    "eventbus"
)
"""A CacheService or a PrismaService holds no business logic, and stands below the repositories that use it."""
_SEEDING = word_set("seeds seeder seeders seeding")
"""Code that fills a new database stands beside the repositories, but drives the layers above them."""
_SCREENS = frozenset(("activity", "fragment", "screen", "dialog", "page", "view", "window", "component"))
_DATA = frozenset(("data", "model", "models", "domain", "repository", "repositories", "entity", "dao", "db"))
_LOWER_LAYERS = {
    "service": Phrase("services", "服务"),
    "repository": Phrase("repositories", "仓储"),
    "model": Phrase("models", "模型"),
}

_TEXTBOOK_SHARE = 0.6
"""With this share of the files placed, the web framework need not be one that we know."""
_MIN_WRAPPED = 3
_LEAD_OF_PACKAGES = 5
_CLEAR_SHARE = 0.25
_MAX_CONTROLLERS = 0.87
"""Beyond this share of the placed files, the other layers may be chance names, so they must be in use."""
_FAIR_SHARE, _FAIR_SHARE_OF_CONTROLLERS = 0.12, 0.04


def read_mvc(files: list[Clues], codebase: Codebase) -> StyleMatch | None:
    if not any(clues.serves or "controller" in clues.path.lower() for clues in files):
        return None
    clients = clients_beside_a_backend(codebase)
    files = [clues for clues in files if clues.path not in clients]
    mybatis = any(path.endswith("Mapper.xml") for path in codebase.repository.paths)
    placements = mvc_roles(files, mybatis)
    wrapped = _behind_a_wrapper(files, placements, codebase)
    placements |= wrapped
    placements = _without_outliers(placements, files)
    placements = without_false_repositories(files, placements, codebase)
    placements |= storage_and_logic([clues for clues in files if not _is_set_up(clues)], placements, codebase)
    sizes = Counter(placement.role for placement in placements.values())
    served = bool(wrapped) or _is_served(files, placements, codebase)
    candidates = sum(clues.path in placements or not _is_plain(clues) for clues in files) or 1
    share = len(placements) / candidates
    fair = (
        share >= _FAIR_SHARE
        and len(placements) - sizes["controller"] > 1
        and sizes["controller"] / candidates >= _FAIR_SHARE_OF_CONTROLLERS
    )
    textbook = share >= _TEXTBOOK_SHARE and sizes["controller"] and sizes["service"] and len(sizes) > 2
    if not ((served or textbook) and _has_lower_layers(placements, codebase) and (share >= _CLEAR_SHARE or fair)):
        return None
    reason = Phrase("Controllers take web requests, above {}.", "控制器接收 Web 请求，其下是{}。")
    lower = listed(name for role, name in _LOWER_LAYERS.items() if sizes[role])
    return StyleMatch("mvc", placements, [reason.fill(lower)])


def _is_served(files: list[Clues], placements: dict[str, Placement], codebase: Codebase) -> bool:
    """A controller imports a web framework or, as with Koa and Express, gets its requests from a script that does."""
    controllers = {path for path, placement in placements.items() if placement.role == "controller"}
    if any(clues.serves and clues.path in controllers for clues in files):
        return True
    routers = {clues.path for clues in files if clues.serves and clues.language.runs_in_browser}
    return any(edge.source in routers and edge.target in controllers for edge in codebase.edges)


def _behind_a_wrapper(files: list[Clues], placements: dict[str, Placement], codebase: Codebase) -> dict[str, Placement]:
    """Handlers that see the web framework only through the project's own types.

    Their folder is named for serving, is used by a file that does serve, and is where the services are used.
    """
    roles = {path: placement.role for path, placement in placements.items()}
    folders = defaultdict(list)
    for clues in files:
        if (
            clues.folders
            and normal(clues.folders[-1]) in WHEN_SERVING
            and clues.path not in roles
            and not _is_plain(clues)
        ):
            folders[clues.folders].append(clues.path)
    if "service" not in roles.values() or max(map(len, folders.values()), default=0) < _MIN_WRAPPED:
        return {}
    serving = {clues.path for clues in files if clues.serves and clues.path not in roles}
    mounted, calling = set[str](), set[str]()
    for edge in codebase.edges:
        used = [file.path for file in codebase.files_at(edge.target)]
        mounted.update(used if edge.source in serving else ())
        if any(roles.get(path) == "service" for path in used):
            calling.add(edge.source)
    return {
        path: Placement("controller", folder[-1], f"{folder[-1]}/")
        for folder, paths in folders.items()
        if not mounted.isdisjoint(paths) and 2 * len(calling.intersection(paths)) > len(paths) >= _MIN_WRAPPED
        for path in paths
    }


def _without_outliers(placements: dict[str, Placement], files: list[Clues]) -> dict[str, Placement]:
    """Where Go packages hold a role, a `language_model.go` in some other package does not have it.

    Nor does any `model.go`, where only the packages of models use a database: it holds another service's messages.
    """
    go = {path: placement for path, placement in placements.items() if import_unit(path) != path}
    in_packages = Counter(placement.role for placement in go.values() if placement.sign.endswith("/"))
    by_name = {
        path: placement.role for path, placement in go.items() if not placement.sign.endswith(("/", "controller"))
    }
    outnumbered = {role for role, n in Counter(by_name.values()).items() if in_packages[role] > _LEAD_OF_PACKAGES * n}
    storing = {clues.path for clues in files if clues.path in go and clues.stores}
    named = {path.rpartition("/")[0] for path, role in by_name.items() if role == "model"}
    stored = {path.rpartition("/")[0] for path in storing}
    if any(go[path].role == "model" for path in storing) and named.isdisjoint(stored):
        outnumbered.add("model")
    return {path: placement for path, placement in placements.items() if by_name.get(path) not in outnumbered}


def read_screens(files: list[Clues]) -> StyleMatch | None:
    view_models = {clues.path for clues in files if "".join(clues.words[-2:]).endswith(("viewmodel", "viewmodels"))}
    presenters = {clues.path for clues in files if clues.words[-1] == "presenter"}
    style: Style = "mvp" if len(presenters) > len(view_models) else "mvvm"
    middle = Placement("presenter", "", "*Presenter") if style == "mvp" else Placement("viewmodel", "", "*ViewModel")
    between = presenters if style == "mvp" else view_models
    placements = {
        clues.path: found for clues in files if (found := middle if clues.path in between else _screen(clues, style))
    }
    features = {path.rpartition("/")[0] for path in between}
    for clues in files:
        if clues.path.rpartition("/")[0] in features and _is_composable(clues):
            placements.setdefault(clues.path, Placement("view", "", "Compose"))
    views = sum(placement.role == "view" for placement in placements.values())
    if not views or 10 * len(between) < views or len(placements) < _CLEAR_SHARE * len(files):
        return None
    reason = Phrase("{} classes stand between the screens and the data.", "{} 类位于界面与数据之间。")
    return StyleMatch(style, placements, [reason.fill(middle.sign)])


def mvc_roles(files: list[Clues], mybatis: bool = False) -> dict[str, Placement]:
    known = _FOLDERS | ({"mapper": "repository", "mappers": "repository"} if mybatis else {})
    containers = _containers(files)
    placements = {}
    for clues in files:
        by_folder = _by_folder(clues, known, containers)
        # Go's imports name whole packages, and a model may well be called GitRepository.
        folder_decides = by_folder and (clues.language.imports_folders or _is_model_folder(clues.folders[-1]))
        # But `service/model/AiModelService` is a service, of a feature that is called model.
        folder_decides = folder_decides and not (
            by_folder and by_folder.role == "model" and _is_a_feature(clues, known)
        )
        found = _by_annotation(clues) or (by_folder if folder_decides else _by_name(clues, by_folder))
        if found and not _only_sounds_like(found.role, clues):
            placements[clues.path] = found
    return placements


def _is_a_feature(clues: Clues, known: dict[str, str]) -> bool:
    """Its name ends in the role of a folder around it, other than that of the models."""
    role = _SUFFIXES.get(clues.words[-1], "model")
    return role != "model" and role in (known.get(normal(folder)) for folder in clues.folders)


def _only_sounds_like(role: str, clues: Clues) -> bool:
    if (role != "controller" and not _HELPERS.isdisjoint(clues.folders)) or clues.injects:
        return True
    if role == "model" and not _HANDLERS.isdisjoint(clues.folders[:-1]) and _is_model_folder(clues.folders[-1]):
        return True  # what the handlers show, and not what is stored
    if role == "service" and _TECHNICAL.issuperset(clues.words) and clues.words != ("service",):
        return True
    return role in ("service", "repository") and not _SEEDING.isdisjoint((*clues.folders, *clues.words))


def _has_lower_layers(placements: dict[str, Placement], codebase: Codebase) -> bool:
    controllers = {path for path, placement in placements.items() if placement.role == "controller"}
    if len(controllers) < _MAX_CONTROLLERS * len(placements):
        return True
    lower = placements.keys() - controllers
    users = {edge.source for edge in codebase.edges if edge.source in controllers and edge.target in lower}
    return 2 * len(users) >= len(controllers)


def _screen(clues: Clues, style: Style) -> Placement | None:
    if "di" in clues.folders or clues.words[-1] == "module" or clues.injects:
        return None
    # In MVP a FooView is mostly the interface that the presenter talks to, and then it imports no toolkit.
    named = clues.words[-1] in (("activity", "fragment") if style == "mvp" and not clues.shows else _SCREENS)
    if clues.language.declares_packages and not clues.shows:
        named &= clues.words[-1] in ("activity", "fragment", "dialog")  # a CommentsPage is a page of results
    data = next((folder for folder in clues.folders if folder.lower() in _DATA), None)
    if named and (clues.shows or not data) and clues.words[-2:] != ("mvp", "view"):
        return Placement("view", "", clues.suffix_sign)
    if clues.shows:
        return None
    if clues.words[-1] in ("repository", "dao"):
        return Placement("model", data or "", f"{data}/" if data else clues.suffix_sign)
    in_a_screen = not {"ui", "view", "presentation"}.isdisjoint(clues.folders)
    return Placement("model", data, f"{data}/") if data and not in_a_screen else None


def _is_composable(clues: Clues) -> bool:
    """It lays out a screen, which in Compose needs no name of any pattern."""
    return any(used.module.startswith("androidx.compose.foundation.layout") for used in clues.file.imports)


def _by_annotation(clues: Clues) -> Placement | None:
    for imported in clues.file.imports:
        if imported.module.startswith(_ANNOTATORS):
            name = imported.name or imported.module.rpartition(".")[2]
            package = imported.module if imported.name else imported.module.rpartition(".")[0]
            if not package.endswith(("stereotype", "annotation", "annotations", "persistence", "mapping")):
                continue
            for used in _ANNOTATIONS if name == "*" else [name]:
                if used in _ANNOTATIONS and (name != "*" or _star_gives(package, used, clues)):
                    return _annotated(clues, used)
    return None


def _star_gives(package: str, name: str, clues: Clues) -> bool:
    homes = {"RestController": "bind.annotation", "Entity": "persistence", "MappedSuperclass": "persistence"}
    return name in clues.file.references and package.endswith(homes.get(name, "stereotype"))


def _annotated(clues: Clues, annotation: str) -> Placement | None:
    role = _ANNOTATIONS[annotation]
    if role == "service" and _SUFFIXES.get(clues.words[-1], role) != role:
        return None  # @Service is often put on any bean
    word = next((folder for folder in reversed(clues.folders) if _FOLDERS.get(folder) == role), "")
    return Placement(role, word, f"@{annotation}")


def _by_name(clues: Clues, by_folder: Placement | None) -> Placement | None:
    last = clues.words[-1]
    if by_folder and by_folder.role == "controller" and (clues.words[0] == "controller" or last == "crud"):
        return by_folder
    role = _SUFFIXES.get(last) or ("model" if last == "model" and not clues.language.declares_packages else "")
    if (
        not role
        and not by_folder
        and clues.serves
        and not _only_raises(clues)
        and last in WHEN_SERVING
        and not _is_plain(clues)
    ):
        # An exception handler or a client's Api interface imports the web framework too.
        role = "" if clues.language.declares_packages and last not in ("resource", "routes") else "controller"
    if not role or (by_folder and by_folder.role == role):
        return by_folder
    return None if _is_plain(clues) else Placement(role, last, clues.suffix_sign)


def _by_folder(clues: Clues, known: dict[str, str], containers: set[tuple[str, ...]]) -> Placement | None:
    for depth in range(len(clues.folders), 0, -1):
        folder = clues.folders[depth - 1]
        word = normal(folder)
        if word in _PLAIN_FOLDERS or clues.folders[:depth] in containers:
            return None
        role = known.get(word) or ("controller" if word in WHEN_SERVING and _takes_requests(clues) else None)
        if role:
            is_converter = any(imported.module.startswith("org.mapstruct") for imported in clues.file.imports)
            is_shared = role != "model" and clues.words[-1] in _PLAIN - {"admin", "info", "config"}
            return None if is_converter or is_shared else Placement(role, folder, f"{folder}/")
    return None


def _takes_requests(clues: Clues) -> bool:
    if clues.language.declares_packages:
        return clues.serves and any(".ws.rs" in used.module or "ktor" in used.module for used in clues.file.imports)
    return clues.serves and not _only_raises(clues)


def _only_raises(clues: Clues) -> bool:
    """It takes no more from FastAPI than any layer needs to report an error."""
    taken = {used.name for used in clues.file.imports if used.module.startswith(("fastapi", "starlette"))}
    return bool(taken) and taken <= {"HTTPException", "status"}


def _containers(files: list[Clues]) -> set[tuple[str, ...]]:
    """Folders such as `services/` that hold applications or features, with controllers or models of their own."""
    apps = {
        clues.folders for clues in files if clues.words == ("models",) and clues.folders[-1:] in (("api",), ("web",))
    }
    return apps | {
        clues.folders[:depth]
        for clues in files
        for inner, word in enumerate((*clues.folders, clues.words[-1]))
        if _SUFFIXES.get(word) == "controller" or (clues.serves and word in ("handler", "handlers", "routes", "views"))
        for depth in range(1, inner + 1)
        if _FOLDERS.get(clues.folders[depth - 1], "controller") != "controller" and (inner > depth or word != "handler")
    }


def _is_model_folder(folder: str) -> bool:
    return folder != "domain" and _FOLDERS.get(folder) == "model"


def _is_set_up(clues: Clues) -> bool:
    """It prepares a database, and may use any layer for that. A Go file cannot be told from its package."""
    if clues.language.imports_folders:
        return not _SEEDING.isdisjoint(clues.folders)
    return (
        _is_plain(clues)
        or clues.injects
        or not (_SEEDING | {"init", "seed"}).isdisjoint((*clues.folders, *clues.words))
    )


def _is_plain(clues: Clues) -> bool:
    return clues.words[-1] in _PLAIN or (bool(clues.folders) and clues.folders[-1] in _PLAIN_FOLDERS)
