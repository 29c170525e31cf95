"""TOML settings from a repository."""

from typing import Any

_MAX_DOTS_IN_A_LINE = 2000


def read_toml(text: str) -> dict[str, Any]:
    """Raises ValueError. tomllib takes quadratic time on a dotted key, so an absurd one is refused first."""
    import tomllib

    if any(line.count(".") > _MAX_DOTS_IN_A_LINE for line in text.split("\n")):
        raise ValueError(f"a line has more than {_MAX_DOTS_IN_A_LINE} dots")
    return tomllib.loads(text)
