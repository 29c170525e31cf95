"""The services of one repository or several, with their settings and a way from any code to those that run it."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from typing import Any

import msgspec

from archmate.extractors.deployment.directory import Directory
from archmate.extractors.deployment.inventory import find_services
from archmate.extractors.deployment.links import DeclaredLinks
from archmate.extractors.deployment.model import Declared, Service, folder_of, is_within, joined, plain_name
from archmate.extractors.deployment.ownership import is_included
from archmate.extractors.deployment.programs import Programs, Starts
from archmate.extractors.deployment.reading import read_declared
from archmate.extractors.deployment.settings import ServiceSettings
from archmate.extractors.linking import Linking
from archmate.extractors.parts import Edge, file_of
from archmate.manifests import read_manifests
from archmate.repository.repository import Repository

_MAX_CALLERS = 60


class Member:
    """One repository. It has no `linking` if none of its code can be read."""

    def __init__(self, repository: Repository, linking: Linking | None, prefix: str = "") -> None:
        self.repository, self.linking, self.prefix = repository, linking, prefix

    def path(self, own: str) -> str:
        """As the whole system knows it."""
        return joined(self.prefix, own) if self.prefix else own

    def facts(self, name: str) -> dict[str, list[Any]]:
        return self.linking.code.facts(name) if self.linking else {}

    def edges_in(self, path: str) -> list[Edge]:
        return self.linking.code.part(path).edges if self.linking else []

    def declared(self) -> Declared:
        """It is stored apart from what source files give, so that an edit of code does not redo it."""
        if self.linking is None or self.prefix:
            return read_declared(self.repository, read_manifests(self.repository), self.prefix)
        inputs = self.linking.inputs

        def read() -> bytes:
            inputs.read_listing()
            return msgspec.msgpack.encode(read_declared(self.repository, read_manifests(self.repository)), enc_hook=str)

        return msgspec.msgpack.decode(inputs.derive("deployment", read), type=Declared)


class System:
    def __init__(self, members: list[Member], starts: Starts | None = None) -> None:
        """Without `starts`, the members' calls are resolved to find where servers start."""
        self.members = members
        read = [member.declared() for member in members]
        declared = Declared(
            [found for part in read for found in part.containers],
            [found for part in read for found in part.dockerfiles],
            [found for part in read for found in part.modules],
            {file: settings for part in read for file, settings in part.settings.items()},
        )
        if starts is None:
            starts = {member.path(file): rows for member in members for file, rows in member.facts("starts").items()}
        programs = Programs(declared, starts, self._packages_used, members[0].repository.name)
        services = find_services(declared, programs)
        self.modules = {module.folder for module in declared.modules}
        self.contracts = {name for part in read for name in part.contracts}
        self.gaps = [gap for part in read for gap in part.gaps] + declared.gaps + programs.left_out(services)
        self.settings = ServiceSettings(declared, services)
        self.directory = Directory(services)
        self._built = [(found, set(found.includes), set(found.excludes)) for found in services if found.includes]
        self._including: dict[str, list[Service]] = {}

    @cached_property
    def declared(self) -> DeclaredLinks:
        return DeclaredLinks(self.directory, self.settings, cache(self._names_in))

    def including(self, path: str) -> list[Service]:
        """The services whose build includes a file, less those that run another part of the same program."""
        folder = folder_of(path)
        if folder not in self._including:
            self._including[folder] = [service for service, *lists in self._built if is_included(folder, *lists)]
        built = self._including[folder]
        return _named_by(path, built) or built

    def running(self, member: Member, file: str, node: str) -> list[Service]:
        """Code that several services include counts for those whose own code calls it, if any does."""
        including = self.including(member.path(file))
        if len({service.path for service in including}) < 2 or not member.linking:
            return including
        reached, running = [node], set()
        for id in reached:
            for user in member.linking.code.using(file_of(id)):
                callers = [
                    edge.source for edge in member.edges_in(user) if edge.target == id and edge.kind != "extends"
                ]
                owners = self.including(member.path(user)) if callers else []
                if len({service.path for service in owners}) == 1:
                    running.update(owners)
                elif owners and len(reached) < _MAX_CALLERS:
                    reached += [caller for caller in callers if caller not in reached]
        own = [service for service in including if service.path and is_within(member.path(file), service.path)]
        return [service for service in including if service in running] or own

    def _names_in(self, service: Service) -> set[str]:
        texts = [setting.value for setting in service.settings if not setting.is_shared]
        for member in self.members:
            files = member.linking.sources.production if member.linking else ()
            own = (file.path for file in files if service in self.including(member.path(file.path)))
            texts += [member.repository.read(path) or "" for path in own]
        return set(re.findall(r"\b[A-Z][A-Z\d_]+\b", " ".join(texts)))

    def _packages_used(self, start: str) -> set[str]:
        reached, pending = {start}, [start]
        for folder in pending:
            pending += self._imports[folder] - reached
            reached |= self._imports[folder]
        return reached

    @cached_property
    def _imports(self) -> dict[str, set[str]]:
        imports: dict[str, set[str]] = defaultdict(set)
        for member in self.members:
            files = member.linking.sources.files if member.linking else {}
            edges: Iterable[Any] = member.linking.sources.edges if member.linking else ()
            for source, target, *_ in edges:
                if files[source].role != "test":
                    folder = folder_of(target) if target in files else joined("", target)
                    imports[member.path(folder_of(source))].add(member.path(folder))
        return imports


def _named_by(path: str, services: list[Service]) -> list[Service]:
    """Of one program that is deployed under several names, those whose name or command a folder or the file bears."""
    if len(services) < 2 or len({service.path for service in services}) > 1:
        return []
    parts = set(map(plain_name, path.removeprefix(services[0].path or "").rpartition(".")[0].split("/"))) - {""}
    return [service for service in services if parts & service.roles]


def system_of(linking: Linking) -> System:
    return System([Member(linking.sources.repository, linking)])
