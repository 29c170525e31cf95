"""Gradle builds in either DSL. A build is a program, so this reads its usual forms and runs nothing."""

import posixpath
import re
from collections.abc import Iterator
from typing import Any

from archmate.languages.file_kinds import is_build_logic
from archmate.languages.jvm.placeholders import fill
from archmate.languages.jvm.properties import parse_properties
from archmate.languages.toml import read_toml
from archmate.manifests import Library, Manifest
from archmate.repository.repository import Repository

_BUILDS = ("build.gradle", "build.gradle.kts")
_SETTINGS = ("settings.gradle", "settings.gradle.kts")
_QUOTED = r"""(?:"(?:\$\{[^{}\n]{0,200}+\}|[^"\\\n]|\\.)*+"?|'[^'\n]*+')"""
_COMMENT = re.compile(rf"({_QUOTED})|//[^\n]*|/\*(?:[^*]|\*(?!/))*+(?:\*/)?")
_CONFIGURATION = (
    r"(?:\w{0,40}(?:[iI]mplementation|[aA]pi|[cC]ompileOnly|[rR]untimeOnly|[aA]nnotationProcessor)"
    r"|(?:test|provided)?(?:[cC]ompile|[rR]untime)|(?:kapt|ksp)\w*+|classpath|developmentOnly|mavenBom)"
)
_TOKEN = re.compile(
    rf"""(?<![\w.])["']?(?P<configuration>{_CONFIGURATION})["']?(?=[ \t(])(?![ \t]*+[{{=])"""
    r"(?P<arguments>[ \t]*+\(?\s*+(?:,\s*+|\$\{[^{}\n]*+\}|[^\n{};])*+)"
    rf"|{_QUOTED}|(?P<brace>[{{}}])"
)
_ARGUMENT = re.compile(rf"(?:(\w++)\s*+[:=]\s*+)?(?:(\w++)\(\s*+(?={_QUOTED}))?({_QUOTED}|[\w.]++)")
_ASSIGNMENT = re.compile(
    rf"""(?<![\w.])([\w.]++)(?::\s*+String)?["']?\]?\s*+(?:[=:]|by extra\s*+[({{])\s*+({_QUOTED})"""
    rf"""|\bset\(\s*+["']([\w.]++)["']\s*+,\s*+({_QUOTED})"""
)
_INTERPOLATION = re.compile(r"\$(?:\{([^{}]*+)\}|([\w.]++))")
_APPLIED = re.compile(r"""apply\s*+\(?\s*+from\s*+[:=][^"'\n]{0,80}+["'](?:\$[^/"']*+/)?([^"'\n]++)""")
_MAIN_CLASS = re.compile(rf"\bmainClass(?:Name)?\s*+(?:=|\.set\(|)\s*+({_QUOTED})")
_PLUGIN = re.compile(
    rf"\b(id|kotlin)\s*+\(?\s*+({_QUOTED})\s*+\)?\s*+\.?version\s*+\(?\s*+({_QUOTED}|[\w.]++)|\balias\(([\w.]++)\)"
)
_DESCRIPTION = re.compile(rf"^description\s*+=?\s*+({_QUOTED})", re.MULTILINE)
_DEVELOPMENT = re.compile(r"^test|Test|^(?:classpath|developmentOnly|kapt|ksp|debug|jmh)|[aA]nnotationProcessor")
_TEST_BLOCK = re.compile(r"""(?:\btest|Test)\b(?:["')\s]|by getting|by creating|\.dependencies)*+$""")

_Catalog = dict[str, list[Library]]
"""By accessor, such as `libs.ktor.server` or `libs.bundles.ktor`."""


def read(repository: Repository) -> list[Manifest]:
    builds = _Builds(repository)
    paths = [path for path in repository.paths if path.endswith((".gradle", ".gradle.kts")) and _is_build(path)]
    return [builds.manifest(path) for path in paths if repository.read(path) is not None]


