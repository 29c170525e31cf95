"""pyproject.toml, setup.cfg and requirements files."""

import configparser
import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement

from archmate.languages.python.layout import Layout
from archmate.languages.toml import read_toml
from archmate.manifests import Library, Manifest
from archmate.repository.repository import Repository

_REQUIREMENTS = re.compile(r"(?:^|/)(?:(?:[^/]*[-_.])?requirements[^/]*|requirements/[^/]+)\.(?:txt|in)$")
_DEVELOPMENT = re.compile(
    r"(?<![a-z])(?:dev(?:elop(?:ment)?)?|test(?:s|ing)?|lint(?:ing)?|docs?|typing|ci|local|e2e)(?![a-z])"
)


def read(repository: Repository) -> list[Manifest]:
    layout, manifests = Layout(repository), []
    for path in repository.paths:
        if not path.endswith((".toml", ".cfg", ".txt", ".in")):
            continue
        reader = _READERS.get(posixpath.basename(path)) or (_requirements_file if _REQUIREMENTS.search(path) else None)
        if reader and layout.role(path) and (text := repository.read(path)):
            try:
                manifest = reader(path, text)
            except (ValueError, RecursionError, configparser.Error) as error:
                repository.problems[path] = f"cannot be parsed: {str(error).splitlines()[0]}"
            else:
                manifests += [manifest] if manifest.name or manifest.libraries else []
    return manifests


def _pyproject(path: str, text: str) -> Manifest:
    settings = read_toml(text)
    project, poetry = _table(settings, "project"), _table(settings, "tool", "poetry")
    libraries = [*_libraries(project.get("dependencies")), *_poetry_libraries(_table(poetry, "dependencies"))]
    for extra, listed in _table(project, "optional-dependencies").items():
        libraries += _libraries(listed, _is_for_development(extra))
    for group in _table(poetry, "group"):
        libraries += _poetry_libraries(_table(poetry, "group", group, "dependencies"), group != "main")
    libraries += _poetry_libraries(_table(poetry, "dev-dependencies"), development=True)
    groups = _table(settings, "dependency-groups") | _table(settings, "tool", "pdm", "dev-dependencies")
    for listed in (*groups.values(), _table(settings, "tool", "uv").get("dev-dependencies")):
        libraries += _libraries(listed, development=True)
    name, description = (str(project.get(key) or poetry.get(key) or "") for key in ("name", "description"))
    commands = _table(project, "scripts") | _table(project, "gui-scripts") | _table(poetry, "scripts")
    return Manifest(path, "pypi", name, description, _once_each(libraries, name), tuple(commands))


def _setup_cfg(path: str, text: str) -> Manifest:
    parser = configparser.ConfigParser(interpolation=None, strict=False, inline_comment_prefixes=("#",))
    parser.read_string(text, path)
    settings = {section: dict(parser[section]) for section in parser.sections()}
    options, metadata = _table(settings, "options"), _table(settings, "metadata")
    libraries = list(_libraries(options.get("install_requires", "").split("\n")))
    for extra, listed in _table(settings, "options.extras_require").items():
        libraries += _libraries(listed.split("\n"), _is_for_development(extra))
    libraries += _libraries(options.get("tests_require", "").split("\n"), development=True)
    scripts = _table(settings, "options.entry_points").get("console_scripts", "").split("\n")
    commands = tuple(script.partition("=")[0].strip() for script in scripts if script)
    name = metadata.get("name", "")
    return Manifest(path, "pypi", name, metadata.get("description", ""), _once_each(libraries, name), commands)


def _requirements_file(path: str, text: str) -> Manifest:
    lines = text.replace("\\\n", " ").split("\n")
    development = _is_for_development("/".join(path.split("/")[-2:]))
    return Manifest(path, "pypi", "", "", _once_each(_libraries(lines, development), ""))


def _libraries(listed: object, development: bool = False) -> Iterator[Library]:
    for line in listed if isinstance(listed, list) else ():
        if not isinstance(line, str):
            continue
        if egg := re.match(r"[^#]*\S#egg=([\w.-]+)", line):
            yield Library(_normalised(egg[1]), "", development)
            continue
        try:
            requirement = Requirement(re.split(r"(?:^|\s)(?:#|--)|;", line)[0].strip())
        except InvalidRequirement:
            continue  # an option, a path or a blank line
        version = ",".join(sorted(map(str, requirement.specifier), reverse=True))
        yield Library(_normalised(requirement.name), version.removeprefix("=="), development)


def _poetry_libraries(table: dict[str, Any], development: bool = False) -> Iterator[Library]:
    for name, declared in table.items():
        version = declared.get("version") if isinstance(declared, dict) else declared
        if name != "python":
            yield Library(_normalised(name), version if isinstance(version, str) else "", development)


def _once_each(libraries: Iterable[Library], own_name: str) -> list[Library]:
    by_name: dict[str, Library] = {}
    for library in sorted(libraries, key=lambda library: library.development):
        by_name.setdefault(library.name, library)
    by_name.pop(_normalised(own_name), None)
    return list(by_name.values())


def _table(value: object, *keys: str) -> dict[str, Any]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _is_for_development(name: str) -> bool:
    return _DEVELOPMENT.search(name.lower()) is not None


def _normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


_READERS = {"pyproject.toml": _pyproject, "setup.cfg": _setup_cfg}
