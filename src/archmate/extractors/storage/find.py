"""Merging the entities of every persistence framework into one domain model."""

from collections import Counter
from collections.abc import Mapping

from archmate.extractors.storage.classes import Classes, Draft
from archmate.extractors.storage.model import Domain, Entity, Field
from archmate.extractors.storage.plain_classes import read_plain
from archmate.extractors.storage.relations import Relations
from archmate.languages.facts import Symbol
from archmate.scanning.sources import Sources


def find_domain(codebase: Sources) -> Domain:
    """Entities are sorted by name and file. Tests are left out."""
    from archmate.extractors.storage.sources.table import READERS

    classes = Classes(codebase)
    drafts: dict[Symbol, Draft] = {}
    for read in READERS:
        for draft in read(classes):
            drafts.setdefault(draft.origin.key, draft)
    for draft in read_plain(classes, drafts):
        drafts.setdefault(draft.origin.key, draft)
    uses = Counter(key.name for key in drafts)
    entities = {}
    for key in sorted(drafts, key=lambda key: (key.name, key.file)):
        draft, identity = drafts[key], key.name if uses[key.name] == 1 else f"{key.name} ({key.file})"
        fields, line = _fields(classes, drafts, draft), draft.origin.type.line
        entities[key] = Entity(key.name, key.file, line, fields, draft.kind, draft.persistence, draft.table, identity)
    return Domain(list(entities.values()), Relations(classes, drafts, entities).find())


def _fields(classes: Classes, drafts: Mapping[Symbol, Draft], draft: Draft) -> list[Field]:
    fields = {
        field.name: field._replace(inherited=True)
        for ancestor in reversed(classes.lineage(draft.origin)[1:])
        if ancestor.key in drafts
        for field in drafts[ancestor.key].fields
    }
    fields |= {field.name: field for field in draft.fields}
    if draft.kind == "value" or any(field.is_id for field in fields.values()):
        return list(fields.values())
    return [field._replace(is_id=field.name.lower().strip("_#") == "id") for field in fields.values()]
