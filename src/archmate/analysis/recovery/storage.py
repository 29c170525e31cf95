"""Assigning MVC roles to ambiguously named folders, when their dependencies confirm the role."""

from collections import defaultdict

from archmate.analysis.locations import word_set
from archmate.analysis.recovery.clues import Clues, normal
from archmate.analysis.recovery.styles import Placement
from archmate.graph.codebase import Codebase

_STORAGE = word_set("database databases db store stores storage datastore")
_LOGIC = word_set("domains logic biz business")
_DATABASE_LIBRARIES = (
    *("sqlalchemy", "sqlmodel", "sqlite3", "psycopg", "asyncpg", "pymysql", "pymongo", "peewee"),
    *("typeorm", "sequelize", "mongoose", "mongodb", "knex", "kysely", "drizzle-orm", "@prisma/client", "mysql2"),
    *("java.sql", "org.jdbi", "org.jooq", "org.springframework.jdbc", "org.jetbrains.exposed"),
)


def storage_and_logic(files: list[Clues], placements: dict[str, Placement], codebase: Codebase) -> dict[str, Placement]:
    """A `database/` that stores the models holds repositories, and a `logic/` that uses those holds services.

    One that only opens the connection stands below the models, and gets no role.
    """
    folders = defaultdict(list)
    for clues in files:
        if clues.folders and normal(clues.folders[-1]) in _STORAGE | _LOGIC:
            folders[clues.module, clues.folders].append(clues)
    if not folders:
        return {}
    roles = {path: placement.role for path, placement in placements.items()}
    uses: defaultdict[str, set[str]] = defaultdict(set)
    for edge in codebase.edges:
        uses[edge.source].update(file.path for file in codebase.files_at(edge.target))
    below_models = {used for path, role in roles.items() if role == "model" for used in uses[path]}

    def users_of(wanted: set[str], members: list[Clues]) -> list[Clues]:
        return [clues for clues in members if not wanted.isdisjoint(map(roles.get, uses[clues.path]))]

    found = {}
    for role, words in (("repository", _STORAGE), ("service", _LOGIC)):
        for (_, (*_, name)), members in folders.items():
            if normal(name) not in words or any(roles.get(clues.path, role) != role for clues in members):
                continue
            users = users_of({"model", "repository"}, members)
            is_borne_out = any(map(_stores, members)) if role == "repository" else users_of({"repository"}, members)
            if is_borne_out and 2 * len(users) >= len(members):
                for clues in members if members[0].language.imports_folders else users:
                    if clues.path not in roles and clues.path not in below_models:
                        found[clues.path], roles[clues.path] = Placement(role, name, f"{name}/"), role
    return found


def without_false_repositories(
    files: list[Clues], placements: dict[str, Placement], codebase: Codebase
) -> dict[str, Placement]:
    """A `repo/` is about something else if it uses no database, and no other layer is beside it or linked to it."""
    stored = {path: placement.sign for path, placement in placements.items() if placement.role == "repository"}
    homes = {path: f"/{path}".partition(f"/{sign}")[0] for path, sign in stored.items() if sign.endswith("/")}
    borne_out = {homes[clues.path] for clues in files if clues.path in homes and _stores(clues)}
    others = ["/" + path for path in placements.keys() - stored.keys()]
    borne_out |= {home for home in set(homes.values()) if any(path.startswith(f"{home}/") for path in others)}
    for source, target, _, _ in codebase.edges if set(homes.values()) - borne_out else ():
        for path in (file.path for file in codebase.files_at(target) if source in placements):
            if path in placements and (path in stored) != (source in stored):
                borne_out.update(homes[end] for end in (path, source) if end in homes)
    return {path: found for path, found in placements.items() if path not in homes or homes[path] in borne_out}


def _stores(clues: Clues) -> bool:
    return clues.stores or any(used.module.startswith(_DATABASE_LIBRARIES) for used in clues.file.imports)
