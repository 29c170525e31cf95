"""Diagrams as Mermaid, DOT and SVG. Boxes are named by their position, so only labels need escaping."""

from archmate.analysis.drawing.dot import to_dot
from archmate.analysis.drawing.fitting import fitted
from archmate.analysis.drawing.mermaid import to_mermaid
from archmate.analysis.drawing.svg import to_svg

__all__ = ["fitted", "to_dot", "to_mermaid", "to_svg"]
