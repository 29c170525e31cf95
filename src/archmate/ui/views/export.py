from collections.abc import Callable

from archmate.functions.export import Export
from archmate.phrase import Lang
from archmate.ui.blocks import Block, Code


def view(result: Export) -> list[Block]:
    return [Code(result.likec4, "likec4")]


FORMATS: dict[str, Callable[[Export, Lang], str]] = {"text": lambda result, _: result.likec4}
