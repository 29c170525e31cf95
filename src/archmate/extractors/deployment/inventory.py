"""The services of a system: its programs, Dockerfiles and containers, joined where they are one thing."""

import re
from collections import Counter, defaultdict
from itertools import combinations

from archmate.extractors.deployment.addresses import UNKNOWN, fill, words_of
from archmate.extractors.deployment.development import without_development
from archmate.extractors.deployment.dockerfiles import variant_of
from archmate.extractors.deployment.model import (
    CHART_FILES,
    Container,
    Declared,
    Dockerfile,
    Service,
    folder_of,
    folders_around,
    is_within,
    joined,
    name_of,
    plain_name,
    repository_of,
)
from archmate.extractors.deployment.products import PRODUCTS, STORES, product_made_by, product_of_image
from archmate.extractors.deployment.programs import Programs, is_full_stack
from archmate.extractors.deployment.reading import is_aside

_APPLICATION_NAMES = ("spring.application.name", "quarkus.application.name", "dubbo.application.name")
_OWN_SETTINGS = re.compile(r"(?:^|/)src/main/resources/(?:config/)?(?:application|bootstrap)(-[\w-]+)?\.\w+$")
_PORTS = ("server.port", "quarkus.http.port", "grpc.server.port", "port")
_WORKLOAD = r"[-_](?:depl|deploy|deployment|dep|pod|container|v\d+)"
_PACKAGING = re.compile(r"(?:^|/)(?:src/main/docker|docker|target|build|dist|deploy|src)$")


def find_services(declared: Declared, programs: Programs) -> list[Service]:
    return _Inventory(declared, programs).services


