"""MyBatis's XML mappers."""

from xml.etree.ElementTree import Element

from archmate.languages.jvm.xml import read_xml
from archmate.repository.repository import Repository

ById = dict[tuple[str, str], Element]
"""By tag and id."""
_MAX_INCLUDES = 50


def read_mapper(repository: Repository, path: str) -> Element | None:
    root = read_xml(repository, path) if "<mapper" in (repository.read(path) or "") else None
    return root if root is not None and root.tag == "mapper" and root.get("namespace") else None


def statement_text(statement: Element, by_id: ById, hole: str) -> str:
    """With every branch, and what it includes. `hole` stands for a fragment of another mapper."""
    included: list[Element] = []

    def text_of(element: Element) -> str:
        opening = f" {element.tag} " if element.tag in ("where", "set") else element.get("prefix", "")
        parts = [opening, element.text or ""]
        for child in element:
            fragment = by_id.get(("sql", child.get("refid", "").rpartition(".")[2]))
            if child.tag != "include":
                parts.append("" if child.tag == "selectKey" else text_of(child))
            elif fragment is None or len(included) > _MAX_INCLUDES:
                parts.append(hole)
            else:
                included.append(fragment)
                parts.append(text_of(fragment))
            parts.append(child.tail or "")
        return " ".join(parts)

    return text_of(statement)
