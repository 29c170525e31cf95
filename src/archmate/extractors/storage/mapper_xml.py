"""MyBatis's XML mappers."""

from xml.etree.ElementTree import Element

from archmate.languages.jvm.xml import read_xml
from archmate.repository.repository import Repository


def read_mapper(repository: Repository, path: str) -> Element | None:
    root = read_xml(repository, path) if "<mapper" in (repository.read(path) or "") else None
    return root if root is not None and root.tag == "mapper" and root.get("namespace") else None
