"""The domain model: entities, their fields and their relations, whatever maps them to a database."""

from archmate.code.entities.find import find_domain
from archmate.code.entities.model import Domain, Entity, Field, Relation

__all__ = ["Domain", "Entity", "Field", "Relation", "find_domain"]
