"""Results as terminal text, Markdown, HTML, JSON, or a format of their own.

A view, `ui/views/<module>.py`, has `view(result) -> list[Block]`. It may add or replace formats with
`FORMATS: dict[str, Callable[[Result, Lang], str]]`. A function with no view is shown as JSON.
"""

from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from archmate.functions.prompting import ShownPrompts
from archmate.functions.registry import Function
from archmate.functions.results import plain
from archmate.phrase import Lang
from archmate.ui.blocks import Block, Code

_BLOCK_FORMATS = ("text", "markdown", "html")


def formats_of(function: Function) -> list[str]:
    return list(dict.fromkeys(["text", "json", *_BLOCK_FORMATS, *_own_formats(function)]))


def blocks_of(function: Function, result: object) -> list[Block]:
    view = import_module("archmate.ui.views.prompting") if isinstance(result, ShownPrompts) else _view(function)
    return view.view(result) if view else [Code(to_json(result), "json")]


def render(function: Function, result: object, format: str, lang: Lang, *, colour: bool = False) -> str:
    if isinstance(result, ShownPrompts):
        format = format if format in ("json", *_BLOCK_FORMATS) else "text"
    elif own := _own_formats(function).get(format):
        return own(result, lang)
    if format == "json":
        return to_json(result, lang)
    return render_blocks(blocks_of(function, result), format, lang, colour=colour)


def render_blocks(blocks: list[Block], format: str, lang: Lang, *, colour: bool = False) -> str:
    renderer = import_module(f"{__name__}.{format}")
    return str(renderer.render(blocks, lang, colour) if format == "text" else renderer.render(blocks, lang))


def to_json(value: object, lang: Lang = "en") -> str:
    import json

    return json.dumps(plain(value, lang), ensure_ascii=False)


def _view(function: Function) -> Any:
    name = f"archmate.ui.views.{function.module}"
    return import_module(name) if find_spec(name) else None


def _own_formats(function: Function) -> dict[str, Callable[[Any, Lang], str]]:
    return getattr(_view(function), "FORMATS", {})
