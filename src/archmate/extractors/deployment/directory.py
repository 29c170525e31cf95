"""Finding the service at an address."""

import posixpath
import re
from collections import defaultdict
from typing import NamedTuple

from archmate.extractors.deployment.addresses import UNKNOWN, Address, words_of
from archmate.extractors.deployment.model import Service, plain_name
from archmate.extractors.deployment.products import PRODUCTS, Product, product_named
from archmate.extractors.parts import Certainty

_IN_CLUSTER = re.compile(r"([\w-]+)\.(?:[\w-]+\.svc(?:\.cluster\.local)?|default|service\.consul|local|internal)")
_REPLICA = re.compile(r"[a-z\d]+[-_]([\w-]+)[-_]\d")
"""Compose names a container by its project, its service and a number."""
_OWNERS = ("application", "auth", "other")


class Found(NamedTuple):
    service: Service
    certainty: Certainty


class Directory:
    def __init__(self, services: list[Service]) -> None:
        self.services = services
        """Those that turn out to be external are added."""
        self._hosts: dict[str, list[Service]] = defaultdict(list)
        self._labels: dict[str, list[Service]] = defaultdict(list)
        self._external: dict[str, Service] = {}
        for service in services:
            for name in dict.fromkeys(map(plain_name, [service.name, *service.hosts])):
                self._hosts[name].append(service)
            for name in dict.fromkeys(map(plain_name, service.labels)) if service.path is not None else ():
                self._labels[name].append(service)

    def named(self, host: str, file: str) -> Found | None:
        """Of several with that name, the one declared nearest to the file that asks."""
        in_cluster = _IN_CLUSTER.fullmatch(host)
        name = "" if UNKNOWN in host else plain_name(in_cluster[1] if in_cluster else host)
        found = (self._hosts.get(name) or self._labels.get(name)) if name else None
        if not found:
            replica = _REPLICA.fullmatch(host)
            return self.named(replica[1], file) if replica else None
        deployed = [service for service in found if any(own.name == host for own in service.containers)]
        nearest = max(deployed or found, key=lambda service: _nearness(service, file))
        nearest = next((service for service in deployed or found if service.name == host), nearest)
        return Found(nearest, "resolved" if found == self._hosts.get(name) and len(found) == 1 else "guessed")

    def at(self, address: Address, product: Product | None, source: Service | None, file: str) -> Found | None:
        """A machine's address is matched by the product that is asked for, or by a port that one service has."""
        if not address.is_local and (found := self.named(address.host, file)):
            return found
        is_nearby = address.is_local or "." not in address.host
        candidates = self.of_product(product, source) if product and is_nearby else []
        if len(candidates) != 1 and address.is_local and address.port:
            candidates = [service for service in candidates or self.services if address.port in service.ports]
            if source in candidates and len(candidates) == 2:
                return None
        return Found(candidates[0], "guessed") if len(candidates) == 1 else None

    def of_product(self, product: Product, user: Service | None = None) -> list[Service]:
        """With a `user`, not those that are named after another service, as `gitea-database` is."""
        deployed = [service for service in self.services if service.product == product.name and not service.external]
        return [service for service in deployed if not (user and self._is_anothers(service, user))]

    def _is_anothers(self, store: Service, user: Service) -> bool:
        owners = self._hosts.get(plain_name(re.sub(r"[\W_][a-z]+$", "", store.name)), [])
        return user not in owners and any(owner.path is None and owner.kind in _OWNERS for owner in owners)

    def external(self, address: Address, product: Product | None, file: str, line: int) -> Service:
        """It goes by its host or, where that names no particular machine, by its product."""
        is_nameless = address.is_local or UNKNOWN in address.host or "." not in address.host
        name = product.name if product and is_nameless else address.host
        if any(service.name == name and not service.external for service in self.services):
            name = f"{name} (external)"
        if name not in self._external:
            self._external[name] = service = Service(name, file, line, external=True)
            if product:
                service.product, service.kind = product.name, PRODUCTS[product.name].kind
            self.services.append(service)
        if is_nameless and not address.is_local and re.fullmatch(r"[a-z][\w-]*", address.host):
            self._external[name].hosts.append(address.host)
            self._external[name].labels += filter(product_named, words_of(address.host).split("."))
        return self._external[name]


def _nearness(service: Service, file: str) -> int:
    files = [service.file, *(container.file for container in service.containers)]
    return max(len(posixpath.commonprefix([own, file])) for own in files)
