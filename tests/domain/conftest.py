import pytest

from archmate.extractors.storage import find_domain


@pytest.fixture
def model(scan):
    """Each entity's fields, with `*` after an id, and each relation, as short strings."""

    def read(files):
        entities, relations = find_domain(scan(files))
        return (
            {
                f"{one.name} {one.kind} {one.persistence} {one.table}".strip(): " ".join(
                    field.name + "*" * field.is_id for field in one.fields
                )
                for one in entities
            },
            {
                f"{one.source}.{one.field} {one.kind}{'?' * one.inferred} {one.target}.{one.opposite}"
                for one in relations
            },
        )

    return read
