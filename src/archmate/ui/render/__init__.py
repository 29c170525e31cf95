"""Results as terminal text, Markdown, HTML, JSON, or a format of their own.

A view, `ui/views/<module>.py`, has `view(result) -> list[Block]`. It may add or replace formats with
`FORMATS: dict[str, Callable[[Result, Lang], str]]`. A result can name another `view` than its function's. With no view
it gets `generic`.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from archmate.functions.registry import Function
from archmate.functions.results import plain
from archmate.phrase import Lang
from archmate.ui.blocks import Block

_BLOCK_FORMATS = ("text", "markdown", "html")


def formats_of(function: Function) -> list[str]:
    return list(dict.fromkeys(["text", "json", *_BLOCK_FORMATS, *_own_formats(_view(function))]))


def blocks_of(function: Function, result: object) -> list[Block]:
    return list(_view(function, result).view(result))


def render(function: Function, result: object, format: str, lang: Lang, *, colour: bool = False) -> str:
    if own := _own_formats(_view(function, result)).get(format):
        return own(result, lang)
    if format == "json":
        return to_json(result, lang)
    format = format if format in _BLOCK_FORMATS else "text"
    return render_blocks(blocks_of(function, result), format, lang, colour=colour)


def render_blocks(blocks: list[Block], format: str, lang: Lang, *, colour: bool = False) -> str:
    renderer = import_module(f"{__name__}.{format}")
    return str(renderer.render(blocks, lang, colour) if format == "text" else renderer.render(blocks, lang))


def to_json(value: object, lang: Lang = "en") -> str:
    import json

    return json.dumps(plain(value, lang), ensure_ascii=False)


def _view(function: Function, result: object = None) -> Any:
    name = f"archmate.ui.views.{getattr(result, 'view', function.module)}"
    try:
        return import_module(name)
    except ModuleNotFoundError as error:
        if error.name != name:
            raise
        return import_module("archmate.ui.views.generic")


def _own_formats(view: Any) -> dict[str, Callable[[Any, Lang], str]]:
    return getattr(view, "FORMATS", {})
