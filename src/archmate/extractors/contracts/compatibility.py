"""The differences between two shapes that would break a client."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, NamedTuple

from archmate.extractors.contracts.shapes import UNKNOWN, Contract, Field, Shape

Side = Literal["parameters", "request", "response"]
_WIDENINGS = {("integer", "number"), ("enum", "string"), ("enum", "integer"), ("object", "map")}
"""Every value of the first kind is one of the second."""
_NULLABILITY = {False: 0, None: 1, True: 2}


class Difference(NamedTuple):
    kind: Literal["removed", "required", "nullable", "retyped", "unknown"]
    side: Side
    owner: str
    """The type that declares the field, if it has a name."""
    field: str
    """Empty for the whole body."""
    place: tuple[str, int] | None
    was: str = ""
    now: str = ""


class Comparer:
    """Remembers each pair of shapes, since many endpoints share them."""

    def __init__(self, *, is_respelt: bool) -> None:
        """`is_respelt` if a naming strategy changed, so that `userId` and `user_id` may be one name on the wire."""
        self._is_respelt = is_respelt
        self._known: dict[tuple[Shape, Shape, Side], list[Difference]] = {}

    def between(self, was: Contract, now: Contract) -> Iterator[Difference]:
        yield from self.differences(was.parameters, now.parameters, "parameters")
        is_renamed = bool(now.request.fields.keys() - was.request.fields.keys())
        answered = {name for shape in now.responses for name in shape.fields}
        for difference in self.differences(was.request, now.request, "request"):
            # An optional field that is still in the answer, such as an id, is now the server's to set.
            old = was.request.fields.get(difference.field) if difference.kind == "removed" else None
            if not old or old.is_required or is_renamed or difference.field not in answered:
                yield difference
        before, after = ({shape.label: shape for shape in contract.responses} for contract in (was, now))
        gone, new = (
            [own[label] for label in own.keys() - other.keys()] for own, other in ((before, after), (after, before))
        )
        pairs = [(shape, after[label]) for label, shape in before.items() if label in after]
        pairs += [(shape, new[0] if len(gone) == len(new) == 1 else UNKNOWN) for shape in gone]
        for old_shape, new_shape in pairs:
            yield from self.differences(old_shape, new_shape, "response")

    def differences(self, was: Shape, now: Shape, side: Side) -> list[Difference]:
        """One that concerns the shape itself has no field, and is given the name of the field that holds it."""
        if (was, now, side) not in self._known:
            self._known[was, now, side] = list(dict.fromkeys(self._compare(was, now, side)))
        return self._known[was, now, side]

    def _compare(self, was: Shape, now: Shape, side: Side) -> Iterator[Difference]:
        kinds = was.kind, now.kind
        if was.kind == "object" != now.kind and was.unseen and not was.fields:
            kinds = "", now.kind  # no key was seen to be read
        if not all(kinds) or ("library" in kinds and (was.kind, was.name) != (now.kind, now.name)):
            if kinds != ("", ""):
                yield Difference("unknown", side, "", "", None)
        elif was.kind == "nothing":
            yield from self._fields(Shape("object"), now, side) if now.kind == "object" else ()
        elif was.kind != now.kind:
            if kinds in _WIDENINGS or kinds[::-1] in _WIDENINGS:
                if kinds == (("integer", "number") if side == "response" else ("number", "integer")):
                    yield Difference("retyped", side, "", "", None, *kinds)
                elif "map" in kinds:
                    yield Difference("unknown", side, "", "", None)
            else:
                yield Difference("retyped", side, "", "", None, *kinds)
        elif was.kind == "object" or (was.kind == "enum" and side != "response" and now.fields):
            yield from self._fields(was, now, side)
        elif was.item and now.item:
            yield from self.differences(was.item, now.item, side)

    def _fields(self, was: Shape, now: Shape, side: Side) -> Iterator[Difference]:
        if self._is_respelt:
            old_names = {_letters(name): name for name in was.fields}
            now = replace(now, fields={old_names.get(_letters(name), name): new for name, new in now.fields.items()})
        for name in (name for name in was.fields if name not in now.fields):
            is_hidden = bool(now.unseen - was.unseen)
            owner = was.fields[name].owner
            place = next((_place(field) for field in now.fields.values() if field.owner == owner), now.place)
            yield Difference("unknown" if is_hidden else "removed", side, owner, name, place)
        for name, field in now.fields.items():
            old = was.fields.get(name)
            was_optional = old.is_required is False if old else not was.unseen - now.unseen
            if side != "response" and field.is_required and was_optional:
                yield Difference("required", side, field.owner, name, _place(field))
            if side == "response" and old and _NULLABILITY[field.is_nullable] > _NULLABILITY[old.is_nullable]:
                is_certain = None not in (old.is_nullable, field.is_nullable)
                yield Difference("nullable" if is_certain else "unknown", side, field.owner, name, _place(field))
            for difference in self.differences(old.shape, field.shape, side) if old else ():
                if not difference.field:
                    yield difference._replace(owner=field.owner, field=name, place=_place(field))
                else:
                    yield difference if difference.owner else difference._replace(field=f"{name}.{difference.field}")


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def _place(field: Field) -> tuple[str, int] | None:
    return (field.file, field.line) if field.file else None
