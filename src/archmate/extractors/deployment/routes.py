"""The routes of gateways and proxies: Zuul, Spring Cloud Gateway, nginx and Apache httpd."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from archmate.extractors.deployment.addresses import Address, parse_url
from archmate.extractors.deployment.config_files import PROXY_ROUTE
from archmate.extractors.deployment.model import Service, Setting, plain_name
from archmate.extractors.deployment.settings import ServiceSettings, settings_like


class Route(NamedTuple):
    prefix: str
    """Of the paths that it takes, with no slash at its end."""
    address: Address
    forwarded: str | None
    """What stands in place of the prefix in the request that is passed on. None if that is not known."""
    setting: Setting
    filters: tuple[Setting, ...] = ()
    """Its own and its gateway's default ones, with their arguments."""


def routes_of(service: Service, settings: ServiceSettings) -> Iterator[Route]:
    for found, setting in settings_like(service, rf"{PROXY_ROUTE} (.*)"):
        if address := parse_url(settings.fill(setting.value, service)):
            prefix = _prefix(found[1])
            yield Route(prefix, address, address.path.rstrip("/") if address.path else prefix, setting)
    if service.product == "zuul":
        yield from _zuul(service, settings)
    elif service.product == "cloud-gateway":
        yield from _cloud_gateway(service, settings)


def routes_every_service(service: Service) -> Setting | None:
    """What makes a gateway route `/NAME/**` to each service in its registry. Zuul does unless it is told not to."""
    for _, setting in settings_like(service, r"spring\.cloud\.gateway\..*locator\.enabled"):
        return setting if setting.value == "true" else None
    is_told = any("*" in found.value for _, found in settings_like(service, r"zuul\.ignored-?services(\.\d+)?"))
    return Setting("", "", service.file, service.line) if service.product == "zuul" and not is_told else None


def _zuul(service: Service, settings: ServiceSettings) -> Iterator[Route]:
    outer = next((setting.value for _, setting in settings_like(service, r"zuul\.prefix")), "").rstrip("/")
    for name, entries in _grouped(service, r"zuul\.routes\.([^.]+)\.?(.*)"):
        path = entries.get("path") or entries.get("")
        target = entries.get("url") or entries.get("serviceid")
        written = settings.fill(target.value, service) if target else name
        if setting := target or path:
            prefix = _prefix(path.value if path else f"/{name}")
            address = parse_url(written) or Address("lb", written.lower())
            keeps_prefix = "stripprefix" in entries and entries["stripprefix"].value == "false"
            if not written.startswith("forward:"):
                yield Route(outer + prefix, address, address.path.rstrip("/") + prefix * keeps_prefix, setting)


def _cloud_gateway(service: Service, settings: ServiceSettings) -> Iterator[Route]:
    defaults = [setting for _, setting in settings_like(service, r"spring\.cloud\.gateway\..*default-?filters.*")]
    for _, entries in _grouped(service, r"spring\.cloud\.gateway\.(?:[\w.]+\.)?routes[.\[](\d+)\]?\.(.*)"):
        values = [setting.value for setting in entries.values()]
        written = settings.fill(entries["uri"].value, service) if "uri" in entries else ""
        paths = [path for value in values if value.startswith("Path=") for path in value[5:].split(",")]
        filters = (*defaults, *(setting for key, setting in entries.items() if key.startswith("filters")))
        if address := parse_url(written):
            for prefix in map(_prefix, paths or ["/"]):
                yield Route(prefix, address, _filtered(prefix, values), entries["uri"], filters)


def _filtered(prefix: str, filters: list[str]) -> str | None:
    for name, _, value in (written.partition("=") for written in filters):
        if name == "StripPrefix" and value.isdecimal():
            prefix = "".join(f"/{part}" for part in prefix.split("/")[1 + int(value) :])
        elif name == "PrefixPath":
            prefix = value.rstrip("/") + prefix
        elif name in ("RewritePath", "SetPath"):
            before, _, after = (re.split(r"[($]", part.strip())[0].rstrip("/?") for part in value.partition(","))
            if not prefix.startswith(before):
                return None
            prefix = after + prefix.removeprefix(before)
    return prefix


def _grouped(service: Service, pattern: str) -> Iterator[tuple[str, dict[str, Setting]]]:
    """The settings of each route, by the rest of their keys. Each profile may declare the route again."""
    groups: dict[tuple[str, str], list[dict[str, Setting]]] = defaultdict(lambda: [{}])
    for found, setting in settings_like(service, pattern):
        versions, key = groups[setting.file, found[1]], plain_name(found[2])
        if key in versions[-1]:
            versions.append(dict(versions[-1]))
        versions[-1][key] = setting
    return ((name, entries) for (_, name), versions in groups.items() for entries in versions)


def _prefix(pattern: str) -> str:
    return re.split(r"[*{(\[$]|\.\*", pattern.strip())[0].rstrip("/")
