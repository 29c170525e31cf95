"""Reading a repository's build, deployment and settings files. No source file is among them."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from archmate.extractors.deployment import compose, config_files, kubernetes
from archmate.extractors.deployment.addresses import is_secret
from archmate.extractors.deployment.dockerfiles import is_dockerfile, parse_dockerfile
from archmate.extractors.deployment.documents import (
    MalformedError,
    Text,
    as_list,
    at,
    flattened,
    parse_properties,
    parse_yaml,
    text_at,
)
from archmate.extractors.deployment.model import (
    CHART_FILES,
    BuildModule,
    Container,
    Declared,
    Dockerfile,
    Setting,
    folder_of,
    folders_around,
    joined,
    name_of,
)
from archmate.extractors.parts import Gap
from archmate.languages.jvm.modules import Modules
from archmate.languages.registry import BY_SUFFIX
from archmate.languages.unsupported import is_test_or_copy, unsupported_language
from archmate.manifests import Manifest
from archmate.repository.repository import Repository, UnreadableError

_MAX_SETTINGS_BYTES = 500_000
_ASIDE = re.compile(r"(?:^|/)(?:_?examples?|samples?|training|tutorials?|benchmarks?|e2e|node_modules|\.[^/]+)/")
_FOR_TESTS = re.compile(r"(?i)[._-](unit-?|integration-?)?(tests?|e2e|ci)[._-]|[._-]test$")
_NO_SETTINGS = re.compile(
    r"(?i)(?:^|[/_.-])(?:lock|openapi|swagger|i18n|locales?|messages|changelog)[/_.]|(?:^|/)\.(?!env)"
)
_SETTINGS_FILES = (
    (re.compile(r"\.properties$|\.ini$|^\.env|\.env$|config\.toml$"), parse_properties),
    (re.compile(r"\.(conf|config|cfg)(\.\w+)?$|Caddyfile"), config_files.directives),
    (re.compile(r"(?i)^(appsettings|config|default|production|proxy|ocelot).*\.json$"), config_files.json_settings),
    (re.compile(r"(?i)(logback|log4j|dubbo|provider|consumer|spring|context).*\.xml$"), config_files.xml_settings),
)
_YAML = re.compile(r"\.ya?ml$|\.tmpl\.ya?ml|\.ya?ml\.(tmpl|template)$")
_TEMPLATED = "a template, which is not rendered"
_TERRAFORM = "what Terraform deploys is not read"


def is_aside(path: str) -> bool:
    """In a folder of tests or examples. A package may be called `example` too."""
    return is_test_or_copy(path) or _ASIDE.search(path.partition("src/main/")[0]) is not None


def read_declared(repository: Repository, manifests: list[Manifest], prefix: str = "") -> Declared:
    """`prefix` is a folder to put before every path, which keeps several repositories apart."""
    return _Reader(repository, prefix).read(manifests)


class _Reader:
    def __init__(self, repository: Repository, prefix: str) -> None:
        self._repository, self._prefix = repository, prefix
        self._declared = Declared()
        self._resources: list[kubernetes.Resource] = []
        self._compose = compose.ComposeFiles(
            self._first_document, lambda path: parse_properties(self._text(path), path)
        )

    def read(self, manifests: list[Manifest]) -> Declared:
        declared = self._declared
        for path in self._repository.paths:
            reader = self._reader_for(name_of(path))
            if reader and not (is_aside(path) or _FOR_TESTS.search(name_of(path))):
                reader(joined(self._prefix, path))
        declared.containers[:0] = self._compose.containers()
        declared.gaps += dict.fromkeys(self._compose.gaps)
        if declared.dockerfiles:
            with_code = self._folders_with_code(manifests)
            for dockerfile in declared.dockerfiles:
                dockerfile.is_beside_code = self._own(folder_of(dockerfile.file)) in with_code
        declared.containers += kubernetes.workloads_of(self._resources)
        declared.gaps += kubernetes.unread_routes(self._resources)
        declared.modules = list(self._modules(manifests))
        holders: list[Container | Dockerfile] = [*declared.containers, *declared.dockerfiles]
        for holder in holders:
            holder.settings = [setting for setting in holder.settings if not is_secret(setting.key)]
        return declared

    def _folders_with_code(self, manifests: list[Manifest]) -> set[str]:
        names = ((folder_of(path), name_of(path)) for path in self._repository.paths)
        folders = {manifest.folder for manifest in manifests}
        folders |= {
            folder for folder, name in names if name.rpartition(".")[2] in BY_SUFFIX or unsupported_language(name)
        }
        return {self._prefix, *(outer for folder in folders for outer in folders_around(folder))}

    def _reader_for(self, name: str) -> Callable[[str], None] | None:
        if name.rpartition(".")[2] in BY_SUFFIX:
            return None
        if is_dockerfile(name):
            return lambda file: self._declared.dockerfiles.append(parse_dockerfile(self._text(file), file))
        if _YAML.search(name):
            return self._read_yaml
        if name.endswith(".tf"):
            return self._note_terraform
        if name.endswith(".proto"):
            return lambda file: self._declared.contracts.extend(re.findall(r"(?m)^\s?service +(\w+)", self._text(file)))
        parse = next((parse for pattern, parse in _SETTINGS_FILES if pattern.search(name)), None)
        if parse := parse or (config_files.literals if unsupported_language(name) else None):
            return lambda file: self._keep(file, list(parse(self._settings_text(file), file)))
        return None

    def _note_terraform(self, file: str) -> None:
        """Once for a folder."""
        gaps = self._declared.gaps
        if not any(gap.name == _TERRAFORM and folder_of(gap.file) == folder_of(file) for gap in gaps):
            gaps.append(Gap("deployment", file, 1, _TERRAFORM))

    def _text(self, file: str) -> str:
        path = self._own(file)
        try:
            return self._repository.read_strictly(path)[:_MAX_SETTINGS_BYTES] if path in self._repository else ""
        except UnreadableError as error:
            self._declared.gaps.append(Gap("deployment", file, 1, str(error)))
        except FileNotFoundError:
            pass
        return ""

    def _settings_text(self, file: str) -> str:
        return "" if _NO_SETTINGS.search(self._own(file)) else self._text(file)

    def _own(self, file: str) -> str:
        return file.removeprefix(f"{self._prefix}/") if self._prefix else file

    def _keep(self, file: str, settings: list[Setting]) -> None:
        if kept := [setting for setting in settings if setting.value and not is_secret(setting.key)]:
            self._declared.settings.setdefault(file, []).extend(kept)

    def _read_yaml(self, file: str) -> None:
        text = self._settings_text(file)
        is_template = "{{" in text and re.search(r"(?m)^[^#\n]*?(?:^|: |- ) *\{[{%]", text) is not None
        if is_template and re.search(r"(?m)^(kind|services):", text):
            self._declared.gaps.append(Gap("deployment", file, text.count("\n", 0, text.index("{{")) + 1, _TEMPLATED))
            return
        try:
            documents = parse_yaml(text) if text else []
        except MalformedError as error:
            reason = _TEMPLATED if is_template else "not valid YAML"
            self._declared.gaps.append(Gap("deployment", file, error.line, reason))
            return
        for document in documents:
            self._read_document(document, file)

    def _first_document(self, file: str) -> Any:
        try:
            return next(iter(parse_yaml(self._text(file))), None)
        except MalformedError:
            return None

    def _read_document(self, document: Any, file: str) -> None:
        containers, chart = self._declared.containers, joined(folder_of(file), "Chart.yaml")
        if resources := kubernetes.resources_in(document, file):
            self._resources += resources
        elif compose.is_compose(document, file):
            self._compose.add(document, file)
        elif name_of(file) in CHART_FILES and self._own(chart) in self._repository:
            for name in (at(dependency, "name") for dependency in as_list(at(document, "dependencies"))):
                containers += [Container(str(name), file, name.line)] if isinstance(name, Text) else []
        elif name_of(file).startswith("values") and self._own(chart) in self._repository:
            containers += kubernetes.containers_of_chart(document, name_of(folder_of(file)), file)
        elif "test" not in (text_at(document, "spring", "profiles"), text_at(document, "spring.profiles")):
            self._keep(file, flattened(document, file))

    def _modules(self, manifests: list[Manifest]) -> Iterator[BuildModule]:
        manifests = [manifest for manifest in manifests if not is_aside(manifest.file)]
        named = {(manifest.ecosystem, manifest.name): manifest for manifest in manifests if manifest.name}
        builds = Modules(self._repository)
        for manifest in manifests:
            used = [manifest]
            for user in used:
                names = (library.name for library in user.libraries if not library.development)
                found = (named.get((user.ecosystem, name)) for name in names)
                used += [other for other in found if other and other not in used]
            folders = [other.folder for other in used]
            if manifest.ecosystem == "maven":
                folders = [folder for folder in builds.used_by(manifest.folder, False) if folder != "*"]
            text = self._repository.read(manifest.file) or ""
            yield BuildModule(
                joined(self._prefix, manifest.folder),
                joined(self._prefix, manifest.file),
                manifest.name,
                manifest.ecosystem,
                {found.name: _line_of(found.name, text) for found in manifest.libraries if not found.development},
                [joined(self._prefix, folder) for folder in folders],
            )


def _line_of(library: str, text: str) -> int:
    return text.count("\n", 0, max(text.find(library.rpartition(":")[2]), 0)) + 1
