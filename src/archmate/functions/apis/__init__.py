"""Drafting a REST API: CRUD from an entity, and what any draft is held to."""
