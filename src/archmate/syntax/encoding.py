"""The neutral syntax as bytes, for the store and between processes."""

import re
import zlib

import msgspec

from archmate.syntax.nodes import Declarations, Type
from archmate.syntax.type_refs import parse_type

_DECODER = msgspec.msgpack.Decoder(Declarations)
_NUMBERS = re.compile(rb",\d+")


def encode(declared: Declarations) -> tuple[int, bytes, bytes]:
    """A digest of the outline without its line numbers, the outline, and the whole tree. It empties the bodies."""
    tree = msgspec.msgpack.encode(declared)
    _empty_bodies(declared)
    unnumbered = _NUMBERS.sub(b"", msgspec.json.encode(declared))
    return zlib.crc32(unnumbered) << 32 | zlib.adler32(unnumbered), msgspec.msgpack.encode(declared), tree


def decode(stored: bytes | str) -> Declarations:
    """A string says why the file could not be parsed."""
    try:
        return Declarations(problem=stored) if isinstance(stored, str) else _DECODER.decode(stored)
    except RecursionError:
        return Declarations(problem="nested too deeply")


def top_level_names(declared: Declarations) -> list[str]:
    """A method that is declared outside its type goes by that type's name."""
    functions = (parse_type(f.receiver.type).name or f.name if f.receiver else f.name for f in declared.functions)
    types, variables = ([member.name for member in members] for members in (declared.types, declared.variables))
    return list(dict.fromkeys((*types, *variables, *functions)))


def _empty_bodies(holder: Declarations | Type) -> None:
    holder.statements = []
    for function in holder.functions:
        function.body = []
    for nested in holder.types:
        _empty_bodies(nested)
