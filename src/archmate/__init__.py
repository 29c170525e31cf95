"""Archmate: an architecture copilot. Each name is imported when it is first used, which keeps commands quick."""

from importlib import import_module
from typing import TYPE_CHECKING

from archmate.version import __version__

if TYPE_CHECKING:
    from archmate.errors import ArchmateError
    from archmate.routing.expert import Expert
    from archmate.routing.route import Route
    from archmate.routing.router import Router
    from archmate.ui.python import check, scan

__all__ = ["ArchmateError", "Expert", "Route", "Router", "__version__", "check", "scan"]
_MODULES = {
    "ArchmateError": "errors",
    "Expert": "routing.expert",
    "Route": "routing.route",
    "Router": "routing.router",
    "check": "ui.python",
    "scan": "ui.python",
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'archmate' has no attribute {name!r}")
    return getattr(import_module(f"archmate.{_MODULES[name]}"), name)
