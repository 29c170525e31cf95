"""The rules language. It is parsed, never evaluated."""

from archmate.spec.loading import load, parse, preset, preset_names, validate
from archmate.spec.model import LAYERS, Group, Layer, Rule, Spec
from archmate.spec.reader import Block, Reader
from archmate.spec.source import Problem
from archmate.spec.tokens import quote

__all__ = [
    "LAYERS",
    "Block",
    "Group",
    "Layer",
    "Problem",
    "Reader",
    "Rule",
    "Spec",
    "load",
    "parse",
    "preset",
    "preset_names",
    "quote",
    "validate",
]
