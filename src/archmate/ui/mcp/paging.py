"""Cutting a JSON result to a size that suits an agent's context."""

from typing import Any

PAGE_SIZE = 50


def paged(result: dict[str, Any], page: int) -> dict[str, Any]:
    """The result with each long list cut to this page, and `paging` to say so. Short lists are on every page."""
    totals: dict[str, int] = {}

    def cut(value: Any, path: str) -> Any:
        if isinstance(value, dict):
            return {key: cut(item, f"{path}.{key}".lstrip(".")) for key, item in value.items()}
        if not isinstance(value, list):
            return value
        if len(value) <= PAGE_SIZE:
            return [cut(item, f"{path}[{index}]") for index, item in enumerate(value)]
        totals[path] = len(value)
        return value[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]

    shown: dict[str, Any] = cut(result, "")
    if totals:
        shown["paging"] = {"page": page, "pages": -(-max(totals.values()) // PAGE_SIZE), "totals": totals}
    return shown
