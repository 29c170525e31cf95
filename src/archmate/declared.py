"""What modules declare in their docstrings, read without importing them, so that a new module is found by itself.

A declaration is a paragraph of `key: value` lines. An indented line continues the one before it.
"""

import os

_PACKAGE = os.path.dirname(__file__)


def declared(folder: str, key: str) -> list[dict[str, str]]:
    """The declarations that start with this key, in a folder of this package. Each is given its `module`."""
    found = []
    for name in sorted(os.listdir(f"{_PACKAGE}/{folder}")):
        if name.endswith(".py") and name[0] not in "._":
            for paragraph in _docstring(f"{_PACKAGE}/{folder}/{name}").split("\n\n"):
                if paragraph.startswith(f"{key}: "):
                    lines = (line.partition(": ") for line in paragraph.replace("\n    ", " ").splitlines())
                    found.append({field: value for field, _, value in lines} | {"module": name.removesuffix(".py")})
    return found


def _docstring(path: str) -> str:
    with open(path, "rb", buffering=0) as file:
        return file.read().partition(b'"""')[2].partition(b'"""')[0].decode().replace("\r\n", "\n")
