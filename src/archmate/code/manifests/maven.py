"""Maven's `pom.xml`, with the parents and imported bills of materials that are in the repository."""

import posixpath
import re
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from archmate.code.jvm.placeholders import fill
from archmate.code.manifests import Library, Manifest
from archmate.repository.repository import Repository

_MAIN_CLASS_PROPERTIES = ("start-class", "exec.mainClass")


class _Pom(NamedTuple):
    file: str
    project: Element

    def inheritable(self, tag: str) -> str:
        return _text(self.project, tag) or _text(self.project, f"parent/{tag}")


def read(repository: Repository) -> list[Manifest]:
    poms = [pom for path in repository.named("pom.xml") if (pom := _parse(repository, path))]
    reactor = _Reactor(poms)
    return [reactor.manifest(pom) for pom in poms]


def _parse(repository: Repository, path: str) -> _Pom | None:
    if re.search(r"(?:^|/)src/\w+/resources/", path) or (text := repository.read(path)) is None:
        return None
    try:
        project = fromstring(text.lstrip())
    except (ParseError, DefusedXmlException) as error:
        repository.problems[path] = f"not valid XML: {error}"
        return None
    for element in project.iter():
        element.tag = element.tag.rpartition("}")[2]
    return _Pom(path, project)


def _text(element: Element, path: str) -> str:
    return " ".join(element.findtext(path, "").split())


class _Reactor:
    def __init__(self, poms: list[_Pom]) -> None:
        self._by_file = {pom.file: pom for pom in poms}
        self._by_name = {f"{pom.inheritable('groupId')}:{_text(pom.project, 'artifactId')}": pom for pom in poms}
        self._managed_by_file: dict[str, dict[str, Library]] = {}

    def manifest(self, pom: _Pom) -> Manifest:
        lineage = self._lineage(pom)
        properties = _properties(lineage)
        managed = self._managed(pom)
        libraries: dict[str, Library] = {}
        for one in lineage:
            for element in one.project.iterfind("dependencies/dependency"):
                name, version, development = _library(element, properties)
                default = managed.get(name, Library(name, ""))
                development = development if _text(element, "scope") else default.development
                libraries.setdefault(name, Library(name, version or default.version, development))
        if (outside := lineage[-1].project.find("parent")) is not None:
            parent = _library(outside, properties)
            libraries.setdefault(parent.name, parent)
        main_classes = [_text(one, ".") for one in pom.project.iterfind("build//mainClass")]
        main_classes += [_text(pom.project, f"properties/{name}") for name in _MAIN_CLASS_PROPERTIES]
        return Manifest(
            pom.file,
            "maven",
            fill(_text(pom.project, "artifactId"), properties) or "",
            fill(_text(pom.project, "description"), properties) or "",
            list(libraries.values()),
            tuple(sorted({filled for name in main_classes if (filled := fill(name, properties))})),
        )

    def _lineage(self, pom: _Pom) -> list[_Pom]:
        """The pom and then its parents."""
        lineage = [pom]
        while (parent := self._parent(lineage[-1])) and parent not in lineage:
            lineage.append(parent)
        return lineage

    def _parent(self, pom: _Pom) -> _Pom | None:
        artifact = _text(pom.project, "parent/artifactId")
        relative = _text(pom.project, "parent/relativePath") or ".."
        path = posixpath.join(
            posixpath.dirname(pom.file), relative, *(() if relative.endswith(".xml") else ["pom.xml"])
        )
        beside = self._by_file.get(posixpath.normpath(path))
        if beside and _text(beside.project, "artifactId") == artifact:
            return beside
        return self._by_name.get(f"{_text(pom.project, 'parent/groupId')}:{artifact}")

    def _managed(self, pom: _Pom) -> dict[str, Library]:
        if pom.file not in self._managed_by_file:
            lineage = self._lineage(pom)
            properties = _properties(lineage)
            managed: dict[str, Library] = {}
            imported: dict[str, Library] = {}
            self._managed_by_file[pom.file] = managed
            for one in lineage:
                for element in one.project.iterfind("dependencyManagement/dependencies/dependency"):
                    library = _library(element, properties)
                    managed.setdefault(library.name, library)
                    if _text(element, "scope") == "import" and library.name in self._by_name:
                        imported = self._managed(self._by_name[library.name]) | imported
            self._managed_by_file[pom.file] = imported | managed
        return self._managed_by_file[pom.file]


def _properties(lineage: list[_Pom]) -> dict[str, str]:
    pom = lineage[0]
    properties = {
        one.tag: _text(one, ".") for ancestor in lineage[::-1] for one in ancestor.project.iterfind("properties/*")
    }
    for tag in ("groupId", "artifactId", "version", "name"):
        properties[f"project.{tag}"] = properties[f"pom.{tag}"] = pom.inheritable(tag)
        properties[f"project.parent.{tag}"] = properties[f"parent.{tag}"] = _text(pom.project, f"parent/{tag}")
    return properties


def _library(element: Element, properties: dict[str, str]) -> Library:
    name = f"{_text(element, 'groupId')}:{_text(element, 'artifactId')}"
    version = fill(_text(element, "version"), properties) or ""
    return Library(fill(name, properties) or name, version, _text(element, "scope") == "test")
