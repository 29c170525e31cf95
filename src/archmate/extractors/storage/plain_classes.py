"""Which of the classes that nothing maps to a database belong to the domain model, by where they lie."""

import re
from collections.abc import Mapping

from archmate.extractors.storage.model import Mapped
from archmate.languages.typescript.layout import is_component
from archmate.scanning.sources import Sources

_DOMAIN = {"domain", "domains", "entity", "entities", "aggregate", "aggregates", "valueobject", "valueobjects"}
_MODEL = {"model", "models"}
_BESIDE_THE_MODEL = re.compile(
    r"(?:service|dto|request|response|param|event|command|exception|error|port|usecase|handler|controller|mapper|util"
    r"|helper|config|mock|migration|adapter|api|web|component|view|schema|spec|convert[eo]r|constant"
    r"|interactor|observer|middleware|guard)s?"
    r"|repositor(?:y|ies)|quer(?:y|ies)|factor(?:y|ies)|application|infrastructure|infra|persistence|impl|dao|ui|vo"
)


def may_hold_plain_classes(path: str) -> bool:
    return lies_in(path, _DOMAIN) or lies_in(path, _MODEL)


def choose_plain(plain: list[Mapped], persisted: Mapping[str, Mapped], sources: Sources) -> list[Mapped]:
    """`model` is a name for many things, so beside mapped entities it counts only in a part with none and no pages."""
    if not plain:
        return []
    mapped_files = {found.file for found in persisted.values()}
    pages = list(filter(is_component, sources.files)) if persisted else []
    mapped = tuple({_part_of(path) for path in (*mapped_files, *pages)})
    is_one_program = any("one program" in found.options for found in persisted.values())
    stored = {key for key, found in persisted.items() if found.kind == "entity"}

    def belongs(found: Mapped) -> bool:
        path = found.file
        if sources.files[path].role != "production" or path in mapped_files or stored.intersection(found.ancestors):
            return False
        if persisted and "only a shape" in found.options and not lies_in(path, {"domain"}):
            return False
        return lies_in(path, _DOMAIN) or not (
            path.startswith(mapped) or (is_one_program and "one program" in found.options)
        )

    chosen = [found for found in plain if found.evidence != "inherited" and belongs(found)]
    if 2 * sum(lies_in(persisted[key].file, _DOMAIN | _MODEL) for key in stored) > max(len(stored), len(chosen)):
        chosen = _held_by(persisted, chosen)
    extended = {key for found in chosen for key in found.ancestors}
    return chosen + [found for found in plain if found.evidence == "inherited" and found.key in extended]


def lies_in(path: str, names: set[str]) -> bool:
    """By a folder, or by a file's name such as `domain.py` or `user.entity.ts`."""
    words = path.replace("-", "").replace("_", "").replace(".", "/").split("/")[:-1]
    found = [index for index, word in enumerate(words) if word in names]
    return bool(found) and not any(_BESIDE_THE_MODEL.fullmatch(word) for word in words[found[-1] + 1 :])


def _held_by(persisted: Mapping[str, Mapped], plain: list[Mapped]) -> list[Mapped]:
    """Where the stored classes are the domain model, another class belongs to it only as a part of one of them."""
    left, holders = {found.key: found for found in plain}, list(persisted.values())
    for holder in holders:
        holders += [left.pop(key) for member in holder.members.values() for key in member.classes if key in left]
    return holders[len(persisted) :]


def _part_of(path: str) -> str:
    """The top-level folder. What lies at the root, as Prisma's folder does, speaks for the whole repository."""
    return "" if path.startswith("prisma/") else path[: path.find("/") + 1]
