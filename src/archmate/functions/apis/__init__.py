"""Drafting a REST API: CRUD from an entity, and validation of any draft."""
