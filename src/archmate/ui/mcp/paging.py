"""Cutting a JSON result to a size that suits an agent's context."""

import json
from typing import Any

_MAX_ITEMS, _MAX_CHARACTERS = 50, 10_000
"""Of one list, on one page."""
_FEW = 10


def paged(result: dict[str, Any], page: int) -> dict[str, Any]:
    """The result with each long list cut to this page, and `paging` to say so. Short lists are on every page."""
    totals: dict[str, int] = {}
    last = 1

    def cut(value: Any, path: str) -> Any:
        nonlocal last
        if isinstance(value, dict):
            return {key: cut(item, f"{path}.{key}".lstrip(".")) for key, item in value.items()}
        if not isinstance(value, list):
            return value
        if _is_cut_inside(value) or len(pages := _pages_of(value)) == 1:
            return [cut(item, f"{path}[{index}]") for index, item in enumerate(value)]
        totals[path], last = len(value), max(last, len(pages))
        return pages[page - 1] if page <= len(pages) else []

    shown: dict[str, Any] = cut(result, "")
    if totals:
        more = (
            {"more": f"The lists in totals are cut. Call again with page={page + 1} for more."} if page < last else {}
        )
        shown["paging"] = {"page": page, "pages": last, "totals": totals, **more}
    return shown


def _is_cut_inside(items: list[Any]) -> bool:
    """A few large items, such as layers or cycles, are on every page, and the lists inside them are cut instead."""
    return len(items) <= _FEW or (len(items) <= _MAX_ITEMS and max(map(_size, items)) > _MAX_CHARACTERS)


def _size(item: Any) -> int:
    return len(json.dumps(item, ensure_ascii=False))


def _pages_of(items: list[Any]) -> list[list[Any]]:
    pages: list[list[Any]] = []
    room = 0
    for item in items:
        size = _size(item)
        if size > room or len(pages[-1]) == _MAX_ITEMS:
            pages.append([])
            room = _MAX_CHARACTERS
        pages[-1].append(item)
        room -= size
    return pages
