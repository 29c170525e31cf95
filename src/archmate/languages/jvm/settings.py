"""An application's settings, as Spring Boot, Quarkus and Dropwizard read them when no option is given."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from functools import cache, cached_property, partial
from itertools import islice, product
from typing import TYPE_CHECKING

from archmate.languages.jvm.placeholders import fill
from archmate.languages.jvm.properties import parse_properties
from archmate.repository.repository import Repository

if TYPE_CHECKING:
    from yaml import Node

_PROFILE_CONDITIONS = ("spring.config.activate.on-profile", "spring.profiles")
_NAMES = ("bootstrap", "application")
_CONFIG_CLIENT_KEYS = ("spring.cloud.config.uri", "spring.cloud.config.discovery.service-id")
_KINDS = ("yaml", "yml", "properties")
_IMPORTED = re.compile(r"(?:optional:)?(classpath:/?)?([\w.-][\w./-]*)(\.(?:ya?ml|properties))")
_MAX_PROFILES = 20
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


class SettingsFiles:
    """Each file is parsed once."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._documents = cache(partial(_documents, repository))

    def read(self, modules: list[str]) -> Settings:
        """Later modules override earlier ones."""
        roots = [posixpath.join(module, "src/main/resources") for module in modules]
        settings = Settings()
        self._add_files(settings, roots, "", [])
        profiles = _active_profiles(settings)
        for suffix in ("", *(f"-{profile}" for profile in profiles)):
            self._add_files(settings, roots, suffix, profiles)
        if settings.first(*_CONFIG_CLIENT_KEYS) or "configserver:" in settings.first("spring.config.import"):
            self._add_served(settings, profiles)
        return settings

    def _add_served(self, settings: Settings, profiles: list[str]) -> None:
        """What a config server in the repository serves overrides the application's own files."""
        name = fill(settings.first("spring.cloud.config.name", "spring.application.name"), settings) or "application"
        suffixes = ("", *(f"-{profile}" for profile in profiles))
        for suffix, stem, folder, kind in product(suffixes, ("application", name), self._served_folders, _KINDS):
            self._add_file(settings, posixpath.join(folder, f"{stem}{suffix}.{kind}"), [], profiles, set())

    @cached_property
    def _served_folders(self) -> list[str]:
        folders = []
        for path in self._repository.named(*(f"{name}.{kind}" for name in _NAMES for kind in _KINDS)):
            root = posixpath.dirname(path)
            is_server = root.endswith("src/main/resources") and "native" in (self._repository.read(path) or "")
            for document in self._documents(path) if is_server else ():
                settings = Settings()
                settings.add(document)
                locations = settings.first("spring.cloud.config.server.native.search-locations")
                folders += [posixpath.join(root, found) for found in re.findall(r"classpath:/?(\w[\w/-]*)", locations)]
        return folders

    def _add_files(self, settings: Settings, roots: list[str], suffix: str, active: list[str]) -> None:
        names = [f"{name}{suffix}.{kind}" for name in _NAMES for kind in _KINDS]
        for root, folder, name in product(roots, ("", "config"), names):
            self._add_file(settings, posixpath.join(root, folder, name), roots, active, set())

    def _add_file(self, settings: Settings, path: str, roots: list[str], active: list[str], seen: set[str]) -> None:
        """What a document imports overrides it, and is overridden by that file's own variants for the profiles."""
        documents = [] if path in seen else self._documents(path)
        seen.add(path)
        for document in documents:
            wanted = re.findall(r"[!\w-]+", " ".join(document.get(key, "") for key in _PROFILE_CONDITIONS))
            if wanted and not any((name.lstrip("!") in active) != name.startswith("!") for name in wanted):
                continue
            settings.add(document)
            for location in re.split(r"\s*[,;]\s*", document.get("spring.config.import", "")):
                if found := _IMPORTED.fullmatch(location):
                    suffixes = ("", *(f"-{profile}" for profile in active))
                    for folder, suffix in product(roots if found[1] else [posixpath.dirname(path)], suffixes):
                        imported = posixpath.normpath(posixpath.join(folder, found[2] + suffix + found[3]))
                        self._add_file(settings, imported, roots, active, seen)


def read_dropwizard_settings(repository: Repository, module: str) -> Settings:
    """Its file has no fixed name, and by custom lies at the top of the module."""
    settings = Settings()
    for path in repository.paths:
        is_candidate = path.endswith((".yml", ".yaml")) and posixpath.dirname(path) == module
        if is_candidate and re.search("rootPath|applicationContextPath", repository.read(path) or ""):
            for document in _documents(repository, path):
                settings.add(document)
    return settings


def _active_profiles(settings: Settings) -> list[str]:
    """Each is followed by the members of its group."""

    def listed(key: str) -> list[str]:
        return re.findall(r"[\w-]+", fill(settings.first(key), settings) or "")

    chosen = listed("spring.profiles.active") or listed("spring.profiles.default") or ["default"]
    pending, active = [*listed("spring.profiles.include"), *chosen], list[str]()
    while pending and len(active) < _MAX_PROFILES:
        if (profile := pending.pop(0)) not in active:
            active.append(profile)
            pending[:0] = listed(f"spring.profiles.group.{profile}")
    return active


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
