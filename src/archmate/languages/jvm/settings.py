"""An application's settings, as Spring Boot, Quarkus and Dropwizard read them when no option is given."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import TYPE_CHECKING

from archmate.languages.jvm.placeholders import fill
from archmate.languages.jvm.properties import parse_properties
from archmate.repository.repository import Repository

if TYPE_CHECKING:
    from yaml import Node

_PROFILE_CONDITIONS = ("spring.config.activate.on-profile", "spring.profiles")
_MAX_ENTRIES = 20_000


class Settings(dict[str, str]):
    """`context-path`, `contextPath` and `context_path` are one key."""

    def get(self, key: str, default: str | None = None) -> str | None:  # type: ignore[override]
        return super().get(_relaxed(key), default)

    def add(self, entries: Mapping[str, str]) -> None:
        self.update((_relaxed(key.removeprefix("%prod.")), value) for key, value in entries.items())

    def first(self, *keys: str) -> str:
        """The value of the first key that is set, with its placeholders still in it."""
        return next(filter(None, map(self.get, keys)), "")


def read_settings(repository: Repository, modules: list[str]) -> Settings:
    """Later modules override earlier ones."""
    resources = [
        posixpath.join(module, "src/main/resources", folder) for module in modules for folder in ("", "config")
    ]
    settings = Settings()
    _add_files(repository, settings, resources, "", [])
    active = fill(settings.first("spring.profiles.active"), settings) or "default"
    profiles = [*re.findall(r"[\w-]+", settings.first("spring.profiles.include")), *re.findall(r"[\w-]+", active)][:20]
    for suffix in ("", *(f"-{profile}" for profile in profiles)):
        _add_files(repository, settings, resources, suffix, profiles)
    return settings


def read_dropwizard_settings(repository: Repository, module: str) -> Settings:
    """Its file has no fixed name, and by custom lies at the top of the module."""
    settings = Settings()
    for path in repository.paths:
        is_candidate = path.endswith((".yml", ".yaml")) and posixpath.dirname(path) == module
        if is_candidate and re.search("rootPath|applicationContextPath", repository.read(path) or ""):
            for document in _documents(repository, path):
                settings.add(document)
    return settings


def _add_files(repository: Repository, settings: Settings, folders: list[str], suffix: str, active: list[str]) -> None:
    names = [
        f"{name}{suffix}.{kind}" for name in ("bootstrap", "application") for kind in ("yaml", "yml", "properties")
    ]
    for path in (posixpath.join(folder, name) for folder in folders for name in names):
        for document in _documents(repository, path):
            wanted = re.findall(r"[!\w-]+", " ".join(document.get(key, "") for key in _PROFILE_CONDITIONS))
            if not wanted or any((name.lstrip("!") in active) != name.startswith("!") for name in wanted):
                settings.add(document)


def _documents(repository: Repository, path: str) -> list[dict[str, str]]:
    text = (repository.read(path) or "").replace("\\${", "${")  # Gradle's `expand` takes the backslash off
    if not text:
        return []
    if path.endswith(".properties"):
        return list(map(parse_properties, re.split(r"(?m)^[#!]---$", text)))
    import yaml

    quoted = re.sub(r"(?m)(?<=: )@[\w.-]++@", r"'\g<0>'", text)  # Maven fills these in before YAML sees them
    try:
        roots = yaml.compose_all(quoted, yaml.SafeLoader)
        return [dict(filter(None, islice(_entries("", root), _MAX_ENTRIES))) for root in roots]
    except (yaml.YAMLError, RecursionError):
        repository.problems[path] = "not valid YAML"
        return []


def _entries(key: str, node: "Node") -> Iterator[tuple[str, str] | None]:
    """One item for every node, so that the caller can bound what aliases expand to."""
    from yaml import MappingNode, SequenceNode

    scalars = [item.value for item in (node.value if isinstance(node, SequenceNode) else [node])]
    yield (key, ",".join(scalars)) if all(isinstance(scalar, str) for scalar in scalars) else None
    if isinstance(node, MappingNode):
        for name, value in node.value:
            if isinstance(name.value, str):
                yield from _entries(key if name.value == "<<" else f"{key}.{name.value}".lstrip("."), value)


def _relaxed(key: str) -> str:
    return key.replace("-", "").replace("_", "").lower()
