"""Maven's `pom.xml`, with the parents and imported bills of materials that are in the repository."""

import posixpath
import re
from collections.abc import Mapping
from typing import NamedTuple
from xml.etree.ElementTree import Element

from archmate.languages.jvm.placeholders import fill
from archmate.languages.jvm.xml import read_xml
from archmate.manifests import Library, Manifest
from archmate.repository.repository import Repository

_TEMPLATE_OR_FIXTURE = r"(?:^|/)src/\w+/resources/"
_MAIN_CLASS_PROPERTIES = ("start-class", "exec.mainClass")


class _Texts(dict[str, str]):
    """The text of each child of an element, by tag. It is empty for a tag that is absent."""

    def __init__(self, element: Element | None) -> None:
        super().__init__((child.tag, _text(child)) for child in (() if element is None else element))

    def __missing__(self, tag: str) -> str:
        return ""

    @property
    def coordinates(self) -> str:
        return f"{self['groupId']}:{self['artifactId']}"


class _Pom:
    """Taken out of the XML once, since a parent is consulted for every module beneath it."""

    def __init__(self, file: str, project: Element) -> None:
        self.file = file
        self.own = _Texts(project)
        self.parent = _Texts(project.find("parent"))
        self.properties = _Texts(project.find("properties"))
        self.dependencies = list(map(_Texts, project.iterfind("dependencies/dependency")))
        self.managed = list(map(_Texts, project.iterfind("dependencyManagement/dependencies/dependency")))
        self.main_classes = list(map(_text, project.iterfind("build//mainClass")))
        self.main_classes += [self.properties[name] for name in _MAIN_CLASS_PROPERTIES]

    def inheritable(self, tag: str) -> str:
        return self.own[tag] or self.parent[tag]


class _Effective(NamedTuple):
    lineage: list[_Pom]
    """The pom and then its parents."""
    properties: dict[str, str]
    managed: dict[str, Library]


def read(repository: Repository) -> list[Manifest]:
    paths = [path for path in repository.named("pom.xml") if not re.search(_TEMPLATE_OR_FIXTURE, path)]
    poms = [_Pom(path, project) for path in paths if (project := read_xml(repository, path)) is not None]
    reactor = _Reactor(poms)
    return [reactor.manifest(pom) for pom in poms]


class _Reactor:
    def __init__(self, poms: list[_Pom]) -> None:
        self._by_file = {pom.file: pom for pom in poms}
        self._by_name = {f"{pom.inheritable('groupId')}:{pom.own['artifactId']}": pom for pom in poms}
        self._parents = {pom: self._parent(pom) for pom in poms}
        self._effective_poms: dict[_Pom, _Effective] = {}

    def manifest(self, pom: _Pom) -> Manifest:
        lineage, properties, managed = self._effective(pom)
        libraries: dict[str, Library] = {}
        for dependency in (dependency for ancestor in lineage for dependency in ancestor.dependencies):
            name, version, development = library = _library(dependency, properties)
            if default := managed.get(name):
                development = development if dependency["scope"] else default.development
                library = Library(name, version or default.version, development)
            libraries.setdefault(name, library)
        if outside := lineage[-1].parent:
            parent = _library(outside, properties)
            libraries.setdefault(parent.name, parent)
        return Manifest(
            pom.file,
            "maven",
            fill(pom.own["artifactId"], properties) or "",
            fill(pom.own["description"], properties) or "",
            list(libraries.values()),
            tuple(sorted({filled for name in pom.main_classes if (filled := fill(name, properties))})),
            tuple(_library(written, properties) for written in pom.managed if written["scope"] == "import"),
        )

    def _parent(self, pom: _Pom) -> _Pom | None:
        relative = pom.parent["relativePath"] or ".."
        path = posixpath.join(posixpath.dirname(pom.file), relative, "" if relative.endswith(".xml") else "pom.xml")
        beside = self._by_file.get(posixpath.normpath(path))
        if beside and beside.own["artifactId"] == pom.parent["artifactId"]:
            return beside
        return self._by_name.get(pom.parent.coordinates)

    def _effective(self, pom: _Pom) -> _Effective:
        if pom not in self._effective_poms:
            lineage = [pom]
            while (parent := self._parents[lineage[-1]]) and parent not in lineage:
                lineage.append(parent)
            _, properties, managed = self._effective_poms[pom] = _Effective(lineage, _properties(lineage), {})
            imported: dict[str, Library] = {}
            for dependency in (dependency for ancestor in lineage for dependency in ancestor.managed):
                library = _library(dependency, properties)
                managed.setdefault(library.name, library)
                if dependency["scope"] == "import" and library.name in self._by_name:
                    imported = self._effective(self._by_name[library.name]).managed | imported
            managed |= imported | managed
        return self._effective_poms[pom]


def _properties(lineage: list[_Pom]) -> dict[str, str]:
    pom = lineage[0]
    properties: dict[str, str] = {}
    for ancestor in reversed(lineage):
        properties |= ancestor.properties
    for tag in ("groupId", "artifactId", "version", "name"):
        properties[f"project.{tag}"] = properties[f"pom.{tag}"] = pom.inheritable(tag)
        properties[f"project.parent.{tag}"] = properties[f"parent.{tag}"] = pom.parent[tag]
    return properties


def _library(written: _Texts, properties: Mapping[str, str]) -> Library:
    name, version = written.coordinates, fill(written["version"], properties) or ""
    return Library(fill(name, properties) or name, version, written["scope"] == "test")


def _text(element: Element) -> str:
    return " ".join((element.text or "").split())
