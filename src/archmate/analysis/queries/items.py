"""A thing as an item of an answer."""

from collections.abc import Sequence

from archmate.analysis.queries.answer import Item
from archmate.analysis.queries.libraries import library_item
from archmate.analysis.queries.relations import Link
from archmate.analysis.queries.things import FOLDER_KINDS, Catalogue, Thing
from archmate.graph.columns import NODE, NONE
from archmate.phrase import Phrase, counted, listed

_DETAILS = {
    "endpoint": ("handler", "application"),
    "job": ("kind", "schedule"),
    "service": ("kind",),
    "topic": ("broker",),
    "entity": ("table",),
}
_INDIRECTLY = Phrase("indirectly", "间接")


def item_of(catalogue: Catalogue, thing: Thing, links: Sequence[Link] = ()) -> Item:
    graph = catalogue.graph
    # A call or a field says more than the import that it needs.
    telling = (link for link in links if link.is_direct and graph.kinds[link.node] != NODE["file"])
    path = next(telling, links[0]).path if links else ()
    if thing.kind == "library":
        return library_item(graph, thing.number)._replace(path=path)
    details = graph.details.get(thing.number, {}) if thing.number != NONE else {}
    notes = [str(details[key]) for key in _DETAILS.get(thing.kind, ()) if details.get(key)]
    if thing.kind in ("function", "job"):
        notes += [graph.names[topic] for topic in catalogue.linked(thing.number, "consumes")]
    if thing.kind in FOLDER_KINDS:
        files = {graph.files[link.node] for link in links if graph.kinds[link.node] not in _PLACES}
        notes += [counted(len(files), "file", "个文件")] if files else []
    if links and not any(link.is_direct for link in links) and thing.kind not in ("endpoint", "job", "table"):
        notes.append(_INDIRECTLY)
    is_a_user = thing.kind in FOLDER_KINDS and path and path[0].file in catalogue.own_files(thing)
    file, line = path[0][1:] if is_a_user else (thing.file, thing.line)
    return Item(thing.name, thing.kind, file, line, listed(notes, zh="，"), path=path)


_PLACES = [NODE["service"], NODE["module"], NODE["package"]]
