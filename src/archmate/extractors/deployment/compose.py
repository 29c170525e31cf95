"""The containers of compose files."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from archmate.extractors.deployment.addresses import UNKNOWN, fill
from archmate.extractors.deployment.documents import Text, as_dict, as_list, at, flattened, text_at, texts_in
from archmate.extractors.deployment.model import Container, Setting, folder_of, is_within, joined, name_of
from archmate.extractors.parts import Gap

ReadEnvironment = Callable[[str], list[Setting]]
_TOOLBOX = re.compile(r"(?:.*/)?(?:curl|mc|aws-cli|alpine|busybox)(?::.*)?")
"""Images of commands, with no server in them."""
_DEFAULT_FILE = re.compile(r"(?:docker-)?compose\.ya?ml")
_MAX_EXTENDS = 20


def services_in(document: Any, file: str) -> dict[Text, Any]:
    """Empty for any other YAML. The first format had no `services` key."""
    is_named = "compose" in name_of(file)
    services = as_dict(at(document, "services") or (document if is_named else None))
    defined = {name: service for name, service in services.items() if isinstance(service, dict)}
    has_image = any(isinstance(own.get("image"), str) or own.keys() & {"build", "extends"} for own in defined.values())
    return defined if has_image or (is_named and "services" in document) else {}


def is_compose(document: Any, file: str) -> bool:
    return bool(services_in(document, file) or ("compose" in name_of(file) and at(document, "include")))


class ComposeFiles:
    """A repository's compose files, with what they include and extend."""

    def __init__(self, load: Callable[[str], Any], read_environment: ReadEnvironment) -> None:
        self._load, self._read_environment = load, read_environment
        self._documents: dict[str, Any] = {}
        self._includers: dict[str, str] = {}
        self._templates: set[tuple[str, str]] = set()
        self.gaps: list[Gap] = []

    def add(self, document: Any, file: str) -> None:
        self._documents[file] = document

    def containers(self) -> list[Container]:
        files = list(self._documents)
        for file in files:
            files += [included for included in self._included_by(file) if included not in files]
        found = [container for file in files for container in self._containers_of(file)]
        return [own for own in found if own.file in self._includers or (own.file, own.name) not in self._templates]

    def _document(self, file: str) -> Any:
        if file not in self._documents:
            self._documents[file] = self._load(file)
        return self._documents[file]

    def _services(self, file: str) -> dict[Text, Any]:
        document = self._document(file)
        services = services_in(document, file) or as_dict(at(document, "services"))
        return {name: service for name, service in services.items() if isinstance(service, dict)}

    def _included_by(self, file: str) -> Iterator[str]:
        for entry in as_list(at(self._document(file), "include")):
            for path in texts_in(at(entry, "path") if isinstance(entry, dict) else entry):
                if not self._document(included := joined(folder_of(file), path)):
                    self.gaps.append(Gap("deployment", file, path.line, "what this file includes is not read"))
                elif included not in self._includers and included != self._project_of(file):
                    self._includers[included] = file
                    yield included

    def _project_of(self, file: str) -> str:
        while file in self._includers:
            file = self._includers[file]
        return file

    def _base_of(self, file: str, containers: dict[Text, Container]) -> str | None:
        """A file that waits for services that it lacks is laid over the default file beside it, which has them."""
        lacking = {need.value for container in containers.values() for need in container.needs} - set(containers)
        beside = (other for other in self._documents if folder_of(other) == folder_of(file))
        defaults = (other for other in beside if _DEFAULT_FILE.fullmatch(name_of(other)))
        return next((other for other in defaults if lacking.intersection(self._services(other))), None)

    def _containers_of(self, file: str) -> list[Container]:
        services = self._services(file)
        containers = {name: self._container(file, name, ()) for name in services}
        project = self._project_of(self._base_of(file, containers) or file)
        for name, service in services.items():
            containers[name].project = project
            for link in texts_in(service.get("links")):
                linked, _, alias = link.partition(":")
                if alias and linked in containers:
                    containers[linked].hosts.append(alias)  # type: ignore[index]
            if label := _traefik_label(service):
                self.gaps.append(Gap("deployment", file, label.line, "the routes in Traefik's labels are not read"))
        auxiliaries = set(_auxiliaries(services))
        return [container for name, container in containers.items() if name not in auxiliaries]

    def _container(self, file: str, name: Text, heirs: tuple[tuple[str, str], ...]) -> Container:
        service = self._services(file)[name]
        variables = {found.key: found.value for found in self._read_environment(joined(folder_of(file), ".env"))}
        container = _Reader(file, variables | {"PWD": "."}, self._read_environment).container(name, service)
        for key in (key for key in texts_in(service) if key == "extends"):
            base_file = joined(folder_of(file), text_at(service, key, "file") or name_of(file))
            wanted = text_at(service, key) or text_at(service, key, "service")
            base = next((other for other in self._services(base_file) if other == wanted), None)
            if base is None or (base_file, base) in heirs or len(heirs) > _MAX_EXTENDS:
                self.gaps.append(Gap("deployment", file, key.line, "what this service extends is not read"))
                continue
            _inherit(container, self._container(base_file, base, (*heirs, (file, name))))
            if base_file != file and not _DEFAULT_FILE.fullmatch(name_of(base_file)):
                self._templates.add((base_file, base))
        return container