class _Inventory:
    def __init__(self, declared: Declared, programs: Programs) -> None:
        self._programs = programs
        self._dockerfiles = {dockerfile.file: dockerfile for dockerfile in declared.dockerfiles}
        self.services = list(programs.started)
        self._name_applications(declared)
        self._built = {file: self._program_of(dockerfile, None) for file, dockerfile in self._dockerfiles.items()}
        self._used: dict[Service, list[Dockerfile]] = defaultdict(list)
        self._copies: dict[Service, Service] = {}
        self._deployed: dict[str, dict[Service, list[Container]]] = defaultdict(lambda: defaultdict(list))
        """By each plain name of a container."""
        self._containers = without_development(declared, self._nearest, lambda name: self._by_name([name]))
        for container in sorted(self._containers, key=lambda found: (found.context is None, not found.image)):
            self._deploy(container)
        for file, program in self._built.items():
            if program and not any(self._dockerfiles[file] in used for used in self._used.values()):
                self._used[program].append(self._dockerfiles[file])
                is_deployed = program in self.services or program in self._copies.values()
                runs = self._dockerfiles[file].commands or self._dockerfiles[file].ports
                if runs and not is_deployed and not self._holds_services(program):
                    self.services.append(program)
        for service in self.services:
            self._describe(service)
            service.has_pages = service.kind == "frontend"
            service.kind = "application" if service.has_pages and is_full_stack(service) else service.kind
        self._set_tools_apart()
        self._join_stores()
        self._name_uniquely()

    def _name_applications(self, declared: Declared) -> None:
        files = [(found, file) for file in declared.settings if (found := _OWN_SETTINGS.search(file))]
        for found, file in sorted(files, key=lambda pair: bool(pair[0][1])):
            if program := self._programs.at.get(file[: found.start()]):
                for key, written, *_ in declared.settings[file]:
                    value = fill(written, lambda _: None)
                    if key in _APPLICATION_NAMES and re.fullmatch(r"[\w.-]+", value):
                        is_in_folder = plain_name(program.name).startswith(plain_name(value).removesuffix("s"))
                        program.name = program.name if program.hosts or is_in_folder else value
                        program.hosts.append(value)
                    elif key in _PORTS:
                        program.ports.append(value)

    def _holds_services(self, program: Service) -> bool:
        """As does the parent of a build, whose Dockerfile serves for each of its modules."""
        return any(other.path is not None and is_within(other.path, program.path or "") for other in self.services)

    def _backend_of(self, program: Service) -> Service:
        """An image of a whole workspace runs its one backend."""
        started = self._programs.started
        inner = [
            found for found in started if found.kind != "frontend" and is_within(found.path or "", program.path or "")
        ]
        return inner[0] if program not in started and program.is_read and len(inner) == 1 else program

    def _program_of(self, dockerfile: Dockerfile, context: str | None) -> Service | None:
        programs, folder = self._programs.at, folder_of(dockerfile.file)
        contexts = folders_around(folder) if context is None else [context]
        named = {joined(base, path) for base in contexts for path in dockerfile.paths if not path.startswith("/")}
        copied = {found for path in named if (found := self._nearest(path)) and found.path}
        started = copied.intersection(self._programs.started) or {
            found for found in copied if "/cmd/" in f"/{found.path}"
        }
        home = folder
        while home not in programs and _PACKAGING.search(home):
            home = _PACKAGING.sub("", home)
        own = programs.get(home)
        if not own and (product := product_of_image(repository_of(dockerfile.base))) and product.kind in STORES:
            return self._programs.add(home, dockerfile.file)  # it is not the program in whose folder it is kept
        has_code = any(not is_aside(path) for path in dockerfile.paths)
        if own and own.is_read and variant_of(dockerfile.file) and not has_code:
            return self._by_name([variant_of(dockerfile.file)])  # it copies none of the code beside it
        if own and not variant_of(dockerfile.file) and (own in self._programs.started or (home and not started)):
            return own
        if len(started) == 1:
            return started.pop()
        if namesake := self._by_name([variant_of(dockerfile.file)]) or (
            None if own else self._by_name([name_of(home)])
        ):
            return namesake
        run = {self._by_name([part]) for path in dockerfile.commands if "/" in path for part in path.split("/")}
        if (
            not (own or (home and dockerfile.is_beside_code))
            and len(run := run.intersection(self._programs.started)) == 1
        ):
            return run.pop()
        inner = [found for found in self._programs.started if is_within(found.path or "", home)]
        if len(inner) == 1 and not product_of_image(repository_of(dockerfile.base)):
            return inner[0]
        is_packaging = "." in dockerfile.paths and not (own or dockerfile.is_beside_code or context == folder)
        if is_packaging and not product_of_image(repository_of(dockerfile.base)):
            return self._nearest(folder if context is None else context)
        return own or self._programs.add(home, dockerfile.file)

    def _nearest(self, path: str) -> Service | None:
        return next((self._programs.at[folder] for folder in folders_around(path) if folder in self._programs.at), None)

    def _by_name(self, names: list[str], *, loosely: bool = False) -> Service | None:
        """The program with such a name: of several, the highest in a folder of that name.

        Loosely, either name may have more words before it, or `service` after.
        """
        for name in filter(plain_name, names):
            found = [
                program
                for program in self._programs.at.values()
                if any(_is_same(name, other, loosely) for other in program.hosts + program.labels)
            ]
            found = [program for program in found if program in self._programs.started] or found
            ranks = [(name_of(program.path or "") != name, (program.path or "").count("/")) for program in found]
            if ranks and ranks.count(min(ranks)) == 1 and (len(found) == 1 or not loosely):
                return found[ranks.index(min(ranks))]
        return None

    def _deploy(self, container: Container) -> None:
        program, dockerfile = self._built_from(container)
        if program and (inner := self._run_inside(program, container.working_folder)):
            program, dockerfile = inner, None
        program = program and self._backend_of(program)
        deployed = self._deployed_as(container)
        service = next((found for found in deployed if program in (None, self._copies.get(found, found))), None)
        # A module that starts nothing only shares its name with a container that is already known.
        is_namesake = program and program.is_read and program not in self._programs.started
        service = service or next((found for found in deployed if found.path is None or is_namesake), None)
        if service is None and program is None and not (container.image or container.context is not None):
            if not product_of_image(container.name):
                return  # it only patches something that is declared elsewhere
            container.image = container.name
        if service is None:
            service = self._new_service(container, program)
        if not service.containers and not service.hosts:
            is_suffixed = service.path and re.fullmatch(_WORKLOAD, container.name.removeprefix(service.name))
            service.name = service.name if is_suffixed else container.name
        service.containers.append(container)
        for name in (container.name, *container.hosts):
            self._deployed[plain_name(name)][service].append(container)
        service.hosts += [container.name, *container.hosts]
        service.ports += container.ports
        if dockerfile:
            self._used[service].append(dockerfile)

    def _run_inside(self, program: Service, folder: str) -> Service | None:
        """An image may hold several programs, and a command in the folder of one runs that one."""
        inner = (found for found in self._programs.started if found.path and is_within(found.path, program.path or ""))
        below_top = folder.lstrip("/").partition("/")[2] if folder.startswith("/") else ""
        return next(
            (
                found
                for found in inner
                if found is not program and (folder == found.path or f"/{below_top}".endswith(f"/{found.path}"))
            ),
            None,
        )

    def _deployed_as(self, container: Container) -> list[Service]:
        """By its name or, between compose and Kubernetes, as the only service whose name ends alike."""
        known = (
            pair for name in (container.name, *container.hosts) for pair in self._deployed[plain_name(name)].items()
        )
        if same := {service for service, containers in known if any(_is_again(own, container) for own in containers)}:
            return [service for service in self.services if service in same]
        product = product_of_image(repository_of(container.image))
        alike = [
            found
            for found in self.services
            if found.containers and not found.is_read
            if all(own.in_cluster != container.in_cluster for own in found.containers)
            if _is_same(found.name, container.name, loosely=True)
            if product_of_image(repository_of(found.containers[0].image or found.name)) == product
        ]
        return alike if len(alike) == 1 else []

    def _new_service(self, container: Container, program: Service | None) -> Service:
        """Two containers of one program are two services if they are deployed together, or if it is not our code."""
        is_variant = variant_of(container.dockerfile) == container.name
        is_same_image = program and any(_has_one_image(own, container) for own in program.containers)
        is_taken = program and any(
            own.deployment == container.deployment or not (program.is_read or is_same_image)
            for own in program.containers
        )
        if (
            program
            and not is_taken
            and not (is_variant and self._by_name([container.name], loosely=True) is not program)
        ):
            service = program
        else:
            service = Service(container.name, container.file, container.line)
            if program:
                self._copies[service] = program
                service.path, service.kind, service.is_read = program.path, program.kind, program.is_read
                service.includes, service.excludes = list(program.includes), list(program.excludes)
                service.markers = dict(program.markers)
        if service not in self.services:
            self.services.append(service)
        return service

    def _built_from(self, container: Container) -> tuple[Service | None, Dockerfile | None]:
        dockerfile, image = self._dockerfiles.get(container.dockerfile), repository_of(container.image)
        project, _, rest = name_of(image).partition("-")
        is_prefixed = plain_name(project) in plain_name(self._programs.name_for(""))
        names = [container.name, name_of(image), *container.hosts, rest if is_prefixed else ""]
        if container.context is not None:
            program = (
                self._program_of(dockerfile, container.context) if dockerfile else self._nearest(container.context)
            )
            if program not in self._programs.started and (program is None or self._holds_services(program)):
                program = (
                    self._by_name(names) or self._by_name(names, loosely=True) or (program if dockerfile else None)
                )
            return program, dockerfile
        twin = next((found for found in self.services for own in found.containers if _is_built(own, container)), None)
        if twin and not self._by_name(names[:1]):
            return self._copies.get(twin, twin) if twin.path is not None else None, next(iter(self._used[twin]), None)
        is_ours = self._by_name(names[-1:]) or self._by_name(names[1:2]) in self._programs.started
        if product_of_image(image) and not is_ours:
            return None, None
        named, imaged = self._by_name(names[:1]), self._by_name([names[1], names[-1]])
        if named and named.kind == "frontend" and imaged in self._programs.started:
            return imaged, None  # a backend that serves pages is often deployed under their name
        program = self._by_name(names) or (self._by_name(names[:2], loosely=True) if "/" in image else None)
        if program is None and "/" in image:
            program = self._running(name_of(image)) or self._with_subcommands(container)
        return program, None

    def _with_subcommands(self, container: Container) -> Service | None:
        """The one program that other containers of this image are named after, if this one gives it a command."""
        alike = (own for own in self._containers if own.image == container.image)
        found = {self._by_name([own.name]) for own in alike}.intersection(self._programs.started)
        is_run_elsewhere = container.working_folder or container.mounts
        return found.pop() if len(found) == 1 and container.command and not is_run_elsewhere else None

    def _running(self, executable: str) -> Service | None:
        """The one program whose Dockerfile runs a file of that name."""
        found = {
            program
            for file, program in self._built.items()
            if any(word.endswith(f"/{executable}") for word in self._dockerfiles[file].commands[:1])
        }
        return found.pop() if len(found) == 1 else None

    def _join_stores(self) -> None:
        """The only database of its kind in compose and the only one in Kubernetes are one, whatever their names."""
        by_product = defaultdict(list)
        for service in self.services:
            if service.kind in STORES and service.product:
                by_product[service.product].append(service)
        pairs = ((*pair, len(stores) == 2) for stores in by_product.values() for pair in combinations(stores, 2))
        for first, second, are_alone in pairs:
            if {first, second} <= set(self.services) and _are_one_store(first, second, are_alone=are_alone):
                first.containers += second.containers
                first.hosts += second.hosts
                first.labels += second.labels
                first.ports += second.ports
                self.services.remove(second)

    def _describe(self, service: Service) -> None:
        images = [repository_of(container.image) for container in service.containers]
        service.labels += [name_of(image) for image in images if UNKNOWN not in name_of(image)]
        service.labels.append(re.sub(f"{_WORKLOAD}$", "", service.name))
        if service.path is not None:
            self._programs.complete(service)
        for dockerfile in self._used[service]:
            service.settings += dockerfile.settings
            service.ports += dockerfile.ports
        bases = [name_of(repository_of(dockerfile.base)) for dockerfile in self._used[service]]
        if self._copies.get(service, service) in self._programs.started:
            own = (marker for marker, (file, _) in service.markers.items() if is_within(file, service.path or ""))
            products = list(map(product_made_by, own))
        else:
            is_built = any(container.context is not None for container in service.containers) and bool(bases)
            products = [product_of_image(image) for image in (bases if is_built else bases + images)]
            products += [product_of_image(service.name)] if service.name.isalpha() and not service.is_read else []
            service.markers |= {
                name_of(own.image.partition(":")[0]): (own.file, own.line) for own in service.containers
            }
        order = list(PRODUCTS.values())
        if product := min(
            filter(None, products), key=lambda found: (found.kind != "gateway", order.index(found)), default=None
        ):
            is_page = product.name == "proxy" and service.is_read
            service.product, service.kind = ("", "frontend") if is_page else (product.name, product.kind)
        elif not service.is_read and re.search(r"\b(db|database)$", words_of(service.name)):
            service.kind = "database"
        elif service.path is None and not any("/" in image for image in images):
            service.kind = "other"

    def _set_tools_apart(self) -> None:
        """Beside our own programs, an image is somebody's tool unless its publisher has another application here."""
        applications = [service for service in self.services if service.kind in ("application", "frontend", "gateway")]
        own = (service for service in applications if service.path is not None or not service.product)
        publishers = {service: set(map(_publisher_of, service.containers)) for service in own}
        counts = Counter(publisher for found in publishers.values() for publisher in found)
        for service, found in publishers.items() if self._programs.started else ():
            if service.path is None and all(counts[publisher] == 1 and UNKNOWN not in publisher for publisher in found):
                service.kind = "other"
                if all(map(_is_only_an_image, service.containers)):
                    self.services.remove(service)

    def _name_uniquely(self) -> None:
        counts = Counter(service.name for service in self.services)
        taken = set()
        for service in self.services:
            if counts[service.name] > 1:
                service.labels.append(service.name)
                place = folder_of(service.file) if service.path is None else service.path
                folder = name_of(place) if service.path and not counts[name_of(place)] else ""
                is_first = (
                    name_of(place) == service.name
                    and [name_of(other.path or "") for other in self.services].count(service.name) == 1
                )
                service.name = service.name if is_first else folder or f"{service.name} ({place or '.'})"
            while service.name in taken:
                service.name += "'"
            taken.add(service.name)
        self.services.sort(key=lambda service: service.name)


