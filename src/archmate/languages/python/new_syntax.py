"""Python that tree-sitter's grammar lacks, rewritten so that it parses, on the same lines."""

import re

from tree_sitter import Node

_LAZY = re.compile(r"(?m)^([ \t]*+)lazy[ \t]++(?=import\s|from[\s.])")
_TYPE_PARAMETERS = re.compile(
    r"(?m)^([ \t]*+(?:async def|def|class|type) ++\w++ *+\[)((?:[^\[\]]++|\[(?:[^\[\]]++|\[[^\[\]]*+\])*+\])*+)"
)
_DEFAULT = re.compile(r"=(?:[^,\[(]++|[\[(](?:[^\[\]()]++|[\[(][^\[\]()]*+[\])])*+[\])])*+")
_UNPACKING = re.compile(rb"""(?:[,=]|\b(?:return|yield|in))[ \t]*+\*(?=[ \t]*+[(\[{"'])""")


def without_new_syntax(text: str) -> str:
    """With no `lazy` before an import, and no defaults for type parameters."""
    text = _LAZY.sub(r"\1", text) if "lazy" in text else text
    return _TYPE_PARAMETERS.sub(lambda found: found[1] + _DEFAULT.sub(_line_breaks, found[2]), text)


def without_bare_unpacking(text: str, root: Node) -> str:
    """In a tuple with no brackets the grammar unpacks only names, so `a, *(b)` becomes `a, ~(b)`."""

    def rewritten(found: re.Match[bytes]) -> bytes:
        star = root.descendant_for_byte_range(found.end() - 1, found.end())
        around = star.parent if star and star.type == "*" else None
        is_misread = around and (around.type != "list_splat" or around.has_error)
        return found[0][:-1] + b"~" if is_misread else found[0]

    return _UNPACKING.sub(rewritten, text.encode()).decode()


def _line_breaks(found: re.Match[str]) -> str:
    return "\n" * found[0].count("\n")
