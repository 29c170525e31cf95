"""The names that each framework gives to tables which the code does not name."""

import re
from collections.abc import Mapping

from archmate.extractors.storage.model import USER_MODEL, Link, Mapped

SETTINGS_FILE = re.compile(
    r"(?:^|/)(?:(?:application|bootstrap)[\w-]*\.(?:ya?ml|properties)|pom\.xml|build\.gradle(?:\.kts)?"
    r"|libs\.versions\.toml|config/config\.json|(?:app|conf|config)\.(?:ini|toml|ya?ml)"
    r"|\w*settings\w*(?:/\w+)?\.py)$"
)
_OPTIONS = {
    "spring boot": ("boot", r"spring-boot|springframework\.boot"),
    "exact names": ("StandardImpl", r"(?m)^[^#\n]*PhysicalNamingStrategyStandardImpl"),
    "no lazy json": ("-", r"jackson-datatype-hibernate|open-in-view *[:=] *false"),
    "mybatis prefix": ("refix", r"""(?m)^[\w .-]*table-?[pP]refix *[:=] *["']?(\w+)"""),
    "gorm prefix": ("TablePrefix", r'TablePrefix:\s*"(\w+)"'),
    "computed prefix": ("Table", r"DefaultTableNameHandler *=|TablePrefix: *\w"),
    "configured prefix": ("refix", r"""(?im)^ *table[_-]?prefix *[:=] *["']?(\w+)["']? *$"""),
    "singular": ("SingularTable", r"SingularTable(?::\s*|\()true"),
    USER_MODEL: (USER_MODEL, rf"""(?m)^\s*{USER_MODEL}\s*=\s*["']([\w.]+)"""),
    "camel case": ("CamelCasePlugin", r"new CamelCasePlugin\("),
    "frozen": ("freezeTableName", r"""define["']?\s*:\s*\{[^{}]*freezeTableName["']?\s*:\s*true"""),
    "underscored": ("underscored", r"""define["']?\s*:\s*\{[^{}]*underscored["']?\s*:\s*true"""),
}
"""Settings for a whole repository: a word that is quick to look for, and the pattern."""


def options_in(text: str) -> dict[str, str]:
    found = {name: re.search(pattern, text) for name, (word, pattern) in _OPTIONS.items() if word in text}
    return {name: match[1] if match.lastindex else "yes" for name, match in found.items() if match}


def table_name(mapped: Mapped, settings: Mapping[str, str]) -> str:
    options = {**settings, **mapped.options}
    name = options.get("name", mapped.name)
    if mapped.persistence == "JPA":
        return _physical(mapped.table or name, options)
    if mapped.persistence == "Kysely" and "camel case" in options:
        return snake_case(mapped.table)
    if mapped.table:
        return unquoted(mapped.table)
    match mapped.persistence:
        case "MyBatis":
            return ""
        case "MyBatis-Plus":
            return options.get("mybatis prefix", "") + _split_at_capitals(name)
        case "XORM":
            return snake_case(name)
        case "Spring Data" if "document" in options:
            return name[:1].lower() + name[1:]
        case "Spring Data" | "TypeORM" | "MikroORM" | "SQLAlchemy":
            return snake_case(name)
        case "SQLModel":
            return name.lower()
        case "Django":
            return f"{options['app']}_{name.lower()}"
        case "Exposed":
            return name.removesuffix("Table")
        case "GORM":
            prefix = options.get("configured prefix" if "computed prefix" in options else "gorm prefix", "")
            return prefix + (snake_case(name) if "singular" in options else _plural(snake_case(name)))
        case "Bun":
            return _plural(snake_case(name))
        case "Mongoose":
            return _plural(name.lower())
        case "Sequelize" if "frozen" not in options:
            return snake_case(_plural(name)) if "underscored" in options else _plural(name)
    return name


def join_table_name(link: Link, source: Mapped, target: Mapped, settings: Mapping[str, str]) -> str:
    """For the side that owns the relation. Both entities have their tables' names."""
    is_implied = link.kind == "many-to-many" and link.owns
    match source.persistence:
        case "JPA" if link.join_table or is_implied:
            other = link.field if "spring boot" in settings or link.kind == "embeds" else target.table
            return _physical(link.join_table.replace("*", "") or f"{source.table}_{other}", settings)
        case _ if link.join_table or not is_implied:
            return unquoted(link.join_table)
        case "Django":
            return f"{source.table}_{link.field}"
        case "TypeORM":
            return snake_case(f"{source.table}_{link.field}_{target.table}")
        case "MikroORM":
            return f"{source.table}_{snake_case(link.field)}"
    return ""


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def unquoted(name: str) -> str:
    """Without its schema too."""
    return re.sub(r"""[`"'\[\]\\]""", "", name).rpartition(".")[2]


def _physical(name: str, options: Mapping[str, str]) -> str:
    """Spring Boot rewrites even the names that the code gives."""
    name = unquoted(name)
    if "spring boot" not in options or "exact names" in options:
        return name
    return re.sub(r"(?<=[a-z\d])(?=[A-Z][a-z\d])", "_", name).lower()


def _split_at_capitals(name: str) -> str:
    return re.sub(r"(?<=.)(?=[A-Z])", "_", name).lower()


def _plural(name: str) -> str:
    from inflection import pluralize

    return pluralize(name)