def _publisher_of(container: Container) -> str:
    return folder_of(repository_of(container.image))


def _is_only_an_image(container: Container) -> bool:
    """A chart's values also name the images of init containers and sidecars, and say no more of them."""
    keys = (setting.key for setting in container.settings)
    return name_of(container.file).startswith("values") and all(key.startswith(("image", "enabled")) for key in keys)


def _is_again(known: Container, container: Container) -> bool:
    """One thing that is declared twice: in another file, as a patch, or as another version behind one name."""
    if plain_name(known.name) == plain_name(container.name):
        return True
    names = {plain_name(name) for name in (container.name, *container.hosts)}
    images = {repository_of(found.image).rstrip("v0123456789") for found in (known, container)}
    is_version = known.in_cluster and len(images) == 1
    may_be = known.deployment != container.deployment or is_version
    return may_be and any(plain_name(name) in names for name in (known.name, *known.hosts))


def _has_one_image(known: Container, container: Container) -> bool:
    return bool(known.image) and repository_of(known.image) == repository_of(container.image)


def _are_one_store(first: Service, second: Service, *, are_alone: bool) -> bool:
    """`session-db` and `shop-session`, if they are never deployed together."""
    pairs = [(own, other) for own in first.containers for other in second.containers]
    if not pairs or any(own.deployment == other.deployment for own, other in pairs):
        return False
    purposes = [re.sub(rf"[\W_]?(?:db|cache|{first.product})$", "", store.name) for store in (first, second)]
    is_across = all(own.in_cluster != other.in_cluster for own, other in pairs)
    is_subchart = any(name_of(own.file) in CHART_FILES for store in (first, second) for own in store.containers)
    return (are_alone and (is_across or is_subchart)) or _is_same(purposes[0], purposes[1], loosely=True)


def _is_built(builder: Container, container: Container) -> bool:
    return builder.context is not None and bool(builder.image) and builder.image == container.image


def _is_same(name: str, other: str, loosely: bool = False) -> bool:
    if not loosely:
        return plain_name(name) == plain_name(other)
    bare = (re.sub(r"\.?(service|svc|server)$", "", words_of(text)) for text in (name, other))
    shorter, longer = sorted(bare, key=len)
    return len(shorter) > 2 and f".{longer}".endswith(f".{shorter}")
