"""Python that is newer than tree-sitter's grammar, rewritten so that it parses, on the same lines."""

import re

_LAZY = re.compile(r"(?m)^([ \t]*+)lazy[ \t]++(?=import\s|from[\s.])")
_TYPE_PARAMETERS = re.compile(
    r"(?m)^([ \t]*+(?:async def|def|class|type) ++\w++ *+\[)((?:[^\[\]]++|\[(?:[^\[\]]++|\[[^\[\]]*+\])*+\])*+)"
)
_DEFAULT = re.compile(r"=(?:[^,\[(]++|[\[(](?:[^\[\]()]++|[\[(][^\[\]()]*+[\])])*+[\])])*+")


def without_new_syntax(text: str) -> str:
    """With no `lazy` before an import, and no defaults for type parameters."""
    text = _LAZY.sub(r"\1", text) if "lazy" in text else text
    return _TYPE_PARAMETERS.sub(lambda found: found[1] + _DEFAULT.sub(_line_breaks, found[2]), text)


def _line_breaks(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")
