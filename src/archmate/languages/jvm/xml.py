"""The XML files of builds and web applications."""

from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from archmate.repository.repository import Repository


def read_xml(repository: Repository, path: str) -> Element | None:
    """With no namespaces in its tags. If the file is there but is not XML, `repository.problems` says so."""
    if (text := repository.read(path)) is None:
        return None
    try:
        root = fromstring(text.lstrip())
    except (ParseError, DefusedXmlException) as error:
        repository.problems[path] = f"not valid XML: {error}"
        return None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root


def text_at(element: Element, path: str) -> str:
    return " ".join(element.findtext(path, "").split())
