"""What build and deployment files declare, and the services and links that follow from it."""

import posixpath
import re
from functools import lru_cache
from typing import Literal, NamedTuple

from msgspec import Struct

from archmate.extractors.parts import Certainty, Gap

ServiceKind = Literal[
    "application", "frontend", "gateway", "database", "cache", "broker", "search", "storage", "registry", "config",
    "auth", "monitoring", "other",
]  # fmt: skip
LinkKind = Literal[
    "route", "http", "grpc", "dubbo", "data", "messaging", "discovery", "config", "auth", "monitoring", "address",
    "startup",
]  # fmt: skip

CHART_FILES = ("Chart.yaml", "requirements.yaml")
"""Those that list a Helm chart's dependencies."""


class Setting(NamedTuple):
    key: str
    value: str
    file: str
    line: int
    is_shared: bool = False
    """Many services are given it, so it does not show that this one uses it."""


class Container(Struct, array_like=True):
    """A compose service, a Kubernetes workload, or an entry of a Helm chart's values."""

    name: str
    file: str
    line: int
    image: str = ""
    hosts: list[str] = []
    """The other names under which it can be reached."""
    context: str | None = None
    dockerfile: str = ""
    settings: list[Setting] = []
    needs: list[Setting] = []
    """The containers that must start first."""
    route_line: int = 0
    """Of the label that asks Traefik to send it requests."""
    ports: list[str] = []
    mounts: list[str] = []
    in_cluster: bool = False
    working_folder: str = ""
    """Where a command of its own runs: a folder of the repository if one is mounted there, or else an absolute path."""
    project: str = ""
    """The outermost compose file that includes its file, or that its file is laid over."""

    @property
    def command(self) -> list[str]:
        given = (found.value for found in self.settings if found.key.startswith(("command", "entrypoint", "args")))
        return [word for value in given for word in value.split()]

    @property
    def deployment(self) -> str:
        """The compose file or the folder of manifests. Within one, different names are different things."""
        return folder_of(self.file) if self.in_cluster else self.project or self.file


class Dockerfile(Struct, array_like=True):
    file: str
    base: str
    """The image of its last stage."""
    paths: list[str]
    """What it copies or builds, relative to a context that it does not name."""
    settings: list[Setting]
    ports: list[str]
    commands: list[str]
    """The words of its entry point and command."""
    is_beside_code: bool = True


class BuildModule(Struct, array_like=True):
    folder: str
    file: str
    name: str
    ecosystem: str
    libraries: dict[str, int]
    """Those needed at run time, each with its line."""
    includes: list[str]
    """Its own folder, and those of the modules that it depends on."""


class Declared(Struct, array_like=True):
    """All that is read from files other than source code."""

    containers: list[Container] = []
    dockerfiles: list[Dockerfile] = []
    modules: list[BuildModule] = []
    settings: dict[str, list[Setting]] = {}
    """By file."""
    contracts: list[str] = []
    """The services of `.proto` files."""
    gaps: list[Gap] = []


class Service(Struct, eq=False):
    name: str
    file: str
    line: int
    kind: ServiceKind = "application"
    product: str = ""
    path: str | None = None
    """The folder that it is built from."""
    external: bool = False
    hosts: list[str] = []
    """The names under which it can be reached."""
    labels: list[str] = []
    """The names of its folder, module and image."""
    includes: list[str] = []
    excludes: list[str] = []
    markers: dict[str, tuple[str, int]] = {}
    """The place of each library that it has, and of each annotation that switches a feature on."""
    containers: list[Container] = []
    settings: list[Setting] = []
    ports: list[str] = []
    is_read: bool = False
    """Its code is in a language that is read."""
    has_pages: bool = False
    """A browser runs some of its code, whether or not it is only a frontend."""

    @property
    def roles(self) -> set[str]:
        """Its name and the words of its commands, which tell it from other services of the same program."""
        words = (word for container in self.containers for word in container.command)
        return set(map(plain_name, (self.name, *words))) - {""}

    @property
    def aliases(self) -> list[str]:
        return [name for name in dict.fromkeys(self.hosts + self.labels) if name and name != self.name]


class Link(NamedTuple):
    """One piece of evidence that a service connects to another."""

    source: Service
    target: Service
    kind: LinkKind
    file: str
    line: int
    certainty: Certainty = "resolved"


@lru_cache(maxsize=8192)
def plain_name(name: str) -> str:
    """`Order-Service` and `order_service` are one name."""
    return re.sub(r"[\W_]+", "", name.lower())


def repository_of(image: str) -> str:
    """`acme/shop` for `acme/shop:1.2`."""
    return re.sub(r":[^/]*$", "", image.partition("@")[0])


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def name_of(path: str) -> str:
    return path.rpartition("/")[2]


def joined(folder: str, path: str) -> str:
    """The root is the empty path."""
    whole = posixpath.normpath(posixpath.join(folder, path))
    return "" if whole == "." else whole


def is_within(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")


def folders_around(path: str) -> list[str]:
    """The path itself, and then each folder up to the root."""
    parts = path.split("/") if path else []
    return ["/".join(parts[:length]) for length in range(len(parts), -1, -1)]
