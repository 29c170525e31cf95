"""Kotlin's conventions for names and start-up."""

from archmate.languages.jvm.conventions import SHARED

CONVENTIONS = SHARED._replace(capitalised_factories=True)
