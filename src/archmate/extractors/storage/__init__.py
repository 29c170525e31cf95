"""The domain model: entities, their fields and their relations, whatever maps them to a database."""

from archmate.extractors.storage.find import find_domain
from archmate.extractors.storage.model import Domain, Entity, Field, Relation

__all__ = ["Domain", "Entity", "Field", "Relation", "find_domain"]