def _is_build(path: str) -> bool:
    """Some projects name each build file after its folder."""
    folder, name = posixpath.split(path)
    return name in _BUILDS or name.partition(".gradle")[0] == posixpath.basename(folder)


class _Builds:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._catalogs: dict[str, tuple[_Catalog, dict[str, str]]] = {}
        self._constants = {
            name: value
            for path in repository.paths
            if is_build_logic(path)
            for name, value in _assignments(self._script(path))
        }

    def manifest(self, path: str) -> Manifest:
        folder, script = posixpath.dirname(path), self._script(path)
        catalog: _Catalog = {}
        values = dict(self._constants)
        for outer in _folders_down_to(folder):
            entries, versions = self._catalog(outer)
            catalog |= entries
            values |= versions | parse_properties(self._repository.read(f"{outer}gradle.properties") or "")
            for name in _BUILDS:
                values |= self._variables(outer, self._script(outer + name))
        values |= _assignments(script)
        libraries: dict[str, Library] = {}
        for library in sorted(_dependencies(script, catalog, values), key=lambda library: library.development):
            libraries.setdefault(library.name, library)
        description = _DESCRIPTION.search(script)
        return Manifest(
            path,
            "maven",
            self._name(folder),
            _string(description[1], values) if description else "",
            [library for name, library in libraries.items() if not name.startswith(":")],
            tuple(sorted({name for found in _MAIN_CLASS.findall(script) if (name := _string(found, values))})),
            tuple(_plugins(script, catalog, values)),
            tuple(library for name, library in libraries.items() if name.startswith(":")),
        )

    def _script(self, path: str) -> str:
        return _COMMENT.sub(lambda found: found[1] or " ", self._repository.read(path) or "")

    def _variables(self, folder: str, script: str) -> dict[str, str]:
        applied = [self._script(posixpath.normpath(folder + path)) for path in _APPLIED.findall(script)]
        return {name: value for text in (*applied, script) for name, value in _assignments(text)}

    def _name(self, folder: str) -> str:
        settings = "".join(self._script(posixpath.join(folder, name)) for name in _SETTINGS)
        named = re.search(rf"rootProject\.name\s*+=\s*+({_QUOTED})", settings)
        return (named and _string(named[1], {})) or posixpath.basename(folder)

    def _catalog(self, folder: str) -> tuple[_Catalog, dict[str, str]]:
        if folder not in self._catalogs:
            self._catalogs[folder] = {}, {}
            for path in self._repository.paths:
                if path.endswith(".versions.toml") and posixpath.dirname(path) == f"{folder}gradle":
                    try:
                        tables = read_toml(self._repository.read(path) or "")
                        _add_catalog(posixpath.basename(path).partition(".")[0], tables, *self._catalogs[folder])
                    except (ValueError, AttributeError, KeyError, TypeError, RecursionError) as error:
                        self._repository.problems[path] = f"not a valid version catalog: {error}"
        return self._catalogs[folder]


def _folders_down_to(folder: str) -> list[str]:
    names = folder.split("/") if folder else []
    return ["".join(f"{name}/" for name in names[:count]) for count in range(len(names) + 1)]


def _add_catalog(name: str, tables: dict[str, Any], catalog: _Catalog, versions: dict[str, str]) -> None:
    def accessor(alias: str) -> str:
        return f"{name}.{re.sub('[-_]', '.', alias)}"

    def version(declared: Any) -> str:
        if isinstance(declared, dict) and "ref" in declared:
            declared = tables["versions"][declared["ref"]]
        if isinstance(declared, dict):
            declared = declared.get("prefer") or declared.get("require") or declared.get("strictly", "")
        return str(declared)

    for alias, entry in tables.get("versions", {}).items():
        versions[accessor(f"versions.{alias}")] = version(entry)
    for alias, entry in tables.get("libraries", {}).items():
        if not isinstance(entry, str):
            module = entry.get("module") or f"{entry['group']}:{entry['name']}"
            entry = f"{module}:{version(entry.get('version', ''))}"
        catalog[accessor(alias)] = list(_coordinates(entry))
    for alias, entry in tables.get("plugins", {}).items():
        plugin = (
            entry.partition(":")[::2] if isinstance(entry, str) else (entry["id"], version(entry.get("version", "")))
        )
        catalog[accessor(f"plugins.{alias}")] = [Library(*plugin)]
    for alias, members in tables.get("bundles", {}).items():
        catalog[accessor(f"bundles.{alias}")] = [library for member in members for library in catalog[accessor(member)]]


