import pytest

from archmate.extractors.storage import find_domain


@pytest.fixture
def model(scan):
    """Each entity's fields, with `*` after an id, and each relation, as short strings."""

    def read(files):
        entities, relations, _ = find_domain(scan(files))
        return (
            {
                f"{entity.name} {entity.kind} {entity.persistence} {entity.table}".strip(): " ".join(
                    field.name + "*" * field.is_id for field in entity.fields
                )
                for entity in entities
            },
            {
                f"{relation.source}.{relation.field} {relation.kind}{'?' * relation.inferred} "
                f"{relation.target}.{relation.opposite}"
                for relation in relations
            },
        )

    return read