def _inherit(container: Container, base: Container) -> None:
    container.image = container.image or base.image
    container.working_folder = container.working_folder or base.working_folder
    if container.context is None:
        container.context, container.dockerfile = base.context, base.dockerfile
    overridden = {setting.key.partition(".")[0] for setting in container.settings}
    container.settings += [found for found in base.settings if found.key.partition(".")[0] not in overridden]
    container.needs += base.needs
    container.ports += base.ports
    container.mounts += base.mounts


def _traefik_label(service: dict[str, Any]) -> Text | None:
    nodes = (service.get("labels"), at(service, "deploy", "labels"))
    labels = [(label, text_at(node, label) or label.partition("=")[2]) for node in nodes for label in texts_in(node)]
    if any(label.startswith("traefik.enable") and value.lower() == "false" for label, value in labels):
        return None
    return next((label for label, _ in labels if label.startswith("traefik.")), None)


def _auxiliaries(services: dict[Text, Any]) -> Iterator[str]:
    """What is not a service: another waits for its end, it sets another up, or it shares the network of ours."""
    for name, service in services.items():
        for other, wait in as_dict(service.get("depends_on")).items():
            if text_at(wait, "condition") == "service_completed_successfully":
                yield other
        is_reached = "build" in service or "ports" in service or "expose" in service
        if not is_reached and "depends_on" in service and _TOOLBOX.fullmatch(text_at(service, "image")):
            yield name
        host = text_at(service, "network_mode").removeprefix("service:")
        if "build" not in service and at(services, host, "build"):
            yield name


class _Reader:
    def __init__(self, file: str, variables: dict[str, str], read_environment: ReadEnvironment) -> None:
        self._file, self._variables, self._read_environment = file, variables, read_environment

    def container(self, name: Text, service: dict[str, Any]) -> Container:
        container = Container(str(name), self._file, name.line, self._filled(text_at(service, "image")))
        networks = as_dict(service.get("networks")).values()
        aliases = [alias for network in networks for alias in texts_in(at(network, "aliases"))]
        hosts = map(self._filled, [text_at(service, "container_name"), text_at(service, "hostname"), *aliases])
        container.hosts = [host for host in hosts if host and UNKNOWN not in host]
        container.route_line = label.line if (label := _traefik_label(service)) else 0
        if build := service.get("build"):
            container.context = self._path(text_at(build) or text_at(build, "context"))
            dockerfile = self._filled(text_at(build, "dockerfile") or text_at(service, "dockerfile"))
            container.dockerfile = joined(container.context, dockerfile or "Dockerfile")
        container.settings = [found._replace(value=self._filled(found.value)) for found in self._settings(service)]
        needed = texts_in(service.get("depends_on")) + texts_in(service.get("links"))
        container.needs = [Setting("", other.partition(":")[0], self._file, other.line) for other in needed]
        ports = flattened([service.get("ports"), service.get("expose")], "")
        container.ports = [
            port for found in ports for port in re.findall(r"\b\d{2,5}\b(?!\.)", self._filled(found.value))
        ]
        volumes = (
            text_at(volume) or f"{text_at(volume, 'source')}:{text_at(volume, 'target')}"
            for volume in as_list(service.get("volumes"))
        )
        mounts = [self._filled(volume).split(":") for volume in volumes]
        container.mounts = [self._path(source) for source, *_ in mounts if source.startswith((".", "/"))]
        if service.get("command") or service.get("entrypoint"):
            folder = container.working_folder = self._filled(text_at(service, "working_dir")).rstrip("/")
            for source, target, *_ in (mount for mount in mounts if mount[1:] and mount[0].startswith(".")):
                if target.strip("/") and is_within(folder, target.rstrip("/")):
                    container.working_folder = self._path(source + folder.removeprefix(target.rstrip("/")))
        return container

    def _settings(self, service: dict[str, Any]) -> Iterator[Setting]:
        for node in (service.get("environment"), at(service, "build", "args")):
            for entry in texts_in(node):
                key, _, value = (entry, "", text_at(node, entry)) if isinstance(node, dict) else entry.partition("=")
                yield Setting(str(key), value or f"${{{key}}}", self._file, entry.line)
        for entry in as_list(service.get("env_file")):
            path = self._path(text_at(entry) or text_at(entry, "path"))
            yield from self._read_environment(path)
        for key in ("command", "entrypoint", "logging"):
            yield from flattened(service.get(key), self._file, key)

    def _filled(self, text: str) -> str:
        return fill(str(text), self._variables.get)

    def _path(self, written: str) -> str:
        return joined(folder_of(self._file), self._filled(written))
