"""The containers of Kubernetes manifests and of Helm charts' values."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from archmate.extractors.deployment.addresses import UNKNOWN, is_secret
from archmate.extractors.deployment.documents import Text, as_dict, as_list, at, flattened, text_at
from archmate.extractors.deployment.model import Container, Setting
from archmate.extractors.deployment.products import product_of_image
from archmate.extractors.parts import Gap

Resource = tuple[str, dict[str, Any]]
"""A file, and one of its documents."""
_WORKLOADS = ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "DeploymentConfig")
_POD_AT = dict.fromkeys((*_WORKLOADS, "Rollout"), ("spec", "template")) | {
    "CronJob": ("spec", "jobTemplate", "spec", "template"),
    "Pod": (),
}
_PARTS = (
    "container", "deployment", "statefulset", "daemonset", "cronjob", "jobtemplate", "template", "pod", "spec", "app",
    "application", "main", "service",
)  # fmt: skip
"""Keys of values that name a part of a workload, and not a workload."""
_ROUTING = ("Ingress", "Route", "VirtualService", "ServiceEntry", "RouteTCP", "Mapping")
"""How the kinds of resource end that send traffic to a service."""
_MAX_VALUES_DEPTH = 6
_TEMPLATE = re.compile(r"\{\{[^{}]*+\}\}")
_VALUE = re.compile(r"\{\{-? *\$?\.Values\.([\w.]+) *(?:\| *quote *)?-?\}\}")


def resources_in(document: Any, file: str) -> list[Resource]:
    if not (text_at(document, "apiVersion") and text_at(document, "kind")):
        return []
    return [(file, item) for item in as_list(document.get("items") or document) if isinstance(item, dict)]


def unread_routes(resources: list[Resource]) -> Iterator[Gap]:
    for file, resource in resources:
        if isinstance(kind := resource.get("kind"), Text) and kind.endswith(_ROUTING):
            yield Gap("deployment", file, kind.line, f"the routes of this {kind} are not read")


def workloads_of(resources: list[Resource]) -> Iterator[Container]:
    by_kind: dict[str, list[Resource]] = defaultdict(list)
    for file, resource in resources:
        if text_at(resource, "metadata", "name"):
            by_kind[text_at(resource, "kind")].append((file, resource))
    config_maps: dict[str, list[Setting]] = defaultdict(list)
    for file, resource in by_kind["ConfigMap"]:
        config_maps[_name(resource)] += _entries(resource, file)
    for kind, keys in _POD_AT.items():
        for file, resource in by_kind[kind]:
            pod = at(resource, *keys)
            container = _workload(_name(resource), file, at(pod, "spec"), config_maps)
            labels = as_dict(at(pod, "metadata", "labels"))
            product = product_of_image(container.image.partition(":")[0])
            if kind == "CronJob" and product and product.kind in ("database", "cache"):
                continue  # the image is there for its client, as for a backup
            if (application := text_at(labels, "app")) and re.fullmatch(
                r"-v\d+", container.name.removeprefix(application)
            ):
                container.hosts.append(application)
            for _, service in by_kind["Service"]:
                selector = as_dict(at(service, "spec", "selector"))
                if selector and all(text_at(labels, key) == value for key, value in selector.items()):
                    container.hosts.append(str(_name(service)))
                    container.ports += [text_at(port, "port") for port in as_list(at(service, "spec", "ports"))]
            yield container


def _name(resource: dict[str, Any]) -> Text:
    name: Text = resource["metadata"]["name"]
    return name


def _entries(config_map: dict[str, Any], file: str) -> Iterator[Setting]:
    """An entry that holds a whole file gives a setting for each line."""
    for setting in flattened(config_map.get("data"), file):
        if "\n" not in setting.value:
            yield setting
            continue
        for number, line in enumerate(setting.value.split("\n"), setting.line + 1):
            key, _, value = line.strip().partition(" ")
            if value and not key.startswith("#"):
                yield Setting(key, value, file, number)


def _workload(name: Text, file: str, pod: Any, config_maps: dict[str, list[Setting]]) -> Container:
    members = as_list(at(pod, "containers"))
    main = next((member for member in members if text_at(member, "name") == name), members[0] if members else None)
    container = Container(str(name), file, name.line, text_at(main, "image"), in_cluster=True)
    settings = container.settings
    for member in members:
        container.ports += [text_at(port, "containerPort") for port in as_list(at(member, "ports"))]
        for variable in as_list(at(member, "env")):
            key, reference = text_at(variable, "name"), at(variable, "valueFrom", "configMapKeyRef")
            settings += flattened(at(variable, "value"), file, key)
            entries = config_maps.get(text_at(reference, "name"), ())
            settings += [entry._replace(key=key) for entry in entries if entry.key == text_at(reference, "key")]
        for source in as_list(at(member, "envFrom")):
            settings += config_maps.get(text_at(source, "configMapRef", "name"), ())
        settings += flattened([at(member, "command"), at(member, "args")], file, "command")
    for volume in as_list(at(pod, "volumes")):
        settings += config_maps.get(text_at(volume, "configMap", "name"), ())
    return container


def containers_of_chart(values: Any, chart: str, file: str) -> list[Container]:
    """A chart's only program goes by the chart's name, since its key is often that of a base chart, as `backend` is."""
    found = list(_containers_in(values, Text(chart, 1), file))
    if len(found) == 1 and not product_of_image(found[0].image.partition(":")[0]):
        found[0].name = chart
    for container in found:
        container.image = _rendered(container.image, values)
        container.settings = [own._replace(value=_rendered(own.value, values)) for own in container.settings]
    return found


def _rendered(text: str, values: Any) -> str:
    """A value may name another. Any other template is unknown."""
    return _TEMPLATE.sub(UNKNOWN, _VALUE.sub(lambda found: _value_at(values, found[1]), text))


def _value_at(values: Any, key: str) -> str:
    return (not is_secret(key) and text_at(values, *key.split("."))) or UNKNOWN


def _containers_in(values: Any, name: Text, file: str, depth: int = 0) -> Iterator[Container]:
    """Each mapping that names an image, under its key. The values as a whole go by the name of their chart."""
    if (
        not isinstance(values, dict)
        or "false" in (text_at(values, "enabled"), text_at(values, "create"))
        or depth > _MAX_VALUES_DEPTH
    ):
        return
    image = text_at(values, "image") or text_at(values, "image", "repository") or text_at(values, "image", "name")
    if depth == 0 and image == "nginx" and text_at(values, "image", "tag") in ("", "stable"):
        image = ""  # as `helm create` left it
    inner = {
        key: list(_containers_in(value, name if key.lower() in _PARTS else key, file, depth + 1))
        for key, value in values.items()
    }
    if image and not (depth == 0 and sum(map(bool, inner.values())) > 1):
        hosts = [text_at(values, key) for key in ("name", "fullnameOverride", "nameOverride")]
        settings = flattened({key: value for key, value in values.items() if not inner[key]}, file)
        yield Container(
            str(name), file, name.line, image, list(filter(None, hosts)), settings=settings, in_cluster=True
        )
    else:
        yield from (container for found in inner.values() for container in found)
