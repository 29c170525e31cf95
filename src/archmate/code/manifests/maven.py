"""Maven's `pom.xml`, with the parents and imported bills of materials that are in the repository."""

import posixpath
import re
from typing import NamedTuple
from xml.etree.ElementTree import Element

from archmate.code.jvm.placeholders import fill
from archmate.code.jvm.xml import read_xml, text_at
from archmate.code.manifests import Library, Manifest
from archmate.repository.repository import Repository

_TEMPLATE_OR_FIXTURE = r"(?:^|/)src/\w+/resources/"
_MAIN_CLASS_PROPERTIES = ("start-class", "exec.mainClass")


class _Pom(NamedTuple):
    file: str
    project: Element

    def inheritable(self, tag: str) -> str:
        return text_at(self.project, tag) or text_at(self.project, f"parent/{tag}")


def read(repository: Repository) -> list[Manifest]:
    paths = [path for path in repository.named("pom.xml") if not re.search(_TEMPLATE_OR_FIXTURE, path)]
    poms = [_Pom(path, project) for path in paths if (project := read_xml(repository, path)) is not None]
    reactor = _Reactor(poms)
    return [reactor.manifest(pom) for pom in poms]


class _Reactor:
    def __init__(self, poms: list[_Pom]) -> None:
        self._by_file = {pom.file: pom for pom in poms}
        self._by_name = {f"{pom.inheritable('groupId')}:{text_at(pom.project, 'artifactId')}": pom for pom in poms}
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
                development = development if text_at(element, "scope") else default.development
                libraries.setdefault(name, Library(name, version or default.version, development))
        if (outside := lineage[-1].project.find("parent")) is not None:
            parent = _library(outside, properties)
            libraries.setdefault(parent.name, parent)
        main_classes = [text_at(one, ".") for one in pom.project.iterfind("build//mainClass")]
        main_classes += [text_at(pom.project, f"properties/{name}") for name in _MAIN_CLASS_PROPERTIES]
        return Manifest(
            pom.file,
            "maven",
            fill(text_at(pom.project, "artifactId"), properties) or "",
            fill(text_at(pom.project, "description"), properties) or "",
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
        artifact = text_at(pom.project, "parent/artifactId")
        relative = text_at(pom.project, "parent/relativePath") or ".."
        path = posixpath.join(
            posixpath.dirname(pom.file), relative, *(() if relative.endswith(".xml") else ["pom.xml"])
        )
        beside = self._by_file.get(posixpath.normpath(path))
        if beside and text_at(beside.project, "artifactId") == artifact:
            return beside
        return self._by_name.get(f"{text_at(pom.project, 'parent/groupId')}:{artifact}")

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
                    if text_at(element, "scope") == "import" and library.name in self._by_name:
                        imported = self._managed(self._by_name[library.name]) | imported
            self._managed_by_file[pom.file] = imported | managed
        return self._managed_by_file[pom.file]


def _properties(lineage: list[_Pom]) -> dict[str, str]:
    pom = lineage[0]
    properties = {
        one.tag: text_at(one, ".") for ancestor in lineage[::-1] for one in ancestor.project.iterfind("properties/*")
    }
    for tag in ("groupId", "artifactId", "version", "name"):
        properties[f"project.{tag}"] = properties[f"pom.{tag}"] = pom.inheritable(tag)
        properties[f"project.parent.{tag}"] = properties[f"parent.{tag}"] = text_at(pom.project, f"parent/{tag}")
    return properties


def _library(element: Element, properties: dict[str, str]) -> Library:
    name = f"{text_at(element, 'groupId')}:{text_at(element, 'artifactId')}"
    version = fill(text_at(element, "version"), properties) or ""
    return Library(fill(name, properties) or name, version, text_at(element, "scope") == "test")
