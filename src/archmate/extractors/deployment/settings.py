"""The settings that each service is given: by its containers, its own files, and a config server."""

import re
from collections import defaultdict
from collections.abc import Iterator

from archmate.extractors.deployment.addresses import addresses_in, fill
from archmate.extractors.deployment.config_files import LITERAL
from archmate.extractors.deployment.model import (
    Declared,
    Service,
    Setting,
    folder_of,
    folders_around,
    is_within,
    name_of,
    plain_name,
)
from archmate.extractors.deployment.ownership import is_included
from archmate.extractors.deployment.products import product_named, product_used_by

_SERVES_SETTINGS = ("config-server", "nacos", "consul")
_OWN_FOLDERS = ("src/main/resources", "src/main/resources/config")


class ServiceSettings:
    def __init__(self, declared: Declared, services: list[Service]) -> None:
        self._files = declared.settings
        self._values: dict[Service, dict[str, str]] = {}
        self.served = _served_files(declared, services)
        """The files that a config server has for each service."""
        mounted = {service: list(self._mounted(service)) for service in services}
        claimed = {file for found in (*self.served.values(), *mounted.values()) for file in found}
        deploying = {folder_of(container.file) for container in declared.containers}
        claimed |= {file for file in self._files if name_of(file) == ".env" and folder_of(file) in deploying}
        sharers = _count_sharers(services)
        for service in services:
            given = [setting for container in service.containers for setting in container.settings]
            given = [found._replace(is_shared=sharers[found.file, found.line] > 1) for found in given]
            own = [file for file in self._built_in(service) if file not in claimed]
            service.settings[:0] = given
            siblings = (other for other in services if service.path is not None and other.path == service.path)
            foreign = {topic for other in siblings for topic in _concerns(other)} - _concerns(service)
            for file in dict.fromkeys([*mounted[service], *self.served.get(service, ()), *own]):
                is_shared = self._is_shared(file, service)
                given = [found for found in self._files[file] if foreign.isdisjoint(_subjects(found))]
                service.settings += [found._replace(is_shared=True) for found in given] if is_shared else given
                if file in self.served.get(service, ()) and not is_shared:
                    service.ports += [found.value for found in self._files[file] if found.key == "server.port"]

    def fill(self, text: str, service: Service | None) -> str:
        if "$" not in text:
            return text
        values = self._values_of(service) if service else {}
        return fill(text, lambda key: values.get(plain_name(key)))

    def _values_of(self, service: Service) -> dict[str, str]:
        """The first value of each key, though one that names a service goes before one that names this machine."""
        if service not in self._values:
            values = self._values[service] = {}
            for key, value, *_ in service.settings:
                name = plain_name(key)
                if name not in values or (_is_local(key, values[name]) and not _is_local(key, value)):
                    values[name] = value if f"${{{key}" not in value else fill(value, lambda _: None)
        return self._values[service]

    def _mounted(self, service: Service) -> Iterator[str]:
        """A mount of its whole source, as for development, says nothing."""
        for mount in (mount for container in service.containers for mount in container.mounts):
            if mount and not (service.path is not None and is_within(service.path, mount)) and service.kind != "config":
                yield from (file for file in self._files if is_within(file, mount))

    def _built_in(self, service: Service) -> Iterator[str]:
        includes, excludes = set(service.includes), set(service.excludes)
        is_jvm = any(":" in marker for marker in service.markers)
        for file in self._files if includes else ():
            if is_included(file, includes, excludes):
                is_literal = self._files[file][0].key == LITERAL
                product = product_named(name_of(file).partition(".")[0]) if file.endswith(".conf") else None
                is_foreign = is_literal or (product and product.kind != "gateway")  # such as logstash.conf
                if ("src/main/" in file or not is_jvm) and not (is_foreign and service.is_read):
                    yield file

    def _is_shared(self, file: str, service: Service) -> bool:
        is_served = file in self.served.get(service, ())
        return name_of(file).startswith("application") if is_served else not is_within(file, service.path or "")


def _concerns(service: Service) -> set[str]:
    """A section that is named after a subcommand is for it alone, and so is a key that only it overrides."""
    return service.roles | {plain_name(found.key) for own in service.containers for found in own.settings}


def _subjects(setting: Setting) -> list[str]:
    section, dot, _ = setting.key.partition(".")
    return [plain_name(section), plain_name(setting.key)] if dot else []


def uses_config_server(service: Service) -> bool:
    return any((found := product_used_by(marker)) and found.name in _SERVES_SETTINGS for marker in service.markers)


def _served_files(declared: Declared, services: list[Service]) -> dict[Service, list[str]]:
    """`NAME.yml` and `NAME-PROFILE.yml` wherever they are, and the `application.yml` beside them."""
    clients = {
        name.lower(): service for service in services if uses_config_server(service) for name in service.hosts[:1]
    }
    served: dict[Service, list[str]] = defaultdict(list)
    folders = set()
    for file in declared.settings if clients else ():
        stem, _, suffix = name_of(file).lower().rpartition(".")
        names = (name.replace("/", "-") for name in folders_around(stem.replace("-", "/")))
        client = next((clients[name] for name in names if name in clients), None)
        if client and suffix in ("yml", "yaml", "properties"):
            served[client].append(file)
            folders.add(folder_of(file))
    servers = [service.path for service in services if service.kind == "config" and service.path is not None]
    for file in declared.settings if clients else ():
        folder = folder_of(file)
        is_served = folder in folders or any(is_within(folder, server) for server in servers)
        is_own = folder.endswith(_OWN_FOLDERS[0]) or (folder.endswith(_OWN_FOLDERS[1]) and folder not in folders)
        if is_served and not is_own and re.match(r"application[.-]", name_of(file)):
            for client in clients.values():
                served[client].append(file)
    return served


def _count_sharers(services: list[Service]) -> dict[tuple[str, int], int]:
    """How many services are given the setting on each line, as through an `env_file`, a ConfigMap or an anchor."""
    counts: dict[tuple[str, int], int] = defaultdict(int)
    for service in services:
        for place in {(found.file, found.line) for container in service.containers for found in container.settings}:
            counts[place] += 1
    return counts


def _is_local(key: str, value: str) -> bool:
    return any(address.is_local for address in addresses_in(key, value))


def settings_like(service: Service, pattern: str) -> Iterator[tuple[re.Match[str], Setting]]:
    compiled = re.compile(pattern, re.IGNORECASE)
    return ((found, setting) for setting in service.settings if (found := compiled.fullmatch(setting.key)))