def _assignments(script: str) -> list[tuple[str, str]]:
    """By the last word of each name, so that `ext.a`, `rootProject.ext.a` and `Versions.a` are all `a`."""
    return [
        ((found[1] or found[3]).rpartition(".")[2], _as_placeholders(found[2] or found[4]))
        for found in _ASSIGNMENT.finditer(script)
    ]


def _as_placeholders(quoted: str) -> str:
    return _INTERPOLATION.sub(lambda found: f"${{{_variable_name(found[1] or found[2] or '')}}}", quoted[1:-1])


def _variable_name(expression: str) -> str:
    if key := re.search(r"""["']([\w.-]+)["']""", expression):
        return key[1]
    expression = expression.removesuffix(".get()").strip()
    return expression if "ibs.versions." in expression else expression.rpartition(".")[2]


def _string(quoted: str, values: dict[str, str]) -> str:
    return fill(_as_placeholders(quoted), values) or ""


def _dependencies(script: str, catalog: _Catalog, values: dict[str, str]) -> Iterator[Library]:
    in_tests = [False]
    for found in _TOKEN.finditer(script):
        if found["configuration"]:
            development = in_tests[-1] or bool(_DEVELOPMENT.search(found["configuration"]))
            for library in _libraries(found["arguments"], catalog, values):
                yield library._replace(development=development)
        elif found["brace"] == "{":
            head = script[max(0, found.start() - 80) : found.start()]
            in_tests.append(in_tests[-1] or bool(_TEST_BLOCK.search(head)))
        elif found["brace"] and len(in_tests) > 1:
            in_tests.pop()


def _plugins(script: str, catalog: _Catalog, values: dict[str, str]) -> Iterator[Library]:
    for function, name, version, alias in _PLUGIN.findall(script):
        if alias:
            yield from catalog.get(alias, ())
        else:
            stated = _string(version, values) if version[0] in "\"'" else values.get(_variable_name(version), "")
            yield Library(("org.jetbrains.kotlin." if function == "kotlin" else "") + _string(name, values), stated)


def _libraries(arguments: str, catalog: _Catalog, values: dict[str, str]) -> Iterator[Library]:
    named = {}
    for key, function, written in _ARGUMENT.findall(arguments):
        is_quoted = written[0] in "\"'"
        text = _as_placeholders(written) if is_quoted else values.get(_variable_name(written), "")
        if key:
            named[key] = text
        elif function == "kotlin":
            yield Library(f"org.jetbrains.kotlin:kotlin-{text}", "")
        elif not is_quoted and written.removesuffix(".get") in catalog:
            yield from catalog[written.removesuffix(".get")]
        elif function == "project":
            yield Library(f":{text.rpartition(':')[2]}", "")
        elif function not in ("files", "fileTree"):
            yield from _coordinates(fill(text, values) or text, values)
    if "group" in named and "name" in named:
        yield from _coordinates(f"{named['group']}:{named['name']}:{named.get('version', '')}", values)


def _coordinates(text: str, values: dict[str, str] | None = None) -> Iterator[Library]:
    group, artifact, version, *_ = [fill(part, values or {}) or "" for part in f"{text.partition('@')[0]}::".split(":")]
    if group and artifact and " " not in group + artifact:
        yield Library(f"{group}:{artifact}", version)
